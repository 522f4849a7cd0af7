//! Redeploys: what starts one, what holds it, and what follows a failure.

mod alerts;
mod folder;
mod work_tree;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Duration;

use super::{PAUSE, Shop, TESTS};
use crate::support::{Sandbox, eventually};

/// Each step leaves a line, and fails on a tree that has a file named `no-STEP`.
fn redeploy() -> String {
    let step = |name| {
        format!("{name} = 'echo {name} $JARVIS_COMMIT >> \"$OUT/steps\"; test ! -e no-{name}'\n")
    };
    format!(
        "[redeploy]\nhealth_timeout = '0s'\n{}",
        ["build", "restart", "health"].map(step).concat()
    )
}

fn shop(extra: &str) -> Shop {
    Shop::new(&format!("{TESTS}{}{extra}", redeploy()))
}

/// The commits that a step has run for, once all pending work is done.
fn did(shop: &Shop, step: &str) -> Vec<String> {
    shop.wait();
    shop.out("steps")
        .iter()
        .filter_map(|line| Some(line.strip_prefix(step)?.trim().to_owned()))
        .collect()
}

/// What a `[notify]` command has appended to `$OUT/sent`, each as `KIND message`.
fn sent(shop: &Shop) -> Vec<String> {
    shop.wait();
    let describe = |line: &String| {
        let it: serde_json::Value = serde_json::from_str(line).unwrap();
        format!("{} {}", it["kind"].as_str().unwrap(), it["message"].as_str().unwrap())
    };
    shop.out("sent").iter().map(describe).collect()
}

#[test]
fn a_good_merge_is_deployed_once_and_installing_deploys_nothing() {
    let shop = shop("").with_branches();
    assert!(did(&shop, "build").is_empty());
    shop.git("merge --no-ff good").ok();
    eventually("the hook's worker deploys", || shop.events("POST_MERGE_REDEPLOY").len() == 1);
    shop.wait();
    let tip = shop.rev("HEAD");
    assert_eq!(
        shop.out("steps"),
        ["build", "restart", "health"].map(|step| format!("{step} {tip}"))
    );
    assert_eq!(shop.runs(), 1);
}

#[test]
fn a_fast_forward_is_gated_at_once_and_deployed_only_if_it_passes() {
    let shop = shop("").with_branches();
    shop.git("merge bad").ok();
    eventually("the gate fails", || !shop.alerts().is_empty());
    assert!(did(&shop, "build").is_empty());
    shop.jarvis("redeploy --force").exits(1).says("is not deployed");
    shop.has_one_alert("P1", "tests failed");
    shop.git("reset -q --hard good").ok();
    assert_eq!(did(&shop, "restart"), [shop.rev("good")]);
    shop.has_no_alert();
}

#[test]
fn a_branch_without_gates_deploys_as_ungated_and_only_while_checked_out() {
    let shop = shop("").with_branches();
    shop.git("branch development bad").ok();
    shop.git("switch -q good").ok();
    assert!(did(&shop, "build").is_empty());
    shop.git("switch -q development").ok();
    assert_eq!(did(&shop, "restart"), [shop.rev("bad")]);
    assert!(shop.events("POST_MERGE_REDEPLOY")[0].to_string().contains("\"ungated\":true"));
}

#[test]
fn a_skip_holds_the_deploy_until_the_gate_has_run() {
    let shop = shop("").with_branches();
    shop.sh("SKIP=tests git merge --no-ff good").ok();
    assert!(did(&shop, "build").is_empty());
    shop.has_one_alert("P2", "is held: tests was skipped");
    shop.jarvis("gate").ok();
    assert_eq!(did(&shop, "restart").len(), 1);
    shop.has_no_alert();
}

#[test]
fn an_error_an_unproven_guess_or_a_lack_of_approval_holds_the_deploy() {
    for (gate, approve) in [
        ("run = 'no-such-runner'", true),
        ("run = 'false'\nguessed = true", true),
        ("run = 'true'", false),
    ] {
        let shop = Shop::new(&redeploy());
        shop.write("jarvis.toml", format!("[gates.tests]\n{gate}\n{}", redeploy()));
        if approve {
            shop.jarvis("trust --yes").ok();
        }
        shop.commit("Add a gate").ok();
        shop.wait().says("deploy");
        assert!(did(&shop, "build").is_empty());
        shop.jarvis("trust --yes").ok();
        assert_eq!(did(&shop, "build").len(), usize::from(!approve));
    }
}

