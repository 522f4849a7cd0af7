//! Git 2.54's config hooks. On an older git, the test runs them as the newer one would.

use super::{COMMIT, calls, commit_calls, install_spied, logger, pretend_git_is, snapshot};
use crate::support::Sandbox;

fn with_newer_git() -> Sandbox {
    let sandbox = Sandbox::new();
    pretend_git_is(&sandbox, "2.54.0");
    sandbox
}

#[test]
fn other_peoples_files_are_left_alone() {
    let sandbox = with_newer_git();
    sandbox.script("../home/hooks/pre-commit", &logger("scanner"));
    sandbox.git("config --global core.hooksPath ~/hooks").ok();
    let before = (snapshot(&sandbox.root), snapshot(&sandbox.base.join("home/hooks")));
    install_spied(&sandbox, "--yes").ok().says("as config hooks").says("--files");
    assert_eq!(snapshot(&sandbox.base.join("home/hooks")), before.1);
    assert_eq!(sandbox.git("config hook.jarvis-pre-commit.event").stdout, "pre-commit\n");
    sandbox.jarvis("doctor").ok();
    install_spied(&sandbox, "").ok().says("Nothing changed");
    sandbox.jarvis("uninstall-hooks").ok();
    assert_eq!(snapshot(&sandbox.root), before.0);
}

#[test]
fn a_newer_and_an_older_git_each_start_jarvis_once() {
    let sandbox = with_newer_git();
    install_spied(&sandbox, "").ok().omits("--files");
    let newer = r#"export GIT_EXEC_PATH=/new; sh -c "$(git config hook.jarvis-pre-commit.command)"
        .git/hooks/pre-commit"#;
    for git in [newer, "GIT_EXEC_PATH=/old .git/hooks/pre-commit", newer, newer] {
        sandbox.sh(git).ok();
        assert_eq!(calls(&sandbox), ["jarvis:pre-commit:0"]);
    }
    assert_eq!(commit_calls(&sandbox), COMMIT);
}

#[test]
fn a_config_hook_that_is_switched_off_is_found_and_fixed() {
    let sandbox = with_newer_git();
    sandbox.jarvis("install-hooks").ok();
    sandbox.git("config hook.jarvis-pre-commit.enabled false").ok();
    sandbox.jarvis("doctor").exits(1).says("hook.jarvis-pre-commit.enabled is false");
    sandbox.jarvis("install-hooks").ok();
    sandbox.jarvis("doctor").ok();
}

#[test]
fn a_git_that_was_downgraded_in_place_is_found_and_fixed() {
    let sandbox = with_newer_git();
    install_spied(&sandbox, "").ok();
    let as_newer =
        r#"GIT_EXEC_PATH=$(git --exec-path) sh -c "$(git config hook.jarvis-pre-commit.command)""#;
    sandbox.sh(as_newer).ok();
    pretend_git_is(&sandbox, "2.47.3");
    sandbox.jarvis("doctor").exits(1).says("no longer runs the config hook");
    install_spied(&sandbox, "").ok();
    assert_eq!(commit_calls(&sandbox), COMMIT);
}
