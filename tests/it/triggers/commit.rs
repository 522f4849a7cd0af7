//! pre-commit reviews exactly what is being committed, and touches nothing.

use super::{CLEAN, DEBUGGER, FRAME, open_rules, reviews};
use crate::support::{Sandbox, leak, token};

fn with_two_files() -> Sandbox {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", CLEAN);
    repo.write("b.py", CLEAN);
    repo.commit("Add").ok();
    repo
}

#[test]
fn a_clean_commit_prints_nothing_and_is_reviewed_once() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", CLEAN);
    assert_eq!(repo.commit("Add").ok().text(), "");
    assert_eq!(reviews(&repo), 1);
}

#[test]
fn a_secret_blocks_inside_the_frame_and_is_neither_printed_nor_stored() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    let said = repo.commit("Leak").fails().says("a.py:1").says("secret").omits(&token()).stderr;
    let last = said.lines().find(|line| line.starts_with("╰─🤖 JARVIS")).unwrap();
    assert!(said.starts_with(FRAME) && last == "╰─🤖 JARVIS");
    repo.commit("Again").fails().says("a.py:1");
    repo.jarvis("tick debounce=0").ok();
    repo.sh(&format!("grep -r {} .git/jarvis .jarvis", token())).exits(1);
}

#[test]
fn advice_is_shown_once_and_lets_the_commit_through() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", DEBUGGER);
    repo.commit("Debug").ok().says("a.py:2").says("breakpoint()").says("debugger");
    repo.jarvis("wait").ok();
    repo.git("commit -q --amend -m Reworded").ok().omits(FRAME);
}

#[test]
fn the_call_is_yours_only_under_advice_that_a_person_reads() {
    use std::io::{BufRead, BufReader, Write};
    let shown = |content: &str, line: &str| {
        let (repo, (outer, mut inner)) = (Sandbox::with_hooks(), crate::support::terminal());
        repo.write("a.py", content);
        let mut sh = repo.command("/bin/sh");
        sh.args(["-c", &format!("git add -A; {line}")]).stdout(inner.try_clone().unwrap());
        sh.stderr(inner.try_clone().unwrap()).status().unwrap();
        inner.write_all(b"\0").unwrap();
        let mut shown = Vec::new();
        BufReader::new(outer).read_until(0, &mut shown).unwrap();
        let shown = String::from_utf8(shown).unwrap();
        assert!(shown.contains("a.py:"), "{shown}");
        shown.contains("the call is yours")
    };
    assert!(shown(DEBUGGER, "git commit -qm Debug") && shown(DEBUGGER, "jarvis review"));
    assert!(!shown(&leak(), "git commit -qm Leak"));
    assert!(!shown(DEBUGGER, "CI=true jarvis review") && !shown(DEBUGGER, "jarvis review | cat"));
}

#[test]
fn only_the_staged_part_of_a_file_counts_and_the_rest_stays_as_it_is() {
    let repo = with_two_files();
    repo.write("a.py", "X = 1\n");
    repo.git("add a.py").ok();
    repo.write("a.py", leak());
    repo.git("commit -q -m Partial").ok().omits(FRAME);
    assert_eq!(repo.read("a.py"), leak());

    repo.git("add a.py").ok();
    repo.write("a.py", "X = 2\n");
    let before = repo.git("ls-files --stage").stdout;
    repo.git("commit -q -m Staged").fails().says("secret");
    assert_eq!(
        (repo.read("a.py"), repo.git("ls-files --stage").stdout),
        ("X = 2\n".into(), before)
    );
    assert_eq!(repo.git("stash list").stdout, "");
}

#[test]
fn commit_all_and_commit_path_are_read_from_their_own_index() {
    let repo = with_two_files();
    repo.write("a.py", leak());
    repo.git("commit -q -a -m All").fails().says("a.py:1");
    repo.git("commit -q -m Path a.py").fails().says("a.py:1");
    repo.git("add a.py").ok();
    repo.write("b.py", "X = 1\n");
    repo.git("commit -q -m Other b.py").ok().omits(FRAME);
}

#[test]
fn an_amend_is_reviewed_as_the_whole_commit_that_it_makes() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    repo.sh("git add -A && JARVIS=0 git commit -q -m Leak").ok();
    repo.git("commit -q --amend -m Reworded").fails().says("a.py:1");
    repo.write("a.py", CLEAN);
    repo.git("commit -q -a --amend -m Mended").ok();
    assert!(open_rules(&repo).is_empty());
}

#[test]
fn the_first_commit_is_reviewed() {
    let repo = Sandbox::without_repository();
    repo.git("init -q").ok();
    repo.jarvis("install-hooks").ok();
    repo.write("a.py", leak());
    repo.commit("First").fails().says("secret");
    repo.write("a.py", DEBUGGER);
    repo.commit("First").ok().says("debugger");
    assert_eq!(open_rules(&repo), ["debugger"]);
}

#[test]
fn a_skip_is_journalled_and_the_commit_is_still_reviewed() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    repo.sh("git add -A && SKIP=other,secret git commit -q -m Leak")
        .ok()
        .says("not passed: secret");
    assert_eq!(open_rules(&repo), ["secret"]);
    assert!(repo.list("events").iter().any(|it| it["type"] == "SKIP" && it["id"] == "secret"));
}

#[test]
fn a_resolved_conflict_keeps_both_parents_and_its_markers_block() {
    let repo = with_two_files();
    repo.sh("git switch -qc side && echo 'X = 1' > a.py && git commit -qam Side").ok();
    repo.sh("git switch -q main && echo 'X = 2' > a.py && git commit -qam Main").ok();
    repo.git("merge side").fails();
    repo.commit("Join").fails().says("conflict-marker");
    repo.write("a.py", "X = 3\n");
    repo.git("add a.py").ok();
    repo.write("b.py", "UNSTAGED = 1\n");
    repo.git("commit -q -m Join").ok();
    assert_eq!(repo.rev("HEAD^2"), repo.rev("side"));
}

#[test]
fn the_users_diff_settings_hide_nothing() {
    let repo = with_two_files();
    repo.sh("git config diff.external false && git config color.ui always").ok();
    repo.git("config diff.noprefix true").ok();
    repo.write(".gitattributes", "*.py -diff\n");
    repo.write("a.py", leak());
    repo.commit("Leak").fails().says("a.py:1");
}

#[test]
fn more_files_than_fit_on_a_command_line_are_all_read() {
    let repo = Sandbox::with_hooks();
    let folder = "a-rather-long-name/".repeat(12);
    for number in 0..10_000 {
        repo.write(&format!("{folder}{number}.txt"), "same\n");
    }
    repo.write("z.py", leak());
    repo.commit("Many").fails().says("z.py:1");
}

#[test]
fn text_from_the_repository_cannot_drive_the_terminal() {
    let repo = Sandbox::with_hooks();
    repo.write("a\u{1b}[2J\n.py", "def pay():\n    breakpoint()  # \u{1b}]0;title\u{7}\n");
    repo.set("CLICOLOR_FORCE", "1");
    repo.commit("Odd").ok().says("debugger").omits("\u{1b}[2J").omits("\u{1b}]").omits("\u{7}");
}
