//! Projects in the folders of a repository.

use serde_json::json;

use super::{detected, names, project};

#[test]
fn the_members_of_workspaces_get_gates_and_linters_of_their_own() {
    let top = r#"{"workspaces": ["web", "libs/*"],
        "scripts": {"test": "bun run --filter site test", "lint": "bun run --filter site lint"}}"#;
    let web = r#"{"name": "site", "dependencies": {"ui": "*"},
        "scripts": {"test": "playwright test", "lint": "biome check --write", "build": "vite build"}}"#;
    let hooks = "repos: [{hooks: [{id: types, entry: uv run mypy api/app}, {id: ruff}]}]";
    let repo = project(&[
        ("package.json", top),
        ("bun.lock", ""),
        ("pyproject.toml", "[tool.uv.workspace]\nmembers = ['api']"),
        ("uv.lock", ""),
        (".pre-commit-config.yaml", hooks),
        ("web/package.json", web),
        ("web/biome.json", "{}"),
        ("libs/ui/package.json", r#"{"name": "ui"}"#),
        ("api/pyproject.toml", "dependencies = ['pytest', 'ui']\n[tool.mypy]\n[tool.ruff]"),
        ("api/app/a.py", ""),
        ("examples/small/go.mod", ""),
        ("api/tests/fixtures/one/Cargo.toml", ""),
    ]);
    let found = detected(&repo);
    assert_eq!(names(&found["gates"]), ["api-tests", "web-build"]);
    let api = &found["gates"]["api-tests"];
    assert_eq!((&api["dir"], &api["paths"]), (&json!("api"), &json!(["api/**", "/uv.lock"])));
    assert_eq!(api["run"], "../.venv/bin/python -m pytest");
    assert_eq!(found["gates"]["web-build"]["paths"], json!(["libs/ui/**", "web/**", "/bun.lock"]));
    assert_eq!(
        found["checkout"]["setup"],
        json!(["uv sync --frozen --all-packages --all-groups", "bun install --frozen-lockfile"])
    );
    let linters = &found["linters"];
    assert_eq!(names(linters), ["biome", "biome-format", "mypy", "ruff"]);
    assert_eq!((&linters["mypy"]["dir"], &linters["mypy"]["args"]), (&json!("api"), &json!("app")));
    assert_eq!((&linters["biome"]["dir"], &linters["ruff"]["dir"]), (&json!("web"), &json!(null)));
}

#[test]
fn what_the_top_of_a_workspace_checks_is_not_checked_twice() {
    let found = detected(&project(&[
        ("Cargo.toml", "[workspace]"),
        ("crates/a/Cargo.toml", ""),
        ("crates/a/src/lib.rs", ""),
        ("package.json", r#"{"workspaces": ["ui"], "scripts": {"test": "vitest"}}"#),
        ("ui/package.json", r#"{"scripts": {"test": "vitest"}}"#),
    ]));
    assert_eq!(names(&found["gates"]), ["tests", "tests-npm"]);
    assert_eq!(found["linters"], json!({ "clippy": {}, "rustfmt": {} }));
}

#[test]
fn a_nested_gate_runs_in_its_folder_and_only_for_its_files() {
    let repo = project(&[
        ("a/service/go.mod", ""),
        ("b/service/go.mod", "replace x => ../../lib"),
        ("lib/go.mod", ""),
    ]);
    repo.stand_in("go", "[ $1 = vet ] || echo \"$(basename \"$(dirname \"$PWD\")\")\" >>~/tested");
    repo.jarvis("init --yes").ok();
    repo.commit("Add jarvis").ok();
    repo.jarvis("wait").ok();
    let gates = &repo.json("config")["config"]["gates"];
    assert_eq!(gates["b-service-tests"]["paths"], json!(["b/service/**", "lib/**"]));
    repo.git("switch -qc topic").ok();
    repo.write("a/service/notes.txt", "one\n");
    repo.commit("Edit").ok();
    repo.write("../home/tested", "");
    repo.jarvis("gate --into main").ok();
    assert_eq!(repo.read("../home/tested"), "a\n");
}
