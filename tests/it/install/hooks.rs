//! What the installed hooks do, and how they treat the hooks that were there.

use std::fs;
use std::os::unix::fs::symlink;

use super::{COMMIT, calls, commit_calls, install_spied, logger, snapshot, with_older_git};
use crate::support::Sandbox;

pub const CONFLICT: &str = "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n";

#[test]
fn each_hook_fires_once_with_its_arguments_and_input() {
    let sandbox = Sandbox::new();
    install_spied(&sandbox, "").ok().omits("pre-push");
    assert_eq!(commit_calls(&sandbox), COMMIT);
    sandbox.git("commit -q --amend --allow-empty -m Again").ok();
    assert_eq!(calls(&sandbox), [COMMIT[0], "jarvis:post-rewrite:1", COMMIT[1]]);

    sandbox.sh("git checkout -qb side HEAD~ && git commit -q --allow-empty -m Side").ok();
    calls(&sandbox);
    sandbox.git("merge -q main").ok();
    assert_eq!(calls(&sandbox), ["jarvis:post-merge:0", "jarvis:pre-merge-commit:0"]);
}

#[test]
fn pre_push_is_added_on_request_and_stays() {
    let sandbox = Sandbox::new();
    sandbox.script(".git/hooks/pre-push", &logger("mine:"));
    install_spied(&sandbox, "--pre-push --files").ok();
    install_spied(&sandbox, "").ok().says("pre-push").says("Nothing changed");
    sandbox.sh("git init -q --bare ../far && git push -q ../far main main:other").ok();
    assert_eq!(calls(&sandbox), ["jarvis:pre-push:2", "mine:../far:2"]);
}

#[test]
fn an_earlier_hook_keeps_its_input_and_its_power_to_block() {
    let sandbox = with_older_git();
    sandbox.script(".git/hooks/pre-commit", "test ! -e veto");
    sandbox.script(".git/hooks/post-rewrite", &format!("{}; exit 1", logger("mine:")));
    install_spied(&sandbox, "").ok();
    sandbox.git("commit -q --amend -m Again").ok();
    assert_eq!(calls(&sandbox), [COMMIT[0], "jarvis:post-rewrite:1", COMMIT[1], "mine:amend:1"]);

    sandbox.write("veto", "");
    sandbox.commit("Refused").fails();
    sandbox.set("JARVIS", "0");
    sandbox.commit("Still refused").fails();
}

