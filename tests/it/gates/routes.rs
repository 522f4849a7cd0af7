//! The routes onto a branch that a hook can stop.

use super::{Shop, TESTS};

fn shop() -> Shop {
    Shop::new(TESTS).with_branches().diverged()
}

#[test]
fn a_true_merge_is_refused_until_a_good_one_passes() {
    let shop = shop();
    let before = shop.rev("HEAD");
    shop.git("merge bad")
        .fails()
        .says("the till is broken")
        .says("full log: ")
        .says("git merge --abort");
    assert_eq!(shop.rev("HEAD"), before);
    shop.wait();
    shop.has_one_alert("P1", "a merge into main was refused: tests failed");
    assert_eq!(shop.events("MERGE_GATE_FAIL").len(), 1);

    shop.git("merge --abort").ok();
    shop.git("merge good").ok().says("✓ tests");
    assert_eq!(shop.parents(), 2);
    shop.has_no_alert();
}

#[test]
fn a_merge_that_passed_is_not_tested_again_once_it_has_landed() {
    let shop = shop();
    let (runs, passes) = (shop.runs(), shop.events("MERGE_GATE_PASS").len());
    shop.git("merge good").ok();
    shop.wait();
    assert_eq!((shop.runs(), shop.events("MERGE_GATE_PASS").len()), (runs + 1, passes + 1));
}

#[test]
fn committing_a_refused_merge_is_refused_until_it_is_fixed() {
    let shop = shop();
    shop.git("merge bad").fails();
    shop.git("commit --no-edit").fails().says("✗ tests");
    shop.git("rm -qf broken").ok();
    shop.git("commit --no-edit").ok();
    assert_eq!(shop.parents(), 2);
}

#[test]
fn an_octopus_is_judged_whole() {
    let shop = Shop::new(TESTS).with_branches();
    shop.branch("third", "third.txt", "3\n");
    let shop = shop.diverged();
    shop.git("merge good bad").fails().says("✗ tests");
    shop.git("merge --abort").ok();
    shop.git("merge good third").ok();
    assert_eq!(shop.parents(), 3);
}

#[test]
fn a_pull_that_merges_is_gated() {
    let shop = shop();
    shop.git("pull --no-rebase . bad").fails().says("✗ tests");
    shop.git("merge --abort").ok();
    shop.git("pull --no-rebase . good").ok().says("✓ tests");
}

#[test]
fn a_squash_and_an_uncommitted_merge_are_gated_at_their_commit() {
    for (option, parents) in [("--squash", 1), ("--no-commit", 2)] {
        let shop = shop();
        shop.git(&format!("merge {option} bad")).ok();
        shop.git("commit -m Bad").fails().says("✗ tests");
        shop.git("reset --merge").ok();
        shop.git(&format!("merge {option} good")).ok();
        shop.git("commit -m Good").ok().says("✓ tests");
        assert_eq!(shop.parents(), parents);
    }
}

#[test]
fn a_resolved_conflict_is_gated_and_keeps_both_parents_and_unstaged_edits() {
    let shop = Shop::new(TESTS);
    shop.branch("theirs", "other.txt", "theirs\n");
    let shop = shop.diverged();
    shop.git("merge theirs").fails().says("CONFLICT");
    shop.write("other.txt", "both\n");
    shop.write("broken", "");
    shop.git("add -A").ok();
    shop.write("README.md", "unstaged\n");
    shop.git("merge --continue").fails().says("✗ tests");
    shop.git("rm -q --cached broken").ok();
    shop.git("commit --no-edit").ok().says("✓ tests");
    assert_eq!((shop.parents(), &*shop.status()), (2, " M README.md\n?? broken\n"));
}

#[test]
fn an_ordinary_commit_runs_no_gate() {
    let shop = Shop::new(TESTS);
    shop.write("broken", "");
    shop.commit("Break it").ok().omits("gates");
    assert_eq!(shop.runs(), 0);
}

#[test]
fn a_tier_with_nothing_to_run_says_so() {
    let shop = Shop::new(TESTS).with_branches();
    shop.git("switch -q good").ok();
    shop.git("merge bad").ok().says("good (tier 1) has no gates to run: ungated");
    assert_eq!(shop.events("MERGE_GATE_UNGATED").len(), 1);
    assert!(shop.events("MERGE_GATE_PASS").is_empty());
}

#[test]
fn a_skipped_gate_lets_the_merge_through_and_is_no_pass() {
    let shop = shop();
    let (runs, passes) = (shop.runs(), shop.events("MERGE_GATE_PASS").len());
    shop.sh("SKIP=lint,tests git merge bad").ok().says("named in SKIP");
    shop.wait();
    assert_eq!((shop.runs(), shop.events("MERGE_GATE_PASS").len()), (runs, passes));
    assert!(shop.events("SKIP").iter().any(|event| event.to_string().contains("\"id\":\"tests\"")));
    shop.has_one_alert("P2", "tests was skipped");
    shop.jarvis("gate").exits(1);
    shop.has_one_alert("P1", "tests failed");
}

#[test]
fn a_gated_branch_is_pushed_only_with_a_passing_tree() {
    let shop = Shop::new(TESTS).with_branches();
    shop.jarvis("install-hooks --pre-push").ok();
    shop.sh("git init -q --bare ../remote && git remote add origin ../remote").ok();
    shop.git("push -q origin main").ok().says("✓ tests");
    shop.git("push -q origin bad").ok().omits("gates");
    shop.git("push -q origin bad:main").fails().says("not pushed");
    shop.git("merge -q --ff-only bad").ok();
    shop.git("push -q origin main").fails().says("✗ tests");
    shop.git("push -q origin good:main :bad").ok();
    assert_eq!(shop.rev("origin/main"), shop.rev("good"));
}
