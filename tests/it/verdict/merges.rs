use super::{conflict, id_in, remove, slip_in, teammate, with_remote};
use crate::support::{Sandbox, column, leak};

/// Makes `topic` with one commit that got past pre-commit, and returns to `main`.
fn topic_with(repo: &Sandbox, path: &str, content: &str) {
    repo.git("switch -qc topic").ok();
    slip_in(repo, path, content);
    repo.git("switch -q main").ok();
}

#[test]
fn no_way_of_merging_lands_a_blocking_finding() {
    let repo = with_remote();
    topic_with(&repo, "pay.py", &leak());
    // Having been published on its own branch does not make it fit for main.
    repo.git("push -q --no-verify origin topic").ok();
    let tip = repo.rev("main");
    for how in ["", "--no-ff", "--squash"] {
        repo.jarvis(&format!("merge topic {how}")).exits(1).says("pay.py:1").omits("ungated");
    }
    let refused = repo.json("merge topic");
    assert_eq!((&refused["result"], &refused["verdict"]), (&"refused".into(), &"fail".into()));
    assert_eq!(column(&refused["review"]["findings"], "rule"), ["secret"]);
    for merge in [
        "merge --no-ff topic",
        "merge --no-ff origin/topic",
        "pull --no-rebase --no-ff origin topic",
    ] {
        repo.git(merge).fails().says("pay.py:1").says("git merge --abort");
        repo.git("commit --no-edit").fails().says("pay.py:1");
        repo.git("merge --abort").ok();
    }
    assert_eq!(repo.rev("main"), tip);
    repo.sh("SKIP=secret jarvis merge topic").ok().says("secret");
}

#[test]
fn a_fix_on_the_branch_or_in_the_merge_and_a_dismissal_let_it_land() {
    let repo = with_remote();
    topic_with(&repo, "notes.txt", &conflict());
    repo.git("merge --no-ff topic").fails().says("conflict-marker");
    repo.write("notes.txt", "one\n");
    repo.commit("Merge topic").ok();

    repo.git("switch -q topic").ok();
    slip_in(&repo, "gone.py", &leak());
    remove(&repo, "gone.py");
    slip_in(&repo, "pay.py", &leak());
    let refusal = repo.jarvis("merge topic --into main").exits(1).text();
    assert!(refusal.contains("1 finding"), "{refusal}");
    repo.jarvis(&format!("dismiss {}", id_in(&refusal, "secret"))).ok();
    repo.jarvis("merge topic --into main").ok();
}

#[test]
fn a_branch_cannot_turn_off_the_rule_that_it_breaks() {
    let repo = with_remote();
    slip_in(&repo, "jarvis.toml", "[review]\nthreshold = 'low'\n");
    topic_with(&repo, "jarvis.toml", "[review.rules]\nsecret = 'off'\n");
    repo.git("switch -q topic").ok();
    slip_in(&repo, "pay.py", &leak());
    repo.git("push -q origin main").ok();
    repo.git("push -q origin topic:main").fails().says("pay.py:1");
    repo.git("switch -q main").ok();
    repo.git("merge --no-ff topic").fails().says("--accept-policy");
    repo.git("merge --abort").ok();
    repo.jarvis("merge topic").exits(1);
    repo.jarvis("merge topic --accept-policy").ok();
}

#[test]
fn a_pull_is_never_refused_for_someone_elses_commit() {
    let repo = with_remote();
    let theirs = teammate(&repo);
    slip_in(&theirs, "theirs.py", &leak());
    theirs.git("push -q").ok();
    slip_in(&repo, "mine.txt", "mine\n");
    repo.git("branch topic").ok();
    repo.git("pull -q --no-rebase").ok();

    // Bringing a topic branch up to date with what the team has.
    repo.sh("git switch -q topic && git merge -q --no-ff main && git switch -q main").ok();

    // From a branch that is not the upstream, and through a conflict.
    theirs.git("switch -qc side").ok();
    slip_in(&theirs, "side.py", &leak());
    slip_in(&theirs, "mine.txt", "theirs\n");
    theirs.git("push -q origin side").ok();
    repo.git("pull -q --no-rebase origin side").fails().says("CONFLICT");
    repo.write("mine.txt", "both\n");
    repo.commit("Merge side").ok();
}

#[test]
fn a_branch_made_from_the_upstream_answers_only_for_its_own_commits() {
    let repo = with_remote();
    let theirs = teammate(&repo);
    slip_in(&theirs, "theirs.py", &leak());
    theirs.git("push -q").ok();
    slip_in(&repo, "local.txt", "local\n");
    repo.sh("git fetch -q && git switch -qc topic --no-track origin/main").ok();
    slip_in(&repo, "notes.txt", &conflict());
    repo.jarvis("merge topic --into main").exits(1).says("notes.txt").omits("theirs.py");
    remove(&repo, "notes.txt");
    repo.jarvis("merge topic --into main").ok();
}

#[test]
fn a_branch_from_before_the_installation_merges_and_one_with_no_installation_is_judged() {
    let repo = Sandbox::new();
    topic_with(&repo, "pay.py", &leak());
    repo.jarvis("merge topic").exits(1);
    repo.jarvis("install-hooks").ok();
    repo.jarvis("merge topic").ok();
}
