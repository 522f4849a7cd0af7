//! jarvis where npm, pnpm or pip puts it, and `install-hooks --auto`. `tests/live/package` has the real ones.

use std::fs;

use super::hooks::CONFLICT;
use super::with_systemd;
use crate::support::{JARVIS, Sandbox};

const PLATFORM: &str = "jarvis-git-linux-x64";

/// Puts the binary itself at a path, since a link would be seen through.
fn put_binary(sandbox: &Sandbox, name: &str) {
    let path = sandbox.path(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    if fs::hard_link(JARVIS, &path).is_err() {
        sandbox.sh(&format!("cp '{JARVIS}' '{name}'")).ok();
    }
}

/// A repository that ignores its packages, with only a wrapper on PATH.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(".git/info/exclude", "node_modules\n.venv\n");
    sandbox.stand_in("jarvis", "echo a wrapper was started >&2; exit 9");
    sandbox
}

#[track_caller]
fn assert_hooks_block(sandbox: &Sandbox) {
    sandbox.write("app.py", CONFLICT);
    sandbox.commit("Broken").fails().says("conflict-marker");
}

#[test]
fn hooks_timer_and_agents_outlast_an_upgrade_in_a_store_of_versions() {
    for is_hoisted in [true, false] {
        let sandbox = project();
        with_systemd(&sandbox);
        let install = |version: u32| {
            sandbox.sh("rm -rf node_modules").ok();
            let own = format!("{PLATFORM}@{version}/node_modules/{PLATFORM}");
            put_binary(&sandbox, &format!("node_modules/.pnpm/{own}/bin/jarvis"));
            let beside = format!(".pnpm/jarvis-git@{version}/node_modules");
            let hoist = format!("mkdir .pnpm/node_modules; ln -s ../{own} .pnpm/node_modules");
            let links = format!(
                "set -e; cd node_modules; mkdir -p {beside}/jarvis-git
                ln -s {beside}/jarvis-git .; ln -s ../../{own} {beside}; {}",
                if is_hoisted { &hoist } else { "" }
            );
            sandbox.sh(&links).ok();
            format!("node_modules/.pnpm/{own}/bin/jarvis")
        };
        let old = install(1);
        sandbox.sh(&format!("{old} init && {old} agent-hook install && {old} wait")).ok();

        let new = install(2);
        sandbox.sh(&format!("{new} doctor")).ok().omits("another jarvis");
        let agent: serde_json::Value = serde_json::from_str(&sandbox.read(".mcp.json")).unwrap();
        let server = agent["mcpServers"]["jarvis"]["command"].as_str().unwrap();
        sandbox.sh(&format!("{server} --version")).ok();
        assert_hooks_block(&sandbox);
    }
}

#[test]
fn an_agent_finds_jarvis_in_a_virtual_environment_that_is_not_active() {
    let sandbox = project();
    put_binary(&sandbox, ".venv/bin/jarvis");
    sandbox.write(".venv/pyvenv.cfg", "");
    sandbox.sh("PATH=$PWD/.venv/bin:$PATH jarvis agent-hook install").ok();
    assert!(sandbox.read(".mcp.json").contains(sandbox.path(".venv/bin/jarvis").to_str().unwrap()));
}

#[test]
fn a_package_runners_cache_gets_one_warning_and_gives_way_to_a_lasting_binary() {
    let (sandbox, cached) = (project(), "../home/.npm/_npx/1a/node_modules/it/bin/jarvis");
    with_systemd(&sandbox);
    put_binary(&sandbox, cached);
    let said = sandbox.sh(&format!("{cached} init")).ok().stderr;
    assert_eq!(said.matches("in the cache of npx").count(), 1, "{said}");
    sandbox.jarvis("doctor").ok().says("in the cache of npx");
    sandbox.jarvis("install-hooks --auto").ok();
    sandbox.jarvis("doctor").ok().omits("in the cache of npx");
}

