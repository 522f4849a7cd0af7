use super::{NOTHING, project, reported, review};
use crate::support::token;

const FORMATTER: &str = r#"run = '''
bad=$(grep -l ugly "$@") || exit 0
for file in $bad; do echo "Would reformat: $file"; done
echo "Done in $$ms"; exit 1'''
paths = ['*.txt']
block = true"#;

#[test]
fn output_that_cannot_be_read_is_one_finding_unless_the_base_prints_the_same() {
    let repo = project(FORMATTER, &[("a1.txt", "ugly\n"), ("a2.txt", "fine\n")]);
    repo.write("a1.txt", "ugly\nmore\n");
    assert_eq!(reported(&repo), NOTHING);
    repo.write("a1.txt", "fine\n");
    repo.write("a2.txt", "ugly\n");
    assert_eq!(reported(&repo), ["a2.txt"]);
    repo.jarvis("review --staged").exits(1).says("Would reformat: ./a2.txt");
}

#[test]
fn a_failure_that_names_a_renamed_file_is_the_same_failure() {
    let repo = project(FORMATTER, &[("a.txt", "ugly\n")]);
    repo.git("mv a.txt b.txt").ok();
    assert_eq!(reported(&repo), NOTHING);
}

#[test]
fn a_silent_failure_is_not_excused_by_a_base_that_has_no_files() {
    let repo = project("run = 'grep -q Licence \"$@\"'\npaths = ['*.txt']", &[]);
    repo.write("a.txt", "one\n");
    assert_eq!(reported(&repo), ["a.txt"]);
}

#[test]
fn old_diagnostics_do_not_hide_a_new_failure() {
    for complaint in ["the schema is broken", "elsewhere/gone.c:3: bad"] {
        let run = format!("run = 'checker; grep -q boom a.txt && echo {complaint}; exit 1'");
        let repo = project(&run, &[("a.txt", "use old\n")]);
        repo.write("a.txt", "use old\nmore\n");
        assert_eq!(reported(&repo), NOTHING);
        repo.write("a.txt", "use old\nboom\n");
        assert_eq!(reported(&repo), ["a.txt"]);
        repo.jarvis("review --staged").ok().says(complaint);
    }
}

#[test]
fn a_blocking_linter_that_cannot_run_blocks_though_the_base_is_no_better() {
    for (settings, cause) in [
        ("run = 'no-such-linter'", "not found"),
        ("run = 'no-such-linter | cat'", "not found"),
        ("run = './README.md'", "not executable"),
        ("run = 'echo /usr/bin/python3: No module named ruff >&2; exit 1'", "No module named"),
        ("run = 'sleep 60'\ntimeout = '1s'", "timed out"),
        ("run = 'kill -9 $$'", "signal 9"),
        ("run = 'true'\ndir = 'gone'\npaths = ['/a.txt']", "not a folder"),
    ] {
        let repo = project(&format!("{settings}\nblock = true"), &[("a.txt", "one\n")]);
        repo.jarvis("install-hooks").ok();
        repo.write("a.txt", "two\n");
        repo.commit("Change").fails().says(cause);
    }
}

#[test]
fn a_base_that_cannot_run_excuses_nothing() {
    let repo = project("run = 'test -f ready || exit 127; checker'", &[("a.txt", "use old\n")]);
    repo.write("ready", "yes\n");
    assert_eq!(reported(&repo), ["a.txt:1"]);
    repo.jarvis("review --staged").says("counts as new");
}

#[test]
fn a_secret_in_the_output_is_masked_wherever_it_is_kept() {
    let repo = project("run = 'cat \"$HOME/said\"; test ! -f a.txt'", &[]);
    std::fs::write(repo.base.join("home/said"), format!("key {}\n", token())).unwrap();
    repo.write("a.txt", "one\n");
    assert_eq!(reported(&repo), ["a.txt"]);
    repo.sh(&format!("grep -r {} .git", token())).exits(1);
}

#[test]
fn each_commit_that_an_unapproved_linter_would_cover_says_so() {
    let repo = project("run = 'checker'\npaths = ['*.txt']\nblock = true", &[]);
    repo.write("jarvis.toml", repo.read("jarvis.toml").replace("checker", "checker; true"));
    repo.commit("Edit the linter").ok();
    repo.jarvis("install-hooks").ok();
    for text in ["use x\n", "use y\n"] {
        repo.write("a.txt", text);
        assert_eq!(review(&repo)["verdict"], "warn");
        repo.commit("Covered").ok().says("lint is not approved");
    }
    repo.write("notes.md", "Not covered.\n");
    assert_eq!(review(&repo)["verdict"], "pass");
}

#[test]
fn a_scripts_next_command_is_heard_after_a_tools_total() {
    for complaint in ["ERROR: header missing in 1 files", "  missing header: a.txt"] {
        let run = format!(
            "run = 'checker; echo Found $(grep -c use a.txt) errors.; printf \"%12s x\\n\" Finished; grep -q boom a.txt && echo \"{complaint}\"; exit 1'"
        );
        let repo = project(&run, &[("a.txt", "use old\nuse older\n")]);
        repo.write("a.txt", "use old\n");
        assert_eq!(reported(&repo), NOTHING);
        repo.write("a.txt", "use old\nboom\n");
        assert_eq!(reported(&repo), ["a.txt"], "{complaint}");
    }
}

#[test]
fn a_linter_that_asks_git_for_the_files_sees_the_staged_ones() {
    let repo =
        project("run = 'git ls-files -z \"*.txt\" | xargs -0 checker'", &[("a.txt", "fine\n")]);
    repo.write("new.txt", "use nothing\n");
    assert_eq!(reported(&repo), ["new.txt:1"]);
    repo.git("mv new.txt other.md").ok();
    repo.git("mv a.txt b.txt").ok();
    assert_eq!(reported(&repo), NOTHING);
}

#[test]
fn repairing_a_syntax_error_is_not_blocked_by_what_it_hid() {
    let run = "run = '! grep -Hn broken *.txt | sed \"s/$/  [syntax]/\" | grep . && checker'\nblock = true";
    let repo = project(run, &[("a.txt", "use old\n"), ("b.txt", "broken\n")]);
    repo.write("b.txt", "fine\n");
    assert_eq!(reported(&repo), ["a.txt:1"]);
    repo.jarvis("review --staged").ok().says("stopped early on the base");
    repo.write("b.txt", "use new\n");
    assert_eq!(review(&repo)["verdict"], "block");
}

#[test]
fn a_formatters_first_edit_stands_for_the_whole_file() {
    let run =
        "run = '! grep -Hnm1 ugly \"$@\" | sed \"s/ugly/ File would be reformatted/\" | grep .'";
    let repo = project(run, &[("a.txt", "ugly\n1\n2\n3\nugly\n"), ("b.txt", "fine\n")]);
    repo.write("a.txt", "fine\n1\n2\n3\nugly\n");
    repo.write("b.txt", "ugly\n");
    assert_eq!(reported(&repo), ["b.txt"]);
}

#[test]
fn a_file_that_eslint_ignores_is_no_finding() {
    let run = "run = 'printf \"a.txt\\n  0:0  warning  File ignored by default.\\n\"'";
    let repo = project(run, &[]);
    repo.write("a.txt", "one\n");
    assert_eq!(reported(&repo), NOTHING);
}

#[test]
fn that_a_linter_could_not_run_closes_once_it_has() {
    let repo = project("run = 'test -e ~/installed || exit 127'\nblock = true", &[]);
    repo.jarvis("install-hooks").ok();
    repo.sh("echo one > a.txt; git add -A; SKIP=lint git commit -qm Add; jarvis wait").ok();
    assert_eq!(repo.list("findings").len(), 1);
    repo.sh("touch ~/installed; jarvis wait").ok();
    assert!(repo.list("findings").is_empty());
    repo.jarvis("alerts").omits("blocking finding");
}

#[test]
fn a_later_blocking_review_overrules_the_pass_that_a_push_would_reuse() {
    let repo = project("run = '! test -e ~/strict || checker'\nblock = true", &[]);
    repo.sh("git init -q --bare ../remote && git push -q ../remote main && jarvis install-hooks --pre-push")
        .ok();
    repo.write("a.txt", "use nothing\n");
    repo.commit("Add").ok();
    repo.sh("jarvis wait; touch ~/strict; rm -r .git/jarvis/linted; jarvis review HEAD").exits(1);
    repo.git("push -q ../remote main").fails().says("a.txt:1");
}
