//! Commits that pre-commit did not see.

use super::{CLEAN, DEBUGGER, FRAME, commit_unseen, open_rules, reviews};
use crate::support::{Sandbox, column, eventually, leak};

#[test]
fn a_blocking_finding_past_no_verify_raises_a_p1_that_the_next_hook_shows_once() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    repo.sh("git add -A && git commit -q --no-verify -m Leak").ok().omits(FRAME);
    eventually("the worker raises an alert", || !repo.list("alerts").is_empty());
    assert_eq!(column(&repo.json("alerts")["alerts"], "priority"), ["P1"]);
    repo.jarvis("wait").ok();
    repo.git("commit -q --allow-empty -m Next").ok().says("a.py:1").says("P1");
    repo.git("commit -q --allow-empty -m Last").ok().omits("a.py");
}

#[test]
fn a_secret_that_history_still_holds_is_said_so_until_that_commit_is_gone() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", leak());
    commit_unseen(&repo, "Leak");
    assert_eq!(open_rules(&repo), ["secret"]);
    repo.write("a.py", CLEAN);
    repo.commit("Remove").ok();
    assert!(open_rules(&repo).is_empty());
    repo.jarvis("alerts").says("still in commit");
    repo.git("reset -q --hard HEAD~2").ok();
    assert!(open_rules(&repo).is_empty() && repo.list("alerts").is_empty());
}

#[test]
fn a_cherry_pick_is_reviewed_and_reaches_the_desktop() {
    let repo = Sandbox::new();
    repo.git("switch -qc side").ok();
    repo.write("a.py", DEBUGGER);
    repo.commit("Debug").ok();
    repo.sh("git switch -q main && git commit -q --allow-empty -m Other").ok();
    repo.jarvis("install-hooks").ok();
    assert!(open_rules(&repo).is_empty(), "tips that exist at installation owe nothing");
    repo.set("DISPLAY", ":9");
    for program in ["notify-send", "osascript"] {
        repo.stand_in(program, "echo \"$@\" >> \"$HOME/desktop\"");
    }
    repo.git("cherry-pick side").ok();
    assert_eq!(open_rules(&repo), ["debugger"]);
    assert!(repo.read("../home/desktop").contains("a.py:2"));
}

#[test]
fn a_rebase_reviews_no_patch_twice_and_its_findings_stay_open() {
    let repo = Sandbox::with_hooks();
    repo.git("switch -qc side").ok();
    for (name, text) in [("a.py", DEBUGGER), ("b.py", "X = 1\n")] {
        repo.write(name, text);
        repo.commit(name).ok();
    }
    repo.sh("git switch -q main && echo more >> README.md && git commit -qam More").ok();
    let before = reviews(&repo);
    repo.git("rebase -q main side").ok().omits(FRAME);
    assert_eq!(reviews(&repo), before);
    repo.git("switch -q main").ok();
    assert_eq!(open_rules(&repo), ["debugger"]);
    assert_eq!(repo.list("findings")[0]["commit"], repo.rev("side~"));
}

#[test]
fn pulled_commits_are_not_reviewed_and_pushed_ones_are() {
    let theirs = Sandbox::new();
    theirs.git("clone -q . ../mine").ok();
    let mine = theirs.at("../mine");
    mine.jarvis("install-hooks").ok();
    theirs.write("a.py", DEBUGGER);
    theirs.commit("Theirs").ok();
    mine.git("pull -q --ff-only").ok();
    assert_eq!(reviews(&mine), 0);

    mine.write("b.py", DEBUGGER);
    commit_unseen(&mine, "Mine");
    mine.git("push -q origin HEAD:refs/heads/mine").ok();
    mine.jarvis("wait").ok();
    assert_eq!(column(&mine.json("findings")["findings"], "path"), ["b.py"]);
}

#[test]
fn a_commit_made_by_plumbing_is_reviewed() {
    let repo = Sandbox::with_hooks();
    repo.write("a.py", DEBUGGER);
    repo.sh(
        "git add -A && git update-ref HEAD $(git commit-tree -p HEAD -m Raw $(git write-tree))",
    )
    .ok();
    assert_eq!(open_rules(&repo), ["debugger"]);
}

#[test]
fn each_work_trees_commit_is_reviewed_as_itself() {
    let repo = Sandbox::with_hooks();
    repo.git("worktree add -q -b side ../linked").ok();
    let linked = repo.at("../linked");
    for (tree, name) in [(&linked, "a.py"), (&repo, "b.py")] {
        tree.write(name, DEBUGGER);
        tree.sh("git add -A && git commit -q --no-verify -m Debug").ok();
    }
    repo.jarvis("wait").ok();
    let findings = repo.list("findings");
    let commit_of =
        |path: &str| findings.iter().find(|it| it["path"] == path).unwrap()["commit"].clone();
    assert_eq!(
        (commit_of("a.py"), commit_of("b.py")),
        (repo.rev("side").into(), repo.rev("main").into())
    );
}