#[test]
fn what_a_package_manager_adds_to_path_is_not_recorded() {
    let sandbox = Sandbox::new();
    let install = "PATH=/a/node_modules/.bin:/b/node-gyp-bin:/mine:$PATH jarvis install-hooks";
    let recorded = |variables: &str| {
        sandbox.sh(&format!("{variables} {install}")).ok();
        sandbox.read(".git/jarvis-hooks/pre-commit")
    };
    assert!(recorded("").contains("/a/node_modules/.bin:"));
    let under_npm = recorded("npm_config_user_agent=npm/11");
    assert!(under_npm.contains("/mine:") && !under_npm.contains("/node"));
}

#[test]
fn the_set_up_step_installs_hooks_in_a_clone_and_approves_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("jarvis.toml", "gates.tests.run = 'true'\n");
    sandbox.write("web/package.json", "{}\n");
    sandbox.commit("Add a package").ok();
    sandbox.at("web").sh("CI=false jarvis install-hooks --auto").ok().says("pre-commit");
    sandbox.jarvis("doctor").exits(1).says("would fire").says("fix: jarvis trust gates.tests");
    assert_hooks_block(&sandbox);
}

#[test]
fn the_set_up_step_touches_nothing_where_nobody_commits() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir unpacked && git clone -q . ../home/_cacache/tmp/clone").ok();
    for (before, reason) in [
        ("CI=true", "CI is set"),
        ("TF_BUILD=True", "TF_BUILD is set"),
        ("JARVIS=0", "JARVIS=0 is set"),
        ("cd ../home;", "not inside a git repository"),
        ("cd unpacked;", "tracks nothing in this folder"),
        ("cd ../home/_cacache/tmp/clone;", "copy of a dependency"),
        ("PATH=/nowhere", "git"),
    ] {
        let ran = sandbox.sh(&format!("{before} '{JARVIS}' install-hooks --auto"));
        ran.ok().says("hooks left alone").says(reason);
    }
    sandbox.sh("find .. -name jarvis-hooks -o -name journal.db").ok().omits(".git");
    sandbox.at("../home").jarvis("install-hooks").exits(2);
    sandbox.sh("CI=true jarvis install-hooks").ok();
    assert_hooks_block(&sandbox);
}

#[test]
fn the_set_up_step_does_nothing_for_a_gate_or_in_its_checkout() {
    let sandbox = Sandbox::new();
    sandbox.configure(&format!(
        "[gates.setup]\nrun = 'pwd >$HOME/checkout; jarvis -C {} install-hooks --auto'\n\
         [[merge]]\ninto = ['main']\ntier = 3\ngates = ['setup']\n",
        sandbox.root.display()
    ));
    sandbox.commit("Add a gate").ok();
    sandbox.jarvis("gate").ok();
    assert!(!sandbox.path(".git/jarvis-hooks").exists());
    let checkout = sandbox.at(sandbox.read("../home/checkout").trim());
    for arguments in ["install-hooks", "install-hooks --auto"] {
        checkout.jarvis(arguments).ok().says("jarvis's own checkouts");
    }
    assert!(!checkout.path(".git/jarvis-hooks").exists());
}

#[test]
fn the_set_up_step_prefers_the_binary_that_will_last_longest() {
    let (sandbox, own) = (project(), "node_modules/it/bin/jarvis");
    sandbox.git("worktree add -q ../linked").ok();
    let (linked, step) = (sandbox.at("../linked"), format!("{own} install-hooks --auto"));
    for tree in [&sandbox, &linked] {
        put_binary(tree, own);
    }
    linked.sh(&step).ok().says("wrote");
    sandbox.sh(&step).ok().says("wrote");
    linked.sh(&step).ok().says("already start").says("repo/node_modules");
    sandbox.git("worktree remove --force ../linked").ok();
    assert_hooks_block(&sandbox);

    sandbox.jarvis("install-hooks").ok();
    sandbox.sh(&step).ok().says("already start");
    sandbox.sh(&format!("rm .git/jarvis-hooks/pre-commit; {step}")).ok().says("wrote");
}
