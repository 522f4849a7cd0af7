//! How an entry becomes a whole linter, and what its approval covers.

use serde_json::json;

use super::{FINDS_WRONG, project, runs};
use crate::support::Sandbox;

#[test]
fn a_name_alone_is_the_preset_and_its_keys_can_be_replaced() {
    let repo = Sandbox::new();
    repo.configure(
        "[linters.ruff]\n[linters.black]\nargs = '-l 99'\nblock = true\n\
         [linters.types]\npreset = 'mypy'\ndir = 'api'\nwhen = 'commit'\n\
         [linters.eslint]\nrun = 'mine'",
    );
    let linters = &repo.json("config")["config"]["linters"];
    assert_eq!(linters["ruff"]["paths"], json!(["*.py", "*.pyi"]));
    assert_eq!(linters["black"]["run"], r#"black --check -l 99 "$@""#);
    assert_eq!(linters["black"]["fix"], r#"black --quiet -l 99 "$@""#);
    assert_eq!(linters["types"]["run"], "mypy --no-pretty .");
    assert_eq!(linters["types"]["when"], "commit");
    assert_eq!(
        (&linters["eslint"]["fix"], &linters["eslint"]["paths"]),
        (&json!(null), &json!([]))
    );
}

#[test]
fn approval_shows_and_covers_the_expanded_commands() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[linters.ruff]");
    repo.jarvis("trust").says("waiting").says("ruff check --no-fix").says("ruff check --fix-only");
    repo.jarvis("trust --yes").ok();
    let content = repo.list("trust")[0]["content"].as_str().unwrap().to_owned();
    for (keys, is_approved) in [
        ("when = 'background'\ntimeout = '2m'", true),
        (&content, true),
        (&content.replace("--fix-only", "--fix"), false),
        ("args = '--select ALL'", false),
        ("fix = 'rm \"$@\"'", false),
        ("preset = 'eslint'", false),
    ] {
        repo.write("jarvis.toml", format!("[linters.ruff]\n{keys}"));
        assert_eq!(repo.list("trust")[0]["approved"], is_approved, "{keys}");
    }
}

#[test]
fn an_entry_with_its_own_command_is_approved_as_it_is_written() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[linters.ruff]\nrun = 'ruff .'\npaths = ['*.py']");
    assert_eq!(repo.list("trust")[0]["content"], "paths = [\"*.py\"]\nrun = \"ruff .\"");
}

#[test]
fn a_key_in_ones_own_file_neither_starts_nor_replaces_the_teams_linter() {
    let repo = project(&[("a.py", "")]);
    repo.stand_in("ruff", FINDS_WRONG);
    repo.stand_in("theirs", FINDS_WRONG);
    repo.write(".git/jarvis/config.toml", "[linters.ruff]\ntimeout = '9m'");
    repo.write("jarvis.toml", "[linters.ruff]\nrun = 'theirs'");
    repo.write("a.py", "x = 1\n");
    repo.jarvis("review").says("not approved");
    assert!(runs(&repo).is_empty());
    repo.jarvis("trust --yes").ok();
    repo.jarvis("review").ok();
    assert_eq!(runs(&repo), ["theirs"]);

    repo.configure("[linters.ruff]");
    repo.write(".git/jarvis/config.toml", "[linters.ruff]\nrun = 'mine'");
    let ruff = &repo.json("config")["config"]["linters"]["ruff"];
    assert_eq!((&ruff["run"], &ruff["paths"][0]), (&json!("mine"), &json!("*.py")));
}

#[test]
fn a_faulty_entry_is_named_with_its_line_and_a_remedy() {
    let repo = Sandbox::new();
    for (text, cause, remedy) in [
        ("\n[linters.rufff]", "jarvis.toml:2: the key \"run\" is missing", "[linters.ruff]"),
        ("[linters.a]\npreset = 'myppy'", "unknown preset \"myppy\"", "did you mean \"mypy\""),
        ("[linters.a]\nrun = 'a'\nargs = 'b'", "`args` has no effect", "into `run`"),
        ("[linters.ruff]\nwhen = 'backgrond'", "jarvis.toml:2", "\"background\""),
        ("[linters.ruff]\n[watch]\nstrenght = 'low'", "jarvis.toml:3", "\"strength\""),
    ] {
        repo.write("jarvis.toml", text);
        repo.jarvis("--trust config").exits(2).says(cause).says(remedy);
    }
}

#[test]
fn an_excluded_file_is_not_passed_and_no_file_means_no_run() {
    let repo = project(&[("old/a.py", ""), ("gone/b.py", "")]);
    repo.stand_in("ruff", FINDS_WRONG);
    repo.configure("[linters.ruff]\nexclude = ['old/']");
    repo.write("old/a.py", "wrong = 1\n");
    repo.git("rm -q gone/b.py").ok();
    repo.jarvis("review").ok().omits("ruff");
    assert!(runs(&repo).is_empty());
}
