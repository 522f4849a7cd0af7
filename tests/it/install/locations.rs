//! Hooks go where git looks, and nowhere that belongs to others unless asked.

use std::os::unix::fs::symlink;

use super::{COMMIT, assert_clean, commit_calls, install_spied, logger, snapshot, with_older_git};
use crate::support::Sandbox;

#[test]
fn installing_from_a_linked_work_tree_serves_them_all() {
    let main = Sandbox::new();
    main.git("worktree add -q ../linked").ok();
    let linked = main.at("../linked");
    linked.write("deep/file", "");
    install_spied(&linked.at("deep"), "").ok();
    assert_eq!(commit_calls(&linked.at("deep")), COMMIT);
    assert_eq!(commit_calls(&main), COMMIT);
}

#[test]
fn a_submodule_has_hooks_of_its_own() {
    let outer = Sandbox::new();
    outer.sh("git clone -q . ../part && git submodule -q add ../part part").ok();
    install_spied(&outer.at("part"), "").ok();
    assert_eq!(commit_calls(&outer.at("part")), COMMIT);
    assert_eq!(commit_calls(&outer), [""; 0]);
}

#[test]
fn unusual_layouts_get_working_hooks() {
    for make in [
        "git init -q --separate-git-dir ../apart ../other",
        "git init -q --template= --object-format=sha256 ../other",
        "git clone -q --bare . ../bare && git -C ../bare worktree add -q ../other",
    ] {
        let sandbox = Sandbox::new();
        sandbox.sh(make).ok();
        install_spied(&sandbox.at("../other"), "").ok();
        assert_eq!(commit_calls(&sandbox.at("../other")), COMMIT, "{make}");
    }
}

#[test]
fn a_moved_repository_keeps_its_hooks() {
    let sandbox = Sandbox::new();
    sandbox.script(".git/hooks/pre-commit", &logger("mine"));
    install_spied(&sandbox, "--files").ok();
    let home = sandbox.at("../home");
    home.sh("mv ../repo \"../a b'$%é\"").ok();
    assert_eq!(commit_calls(&home.at("../a b'$%é")), [COMMIT[0], COMMIT[1], "mine:0"]);
}

#[test]
fn a_relative_hooks_path_is_filled_in_each_work_tree_and_hidden_from_status() {
    let main = with_older_git();
    main.sh("git config core.hooksPath 'my [hooks]' && git worktree add -q ../linked").ok();
    let before = snapshot(&main.path(".git/info"));
    install_spied(&main, "").ok();
    for tree in [&main, &main.at("../linked")] {
        assert_eq!(commit_calls(tree), COMMIT);
        assert_clean(tree);
    }
    main.git("worktree add -q ../later").ok();
    main.jarvis("doctor").exits(1).says("later/my [hooks]/pre-commit, which does not exist");

    main.git("config --unset core.hooksPath").ok();
    main.jarvis("uninstall-hooks").ok();
    assert_eq!(snapshot(&main.path(".git/info")), before);
    assert_clean(&main);
    assert_clean(&main.at("../linked"));
}

fn with_tracked_hook(script: &str) -> Sandbox {
    let sandbox = with_older_git();
    sandbox.script(".githooks/pre-commit", script);
    sandbox.commit("Share the hooks").ok();
    sandbox.git("config core.hooksPath .githooks").ok();
    sandbox
}

#[test]
fn a_tracked_hook_is_edited_only_with_consent() {
    let sandbox = with_tracked_hook(&format!("{}; exit 0", logger("team")));
    let before = snapshot(&sandbox.root);
    install_spied(&sandbox, "").exits(2).says("belongs to the project").says("--yes");
    assert_clean(&sandbox);
    sandbox.jarvis("doctor").exits(1).says("would not run at pre-commit:");

    install_spied(&sandbox, "--yes").ok();
    assert_eq!(commit_calls(&sandbox), [COMMIT[0], COMMIT[1], "team:0"]);
    sandbox.jarvis("uninstall-hooks").ok();
    assert_eq!(snapshot(&sandbox.root), before);
}

#[test]
fn committed_lines_do_nothing_for_a_teammate_and_stay_unless_asked() {
    let sandbox = with_tracked_hook(&logger("team"));
    install_spied(&sandbox, "--yes").ok();
    sandbox.commit("Add jarvis").ok();
    assert!(!sandbox.read(".githooks/pre-commit").contains(sandbox.base.to_str().unwrap()));
    sandbox.git("clone -q -c core.hooksPath=.githooks . ../mate").ok();
    assert_eq!(commit_calls(&sandbox.at("../mate")), ["team:0"]);

    sandbox.jarvis("uninstall-hooks").ok().says("keeps its committed jarvis lines");
    assert_clean(&sandbox);
    sandbox.jarvis("uninstall-hooks --yes").ok();
    sandbox.git("diff --exit-code HEAD~ -- .githooks").ok();
}

#[test]
fn a_tracked_hook_in_another_language_gets_instructions() {
    let sandbox = with_tracked_hook("true");
    sandbox.write(".githooks/pre-commit", "#!/usr/bin/env python3\n");
    sandbox.jarvis("install-hooks --yes").exits(2).says("jarvis-hooks/pre-commit\"");
    assert_eq!(sandbox.read(".githooks/pre-commit"), "#!/usr/bin/env python3\n");
}

#[test]
fn a_hooks_folder_that_links_to_tracked_files_counts_as_tracked() {
    let sandbox = with_tracked_hook("true");
    sandbox.sh("git config --unset core.hooksPath && rm -rf .git/hooks").ok();
    symlink("../.githooks", sandbox.path(".git/hooks")).unwrap();
    sandbox.jarvis("install-hooks").exits(2).says("belongs to the project");
    assert_clean(&sandbox);
}

#[test]
fn a_global_hooks_folder_needs_consent_and_acts_only_where_jarvis_is_installed() {
    let one = with_older_git();
    one.git("clone -q . ../two").ok();
    let (two, shared) = (one.at("../two"), one.base.join("home/git"));
    one.script("../home/git/hooks/pre-commit", &logger("scanner"));
    one.git("config --global core.hooksPath ~/git/hooks").ok();
    let before = snapshot(&shared);
    install_spied(&one, "").exits(2).says("other repositories may share");
    assert_eq!(snapshot(&shared), before);

    let both = [COMMIT[0], COMMIT[1], "scanner:0"];
    install_spied(&one, "--yes").ok();
    assert_eq!(commit_calls(&one), both);
    assert_eq!(commit_calls(&two), ["scanner:0"]);
    install_spied(&two, "").ok();
    one.jarvis("uninstall-hooks").ok().says("other repositories still use");
    assert_eq!(commit_calls(&one), ["scanner:0"]);
    assert_eq!(commit_calls(&two), both);
    two.jarvis("uninstall-hooks").ok();
    assert_eq!(snapshot(&shared), before);
}

#[test]
fn hooks_that_are_switched_off_are_named() {
    let sandbox = with_older_git();
    sandbox.write("../nothing", "");
    for value in ["../nothing", "''"] {
        sandbox.git(&format!("config core.hooksPath {value}")).ok();
        sandbox.jarvis("install-hooks --yes").exits(2).says("turns hooks off");
        sandbox.jarvis("uninstall-hooks").ok();
    }
}
