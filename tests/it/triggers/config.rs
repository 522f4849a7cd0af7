//! Bad config, approvals, and being run in the wrong place.

use super::{CLEAN, FRAME};
use crate::support::{Sandbox, column, leak};

const ENTRIES: &str = "[gates.tests]\nrun = \"true\"\n\n[redeploy]\nbuild = \"true\"\n";

#[test]
fn outside_a_repository_is_an_error_and_never_a_pass() {
    let nowhere = Sandbox::without_repository();
    for command in ["review", "tick", "tick --once", "findings", "init"] {
        nowhere.jarvis(command).exits(2).says("not inside a git repository").says("-C DIR");
    }
    assert_eq!(nowhere.json("review")["verdict"], "error");
    nowhere.jarvis("-C missing review").exits(2).says("cannot enter missing");
}

#[test]
fn a_bad_config_is_named_and_leaves_the_blocking_rules_on() {
    let repo = Sandbox::with_hooks();
    repo.write("jarvis.toml", "[review]\n\nthreshhold = \"low\"\n");
    repo.write("a.py", leak());
    repo.commit("Leak").fails().says("jarvis.toml:3").says("\"threshold\"").says("a.py:1");
    repo.write("a.py", CLEAN);
    repo.commit("Clean").ok().says("jarvis.toml:3").omits(FRAME);
    for command in ["review", "tick", "config"] {
        repo.jarvis(command).exits(2).says("jarvis.toml:3");
    }
    repo.write("jarvis.toml", "");
    repo.commit("Fix").ok();
    repo.jarvis("wait").ok();
    repo.jarvis("tick").ok();
    assert_eq!(column(&repo.json("alerts")["alerts"], "message"), [""; 0]);
}

#[test]
fn an_unapproved_entry_raises_one_notice_and_blocks_no_commit() {
    let repo = Sandbox::with_hooks();
    repo.write("jarvis.toml", ENTRIES);
    repo.commit("Policy").ok().says("gates.tests, redeploy").says("jarvis trust");
    repo.git("commit -q --allow-empty -m Next").ok().omits("gates.tests, redeploy");
}

#[test]
fn approvals_go_by_entry_and_content_and_accumulate() {
    let repo = Sandbox::new();
    let approved = || {
        let listed = repo.list("trust").into_iter().filter(|it| it["approved"] == true);
        column(&listed.collect(), "name")
    };
    repo.write("jarvis.toml", ENTRIES);
    assert!(approved().is_empty(), "with no terminal nothing is approved unasked");
    repo.jarvis("trust gates.test").exits(2).says("gates.tests");
    repo.jarvis("trust gates.tests").ok().says("run = \"true\"");
    assert_eq!(approved(), ["gates.tests"]);
    repo.write("jarvis.toml", ENTRIES.replace("run = \"true\"", "run = \"false\""));
    assert!(approved().is_empty());
    repo.write("jarvis.toml", ENTRIES.replace("run = \"true\"", "# Why.\r\nrun='true'"));
    assert_eq!(approved(), ["gates.tests"]);
}

#[test]
fn config_says_where_each_value_comes_from() {
    let repo = Sandbox::new();
    repo.write("../home/.config/jarvis/config.toml", "[watch]\nstrength = \"low\"\nwarmup = 1\n");
    repo.write("jarvis.toml", "\n[watch]\nstrength = \"high\"\n");
    repo.write(".git/jarvis/config.toml", "[review]\nthreshold = \"low\"\n");
    repo.jarvis("config explain watch.strength").ok().says("high").says("jarvis.toml:3");
    repo.jarvis("config explain watch.idle").ok().says("12m").says("preset");
    repo.jarvis("config explain watch.warmup").ok().says(".config/jarvis/config.toml:3");
    repo.jarvis("config explain watch.idel").exits(2).says("watch.idle");
    assert_eq!(repo.json("config")["config"]["review"]["threshold"], "low");
}
