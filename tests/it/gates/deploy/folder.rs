//! `redeploy.dir`: a folder that is kept at the gated tree.

use std::process::Stdio;

use super::{PAUSE, Shop, TESTS, did, redeploy, sent, shop};
use crate::support::{Sandbox, eventually};

const DIR: &str = "dir = '../live'\n";

/// With one commit deployed, whose `version` is `one`.
fn deployed(extra: &str) -> Shop {
    let shop = shop(&format!("{DIR}{extra}"));
    release(&shop, "echo one > version");
    assert_eq!(shop.read("../live/version"), "one\n");
    shop
}

/// Commits what a shell line changes, and does all that follows.
fn release(shop: &Shop, line: &str) -> String {
    shop.unseen(&format!("{line}; git add -A; git commit -qm Change"));
    shop.wait();
    shop.rev("HEAD")
}

fn is_live(shop: &Shop, name: &str) -> bool {
    shop.path("../live").join(name).symlink_metadata().is_ok()
}

#[test]
fn the_folder_gets_the_gated_tree_whatever_is_checked_out_or_edited() {
    let restart = "restart = 'cat version >> \"$OUT/ran\"; git rev-parse HEAD > \"$OUT/head\"'";
    let shop = Shop::new(&format!("{TESTS}[redeploy]\ndir = '~/a shop'\n{restart}"));
    shop.branch("next", "version", "gated\n");
    shop.git("switch -q -c topic").ok();
    shop.write("version", "unsaved\n");
    shop.git("branch -f main next").ok();
    shop.wait();
    assert_eq!((shop.out("ran"), shop.out("head")), (vec!["gated".into()], vec![shop.rev("main")]));
    shop.write("../home/a shop/version", "edited there\n");
    shop.at("../home/a shop").git("update-index --skip-worktree version").ok();
    shop.jarvis("redeploy --force").ok().says("deployed main");
    assert_eq!(shop.out("ran"), ["gated", "gated"]);
    assert_eq!(shop.read("version"), "unsaved\n");
}

#[test]
fn a_tip_that_fails_its_gates_never_reaches_the_folder() {
    let shop = deployed("");
    release(&shop, "touch broken; echo two > version");
    assert_eq!(shop.read("../live/version"), "one\n");
}

#[test]
fn only_an_empty_folder_is_adopted_and_only_by_one_branch_of_one_clone() {
    let shop = shop(DIR);
    shop.write("../live/.hidden", "mine");
    release(&shop, "touch a");
    shop.has_one_alert("P2", "../live is not an empty folder");
    shop.jarvis("redeploy").exits(2).says("not an empty folder");
    assert!(!is_live(&shop, ".git"));
    shop.sh("rm ../live/.hidden").ok();
    assert_eq!(did(&shop, "restart").len(), 1);
    shop.has_no_alert();

    shop.sh("git clone -q . ../other").ok();
    shop.at("../other").jarvis("--trust redeploy").exits(2).says("belongs to the repository");
    shop.git("switch -q -c development").ok();
    release(&shop, "touch ungated");
    shop.has_one_alert("P2", "../live belongs to the branch main");
    assert!(!is_live(&shop, "ungated"));
}

#[test]
fn untracked_files_stay_while_tracked_ones_go_or_change_kind() {
    let shop = deployed("");
    release(&shop, "mkdir old gone; touch old/code gone/code plain");
    shop.sh("cd ../live; echo key > .env; echo photo > old/upload; git add -A").ok();
    release(&shop, "rm -r old gone plain; touch gone; mkdir plain; touch plain/code");
    assert_eq!(shop.read("../live/.env") + &shop.read("../live/old/upload"), "key\nphoto\n");
    assert!(!is_live(&shop, "old/code") && is_live(&shop, "plain/code"));
    assert!(shop.path("../live/gone").is_file());
    shop.has_no_alert();
}

