//! `jarvis merge` and `jarvis gate`.

use super::{Shop, TESTS};
use crate::support::Sandbox;

fn shop() -> Shop {
    Shop::without_hooks(Sandbox::new(), TESTS).with_branches()
}

#[test]
fn each_kind_of_merge_moves_the_branch_only_after_a_pass() {
    for (option, result, parents) in
        [("--ff-only", "fast-forwarded", 1), ("--no-ff", "merged", 2), ("--squash", "squashed", 1)]
    {
        let shop = shop();
        let before = shop.rev("HEAD");
        assert_eq!(
            shop.jarvis(&format!("--json merge bad {option}")).exits(1).json()["result"],
            "refused"
        );
        assert_eq!((shop.rev("HEAD"), shop.status()), (before, String::new()));
        shop.git("merge --abort").fails();

        assert_eq!(
            shop.jarvis(&format!("--json merge good {option}")).ok().json()["result"],
            result
        );
        assert_eq!(
            (shop.parents(), shop.status(), &*shop.read("feature.txt")),
            (parents, String::new(), "fine\n")
        );
        shop.jarvis(&format!("merge good {option}")).ok().says("already has");
        shop.has_no_alert();
    }
}

#[test]
fn two_good_branches_that_break_together_are_refused() {
    let shop = Shop::new("[gates.tests]\nrun = '! test -e a -a -e b'");
    shop.branch("a", "a", "");
    shop.branch("b", "b", "");
    shop.jarvis("merge a").ok();
    shop.jarvis("gate b").ok();
    shop.jarvis("gate b --into main").exits(1);
    shop.jarvis("merge b --ff-only").exits(2).says("diverged");
    shop.jarvis("merge b").exits(1);
}

#[test]
fn local_files_in_the_way_are_kept_and_others_are_no_obstacle() {
    let shop = shop();
    shop.write("README.md", "unsaved\n");
    shop.write(".git/info/exclude", "feature.txt\n");
    shop.write("feature.txt", "mine\n");
    shop.jarvis("merge good").exits(2).says("feature.txt").says("the pass is cached");
    assert_eq!(shop.read("feature.txt"), "mine\n");
    shop.sh("rm feature.txt; jarvis merge good --no-ff -m Mine").ok().says("cached");
    assert_eq!(shop.read("README.md"), "unsaved\n");
    shop.git("log -1 --format=%s").ok().says("Mine");
}

#[test]
fn a_conflict_is_named_and_nothing_is_touched() {
    let shop = shop();
    shop.add("feature.txt");
    shop.jarvis("merge good").exits(2).says("  feature.txt").says("git merge good");
    assert_eq!((shop.status(), shop.runs()), (String::new(), 0));
}

#[test]
fn the_target_may_be_checked_out_elsewhere_or_nowhere() {
    let shop = shop();
    shop.git("switch -q good").ok();
    shop.jarvis("merge good --into mian").exits(2).says("did you mean \"main\"");
    shop.jarvis("merge good --into main").ok();
    assert_eq!(shop.rev("main"), shop.rev("good"));
    shop.git("worktree add -q ../linked main").ok();
    shop.add("more.txt");
    shop.jarvis("merge good --into main").ok();
    assert_eq!(shop.read("../linked/more.txt"), "more.txt\n");
}

#[test]
fn shards_cover_every_gate_once() {
    let gate = |name| format!("gates.{name}.run = 'echo {name} >> \"$OUT/runs\"'\n");
    let shop = Shop::without_hooks(Sandbox::new(), &["a", "b", "c"].map(gate).concat());
    shop.jarvis("gate --shard 2/2").ok();
    assert_eq!(shop.out("runs"), ["b"]);
    shop.jarvis("gate --shard 1/2 --no-cache").ok();
    assert_eq!(shop.runs(), 3);
    shop.jarvis("gate --shard 4/4").ok().says("more shards than gates");
    shop.jarvis("gate --shard 3/2").exits(2).says("K from 1 to N");
}

#[test]
fn bisect_names_the_first_bad_commit_even_inside_a_merge() {
    let shop = Shop::new(TESTS);
    shop.git("switch -q -c topic").ok();
    shop.add("a");
    let culprit = shop.add("broken");
    shop.add("b");
    shop.unseen("git switch -q main; git merge --no-ff topic");
    shop.add("c");
    let said = format!("first bad commit: {} Add broken", &culprit[..8]);
    shop.jarvis("gate --bisect").exits(1).says(&said);
    assert_eq!(
        (shop.json("gate --bisect")["first_bad"].as_str(), shop.status()),
        (Some(&*culprit), String::new())
    );
}

#[test]
fn a_range_in_ci_is_judged_by_the_policy_of_its_base() {
    let shop = shop();
    shop.git("switch -q --detach bad").ok();
    shop.write("jarvis.toml", "");
    shop.commit("Drop the gate").ok();
    shop.jarvis("tick --once --since main --into main").exits(1).says("✗ tests");
    shop.git("switch -q --detach good").ok();
    shop.jarvis("tick --once --since main").ok().says("✓ tests");
}
