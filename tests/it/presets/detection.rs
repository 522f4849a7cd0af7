//! The entries that `init` writes for the tools that a project configures.

use serde_json::json;

use super::{FINDS_WRONG, detected, names, project, runs};

const CODE: [(&str, &str); 6] = [
    ("a.py", ""),
    ("a.ts", ""),
    ("a.go", ""),
    ("a.rs", ""),
    ("a.sh", ""),
    (".github/workflows/a.yml", "on: push\n"),
];

#[test]
fn config_files_scripts_and_workflows_show_the_tools() {
    let workflow = "jobs:\n  a:\n    steps:\n      - run: shellcheck *.sh\n      - uses: raven-actions/actionlint@v2";
    for (file, text, expected) in [
        ("README.md", "ruff and eslint", &[][..]),
        (
            "pyproject.toml",
            "[tool.ruff.lint]\n[tool.mypy]\n[tool.pyright]",
            &["mypy", "pyright", "ruff"],
        ),
        ("pyproject.toml", "[tool.black]\n[tool.blacken]\n# [tool.ruff]", &["black"]),
        ("ruff.toml", "[format]", &["ruff", "ruff-format"]),
        ("setup.cfg", "[flake8]\n[mypy]", &["flake8", "mypy"]),
        ("eslint.config.mjs", "", &["eslint"]),
        ("biome.jsonc", "", &["biome", "biome-format"]),
        ("tsconfig.json", "{}", &["tsc"]),
        (
            "package.json",
            r#"{"prettier": {}, "scripts": {"a": "npx eslint ."}}"#,
            &["eslint", "prettier"],
        ),
        ("Cargo.toml", "", &["clippy", "rustfmt"]),
        ("go.mod", "", &["go-vet", "gofmt"]),
        (".golangci.yml", "", &["golangci-lint"]),
        ("Makefile", "a: b\nb:\n\t@python -m black --check .\n", &["black"]),
        (".github/workflows/b.yml", workflow, &["actionlint", "shellcheck"]),
    ] {
        let repo = project(&[&CODE[..], &[(file, text)]].concat());
        assert_eq!(names(&detected(&repo)["linters"]), expected, "{file}: {text}");
    }
}

#[test]
fn a_tool_with_no_file_to_read_gets_no_entry() {
    assert_eq!(detected(&project(&[("Cargo.toml", "")]))["linters"], json!(null));
}

#[test]
fn a_type_checker_is_given_what_the_project_gives_it() {
    let solution = r#"{"files": [], "references": [{"path": "./tsconfig.app.json"}]} // Vite"#;
    for (file, text, name, args) in [
        ("mypy.ini", "[mypy]\nstrict = true", "mypy", json!(null)),
        ("mypy.ini", "[mypy]\nfiles = src", "mypy", json!("")),
        ("Makefile", "types:\n\tuv run mypy --strict src", "mypy", json!("--strict src")),
        ("tsconfig.json", solution, "tsc-app", json!("--noEmit -p tsconfig.app.json")),
    ] {
        let found = detected(&project(&[("src/a.py", ""), ("a.ts", ""), (file, text)]));
        assert_eq!(names(&found["linters"]), [name]);
        assert_eq!(found["linters"][name]["args"], args, "{text}");
    }
}

#[test]
fn init_shows_each_linter_and_approves_it_only_on_a_yes() {
    for (command, ran) in [("init", &[][..]), ("init --yes", &["ruff"])] {
        let repo = project(&[("a.py", ""), ("ruff.toml", ""), ("mypy.ini", "")]);
        repo.stand_in("ruff", FINDS_WRONG);
        let said = repo.jarvis(command).ok().says("ruff check --no-fix");
        let said = said.says("not found on this machine: mypy");
        assert_eq!(
            said.text().contains("not approved: linters.mypy, linters.ruff"),
            ran.is_empty()
        );
        repo.write("a.py", "a = 1\n");
        repo.commit("Edit").ok();
        assert_eq!(runs(&repo), ran);
    }
}

#[test]
fn detect_prints_only_what_the_file_lacks_and_writes_nothing() {
    let repo = project(&[("a.py", ""), ("ruff.toml", ""), ("mypy.ini", ""), ("Makefile", "test:")]);
    repo.write(".commitlintrc", "extends: ['@commitlint/config-conventional']");
    repo.write(
        "jarvis.toml",
        "[linters.style]\nrun = 'uv run ruff check .'\n[commit]\nfix = false\n",
    );
    let found = detected(&repo);
    assert_eq!((names(&found["linters"]), names(&found["gates"])), (vec!["mypy"], vec!["tests"]));
    assert!(!repo.path(".git/hooks/pre-commit").exists());
    repo.sh("jarvis init --detect >../more && cat ../more >>jarvis.toml").ok();
    repo.jarvis("config").ok();
    let said = repo.jarvis("init --detect").ok().omits("[linters");
    said.says("# Add this to [commit]:\n# convention = \"conventional\"");
}

#[test]
fn the_first_file_speaks_of_tiers_only_beside_project_notes() {
    let pyproject = "[project]\n[dependency-groups]\ntests = ['pytest', 'a-long-name>=1.2']";
    let repo = project(&[("pyproject.toml", pyproject), ("PRIVACY.md", "# Privacy\n")]);
    repo.jarvis("init").ok();
    let written = repo.read("jarvis.toml");
    assert!(written.contains("--group tests") && !written.contains("a-long-name"), "{written}");
    assert!(!written.to_lowercase().contains("tier") && !written.contains("P*.md"), "{written}");
    assert!(written.lines().all(|line| line.len() <= 100), "{written}");

    let repo = project(&[("notes/P1.md", "---\nbranch: project/shop\ntests: make\n---\n")]);
    repo.jarvis("init").ok();
    assert!(repo.read("jarvis.toml").contains("P*.md"));
}

#[test]
fn what_ci_runs_in_the_background_blocks_and_golangci_formats_for_itself() {
    let workflow = "jobs:\n  a:\n    steps:\n      - run: golangci-lint run\n";
    let repo = project(&[
        ("go.mod", "module shop\n"),
        ("shop.go", "package shop\n"),
        (".golangci.yml", "formatters:\n  enable: [gofumpt]\n"),
        (".github/workflows/ci.yml", workflow),
    ]);
    repo.stand_in("golangci-lint", "true");
    let linters = detected(&repo)["linters"].take();
    assert_eq!(linters, json!({"golangci-fmt": {}, "golangci-lint": {"block": true}}));
}

#[test]
fn pytest_gets_the_variables_of_the_projects_own_script() {
    let script = "set -e\nAPP_ENV=test TOKEN=$(cat key) coverage run -m pytest\n";
    let repo = project(&[("pytest.ini", ""), ("scripts/test.sh", script)]);
    assert_eq!(detected(&repo)["gates"]["tests"]["run"], "APP_ENV=test .venv/bin/python -m pytest");
}
