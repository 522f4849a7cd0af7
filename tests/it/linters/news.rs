use super::{NOTHING, places, project, reported, runs};

const WHOLE: &str = "run = 'checker'\npaths = ['*.txt']";
const BY_FILE: &str = "run = 'checker \"$@\"'\npaths = ['*.txt']";

#[test]
fn deleting_a_line_reports_what_it_breaks_in_any_file() {
    let files = [("a.txt", "def x\nuse x\nuse old\n"), ("b.txt", "use x\n")];
    let repo = project(WHOLE, &files);
    repo.write("a.txt", "use x\nuse old\n");
    assert_eq!(reported(&repo), ["a.txt:1", "b.txt:1"]);

    repo.configure(&format!("[linters.lint]\n{WHOLE}\nscope = 'lines'"));
    repo.write("a.txt", "use x\nuse old\nuse new\n");
    assert_eq!(reported(&repo), ["a.txt:3"]);
}

#[test]
fn deleting_a_file_runs_the_linter_on_those_that_name_it() {
    for settings in [WHOLE, BY_FILE] {
        let repo =
            project(settings, &[("lib/cart.txt", "def cart\n"), ("b.txt", "use cart\nuse old\n")]);
        repo.git("rm -q lib/cart.txt").ok();
        assert_eq!(reported(&repo), ["b.txt:1"], "{settings}");
    }
}

#[test]
fn old_diagnostics_stay_silent_wherever_their_lines_go() {
    let before = "use p\none\ntwo\nthree\nuse q\nfour\nfive\nsix\nuse r\nseven\neight\nuse s\n";
    for settings in [WHOLE, BY_FILE] {
        let repo = project(settings, &[("a.txt", before)]);
        repo.git("mv a.txt renamed.txt").ok();
        // One is shifted, one edited, one moved and indented, and one moved to a new file.
        let after =
            "top\nuse p\none\ntwo\nthree\nuse q too\nfour\n  use s\nfive\nsix\nseven\neight\n";
        repo.write("renamed.txt", after);
        repo.write("new.txt", "use r\n");
        assert_eq!(reported(&repo), NOTHING, "{settings}");
    }
}

#[test]
fn one_more_of_an_old_diagnostic_is_new_and_so_is_one_in_place_of_another() {
    let repo = project(BY_FILE, &[("a.txt", "one\ntwo\nthree\nuse x\n")]);
    repo.write("a.txt", "use x\none\ntwo\nthree\nuse x\n");
    assert_eq!(reported(&repo), ["a.txt:1"]);
    repo.write("a.txt", "use x elsewhere\none\ntwo\nthree\n");
    assert_eq!(reported(&repo), ["a.txt:1"]);
}

#[test]
fn fixing_a_line_in_one_file_does_not_excuse_its_twin_in_another() {
    let run = r#"run = 'for f; do grep -q import "$f" || grep -Hn call "$f"; done; true'"#;
    let repo = project(run, &[("a.txt", "call\n"), ("b.txt", "import\ncall\n")]);
    repo.write("a.txt", "import\ncall\n");
    repo.write("b.txt", "call\n");
    assert_eq!(reported(&repo), ["b.txt:1"]);
}

#[test]
fn a_line_number_inside_a_message_may_move_too() {
    let run =
        r#"run = '''awk '/again/ { print FILENAME ":" FNR ": first on line " FNR - 1 }' "$@"'''"#;
    let repo = project(run, &[("a.txt", "first\nagain\n")]);
    repo.write("a.txt", "top\nfirst\nagain\n");
    assert_eq!(reported(&repo), NOTHING);
}

#[test]
fn the_base_runs_only_when_needed_and_only_once() {
    let repo = project(BY_FILE, &[("a.txt", "use old\n"), ("clean.txt", "one\n")]);
    repo.write("clean.txt", "two\n");
    assert_eq!((reported(&repo).len(), runs(&repo)), (0, 1));
    repo.write("new.txt", "use x\n");
    assert_eq!((reported(&repo).len(), runs(&repo)), (1, 1));
    repo.write("a.txt", "use old\nuse y\n");
    assert_eq!((reported(&repo).len(), runs(&repo)), (2, 2));
    repo.write("a.txt", "use old\nuse z\n");
    assert_eq!((reported(&repo).len(), runs(&repo)), (2, 1));
}

#[test]
fn a_new_version_of_the_tool_does_not_meet_the_old_ones_base() {
    let repo = project(BY_FILE, &[("a.txt", "use old\nplain\n")]);
    repo.write("a.txt", "use old\nplain\nmore\n");
    assert_eq!(reported(&repo), NOTHING);
    repo.stand_in("checker", "! grep -Hn plain \"$@\"");
    assert_eq!(reported(&repo), NOTHING);
}

#[test]
fn a_merge_answers_only_for_what_no_parent_had() {
    let repo = project(WHOLE, &[("a.txt", "one\n")]);
    repo.sh("git switch -qc side && echo 'use theirs' >b.txt && git add . && git commit -qm Side")
        .ok();
    repo.sh("git switch -q main && echo two >>a.txt && git commit -qam Main").ok();
    repo.git("merge -q --no-commit side").ok();
    repo.write("a.txt", "one\ntwo\nuse mine\n");
    assert_eq!(reported(&repo), ["a.txt:3"]);
    repo.commit("Merge").ok();
    assert_eq!(places(&repo.json("review HEAD")["findings"]), ["a.txt:3"]);
}

#[test]
fn a_findings_id_is_made_from_its_line() {
    let repo = project(BY_FILE, &[]);
    repo.write("a.txt", "use x\n");
    assert_eq!(super::review(&repo)["findings"][0]["id"], "e2cfa21c");
}
