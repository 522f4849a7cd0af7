//! What a killed worker, a gate or a deleted repository leaves behind.

use super::interruptions::has_ended;
use super::{PAUSE, Shop, TESTS};
use crate::support::{Sandbox, eventually};

/// Has a command kill the process that runs it, the first time only.
const KILL_ONCE: &str = "mkdir \"$OUT/once\" && kill -s KILL $PPID";

#[test]
fn the_git_of_a_killed_gate_is_ended_before_the_next_checkout() {
    let shop = Shop::without_hooks(Sandbox::new(), TESTS);
    shop.write(".git/info/attributes", "*.bin filter=slow\n");
    shop.command("git")
        .args(["config", "filter.slow.smudge", &format!("{PAUSE}; cat")])
        .status()
        .unwrap();
    shop.add("a.bin");
    let mut jarvis = shop.command("jarvis").arg("gate").spawn().unwrap();
    let filter = shop.paused();
    jarvis.kill().unwrap();
    jarvis.wait().unwrap();
    assert!(!has_ended(&shop, &filter));
    shop.git("rm -q a.bin").ok();
    shop.add("broken");
    shop.jarvis("gate").exits(1);
    assert!(has_ended(&shop, &filter) || !cfg!(target_os = "linux"));
}

#[test]
fn a_restart_that_outlives_its_worker_is_ended_before_the_next() {
    let restart = format!("if {KILL_ONCE}; then {PAUSE}; fi; echo $JARVIS_COMMIT >> \"$OUT/live\"");
    let shop = Shop::new(&format!("{TESTS}[redeploy]\nrestart = '{restart}'"));
    shop.add("first");
    let first = shop.paused();
    let newest = shop.add("second");
    shop.wait();
    assert!(has_ended(&shop, &first));
    assert_eq!(shop.out("live"), [newest]);
}

#[test]
fn a_service_survives_though_the_worker_died_before_its_restart_exited() {
    let restart = format!("{KILL_ONCE} || exit 0; echo $$ > \"$OUT/restart\"; sh ./serve &");
    let shop = Shop::new(&format!("{TESTS}[redeploy]\nrestart = '{restart}'"));
    shop.write("serve", PAUSE);
    shop.commit("Add the service").ok();
    let service = shop.paused();
    eventually("the restart exits", || has_ended(&shop, &shop.out("restart")[0]));
    shop.wait();
    assert!(!has_ended(&shop, &service));
    shop.release();
}

#[test]
fn read_only_folders_that_a_gate_leaves_stop_no_later_gate() {
    // Root may write anywhere, so the gate looks at the modes too.
    let gate = "test ! -e out && ! find kept src -type d ! -perm -700 | grep . && \
        mkdir -p out/ro && touch out/ro/file && chmod 0 out/ro && chmod 555 out kept src";
    let shop =
        Shop::without_hooks(Sandbox::new(), &format!("gates.tests.run = 'mkdir -p kept; {gate}'"));
    shop.write(".gitignore", "kept/\n");
    for name in ["src/one", "src/two"] {
        shop.add(name);
        shop.jarvis("gate").ok();
    }
    shop.sh("chmod -R u+rwx ../home").ok();
}

#[test]
fn an_edit_that_a_gate_hides_from_git_is_gone_for_the_next_tree() {
    let gate =
        "grep -q Shop README.md && git update-index --skip-worktree README.md && : > README.md";
    let shop = Shop::without_hooks(Sandbox::new(), &format!("gates.tests.run = '{gate}'"));
    for name in ["one", "two"] {
        shop.add(name);
        shop.jarvis("gate").ok();
    }
}

#[test]
fn a_deploy_by_hand_that_was_killed_is_made_up_for() {
    let restart =
        format!("echo >> \"$OUT/restarts\"; test ! -e \"$OUT/armed\" || ! {{ {KILL_ONCE}; }}");
    let shop = Shop::new(&format!("[redeploy]\ndir = '../live'\nrestart = '{restart}'"));
    shop.sh("jarvis redeploy && jarvis wait && touch \"$OUT/armed\"").ok();
    shop.jarvis("redeploy --force").fails();
    shop.wait();
    assert_eq!(shop.out("restarts").len(), 3);
    shop.jarvis("redeploy").ok().says("deployed already");
}

#[test]
fn a_worker_does_not_bring_a_deleted_repository_back() {
    let gates = format!(
        "gates.first.run = 'echo $PPID > \"$OUT/worker\"; {PAUSE}'\n\
         gates.second = {{ run = 'true', needs = ['first'] }}\nredeploy.restart = 'true'"
    );
    let shop = Shop::new(&gates);
    shop.add("a");
    shop.paused();
    let outside = Shop(shop.at(".."));
    eventually("it is deleted", || std::fs::remove_dir_all(&shop.root).is_ok());
    shop.release();
    eventually("the worker exits", || has_ended(&outside, &shop.out("worker")[0]));
    assert!(!shop.root.exists());
}
