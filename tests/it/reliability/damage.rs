//! State that is damaged, deleted, unwritable or moved, and a clock that goes back.

use super::{add_pending, assert_caught_up, guarded, theirs};
use crate::support::{Sandbox, leak};

fn owing() -> (Sandbox, [String; 1]) {
    let repo = guarded();
    add_pending(&repo, "pending.py");
    (repo, ["pending.py".to_owned()])
}

#[test]
fn a_damaged_journal_is_set_aside_and_reported_and_what_it_pending_is_found_again() {
    for damage in [
        "echo garbage > journal.db",
        "dd if=/dev/urandom of=journal.db bs=4096 seek=1 count=200 conv=notrunc",
    ] {
        let (repo, names) = owing();
        repo.sh(&format!("cd .git/jarvis && {damage}")).ok();
        repo.advance(1500);
        repo.jarvis("tick");
        assert_caught_up(&repo, &names);
        repo.jarvis("alerts").says("set aside");
        repo.sh("ls .git/jarvis/journal.db.damaged-*").ok();
    }
}

#[test]
fn every_other_state_file_heals() {
    let (repo, names) = owing();
    repo.jarvis("status").ok();
    let others = "find .jarvis .git/jarvis -type f ! -name 'journal.db*' ! -name approvals";
    repo.sh(&format!("for file in $({others}); do printf '\\0\\377{{[' > $file; done")).ok();
    repo.jarvis("statusline").ok();
    repo.jarvis("tick").ok();
    repo.jarvis("status").ok();
    assert_caught_up(&repo, &names);
    assert_eq!(repo.git("status --porcelain").stdout, "");
}

#[test]
fn git_clean_loses_nothing_that_a_person_wrote() {
    let (repo, names) = owing();
    repo.write(".jarvis/plan.md", "# Plan\n");
    repo.write(".jarvis/tasks/one.md", "Do it.\n");
    repo.advance(60);
    repo.jarvis("tick").ok();
    repo.git("clean -qfdx").ok();
    repo.jarvis("tick").ok();
    assert_eq!(
        repo.read(".jarvis/plan.md") + &repo.read(".jarvis/tasks/one.md"),
        "# Plan\nDo it.\n"
    );
    assert_caught_up(&repo, &names);
}

#[test]
fn a_moved_repository_goes_on_where_it_was() {
    let (repo, names) = owing();
    let base = repo.at("..");
    base.sh("mv repo moved").ok();
    let moved = base.at("moved");
    assert_caught_up(&moved, &names);
    moved.write("a.py", leak());
    moved.commit("Leak").fails().says("secret");
}

#[test]
fn a_clock_that_goes_back_delays_nothing() {
    let (repo, names) = owing();
    repo.advance(86_400 * 30);
    repo.jarvis("tick").ok();
    repo.advance(-86_400 * 60);
    repo.write("new.py", "X = 1\n");
    assert_eq!(repo.json("tick debounce=0")["action"], "reviewed");
    repo.advance(-86_400);
    assert_eq!(repo.json("tick")["action"], "idle");
    assert_caught_up(&repo, &names);
}

#[test]
fn with_state_that_cannot_be_written_a_secret_still_blocks_and_a_clean_commit_passes() {
    let (repo, names) = owing();
    // A file in the folder's place stops root as well as anyone else.
    repo.sh("mv .git/jarvis ../store && touch .git/jarvis").ok();
    repo.write("a.py", leak());
    repo.commit("Leak").fails().says("a.py:1");
    repo.write("a.py", "X = 1\n");
    repo.commit("Clean").ok().says("not recorded");
    // In one step, or the worker that the commit started could make a new folder in between.
    repo.sh("ln -s ../../store .git/restored").ok();
    std::fs::rename(repo.path(".git/restored"), repo.path(".git/jarvis")).unwrap();
    assert_caught_up(&repo, &names);
}

#[test]
fn a_disk_that_takes_no_more_bytes_harms_nothing() {
    let (repo, names) = owing();
    repo.write("a.py", leak());
    repo.git("add a.py").ok();
    repo.advance(1500);
    let before = theirs(&repo);
    let when_full =
        |command: &str| repo.sh(&format!("trap '' XFSZ; ulimit -f 0; jarvis {command}"));
    when_full("hook pre-commit").exits(1).says("a.py:1");
    for command in ["tick", "wait", "gate"] {
        when_full(command).exits(2).omits("panicked");
    }
    assert_eq!(theirs(&repo), before);
    repo.git("rm -qf a.py").ok();
    assert_caught_up(&repo, &names);
}
