//! What `init` protects and guesses, and what `doctor` says of the policy.

use serde_json::json;

use crate::support::Sandbox;

/// A clone of a repository whose default branch is `name`, on another branch.
fn clone_of(name: &str) -> Sandbox {
    let upstream = Sandbox::new();
    upstream.write("Makefile", "test:\n\tfalse\n");
    upstream.commit("Add tests").ok();
    upstream.sh(&format!("git switch -q -c '{name}' && git clone -q . ../clone")).ok();
    let clone = upstream.at("../clone");
    clone.git("switch -q -c topic").ok();
    clone
}

#[test]
fn the_remotes_default_branch_is_gated_whatever_its_name() {
    for name in ["develop", "release/v2", "a{b"] {
        let repo = clone_of(name);
        repo.jarvis("doctor").says(&format!("{name}, the remote's default branch, has no gates"));
        repo.jarvis("init").ok();
        repo.jarvis("doctor").says("is gated").omits("has no gates");
        repo.jarvis(&format!("--trust gate HEAD --into '{name}'")).exits(1).says("tier 3");
        assert_eq!(repo.json("config")["config"]["gates"]["tests"]["frozen"], true);
    }
}

#[test]
fn a_remote_that_was_added_by_hand_has_its_only_branch_for_a_default() {
    let repo = Sandbox::new();
    repo.sh("git init -q --bare ../hub && git remote add hub ../hub && git push -q hub main:v2")
        .ok();
    repo.jarvis("doctor").says("v2, the remote's default branch, has no gates");
}

#[test]
fn a_rule_id_that_does_not_exist_is_reported() {
    let repo = Sandbox::with_hooks();
    repo.write(
        "jarvis.toml",
        "[review]\nrules.debuger = 'block'\nignore.nothing = ['a']\nrules.secret = 'warn'",
    );
    let said = repo.jarvis("doctor").ok().says("\"debuger\": did you mean \"debugger\"");
    said.says("no rule \"nothing\"").omits("secret");
}

fn guessed(file: &str, content: &str) -> Vec<String> {
    let repo = Sandbox::new();
    repo.write(file, content);
    repo.jarvis("init").ok();
    let config = repo.json("config");
    let gates = config["config"]["gates"].as_object().unwrap().values();
    gates.map(|gate| gate["run"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_script_that_fixes_is_never_guessed() {
    for (scripts, expected) in [
        (json!({ "lint": "biome check --write .", "test": "jest -u" }), &[][..]),
        (json!({ "lint": "prettier -lw .", "test": "lint-staged" }), &[]),
        (json!({ "lint": "oxlint --fix-suggestions" }), &[]),
        (json!({ "lint": "eslint . --fix", "lint:check": "eslint ." }), &["npm run lint:check"]),
        (json!({ "lint": "run-s lint:*", "lint:style": "prettier -w ." }), &[]),
        (
            json!({ "test": "jest -w 2", "lint": "tsc", "prelint": "npm run f", "f": "dprint fmt" }),
            &["npm run test"],
        ),
        (json!({ "lint": "eslint --fix-dry-run . && prettier --check ." }), &["npm run lint"]),
    ] {
        let package = json!({ "scripts": scripts }).to_string();
        assert_eq!(guessed("package.json", &package), expected, "{package}");
    }
}

#[test]
fn a_make_target_that_fixes_is_never_guessed() {
    for (makefile, expected) in [
        ("lint: format\n\truff check\nformat:\n\t@black .\ntest:\n\tpytest\n", &["make test"][..]),
        ("FLAGS := --fix\nlint:\n\truff check \\\n  $(FLAGS)\n", &[]),
        ("lint:\n\t$(MAKE) tidy\ntidy: ; gofmt -l -w .\n", &[]),
        ("lint:\n\tcargo fmt --check\nfix:\n\tcargo fmt\n", &["make lint"]),
    ] {
        assert_eq!(guessed("Makefile", makefile), expected, "{makefile}");
    }
}
