//! What the presets' tools print, as their real versions print it.

use crate::support::Sandbox;

/// The findings of a linter that prints `output` and fails, as `path[:line] message`.
fn read(preset: &str, output: &str) -> Vec<String> {
    let repo = Sandbox::new();
    repo.stand_in("tool", &format!("[ -d src ] || exit 0\ncat <<END\n{output}\nEND\nexit 1"));
    repo.configure(&format!("[linters.it]\npreset = '{preset}'\nrun = 'tool'\npaths = ['src/']"));
    repo.write("src/my a.txt", "one\ntwo\n");
    let review = repo.json("review");
    let findings = review["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == "it");
    let text = |it: &serde_json::Value| {
        let line = it["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line} {}", it["path"].as_str().unwrap(), it["message"].as_str().unwrap())
    };
    findings.map(text).collect()
}

#[test]
fn each_way_of_naming_an_unformatted_file_is_one_finding_that_names_the_fix() {
    for output in [
        "./src/my a.txt",
        "$PWD/src/my a.txt",
        "Checking formatting...\n[warn] src/my a.txt\n[warn] Code style issues found.",
        "would reformat $PWD/src/my a.txt\n\nOh no!\n1 file would be reformatted.",
        "Would reformat: src/my a.txt",
        "unformatted: File would be reformatted\n  --> src/my a.txt:2:1",
        "ERROR: $PWD/src/my a.txt Imports are incorrectly sorted and/or formatted.",
        "Diff in $PWD/src/my a.txt:1:\n-a\nDiff in $PWD/src/my a.txt:2:\n-b",
        "::error title=format,file=src/my a.txt,line=1::Formatter would have printed the following",
    ] {
        let expected = "src/my a.txt The formatter would change this file. `jarvis fix` does it.";
        assert_eq!(read("prettier", output), [expected], "{output}");
    }
}

#[test]
fn a_formatter_that_fails_otherwise_is_quoted() {
    let said = read("prettier", "[error] Invalid configuration file");
    assert!(said[0].ends_with("Its output ends:\n[error] Invalid configuration file"), "{said:?}");
}

#[test]
fn annotations_and_pyrights_lines_are_placed() {
    for (output, expected) in [
        (
            "::error title=lint/noDebugger,file=$PWD/src/my a.txt,line=2,endLine=2::100%25 wrong",
            "src/my a.txt:2 error: 100% wrong [lint/noDebugger]",
        ),
        (
            "$PWD/src/my a.txt\n  $PWD/src/my a.txt:2:12 - error: No such name\n1 error, 0 warnings",
            "src/my a.txt:2 error: No such name",
        ),
    ] {
        assert_eq!(read("ruff", output), [expected]);
    }
}

#[test]
fn ruff_is_not_echoed_by_a_rule_and_only_what_it_can_fix_has_a_fix() {
    let repo = Sandbox::new();
    repo.stand_in(
        "ruff",
        "echo 'a.py:1:8: F401 [*] `os` imported'; echo 'a.py:3:1: E501 Long'; exit 1",
    );
    repo.configure("[linters.ruff]");
    repo.write("a.py", "import os\nimport sys\na = 1\n");
    let review = repo.json("review");
    let brief =
        |it: &serde_json::Value| format!("{} {} {}", it["line"], it["rule"], !it["fix"].is_null());
    let mut found = review["findings"].as_array().unwrap().iter().map(brief).collect::<Vec<_>>();
    found.sort();
    assert_eq!(found, [r#"1 "ruff" true"#, r#"2 "unused-import" true"#, r#"3 "ruff" false"#]);
}