#[test]
fn a_warning_or_an_excused_gate_does_not_hold_it() {
    let gates = "gates.style = { run = 'false', warn = true }\ngates.api = { run = 'false', paths = ['api/'] }\n";
    let shop = Shop::new(&format!("{gates}{}", redeploy()));
    let tip = shop.add("a");
    assert_eq!(did(&shop, "restart"), [tip]);
}

#[test]
fn paths_skip_a_deploy_that_nothing_calls_for() {
    let shop = shop("paths = ['src/']");
    shop.add("docs.txt");
    assert!(did(&shop, "build").is_empty());
    let tip = shop.add("src/app");
    assert_eq!(did(&shop, "build"), [tip]);
}

#[test]
fn edited_files_hold_the_deploy_until_they_are_clean() {
    let shop = shop("").with_branches();
    shop.write("README.md", "unsaved\n");
    shop.write("untracked", "");
    shop.git("merge good").ok();
    assert!(did(&shop, "build").is_empty());
    shop.has_one_alert("P2", "tracked files differ from the gated tree: README.md");
    shop.jarvis("redeploy --force").exits(2);
    shop.git("restore README.md").ok();
    shop.advance(60);
    shop.jarvis("tick").ok();
    eventually("the deploy goes ahead", || shop.out("steps").len() == 3);
    shop.has_no_alert();
}

#[test]
fn nothing_deploys_before_a_squash_is_committed_or_during_a_rebase() {
    let shop = shop("").with_branches();
    shop.git("merge --squash good").ok();
    assert!(did(&shop, "build").is_empty());
    shop.git("commit -qm Squash").ok();
    assert_eq!(did(&shop, "build").len(), 1);
    shop.unseen("touch a; git add a; git commit -qm A");
    shop.git("rebase --exec false HEAD~").fails();
    assert_eq!(did(&shop, "build").len(), 1);
    shop.git("rebase --continue").ok();
    assert_eq!(did(&shop, "build").len(), 2);
}

fn with_paused_build() -> Shop {
    let shop = shop("");
    shop.write(".git/jarvis/config.toml", format!("[redeploy]\nbuild = '{PAUSE}'"));
    shop.add("first");
    shop.paused();
    shop
}

#[test]
fn a_burst_during_the_build_restarts_only_the_newest() {
    let shop = with_paused_build();
    shop.add("second");
    let newest = shop.add("third");
    shop.release();
    assert_eq!(did(&shop, "restart"), [newest]);
}

#[test]
fn an_edit_during_the_build_restarts_nothing() {
    let shop = with_paused_build();
    shop.write("README.md", "unsaved\n");
    shop.release();
    assert!(did(&shop, "restart").is_empty());
    shop.git("restore README.md").ok();
    assert_eq!(did(&shop, "restart").len(), 1);
}

#[test]
fn a_failed_build_restarts_nothing_and_waits_for_the_next_tip() {
    let shop = shop("");
    shop.add("no-build");
    assert!(did(&shop, "restart").is_empty());
    shop.git("branch elsewhere").ok();
    assert_eq!((did(&shop, "build").len(), shop.events("POST_MERGE_BUILD_FAIL").len()), (1, 1));
    shop.has_one_alert("P2", "build exited with 1; nothing was restarted");
    shop.git("revert --no-edit HEAD").ok();
    assert_eq!(did(&shop, "restart").len(), 1);
    shop.has_no_alert();
}

#[test]
fn a_failed_restart_or_health_check_rolls_back_to_the_last_good_commit() {
    for step in ["restart", "health"] {
        let shop = shop("rollback = 'echo rollback $JARVIS_LAST_GOOD >> \"$OUT/steps\"'");
        let good = shop.add("fine");
        shop.wait();
        shop.add(&format!("no-{step}"));
        assert_eq!(did(&shop, "rollback"), [&*good]);
        shop.has_one_alert("P2", &format!("{step} exited with 1; rolled back to {}", &good[..8]));
        assert!(shop.events("POST_MERGE_REDEPLOY").iter().any(|event| event["status"] == "WARN"));
    }
}

