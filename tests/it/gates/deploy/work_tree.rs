//! Deploys from the work tree, which must not pick up what no gate saw.

use super::{PAUSE, Shop, TESTS, did, shop};

const NO_PAUSE: &str = "true";

/// Its steps pause as told, and then note what they read.
fn reading(build: &str, restart: &str) -> Shop {
    let shop = Shop::new(&format!(
        "{TESTS}[redeploy]\nbuild = '{build}; cat *.txt > \"$OUT/built\"'\n\
         restart = '{restart}; cat \"$OUT/built\" *.txt > \"$OUT/live\"'"
    ));
    shop.unseen("echo good > app.txt; git add -A; git commit -qm App");
    shop
}

#[test]
fn what_came_and_went_during_a_step_is_not_left_deployed() {
    let slowly = format!("{PAUSE}; cat *.txt >> \"$OUT/seen\"");
    for (build, restart, change) in [
        (&*slowly, NO_PAUSE, "git switch -q wip; git switch -q main"),
        (&slowly, NO_PAUSE, "echo bad > app.txt; git restore app.txt"),
        (NO_PAUSE, &slowly, "git switch -q wip; git switch -q main"),
    ] {
        let shop = reading(build, restart);
        shop.branch("wip", "extra.txt", "bad\n");
        shop.add("trigger");
        shop.paused();
        shop.sh(change).ok();
        shop.release();
        shop.wait();
        assert_eq!(shop.out("seen"), ["good", "good"], "the step runs again after: {change}");
        assert_eq!(shop.events("POST_MERGE_REDEPLOY").len(), 1);
    }
}

#[test]
fn a_build_that_rewrites_a_file_unchanged_is_repeated_only_the_first_time() {
    let shop = reading("echo good > app.txt; echo >> \"$OUT/builds\"", NO_PAUSE);
    shop.wait();
    shop.add("next");
    shop.wait();
    assert_eq!((shop.out("builds").len(), shop.events("POST_MERGE_REDEPLOY").len()), (3, 2));
}

#[test]
fn a_hidden_edit_holds_the_deploy_and_the_mark_alone_does_not() {
    for mark in ["--skip-worktree", "--assume-unchanged"] {
        for edit in ["echo bad > app.txt", "rm app.txt"] {
            let shop = reading(NO_PAUSE, NO_PAUSE);
            shop.sh(&format!("git update-index {mark} app.txt && {edit}")).ok();
            shop.wait();
            shop.has_one_alert("P2", "app.txt, hidden by --skip-worktree");
            assert!(shop.out("built").is_empty());
            shop.write("app.txt", "good\n");
            shop.wait();
            assert_eq!(shop.out("live"), ["good", "good"]);
        }
    }
}

#[test]
fn a_sparse_checkout_and_a_repository_without_reflogs_deploy() {
    let shop = shop("");
    shop.unseen("git config core.logAllRefUpdates false; rm -r .git/logs");
    shop.unseen(
        "mkdir docs; touch docs/a; git add -A; git commit -qm A; git sparse-checkout set src",
    );
    assert_eq!(did(&shop, "restart").len(), 1);
}

#[test]
fn a_deploy_that_waits_for_its_branch_says_so() {
    let shop = shop("").with_branches();
    shop.git("switch -q -c topic").ok();
    shop.git("branch -f main good").ok();
    shop.wait().says("main is not checked out");
    shop.jarvis("status").ok().says("main is not checked out");
    shop.git("switch -q main").ok();
    assert_eq!(did(&shop, "restart"), [shop.rev("good")]);
    shop.jarvis("status").ok().omits("not checked out");
}

#[test]
fn a_receive_hook_deploys_the_repository_that_it_names() {
    let shop = Shop::without_hooks(
        crate::support::Sandbox::new(),
        &format!("{TESTS}{}", super::redeploy()),
    );
    shop.git("config receive.denyCurrentBranch updateInstead").ok();
    shop.script(
        ".git/hooks/post-receive",
        &format!("jarvis -C '{}' redeploy", shop.root.display()),
    );
    shop.sh("git clone -q . ../dev; cd ../dev; touch a; git add a; git commit -qm A; git push")
        .ok()
        .says("deployed main");
    let elsewhere = format!("GIT_DIR='{}/dev/.git' jarvis -C . redeploy", shop.base.display());
    shop.sh(&elsewhere).ok().says("deployed already");
}
