//! How gates run: order, limits, the cache and their environment.

use super::{Shop, TESTS};
use crate::support::Sandbox;

fn shop(policy: &str) -> Shop {
    Shop::without_hooks(Sandbox::new(), policy)
}

#[test]
fn a_pass_is_cached_by_tree_and_definition() {
    let shop = shop(TESTS);
    shop.jarvis("gate").ok();
    shop.git("commit -q --allow-empty -m Same").ok();
    shop.jarvis("gate").ok().says("cached");
    assert_eq!(shop.runs(), 1);
    shop.jarvis("gate --no-cache").ok().omits("cached");
    shop.write(".git/jarvis/config.toml", "[gates.tests]\nrun = 'false'");
    shop.jarvis("gate").exits(1);
}

#[test]
fn a_failure_and_a_pass_on_one_tree_are_flaky() {
    let shop = shop("[gates.tests]\nrun = 'test -e \"$OUT/go\"'");
    shop.jarvis("gate").exits(1).omits("flaky");
    shop.release();
    shop.jarvis("gate").ok().says("flaky");
    shop.sh("rm \"$OUT/go\"; jarvis gate --no-cache").exits(1).says("flaky");
    shop.jarvis("gate").exits(1);
}

#[test]
fn a_missing_program_blocks_as_an_error() {
    let shop = Shop::new("[gates.tests]\nrun = 'no-such-runner test'").with_branches();
    shop.jarvis("gate").exits(2).says("no-such-runner").says("install the program");
    shop.git("merge --no-ff good").fails().says("could not start");
}

#[test]
fn a_warning_blocks_nothing_but_a_failed_need_does() {
    let policy = "gates.style = { run = 'false', warn = true }\n\
        gates.build = { run = 'test ! -e broken', needs = ['style'] }\n\
        gates.api = { run = 'true', needs = ['build'] }";
    let shop = shop(policy).with_branches();
    assert_eq!(shop.jarvis("--json gate good").ok().json()["verdict"], "warn");
    let report = shop.jarvis("--json gate bad").exits(1).json();
    assert_eq!(
        (&report["gates"][2]["outcome"], &report["gates"][2]["detail"]),
        (&"skipped".into(), &"needs build".into())
    );
}

#[test]
fn what_a_gate_needs_is_rebuilt_for_its_tree() {
    let policy = "gates.build = { run = 'cp README.md built' }\n\
        gates.tests = { run = 'cmp README.md built && test -e \"$OUT/go\"', needs = ['build'] }";
    let shop = shop(policy);
    shop.branch("other", "README.md", "other\n");
    shop.jarvis("gate").exits(1);
    shop.release();
    shop.jarvis("gate other").ok();
    shop.jarvis("gate").ok();
}

#[test]
fn as_many_gates_run_at_once_as_there_are_cores() {
    // Each waits until that many have begun, and one more must find that another has ended.
    let cores = std::thread::available_parallelism().unwrap().get();
    let meet = format!(
        "mktemp \"$OUT/began.XXXX\"; until test $(ls \"$OUT\" | grep -c began) -ge {cores}; do sleep 0.05; done; touch \"$OUT/ended\""
    );
    let gates: Vec<String> = (0..cores).map(|at| format!("gates.a{at}.run = '{meet}'")).collect();
    shop(&(gates.join("\n") + "\ngates.last.run = 'test -e \"$OUT/ended\"'")).jarvis("gate").ok();
}

#[test]
fn paths_excuse_a_gate_from_a_merge_that_leaves_them_alone() {
    let shop = shop("[gates.tests]\nrun = 'false'\npaths = ['src/']");
    shop.branch("docs", "docs/a.md", "a\n");
    shop.branch("code", "src/a.c", "a\n");
    shop.jarvis("merge code").exits(1);
    shop.jarvis("merge docs").ok().says("none of its paths changed");
}

#[test]
fn the_log_has_everything_and_the_terminal_a_harmless_tail() {
    let shop = shop("[gates.tests]\nrun = '''seq 100; printf '\\033]0;title\\007end\\n'; false'''");
    let ran = shop.jarvis("gate").exits(1).says("│ 100").omits("│ 50").omits("\u{1b}");
    let log = ran.stdout.lines().find_map(|line| line.split_once("full log: ")).unwrap().1;
    assert!(shop.read(log).starts_with("1\n2\n"));
}

#[test]
fn a_branch_name_reaches_a_gate_only_as_a_variable() {
    let shop = shop(
        "merge = [{ into = ['*'], tier = 3 }]\ngates.a.run = 'echo \"$JARVIS_BRANCH\" > \"$OUT/name\"'",
    );
    shop.git("switch -q -c '$(false);x'").ok();
    shop.jarvis("gate").ok();
    assert_eq!(shop.out("name"), ["$(false);x"]);
}

#[test]
fn a_suite_that_uses_git_harms_neither_a_linked_work_tree_nor_the_commit() {
    let fixture = "cd \"$(mktemp -d)\" && git init -q && git config user.name Fixture && touch x && git add x && git commit -qm Fixture";
    let shop = Shop::new(&format!("[gates.tests]\nrun = '{fixture}'")).with_branches();
    shop.sh("git switch -q --detach && git worktree add -q ../linked main").ok();
    let linked = Shop(shop.at("../linked"));
    linked.git("merge --no-ff good").ok().says("✓ tests");
    linked.git("merge --no-commit bad").ok();
    linked.write("README.md", "edited\n");
    linked.git("commit -a --no-edit").ok().says("✓ tests");
    assert_eq!(linked.git("ls-files").ok().stdout, "README.md\nbroken\nfeature.txt\njarvis.toml\n");
    linked.git("log --format=%an%s").ok().omits("Fixture");
    shop.git("config --local --list").ok().omits("Fixture").says("core.bare=false");
}

#[test]
fn a_gate_in_the_work_tree_passes_only_the_tree_that_is_there() {
    let shop = shop(
        "[gates.tests]\nrun = 'echo run >> \"$OUT/runs\"; test -e untracked'\nisolate = false",
    )
    .with_branches();
    shop.write("untracked", "");
    shop.jarvis("merge good").exits(2).says("does not hold this tree");
    shop.write("README.md", "edited\n");
    shop.jarvis("gate").ok().says("among uncommitted edits");
    shop.git("restore README.md").ok();
    shop.jarvis("gate").ok().omits("cached");
    shop.jarvis("gate").ok().says("cached");
    assert_eq!(shop.runs(), 2);
}