#[test]
fn by_hand_it_deploys_once_and_again_only_if_forced() {
    let shop = Shop::without_hooks(Sandbox::new(), &format!("{TESTS}{}", redeploy()));
    shop.jarvis("redeploy").ok().says("✓ tests").says("✓ restart").says("deployed main");
    shop.jarvis("redeploy").ok().says("deployed already");
    shop.jarvis("redeploy --force").ok();
    assert_eq!(did(&shop, "restart").len(), 2);
    shop.git("switch -q -c topic").ok();
    shop.jarvis("redeploy").exits(2).says("topic is not a protected branch");
}

/// The service of the test below, which starts this binary again to run it.
#[test]
#[ignore = "not a test: the HTTP server that another test deploys"]
fn shop_server() {
    let Ok(out) = std::env::var("OUT") else { return };
    let version = std::fs::read_to_string("version").unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("{}\n", listener.local_addr().unwrap());
    std::fs::write(format!("{out}/address"), &address).unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|it| !it.is_empty())
                .for_each(drop);
            let _ = write!(stream, "HTTP/1.0 200 OK\r\n\r\n{version}");
        }
    });
    // It ends when it is replaced, or when the sandbox is gone.
    while std::fs::read_to_string(format!("{out}/address")).is_ok_and(|it| it == address) {
        std::thread::sleep(Duration::from_millis(25));
    }
}

#[test]
fn wait_says_when_a_branch_is_red_or_not_deployed() {
    let shop = shop("");
    shop.add("broken");
    shop.wait().says("main fails its gates: tests failed").omits("nothing is pending");
    shop.git("rm -q broken").ok();
    shop.add("no-build");
    shop.wait().says("main is not deployed: build").omits("nothing is pending");
    shop.git("rm -q no-build").ok();
    shop.add("fine");
    shop.wait().says("nothing is pending");
}

#[test]
fn a_restarted_server_outlives_the_hook_and_holds_no_pipe_or_lock() {
    let restart = "rm -f \"$OUT/address\"; \"$SERVER\" --ignored shop_server &";
    let shop = Shop::new(&format!(
        "{TESTS}[redeploy]\nrestart = '{restart}'\nhealth = 'test -s \"$OUT/address\"'"
    ));
    shop.set("SERVER", std::env::current_exe().unwrap());
    for version in ["one", "two"] {
        shop.branch(version, "version", version);
        let deployed = shop.events("POST_MERGE_REDEPLOY").len();
        shop.sh(&format!("git pull --ff-only . {version} 2>&1 3>&1 | cat")).ok();
        eventually("it is deployed", || shop.events("POST_MERGE_REDEPLOY").len() > deployed);
        shop.wait();
        shop.jarvis("tick").ok();
        let (mut stream, mut page) =
            (TcpStream::connect(&shop.out("address")[0]).unwrap(), String::new());
        stream.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        stream.read_to_string(&mut page).unwrap();
        assert!(page.ends_with(version), "{page}");
    }
}

#[test]
fn a_gate_that_was_run_before_the_installation_makes_no_later_tip_pending() {
    let shop = Shop::without_hooks(Sandbox::new(), &format!("{TESTS}{}", redeploy()));
    shop.jarvis("gate").ok();
    shop.add("before");
    assert!(did(&shop.hooked(), "build").is_empty());
}

#[test]
fn a_deploy_that_was_killed_is_made_up_for() {
    let shop = shop("");
    let build = format!("[redeploy]\nbuild = 'echo $PPID > \"$OUT/worker\"; {PAUSE}'");
    shop.write(".git/jarvis/config.toml", build);
    let tip = shop.add("first");
    shop.paused();
    shop.sh(&format!("kill -s KILL {}", shop.out("worker")[0])).ok();
    shop.release();
    assert_eq!(did(&shop, "restart"), [tip]);
}

#[test]
fn a_branch_deploys_in_its_own_work_tree_whichever_one_finds_it_pending() {
    let shop = Shop::new(&format!("{TESTS}[redeploy]\nrestart = 'pwd -P > \"$OUT/where\"'"));
    shop.sh("git switch -q -c topic && git worktree add -q ../live main").ok();
    let live = Shop(shop.at("../live"));
    live.unseen("touch a; git add a; git commit -qm A");
    shop.add("broken");
    shop.wait();
    assert_eq!(shop.out("where"), [live.root.to_str().unwrap()]);
    shop.has_no_alert();
}
