//! Edits, kills and other git commands while a fix runs.

use super::{BODY, stage_part, staged, status, with_formatter};
use crate::support::{Sandbox, real_program};

/// Has the formatter run a line of `sh` in the work tree, as a person might while it works.
fn meanwhile(repo: &Sandbox, line: &str) {
    let script = format!("cd '{}' && {line}", repo.root.display());
    std::fs::write(repo.base.join("home/meanwhile"), script).unwrap();
}

#[test]
fn a_file_that_is_edited_or_staged_meanwhile_is_left_alone_and_named() {
    let repo = with_formatter("");
    for name in ["a.txt", "b.txt", "c.txt"] {
        repo.write(name, "a   b\n");
    }
    repo.git("add -A").ok();
    meanwhile(&repo, "echo typed >>a.txt && git rm -q --cached b.txt");
    repo.jarvis("fix").exits(1).says("a.txt: it was edited").says("b.txt: it was staged again");
    assert_eq!([repo.read("a.txt"), staged(&repo, "a.txt")], ["a   b\ntyped\n", "a   b\n"]);
    assert_eq!([repo.read("b.txt"), repo.read("c.txt")], ["a   b\n", "a b\n"]);
}

#[test]
fn undo_leaves_later_edits_alone() {
    let repo = with_formatter("");
    repo.write("a.txt", "a   b\n");
    repo.write("b.txt", "a   b\n");
    repo.jarvis("fix").ok();
    repo.write("a.txt", "a b\ntyped\n");
    repo.jarvis("fix").ok().says("nothing to fix");
    repo.jarvis("fix --undo").exits(1).says("a.txt: it was edited");
    assert_eq!([repo.read("a.txt"), repo.read("b.txt")], ["a b\ntyped\n", "a   b\n"]);
}

#[test]
fn a_locked_index_stops_the_fix_before_it_writes() {
    let repo = with_formatter("");
    stage_part(&repo, "a.txt", "a   b\n", "a   b\n");
    repo.write(".git/index.lock", "");
    repo.jarvis("fix").exits(2).says("index.lock");
    assert_eq!(repo.read("a.txt"), "a   b\n");
}

#[test]
fn a_conflicted_file_and_a_symlink_are_not_written() {
    let repo = with_formatter("");
    let git = "git -c core.hooksPath=/dev/null";
    repo.sh(&format!(
        "git switch -qc other && echo 'a   b' >a.txt && {git} commit -qam One && git switch -q main \
        && echo 'c   d' >a.txt && {git} commit -qam Two && ! {git} merge other \
        && echo 'e   f' >../outside && ln -s ../outside link.txt"
    ))
    .ok();
    let before = (repo.read("a.txt"), status(&repo));
    repo.jarvis("fix").exits(1).says("merge conflict");
    assert_eq!((repo.read("a.txt"), status(&repo)), before);
    assert_eq!(repo.read("link.txt"), "e   f\n");
}

/// The kill comes as the fix starts a git command: some of the first, and each of the last.
#[test]
fn a_kill_at_any_step_loses_nothing() {
    let repo = with_formatter("");
    let (part, whole) = (format!("a   b\n{BODY}"), format!("a   b\n{BODY}c   d\n"));
    stage_part(&repo, "a.txt", &part, &whole);
    stage_part(&repo, "b.txt", "e   f\n", "e   f\n");
    let state =
        || [staged(&repo, "a.txt"), repo.read("a.txt"), staged(&repo, "b.txt"), repo.read("b.txt")];
    let (before, listed) = (state(), status(&repo));
    let git = real_program("git").unwrap();
    repo.stand_in(
        "git",
        &format!(
            "if [ -n \"$KILL_AT\" ] && echo >>\"$HOME/calls\" && [ $(wc -l <\"$HOME/calls\") = $KILL_AT ]; \
            then kill -9 $(cat \"$HOME/pid\"); fi\nexec {} \"$@\"",
            git.display()
        ),
    );
    let fix = |kill_at: usize| {
        repo.sh(&format!(": >$HOME/calls; echo $$ >$HOME/pid; KILL_AT={kill_at} exec jarvis fix"))
    };
    fix(0).ok();
    let (after, calls) = (state(), repo.read("../home/calls").lines().count());
    repo.jarvis("fix --undo").ok();
    // Nothing is written before the last few.
    for kill_at in (1..calls - 4).step_by(12).chain(calls - 4..=calls) {
        fix(kill_at);
        crate::support::eventually("git has ended", || !repo.path(".git/index.lock").exists());
        for ((now, before), after) in state().iter().zip(&before).zip(&after) {
            assert!(now == before || now == after, "at {kill_at}: {now:?}");
        }
        if kill_at % 2 == calls % 2 {
            repo.jarvis("fix").ok();
            assert_eq!(state(), after, "at {kill_at}");
        }
        repo.jarvis("fix --undo").ok();
        assert_eq!((state(), status(&repo)), (before.clone(), listed.clone()), "at {kill_at}");
    }
}
