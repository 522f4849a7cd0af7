//! Each fault is named with its remedy, and the remedy works.

use super::{with_older_git, with_systemd};
use crate::support::Sandbox;

#[test]
fn every_way_of_silencing_the_hooks_is_found_and_fixed() {
    for (damage, cause) in [
        ("rm .git/hooks/pre-commit", "pre-commit, which does not exist"),
        ("chmod -x .git/hooks/post-merge", "post-merge, which is not executable"),
        ("echo true >.git/hooks/pre-commit", "does not call jarvis"),
        ("git config core.hooksPath .git/other", ".git/other/pre-commit"),
        ("rm -r .git/jarvis-hooks", "jarvis-hooks/pre-commit is gone"),
        ("jarvis uninstall-hooks", "not installed"),
    ] {
        let sandbox = with_older_git();
        sandbox.jarvis("install-hooks").ok();
        sandbox.sh(damage).ok();
        sandbox.jarvis("doctor").exits(1).says(cause).says("fix: jarvis install-hooks");
        sandbox.jarvis("install-hooks").ok();
        sandbox.jarvis("doctor").ok().says("would fire");
    }
}

#[test]
fn lines_appended_to_a_shim_are_reported() {
    let sandbox = Sandbox::with_hooks();
    sandbox.sh("echo 'make lint' >>.git/hooks/pre-commit").ok();
    sandbox.jarvis("doctor").exits(1).says("never run").says("move them above");
}

#[test]
fn a_timer_must_be_scheduled_and_ticking() {
    let sandbox = Sandbox::new();
    with_systemd(&sandbox);
    sandbox.advance(0);
    sandbox.jarvis("init").ok();
    assert!(sandbox.list("doctor").iter().all(|check| check["status"] == "ok"));
    sandbox.advance(600);
    sandbox.jarvis("doctor").exits(1).says("not ticking").says("journalctl");
    sandbox.jarvis("tick").ok();
    sandbox.sh("rm ~/enabled/*").ok();
    sandbox.jarvis("doctor").exits(1).says("fix: jarvis install-timer");
    sandbox.jarvis("install-timer").ok();
    sandbox.jarvis("doctor").ok();
}

#[test]
fn the_config_must_be_valid_and_its_gates_approved() {
    let sandbox = Sandbox::with_hooks();
    sandbox.write("jarvis.toml", "[watch]\nstrenght = \"low\"\n");
    sandbox.jarvis("doctor").exits(1).says("jarvis.toml:2").says("\"strength\"").says("would fire");
    sandbox.write(
        "jarvis.toml",
        "gates.tests.run = 'true'\n[[merge]]\ninto = 'main'\ngates = ['tets']",
    );
    sandbox.jarvis("doctor").exits(1).says("\"tets\"").says("did you mean \"tests\"");
    sandbox.write("jarvis.toml", "[gates.tests]\nrun = \"true\"\n");
    sandbox.jarvis("doctor").exits(1).says("fix: jarvis trust gates.tests");
    sandbox.jarvis("trust --yes").ok();
    sandbox.jarvis("doctor").ok();
}

#[test]
fn looking_sets_nothing_up() {
    let sandbox = Sandbox::new();
    sandbox.jarvis("doctor").exits(1).says("not installed");
    assert!(!sandbox.path(".jarvis").exists());
    sandbox.sh("find .git/jarvis -type f").omits(".git/jarvis/");
}
