//! Gates that rewrite tracked files, and gates that run in a subfolder.

use serde_json::json;

use super::with_policy;

const FIXER: &str = "[gates.format]\nrun = 'echo tidy > README.md'\n";

#[test]
fn a_gate_that_rewrites_files_is_named_even_from_the_cache_and_fails_if_frozen() {
    let repo = with_policy(FIXER);
    repo.jarvis("gate").ok().says("rewrote README.md");
    repo.jarvis("gate").ok().says("rewrote README.md").says("cached");
    repo.write(".git/jarvis/config.toml", "gates.format.frozen = true");
    repo.jarvis("gate").exits(1).says("✗ format").says("rewrote README.md");
    assert_eq!(repo.read("README.md"), "# Shop\n");
}

#[test]
fn any_change_to_a_tracked_file_counts_and_no_other() {
    for (run, exit) in [
        ("rm README.md", 1),
        ("chmod +x README.md", 1),
        ("echo x >> README.md; git commit -qam Fix", 1),
        ("rm -rf .git", 2),
        ("touch README.md build.out", 0),
    ] {
        let repo = with_policy(&format!("[gates.a]\nrun = '{run}'\nfrozen = true\n"));
        repo.jarvis("gate").exits(exit);
    }
}

#[test]
fn only_the_gate_that_wrote_is_blamed_and_the_others_judge_the_real_tree() {
    let others = "[gates.good]\nrun = 'grep Shop README.md'\nfrozen = true\n\
        [gates.needs-tidy]\nrun = 'grep tidy README.md'\nfrozen = true\nneeds = ['format']\n";
    let report = with_policy(&format!("{FIXER}{others}")).json("gate");
    let gates = report["gates"].as_array().unwrap().iter();
    let gates: Vec<_> = gates.map(|it| json!([it["name"], it["outcome"], it["rewrote"]])).collect();
    let expected = json!([
        ["format", "passed", ["README.md"]],
        ["good", "passed", null],
        ["needs-tidy", "failed", null]
    ]);
    assert_eq!(json!(gates), expected);
}

#[test]
fn a_frozen_gate_in_the_work_tree_is_charged_only_with_its_own_edits() {
    let in_place = "isolate = false\nfrozen = true\n";
    let repo = with_policy(&format!("{FIXER}{in_place}[gates.tests]\nrun = 'true'\n{in_place}"));
    repo.write("jarvis.toml", repo.read("jarvis.toml") + "# An edit.\n");
    repo.jarvis("gate").exits(1).says("✗ format").says("rewrote README.md;").says("✓ tests");
}

#[test]
fn the_background_names_what_a_gate_rewrote_in_the_work_tree() {
    let repo = with_policy(&format!("{FIXER}isolate = false\n"));
    repo.jarvis("install-hooks").ok();
    repo.git("commit -q --allow-empty -m Next").ok();
    repo.jarvis("wait").says("rewrote README.md");
}

#[test]
fn a_gate_runs_in_its_folder_which_is_part_of_the_cache_key() {
    let repo = with_policy("[gates.web]\nrun = 'test -e README.md'\n");
    repo.write("web/index.html", "<p>Shop</p>\n");
    repo.sh("ln -s .. out").ok();
    repo.commit("Add a site").ok();
    repo.jarvis("gate").ok();
    let gate_in = |dir: &str| {
        repo.write(".git/jarvis/config.toml", format!("gates.web.dir = '{dir}'"));
        repo.jarvis("gate")
    };
    gate_in("web").exits(1);
    gate_in("api").exits(2).says("api, is not a folder");
    gate_in("out").exits(2).says("leads out");
    gate_in("../x").exits(2).says("config.toml:1");
}