#[test]
fn an_untracked_file_in_the_way_holds_the_deploy() {
    for (theirs, ours) in [
        ("echo mine > data", "touch data"),
        ("mkdir data; echo mine > data/db", "touch data"),
        ("echo mine > data", "mkdir data; touch data/code"),
        ("mkdir ../disk; echo mine > ../disk/db; ln -s ../disk data", "mkdir data; touch data/db"),
    ] {
        let shop = deployed("");
        shop.at("../live").sh(theirs).ok();
        release(&shop, &format!("echo two > version; {ours}"));
        shop.has_one_alert("P2", "would overwrite untracked files in redeploy.dir: data");
        assert_eq!(shop.read("../live/version"), "one\n");
        shop.sh("grep -Rq mine ../live/data && mv ../live/data ../live/saved").ok();
        shop.wait();
        assert_eq!(shop.read("../live/version"), "two\n");
    }
}

#[test]
fn a_failure_restores_the_last_good_tree() {
    for (step, again) in [("build", &["build"][..]), ("health", &["build", "restart", "health"])] {
        let shop = deployed("[notify]\ncommand = 'cat >> \"$OUT/sent\"'");
        let good = shop.rev("HEAD");
        release(&shop, &format!("echo two > version; touch no-{step}"));
        assert_eq!(shop.read("../live/version"), "one\n");
        assert!(!is_live(&shop, &format!("no-{step}")));
        let steps = shop.out("steps");
        let expected: Vec<String> = again.iter().map(|it| format!("{it} {good}")).collect();
        assert_eq!(steps[3 + again.len()..], expected);
        shop.has_one_alert("P2", &good[..8]);
        assert_eq!(sent(&shop).len(), usize::from(step == "health"));
        shop.git("reset -q --hard HEAD~").ok();
        assert_eq!(sent(&shop).len(), 2 * usize::from(step == "health"));
        shop.has_no_alert();
    }
}

#[test]
fn a_rollback_uses_the_old_commands_and_keeps_a_file_that_is_in_its_way() {
    let shop = deployed("");
    let policy = "[redeploy]\ndir = '../live'\nrestart = 'echo made > version; false'";
    shop.configure(&format!("{TESTS}{policy}"));
    release(&shop, "rm version");
    shop.has_one_alert("P2", "the untracked version was renamed version.kept-");
    shop.has_one_alert("P2", "rolled back to");
    shop.sh("cd ../live; cat version version.kept-*").ok().says("one\nmade\n");
}

#[test]
fn a_rollback_command_runs_in_the_restored_folder() {
    let shop = deployed("rollback = 'cat version > \"$OUT/back\"'");
    release(&shop, "echo two > version; touch no-health");
    assert_eq!((shop.out("back"), did(&shop, "restart").len()), (vec!["one".into()], 2));
}

#[test]
fn a_tip_that_never_met_its_gates_is_not_restored() {
    let shop = Shop::without_hooks(Sandbox::new(), &format!("{TESTS}{}{DIR}", redeploy()));
    shop.add("broken");
    let shop = shop.hooked();
    release(&shop, "mv broken no-health");
    shop.has_one_alert("P2", "health exited with 1");
    assert!(!is_live(&shop, "broken"));
}

#[test]
fn a_build_that_changes_a_tracked_file_restarts_nothing() {
    let shop = deployed("");
    shop.write(".git/jarvis/config.toml", "redeploy.build = '! test -e a || echo new > version'");
    release(&shop, "touch a");
    shop.has_one_alert("P2", "build changed tracked files: version; nothing was restarted");
    assert_eq!(shop.read("../live/version"), "one\n");
}

#[test]
fn a_killed_deploy_is_undone_if_the_next_tip_fails() {
    let shop = deployed("");
    let pause = format!("! test -e slow || {{ echo $PPID > \"$OUT/worker\"; {PAUSE}; }}");
    let restart = format!("redeploy.restart = '{pause}; ls > \"$OUT/running\"'");
    shop.write(".git/jarvis/config.toml", restart);
    shop.add("slow");
    shop.paused();
    shop.sh(&format!("kill -s KILL {}", shop.out("worker")[0])).ok();
    release(&shop, "touch broken");
    assert_eq!(shop.out("running"), ["README.md", "jarvis.toml", "version"]);
    assert!(shop.alerts().concat().contains("was cut short"));
    assert!(shop.list("wait").is_empty());
}

