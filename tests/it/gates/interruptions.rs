//! Timeouts and signals: no process is left, and no merge is lost.

use std::os::unix::process::CommandExt;
use std::process::Child;

use super::{PAUSE, Shop};
use crate::support::eventually;

/// Starts a merge in a process group of its own, as a shell would, and returns once its gate runs.
fn merging(shop: &Shop, command: &str) -> (Child, String) {
    let line = format!("exec {command} > \"$OUT/said\" 2>&1");
    let child = shop.command("sh").args(["-c", &line]).process_group(0).spawn().unwrap();
    (child, shop.paused())
}

fn pausing_shop() -> Shop {
    Shop::new(&format!("[gates.tests]\nrun = '{PAUSE}; test ! -e broken'")).with_branches()
}

fn signal(shop: &Shop, mut child: Child, name: &str) {
    shop.sh(&format!("kill -s {name} -- -{}", child.id())).ok();
    assert!(!child.wait().unwrap().success());
}

pub(super) fn has_ended(shop: &Shop, process: &str) -> bool {
    match std::fs::read_to_string(format!("/proc/{process}/stat")) {
        Ok(stat) => stat.contains(") Z "),
        Err(_) => shop.sh(&format!("kill -0 {process}")).code != Some(0),
    }
}

#[test]
fn a_timeout_fails_the_gate_and_ends_its_children() {
    let shop = Shop::new(
        "[gates.tests]\nrun = 'sleep 600 & echo $! > \"$OUT/started\"; wait'\ntimeout = '2s'",
    );
    shop.jarvis("gate").exits(1).says("timed out after 2s");
    assert!(has_ended(&shop, &shop.paused()));
}

#[test]
fn ctrl_c_ends_the_gate_and_leaves_a_merge_that_can_be_aborted() {
    let shop = pausing_shop();
    shop.write("README.md", "unsaved\n");
    let (git, gate) = merging(&shop, "git merge --no-ff good");
    signal(&shop, git, "INT");
    eventually("it says how to recover", || {
        shop.out("said").concat().contains("git merge --abort")
    });
    assert!(has_ended(&shop, &gate));
    shop.git("merge --abort").ok();
    assert_eq!((&*shop.status(), &*shop.read("README.md")), (" M README.md\n", "unsaved\n"));
    shop.has_no_alert();
}

#[test]
fn a_killed_merge_is_still_gated_and_still_a_merge() {
    for (branch, passes) in [("good", true), ("bad", false)] {
        let shop = pausing_shop();
        let (git, _) = merging(&shop, &format!("git merge --no-ff {branch}"));
        signal(&shop, git, "KILL");
        shop.release();
        assert_eq!(shop.git("commit --no-edit").code == Some(0), passes);
        assert_eq!(shop.parents(), if passes { 2 } else { 1 });
    }
}

#[test]
fn an_interrupted_jarvis_merge_leaves_nothing() {
    let shop = pausing_shop();
    let before = shop.rev("HEAD");
    let (jarvis, gate) = merging(&shop, "jarvis merge good");
    signal(&shop, jarvis, "INT");
    assert!(has_ended(&shop, &gate));
    assert_eq!((shop.rev("HEAD"), shop.status()), (before, String::new()));
}

#[test]
fn a_target_that_moves_during_the_gates_is_gated_again() {
    let shop = pausing_shop();
    let (mut jarvis, _) = merging(&shop, "jarvis merge good");
    let moved = shop.add("meanwhile.txt");
    shop.release();
    assert_eq!(jarvis.wait().unwrap().code(), Some(0));
    assert!(shop.out("said").concat().contains("main moved while the gates ran"));
    assert_eq!((shop.rev("HEAD^1"), shop.rev("HEAD^2")), (moved, shop.rev("good")));
}

#[test]
fn a_file_staged_during_the_gates_does_not_ride_along() {
    let shop = pausing_shop();
    shop.git("merge --squash good").ok();
    let (mut git, _) = merging(&shop, "git commit -m Squash");
    shop.sh("touch broken && git add broken").ok();
    shop.release();
    assert!(!git.wait().unwrap().success());
    assert!(shop.out("said").concat().contains("changed while the gates ran"));
}
