//! `review`, `findings` and `dismiss`.

use super::{CLEAN, DEBUGGER, FRAME, open_rules};
use crate::support::{Sandbox, column, leak};

#[test]
fn review_covers_work_the_index_a_commit_and_a_range() {
    let repo = Sandbox::new();
    repo.write("committed.py", DEBUGGER);
    repo.commit("One").ok();
    repo.git("commit -q --allow-empty -m Two").ok();
    repo.write("staged.py", DEBUGGER);
    repo.git("add staged.py").ok();
    repo.write("untracked.py", DEBUGGER);
    let paths = |scope: &str| column(&repo.json(&format!("review {scope}"))["findings"], "path");
    assert_eq!(paths(""), ["staged.py", "untracked.py"]);
    assert_eq!(paths("--staged"), ["staged.py"]);
    assert_eq!(paths("HEAD~"), ["committed.py"]);
    assert_eq!(paths("HEAD~2..HEAD"), ["committed.py"]);
    repo.jarvis("review nowhere").exits(2).says("no commit \"nowhere\"");
}

#[test]
fn the_verdict_tells_skipped_from_passed_and_sets_the_exit_code() {
    let repo = Sandbox::new();
    let verdict = |code| repo.jarvis("review --format json").exits(code).json()["verdict"].clone();
    repo.write("logo.png", b"\x89PNG\0\0\x01");
    assert_eq!(verdict(0), "skipped");
    assert_eq!(repo.json("review")["coverage"]["skipped"][0]["reason"], "binary");
    for (text, code, expected) in [(CLEAN, 0, "pass"), (DEBUGGER, 0, "warn"), (&leak(), 1, "block")]
    {
        repo.write("a.py", text);
        assert_eq!(verdict(code), expected);
    }
}

#[test]
fn a_finding_keeps_its_id_as_lines_move_and_closes_when_the_code_is_fixed() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", DEBUGGER);
    repo.commit("Debug").ok();
    let id = repo.list("findings")[0]["id"].clone();
    repo.write("a.py", format!("# Payments.\n{DEBUGGER}"));
    repo.commit("Comment").ok();
    repo.jarvis("wait").ok();
    let moved = &repo.list("findings")[0];
    assert_eq!((&moved["id"], &moved["line"]), (&id, &3.into()));

    repo.write("a.py", CLEAN);
    assert!(open_rules(&repo).is_empty());
    repo.git("checkout -q a.py").ok();
    assert_eq!(open_rules(&repo), ["debugger"], "the fix was discarded");
    repo.write("a.py", CLEAN);
    repo.commit("Fix").ok();
    assert!(open_rules(&repo).is_empty());
    assert_eq!(repo.list("findings --all")[0]["state"], "fixed");
}

#[test]
fn a_dismissed_finding_neither_shows_nor_blocks() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    repo.commit("Fixture").fails();
    let id = column(&repo.json("findings")["findings"], "id").remove(0);
    repo.jarvis(&format!("dismiss {}", &id[..5])).ok().says(&id);
    repo.commit("Fixture").ok().omits(FRAME);
    assert!(open_rules(&repo).is_empty());
    repo.jarvis(&format!("dismiss --undo {id}")).ok();
    assert_eq!(open_rules(&repo), ["secret"]);
    repo.jarvis("dismiss zzz").exits(2).says("jarvis findings");
}

#[test]
fn a_finding_follows_its_file_to_a_new_name() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", DEBUGGER);
    repo.commit("Debug").ok();
    repo.jarvis("wait").ok();
    for step in
        ["git mv a.py b.py && git commit -qm Rename", "git commit -q --allow-empty -m Later"]
    {
        repo.sh(step).ok();
        repo.jarvis("wait").ok();
        assert_eq!(column(&repo.json("findings")["findings"], "path"), ["b.py"]);
    }
    repo.write("b.py", CLEAN);
    repo.commit("Fix").ok();
    assert!(open_rules(&repo).is_empty());
}

#[test]
fn a_switch_in_the_middle_of_a_recheck_closes_nothing() {
    let repo = Sandbox::new();
    repo.git("switch -qc side").ok();
    repo.write("a.py", DEBUGGER);
    repo.commit("Debug").ok();
    repo.jarvis("review HEAD").ok().says("debugger");
    repo.write("notes.txt", "Untracked.\n");
    let git = crate::support::real_program("git").unwrap().display().to_string();
    let switch = format!("'{git}' \"$@\"; exec '{git}' switch -q main");
    repo.stand_in("git", &format!("[ \"$1\" != status ] || {{ {switch}; }}\nexec '{git}' \"$@\""));
    for _ in 0..2 {
        assert_eq!(column(&repo.json("findings")["findings"], "rule"), ["debugger"]);
    }
    assert_eq!(repo.git("branch --show-current").ok().stdout, "main\n");
}