#[test]
fn a_checkout_that_was_killed_halfway_leaves_none_of_its_files() {
    let shop = deployed("");
    shop.sh("jarvis gate && echo '*.bin filter=slow' > .git/info/attributes").ok();
    let smudge = format!("case $PWD in */live) {PAUSE};; esac; cat");
    shop.command("git").args(["config", "filter.slow.smudge", &smudge]).status().unwrap();
    shop.unseen("touch a-early; echo x > z.bin; git add -A; git commit -qm Slow");
    let mut jarvis = shop.command("jarvis").arg("wait").spawn().unwrap();
    shop.paused();
    eventually("the first file is written", || is_live(&shop, "a-early"));
    jarvis.kill().unwrap();
    jarvis.wait().unwrap();
    release(&shop, "rm a-early z.bin; echo two > version");
    shop.sh("ls ../live").ok().omits("a-early").omits("z.bin");
    assert_eq!(shop.read("../live/version"), "two\n");
}

#[test]
fn submodules_are_deployed_and_keep_their_untracked_files() {
    let shop = deployed("");
    shop.unseen("git init -q ../lib; cd ../lib; echo 1 > code; git add -A; git commit -qm Lib");
    release(&shop, "git submodule add -q ../lib lib");
    assert_eq!(shop.read("../live/lib/code"), "1\n");
    shop.write("../live/lib/cache", "mine");
    shop.unseen("cd ../lib; echo 2 > code; git commit -qam Two");
    let next = shop.at("../lib").rev("HEAD");
    shop.unseen(&format!(
        "git update-index --cacheinfo 160000,{next},lib; git commit -qm Unfetched"
    ));
    shop.wait();
    assert_eq!(shop.read("../live/lib/code"), "2\n");
    release(&shop, "git rm -qf lib");
    assert_eq!(shop.sh("ls -A ../live/lib").ok().stdout, "cache\n");
}

#[test]
fn a_new_folder_needs_approval_and_one_in_the_work_tree_is_never_committed() {
    let shop = shop("");
    shop.write("jarvis.toml", format!("{TESTS}{}dir = 'live'", redeploy()));
    release(&shop, "true");
    assert!(!shop.path("live").exists());
    shop.jarvis("trust --yes").ok().says("dir = ");
    shop.wait();
    assert!(shop.path("live/README.md").exists());
    assert_eq!(shop.status(), "");
}

#[test]
fn a_gate_in_the_work_tree_clears_no_tip_while_it_may_read_other_files() {
    let gate =
        format!("gates.tests = {{ run = '{PAUSE}; grep -q good version', isolate = false }}\n");
    for hides in [true, false] {
        let shop = Shop::new(&format!("{gate}{}{DIR}", redeploy()));
        shop.branch("wip", "version", "good\n");
        shop.unseen("echo bad > version; git add -A; git commit -qm Bad");
        if hides {
            shop.sh("git update-index --skip-worktree version; echo good > version").ok();
            shop.release();
            shop.wait().says("does not hold this tree");
        } else {
            let mut jarvis = shop
                .command("jarvis")
                .args(["gate", "main"])
                .stdout(Stdio::null())
                .spawn()
                .unwrap();
            shop.paused();
            shop.sh("git switch -q wip; git switch -q main").ok();
            shop.release();
            assert_eq!(jarvis.wait().unwrap().code(), Some(2));
        }
        assert!(!is_live(&shop, "version"));
    }
}

#[test]
fn a_folder_needs_no_commands_and_is_filled_by_hand_after_the_installation() {
    let shop = Shop::new(&format!("[redeploy]\n{DIR}"));
    shop.jarvis("redeploy").ok().says("deployed main");
    assert!(is_live(&shop, "README.md"));
    shop.jarvis("redeploy").ok().says("deployed already");
}

#[test]
fn the_last_good_tree_is_restored_even_after_its_commit_was_rewritten_and_pruned() {
    let shop = deployed("");
    shop.unseen(
        "echo two > version; touch no-health; git add -A; git commit -q --amend -m Rewrite",
    );
    shop.unseen("git reflog expire --expire=now --all; git gc -q --prune=now");
    shop.wait();
    assert_eq!(shop.read("../live/version"), "one\n");
}
