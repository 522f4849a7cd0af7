//! The `fix` commands of the project's linters.

use super::{BODY, TIDY, stage_part, staged, status, with_formatter};

#[test]
fn each_file_stays_staged_unstaged_or_untracked() {
    let repo = with_formatter("");
    repo.write("untouched.txt", "old   style\n");
    repo.write("unstaged.txt", "");
    repo.sh("git add -A && git -c core.hooksPath=/dev/null commit -qm Old").ok();
    for name in ["a.txt", "unstaged.txt", "-new file.txt"] {
        repo.write(name, "a   b\n");
    }
    repo.git("add a.txt").ok();
    let before = status(&repo);
    let fixed = repo.list("fix");
    assert_eq!(fixed.len(), 3, "{fixed:?}");
    assert_eq!(status(&repo), before);
    assert_eq!(
        [staged(&repo, "a.txt"), repo.read("unstaged.txt"), repo.read("-new file.txt")],
        ["a b\n"; 3]
    );
    assert_eq!(repo.read("untouched.txt"), "old   style\n");
    assert_eq!(repo.git("stash list").stdout, "");
}

#[test]
fn the_two_parts_of_a_file_stay_apart() {
    let repo = with_formatter("");
    stage_part(&repo, "a.txt", &format!("a   b\n{BODY}"), &format!("a   b\n{BODY}c   d\n"));
    repo.jarvis("fix").ok();
    assert_eq!(staged(&repo, "a.txt"), format!("a b\n{BODY}"));
    assert_eq!(repo.read("a.txt"), format!("a b\n{BODY}c d\n"));
    repo.jarvis("fix --undo").ok().says("restored a.txt");
    assert_eq!(staged(&repo, "a.txt"), format!("a   b\n{BODY}"));
    assert_eq!(repo.read("a.txt"), format!("a   b\n{BODY}c   d\n"));
    repo.jarvis("fix --undo").ok().says("no fix to undo");
}

#[test]
fn half_written_work_does_not_take_the_layout_of_the_staged_part_back() {
    let repo = with_formatter("");
    stage_part(&repo, "a.txt", &format!("a   b\n{BODY}"), &format!("a   b\n{BODY}BROKEN  (\n"));
    repo.jarvis("fix").exits(2).says("cannot parse");
    assert_eq!(staged(&repo, "a.txt"), format!("a b\n{BODY}"));
    assert_eq!(repo.read("a.txt"), format!("a b\n{BODY}BROKEN  (\n"));
}

#[test]
fn a_dry_run_prints_a_patch_and_changes_nothing() {
    let repo = with_formatter("");
    repo.write("a.txt", format!("a   b\n{BODY}"));
    let printed = repo.jarvis("fix --dry-run").ok().says("-a   b\n+a b\n").says("would fix a.txt");
    assert_eq!(repo.read("a.txt"), format!("a   b\n{BODY}"));
    repo.jarvis("fix --undo").ok().says("no fix to undo");
    repo.write("../fix.patch", printed.stdout);
    repo.git("apply ../fix.patch").ok();
    assert_eq!(repo.read("a.txt"), format!("a b\n{BODY}"));
}

#[test]
fn a_formatters_finding_names_the_command_which_works_after_the_commit() {
    let repo = with_formatter("");
    repo.write("a.txt", "a   b\n");
    repo.commit("Edit").ok().says("jarvis fix");
    repo.jarvis("fix").ok();
    assert_eq!((repo.read("a.txt"), status(&repo)), ("a b\n".into(), " M a.txt\n".into()));
}

#[test]
fn formatters_run_last_and_a_whole_project_command_changes_only_the_changed_files() {
    let widen = "[linters.widen]\nrun = 'true'\npaths = ['*.txt']\n\
        fix = 'for f in *.txt; do echo \"x   y\" >>$f; done; exit 1'\n";
    let repo = with_formatter(widen);
    repo.write("b.txt", "b\n");
    repo.jarvis("fix").ok();
    assert_eq!([repo.read("a.txt"), repo.read("b.txt")], [BODY, "b\nx y\n"]);
}

#[test]
fn a_command_that_is_unapproved_missing_or_cut_off_changes_nothing() {
    let repo = with_formatter("");
    repo.write("a.txt", "a   b\n");
    let with_fix = |command: &str| TIDY.replace("tidy --write \"$@\"", command);
    repo.write("jarvis.toml", with_fix("touch $HOME/ran"));
    repo.jarvis("fix").exits(2).says("not approved");
    assert!(!repo.base.join("home/ran").exists());
    for command in ["no-such-tool \"$@\"", "echo half >$1; kill -9 $$", ": >$1; exit 1"] {
        repo.configure(&with_fix(command));
        repo.jarvis("fix").exits(2).says("the fix of tidy");
        assert_eq!(repo.read("a.txt"), "a   b\n");
    }
}

#[test]
fn line_ends_stay_as_they_are_on_disk_and_in_the_index() {
    let repo = with_formatter("");
    repo.git("config core.autocrlf true").ok();
    repo.write("a.txt", "a   b\r\n");
    repo.git("add a.txt").ok();
    stage_part(&repo, "b.txt", "c   d\r\n", "c   d\r\ne   f\r\n");
    repo.jarvis("fix").ok();
    assert_eq!([repo.read("a.txt"), staged(&repo, "a.txt")], ["a b\r\n", "a b\n"]);
    assert_eq!([repo.read("b.txt"), staged(&repo, "b.txt")], ["c d\r\ne f\r\n", "c d\n"]);
}

#[test]
fn a_fix_that_fails_and_changes_nothing_is_not_passed_over() {
    let repo = with_formatter("");
    repo.write("a.txt", "a\n");
    for (exit, code, words) in [(1, 0, "changed nothing: no"), (3, 2, "failed: no")] {
        repo.configure(&format!("[linters.own]\nrun = 'true'\nfix = 'echo no; exit {exit}'\n"));
        repo.jarvis("fix").exits(code).says(words);
    }
}
