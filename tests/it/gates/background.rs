//! The routes that no hook can stop, whose tip is gated afterwards.

use super::{PAUSE, Shop, TESTS};
use crate::support::{Sandbox, eventually};

/// `route` brings the branch `$FROM` onto main.
fn is_gated_afterwards(route: &str, diverge: bool) {
    for from in ["good", "bad"] {
        let shop = Shop::new(TESTS).with_branches();
        let shop = if diverge { shop.diverged() } else { shop };
        let (good, runs) = (shop.rev("HEAD"), shop.runs());
        shop.sh(&format!("FROM={from}; {route}")).ok();
        shop.wait();
        assert_eq!(shop.runs(), runs + 1);
        if from == "good" {
            shop.has_no_alert();
        } else {
            shop.has_one_alert(
                "P1",
                &format!("tests failed; the last good commit is {}", &good[..8]),
            );
        }
    }
}

#[test]
fn a_fast_forward() {
    is_gated_afterwards("git merge --ff-only $FROM", false);
}

#[test]
fn a_pull_that_rebases() {
    is_gated_afterwards("git pull --rebase . $FROM", true);
}

#[test]
fn a_rebase() {
    is_gated_afterwards("git rebase $FROM", true);
}

#[test]
fn a_cherry_pick() {
    is_gated_afterwards("git cherry-pick $FROM", true);
}

#[test]
fn a_reset() {
    is_gated_afterwards("git reset --hard $FROM", false);
}

#[test]
fn a_mailed_patch() {
    is_gated_afterwards("git format-patch -1 --stdout $FROM | git am", true);
}

#[test]
fn a_forced_branch() {
    is_gated_afterwards("git switch -q --detach && git branch -f main $FROM", false);
}

#[test]
fn a_merge_past_the_hooks() {
    is_gated_afterwards("git merge --no-verify $FROM", true);
}

#[test]
fn a_direct_commit() {
    is_gated_afterwards("git checkout $FROM -- . && git commit -m Direct", false);
}

#[test]
fn only_the_newest_tip_is_gated_after_two_quiet_minutes() {
    let shop = Shop::new(TESTS);
    shop.advance(0);
    for file in ["a", "b"] {
        shop.add(file);
        shop.jarvis("worker").ok();
        shop.advance(100);
        shop.jarvis("worker gate").ok();
        assert_eq!(shop.runs(), 0);
    }
    shop.advance(21);
    shop.jarvis("tick").ok();
    eventually("the gate passes", || shop.events("MERGE_GATE_PASS").len() == 1);
    assert_eq!(shop.runs(), 1);
}

#[test]
fn nothing_is_pending_for_the_baseline_a_low_tier_or_a_mere_pull() {
    let upstream = Shop::without_hooks(Sandbox::new(), TESTS);
    upstream.git("clone -q . ../clone").ok();
    let shop = Shop(upstream.at("../clone")).hooked();
    shop.jarvis("trust --yes").ok();
    upstream.add("broken");
    shop.git("pull -q").ok();
    shop.git("switch -q -c topic").ok();
    shop.add("more");
    shop.wait();
    assert_eq!(shop.runs(), 0);
}

#[test]
fn a_later_pass_or_the_end_of_the_branch_resolves_the_alert() {
    let shop = Shop::new(TESTS);
    for way_out in ["git revert --no-edit HEAD", "git switch -qc other && git branch -D main"] {
        shop.add("broken");
        shop.wait();
        shop.has_one_alert("P1", "tests failed");
        shop.sh(way_out).ok();
        shop.wait();
        shop.has_no_alert();
    }
}

#[test]
fn an_excused_change_does_not_hide_an_earlier_failure() {
    let shop = Shop::new(&format!("{TESTS}paths = ['broken']\n"));
    shop.add("docs.txt");
    shop.wait();
    assert_eq!(shop.runs(), 0);
    shop.add("broken");
    shop.wait();
    shop.add("more-docs.txt");
    shop.wait();
    shop.has_one_alert("P1", &format!("{}: tests failed", &shop.rev("HEAD")[..8]));
}

#[test]
fn a_gate_that_cannot_run_is_reported_and_tried_again() {
    let shop = Shop::new("[gates.tests]\nrun = 'shop-tests'");
    shop.add("a");
    shop.wait().says("held");
    shop.has_one_alert("P1", "is untested: tests could not start");
    shop.stand_in("shop-tests", "true");
    shop.wait();
    shop.has_no_alert();
}

#[test]
fn a_tip_whose_policy_is_broken_is_reported() {
    let shop = Shop::new(TESTS);
    shop.write("jarvis.toml", "[gates.tests]\nrnu = 'x'\n");
    shop.commit("Mistype").ok();
    shop.wait();
    shop.has_one_alert("P1", "jarvis.toml:2: unknown key \"rnu\"");
}

/// A background gate on main that pauses, and the branch `good`, on which it does not.
fn with_paused_gate() -> Shop {
    let run = format!("echo run >> \"$OUT/runs\"; test -e feature.txt || {{ {PAUSE}; }}");
    let shop = Shop::new(&format!("[gates.tests]\nrun = '{run}'")).with_branches();
    shop.add("a");
    shop.jarvis("worker").ok();
    shop.advance(200);
    shop.jarvis("worker").ok();
    shop.paused();
    shop
}

#[test]
fn a_person_with_another_tree_goes_before_the_background() {
    let shop = with_paused_gate();
    shop.jarvis("gate good --into main").ok();
    shop.release();
    shop.wait();
    assert_eq!((shop.runs(), shop.events("MERGE_GATE_PASS").len()), (3, 2));
}

#[test]
fn a_person_with_the_same_tree_joins_the_background() {
    let shop = with_paused_gate();
    let mut gate =
        shop.command("sh").args(["-c", "jarvis gate > \"$OUT/said\" 2>&1"]).spawn().unwrap();
    eventually("it waits", || shop.out("said").concat().contains("waiting for"));
    shop.release();
    assert!(gate.wait().unwrap().success());
    assert_eq!(shop.runs(), 1);
}