#[test]
fn an_earlier_hook_still_knows_its_name_and_finds_its_neighbours() {
    let sandbox = with_older_git();
    sandbox.script(
        "tools/hook",
        r#". "$(dirname "$0")/common.sh"; cat "$(dirname "$0")/../../README.md""#,
    );
    sandbox.write(".git/hooks/common.sh", r#"echo "I am $(basename "$0")""#);
    symlink("../../tools/hook", sandbox.path(".git/hooks/pre-commit")).unwrap();
    install_spied(&sandbox, "").ok();
    sandbox.commit("Next").ok().says("I am pre-commit\n# Shop");
}

#[test]
fn a_hook_that_was_switched_off_stays_off() {
    let sandbox = with_older_git();
    sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n");
    install_spied(&sandbox, "").ok();
    assert_eq!(commit_calls(&sandbox), COMMIT);
}

#[test]
fn uninstalling_restores_every_byte() {
    let sandbox = Sandbox::new();
    sandbox.script(".git/hooks/pre-commit", "true");
    sandbox.write(".git/hooks/post-commit", b"\x7fELF\0\xff");
    symlink("../../nowhere", sandbox.path(".git/hooks/post-merge")).unwrap();
    let before = snapshot(&sandbox.root);
    sandbox.jarvis("install-hooks --pre-push --files").ok();
    let installed = snapshot(&sandbox.root);
    sandbox.jarvis("install-hooks --files").ok().says("Nothing changed");
    assert_eq!(snapshot(&sandbox.root), installed);
    sandbox.jarvis("uninstall-hooks").ok().omits("note");
    assert_eq!(snapshot(&sandbox.root), before);
    sandbox.jarvis("uninstall-hooks").ok().says("No hooks were installed");
}

#[test]
fn twenty_installers_at_once_wrap_a_hook_once() {
    let sandbox = with_older_git();
    sandbox.script(".git/hooks/pre-commit", "true");
    let before = snapshot(&sandbox.root);
    sandbox.sh("for n in $(seq 20); do jarvis install-hooks & done; wait").ok().omits("error");
    sandbox.jarvis("uninstall-hooks").ok();
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn a_hook_that_overwrote_the_shim_loses_nothing_and_costs_nothing() {
    let sandbox = with_older_git();
    sandbox.script(".git/hooks/pre-commit", "echo first");
    install_spied(&sandbox, "").ok();
    sandbox.script(".git/hooks/pre-commit", "echo second");
    install_spied(&sandbox, "").ok();
    sandbox.git("commit --allow-empty -m Next").ok().says("second").omits("first");
    sandbox.jarvis("uninstall-hooks").ok().says("still holds earlier hooks");
    assert!(sandbox.read(".git/hooks/pre-commit").contains("second"));
    sandbox.sh("cat .git/hooks.before-jarvis/pre-commit.replaced-*").ok().says("first");
}

#[test]
fn lines_that_another_tool_adds_to_the_shim_outlast_it() {
    let sandbox = with_older_git();
    sandbox.script(".git/hooks/post-commit", &logger("mine"));
    install_spied(&sandbox, "").ok();
    let shim = sandbox.read(".git/hooks/post-commit").replace("#!/bin/sh\n", "");
    sandbox.script(".git/hooks/post-commit", &format!("{}\n{shim}", logger("guest")));
    install_spied(&sandbox, "").ok();
    assert_eq!(commit_calls(&sandbox), ["guest:0", COMMIT[0], COMMIT[1], "mine:0"]);
    sandbox.jarvis("uninstall-hooks").ok();
    assert_eq!(commit_calls(&sandbox), ["guest:0", "mine:0"]);
}

#[test]
fn a_rebase_starts_jarvis_once_in_any_work_tree() {
    let main = Sandbox::new();
    main.sh("for n in 1 2 3; do echo $n >$n; git add $n; git commit -qm $n; done").ok();
    main.git("worktree add -q ../linked").ok();
    main.script(".git/hooks/post-commit", &logger("mine"));
    install_spied(&main, "--files").ok();
    for tree in [main.at("../linked"), main] {
        tree.git("rebase -q --force-rebase HEAD~3").ok();
        assert_eq!(calls(&tree), ["jarvis:post-rewrite:3", "mine:0", "mine:0", "mine:0"]);
    }
}

#[test]
fn the_hooks_need_no_program_on_path_and_hand_on_the_installers() {
    let sandbox = Sandbox::new();
    sandbox.stand_in("rare-tool", "echo rare tool ran");
    sandbox.jarvis("install-hooks").ok();
    sandbox.stand_in("jarvis", "rare-tool");
    sandbox.set("PATH", "/nowhere");
    let commit = sandbox.git("commit --amend -m Again").ok();
    commit.says("rare tool ran").omits("not found");
}

#[test]
fn a_gui_clients_bare_path_does_not_let_a_mistake_through() {
    let sandbox = Sandbox::with_hooks();
    sandbox.set("PATH", "/usr/bin:/bin");
    sandbox.write("app.py", CONFLICT);
    sandbox.commit("Broken").fails().says("conflict-marker");
}

#[test]
fn a_missing_binary_blocks_loudly_unless_jarvis_is_switched_off() {
    let sandbox = Sandbox::with_hooks();
    fs::remove_file(sandbox.base.join("bin/jarvis")).unwrap();
    sandbox.write("a", "a");
    sandbox.commit("Next").fails().says("bin/jarvis is gone").says("jarvis install-hooks");
    sandbox.set("JARVIS", "0");
    assert_eq!(sandbox.commit("Next").ok().text(), "");
}

#[test]
fn a_moved_binary_is_found_on_path_and_fixed_by_installing_again() {
    let sandbox = Sandbox::with_hooks();
    sandbox.sh("mkdir \"../it's new\" && mv ../bin/jarvis \"../it's new\"").ok();
    let base = sandbox.base.display();
    sandbox.set("PATH", format!("{base}/it's new:{base}/bin:/usr/bin:/bin"));
    sandbox.write("app.py", CONFLICT);
    sandbox.commit("Broken").fails().says("conflict-marker");
    sandbox.jarvis("doctor").exits(1).says("bin/jarvis, which is gone");

    sandbox.jarvis("install-hooks").ok();
    sandbox.jarvis("doctor").ok();
    sandbox.set("PATH", "/usr/bin:/bin");
    sandbox.commit("Broken").fails().says("conflict-marker");
}
