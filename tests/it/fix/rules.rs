//! The fixes that the built-in rules carry.

use serde_json::{Value, json};

use super::{stage_part, staged, status};
use crate::support::Sandbox;

/// Writes each file new, fixes them all at once, and compares.
#[track_caller]
fn fixes(cases: &[(&str, &str, &str)]) {
    let repo = Sandbox::new();
    for (path, before, _) in cases {
        repo.write(path, before);
    }
    repo.jarvis("fix").ok();
    let found: Vec<_> = cases.iter().map(|(path, ..)| (*path, repo.read(path))).collect();
    let expected: Vec<_> = cases.iter().map(|(path, _, it)| (*path, (*it).to_owned())).collect();
    assert_eq!(found, expected);
}

fn finding(repo: &Sandbox, arguments: &str, rule: &str) -> Value {
    let review = repo.json(arguments);
    let found = review["findings"].as_array().unwrap().iter().find(|it| it["rule"] == rule);
    found.unwrap_or_else(|| panic!("no {rule} in {review}")).clone()
}

#[test]
fn an_unused_import_goes_and_its_neighbours_stay() {
    fixes(&[
        ("a.py", "import os\nimport sys\n\nsys.exit()\n", "import sys\n\nsys.exit()\n"),
        ("b.py", "import os, sys, re\n\nsys.exit()\n", "import sys\n\nsys.exit()\n"),
        ("c.py", "from os import path, sep\nx = 1\n", "x = 1\n"),
        (
            "d.py",
            "from os import (\n    path,  # why\n    sep as s,\n)\nx = path\n",
            "from os import (\n    path,  # why\n)\nx = path\n",
        ),
        ("e.py", "\u{feff}import os\r\nx = 'é'\r\n", "\u{feff}x = 'é'\r\n"),
        (
            "a.ts",
            "import fs, { stat, open } from 'node:fs';\nfs.x();\n",
            "import fs from 'node:fs';\nfs.x();\n",
        ),
        (
            "b.ts",
            "import fs, { stat, open as o } from 'node:fs';\no();\n",
            "import { open as o } from 'node:fs';\no();\n",
        ),
        ("c.js", "const fs = require('node:fs');\nexports.a = 1;\n", "exports.a = 1;\n"),
        (
            "a.rs",
            "use std::{fs, env::{args, var}};\nfn a() { var(\"a\"); }\n",
            "use std::{env::{var}};\nfn a() { var(\"a\"); }\n",
        ),
        (
            "a.go",
            "package a\n\nimport (\n\t\"fmt\"\n\t\"os\"\n)\n\nvar A = os.Args\n",
            "package a\n\nimport (\n\t\"os\"\n)\n\nvar A = os.Args\n",
        ),
        ("A.java", "import java.util.List;\nclass A {}\n", "class A {}\n"),
    ]);
}

#[test]
fn a_debugger_line_goes_with_the_import_that_only_it_needed() {
    fixes(&[
        ("a.py", "def a():\n    breakpoint()  # here\n    return 1\n", "def a():\n    return 1\n"),
        (
            "b.py",
            "def a():\n    import pdb; pdb.set_trace()\n    return 1\n",
            "def a():\n    return 1\n",
        ),
        (
            "c.py",
            "import pdb\ndef a():\n    pdb.set_trace()\n    return 1\n",
            "def a():\n    return 1\n",
        ),
        ("a.js", "export function a() {\n  debugger;\n}\n", "export function a() {\n}\n"),
        ("a.rs", "fn a(x: u8) {\n    dbg!(&x);\n}\n", "fn a(x: u8) {\n}\n"),
        ("a.rb", "def a\n  binding.irb\n  1\nend\n", "def a\n  1\nend\n"),
    ]);
}

#[test]
fn nothing_is_removed_whose_removal_would_change_the_program() {
    let kept = [
        ("a.py", "def a(x):\n    if x:\n        breakpoint()\n    return 1\n"),
        ("b.py", "def a():\n    import os\n"),
        ("c.py", "import os; x = 1\n"),
        ("d.py", "TEXT = '''a \nb'''\n"),
        ("e.py", "import os; breakpoint()\nos.getcwd()\n"),
        ("a.js", "export function a(x) {\n  if (x)\n    debugger;\n  x.run();\n}\n"),
        ("b.js", "const fs = require('node:fs'), b = 2;\nexports.b = b;\n"),
        ("a.rs", "fn a(v: &mut Vec<u8>) {\n    dbg!(v.pop());\n}\n"),
        ("b.rs", "fn a(x: u8) -> u8 {\n    dbg!(x)\n}\n"),
        ("c.rs", "#[cfg(unix)]\nuse std::fs;\nfn a() {}\n"),
        ("a.tsv", "name\tage\nAda\t\n"),
        ("a.sh", "cat <<END\na \n$HOME \nEND\n"),
    ];
    fixes(&kept.map(|(path, text)| (path, text, text)));
}

#[test]
fn whitespace_is_fixed_though_it_is_too_slight_to_report() {
    fixes(&[
        ("a.py", "a = 1 \nb = 2\t\nc = 3", "a = 1\nb = 2\nc = 3\n"),
        ("a.md", "one  \ntwo \n", "one  \ntwo\n"),
    ]);
}

#[test]
fn links_follow_a_staged_rename_and_are_staged_with_it() {
    let repo = Sandbox::new();
    let page =
        "# Setup\n\nBack to [the start](../README.md).\n\nMany more words on how to set up.\n";
    repo.write("docs/setup.md", page);
    repo.write(
        "README.md",
        "# Shop\n\n[docs/setup.md](./docs/setup.md#setup), [b][b]\n\n[b]: docs/setup.md\n",
    );
    repo.commit("Docs").ok();
    repo.sh("mkdir docs/guide && git mv docs/setup.md 'docs/guide/set up.md'").ok();
    repo.jarvis("fix").ok();
    assert_eq!(
        staged(&repo, "README.md"),
        "# Shop\n\n[docs/setup.md](./docs/guide/set%20up.md#setup), [b][b]\n\n[b]: docs/guide/set%20up.md\n"
    );
    assert!(repo.read("docs/guide/set up.md").contains("(../../README.md)"));
    repo.git("diff --exit-code").ok();
}

#[test]
fn a_lost_executable_bit_returns_even_where_git_ignores_the_disk() {
    for file_mode in ["true", "false"] {
        let repo = Sandbox::new();
        repo.script("run.sh", "echo one");
        repo.commit("Script").ok();
        repo.git(&format!("config core.fileMode {file_mode}")).ok();
        repo.sh("echo 'echo two' >>run.sh && git add --chmod=-x run.sh").ok();
        repo.sh(&format!("! {file_mode} || chmod -x run.sh")).ok();
        repo.jarvis("fix").ok().says("fixed run.sh");
        repo.git("ls-files -s run.sh").says("100755");
        repo.sh("test -x run.sh").ok();
    }
}

#[test]
fn a_misspelling_and_a_forgotten_file_are_fixed_only_by_id() {
    let repo = Sandbox::with_hooks();
    repo.write("README.md", "# Shop\n\nWe recieve orders. See [how](how.md).\n");
    repo.write("how.md", "# How\n");
    repo.git("add README.md").ok();
    repo.jarvis("fix").ok().says("nothing to fix");
    let [typo, link] = ["typo", "broken-link"].map(|rule| finding(&repo, "review --staged", rule));
    let [typo, link] = [&typo, &link].map(|it| it["id"].as_str().unwrap());
    repo.git("commit -m Docs")
        .fails()
        .says(&format!("jarvis fix {link}"))
        .says("jarvis:allow broken-link");

    repo.jarvis(&format!("fix {} {link}", &typo[..6])).ok();
    assert!(staged(&repo, "README.md").contains("We receive orders"));
    assert_eq!(status(&repo), "M  README.md\nA  how.md\n");
    repo.jarvis("fix --undo").ok();
    assert_eq!(status(&repo), "M  README.md\n?? how.md\n");
    assert!(repo.read("README.md").contains("recieve"));
}

#[test]
fn a_file_that_a_commit_of_all_or_of_one_path_forgot_is_staged_by_id() {
    for commit in ["commit -am Docs", "commit -m Docs README.md"] {
        let repo = Sandbox::with_hooks();
        repo.write("README.md", "# Shop\n\nSee [how](how.md).\n");
        repo.write("how.md", "# How\n");
        let said = repo.git(commit).fails().stderr.clone();
        let fix = format!("fix {}", &said.split_once("jarvis fix ").unwrap().1[..8]);
        repo.jarvis("findings").ok();
        repo.jarvis(&fix).ok();
        assert_eq!(status(&repo), " M README.md\nA  how.md\n");
        repo.jarvis(&fix).ok().says("not in these files any more");
        repo.git("commit -am Docs").ok();
    }
}

#[test]
fn an_id_fixes_that_finding_alone_and_a_wrong_one_is_an_error() {
    let repo = Sandbox::new();
    repo.write("a.py", "import os\nbreakpoint()\nundefined_thing()\n");
    let id = |rule| finding(&repo, "review", rule)["id"].as_str().unwrap().to_owned();
    let (debugger, undefined) = (id("debugger"), id("undefined-name"));
    repo.jarvis(&format!("fix {debugger} {undefined}")).exits(2).says("has no fix");
    repo.jarvis("fix ffffffff").exits(2).says("no finding");
    repo.jarvis(&format!("fix {debugger}")).ok();
    assert_eq!(repo.read("a.py"), "import os\nundefined_thing()\n");
    repo.jarvis(&format!("fix {debugger}")).ok().says("any more");
}

#[test]
fn what_was_dismissed_or_allowed_is_not_fixed() {
    let repo = Sandbox::new();
    let text = "import os\nbreakpoint()  # jarvis:allow debugger\n";
    repo.write("a.py", text);
    let id = finding(&repo, "review", "unused-import")["id"].clone();
    repo.jarvis(&format!("dismiss {id}")).ok();
    repo.jarvis("fix").ok().says("nothing to fix");
    assert_eq!(repo.read("a.py"), text);
}

#[test]
fn a_finding_that_was_committed_is_fixed_in_the_work_tree() {
    let repo = Sandbox::with_hooks();
    repo.write("old.py", "import re\n");
    repo.sh("git add -A && git -c core.hooksPath=/dev/null commit -qm Old").ok();
    repo.jarvis("fix").ok().says("nothing to fix");
    repo.write("a.py", "import os\nx = 1\n");
    repo.commit("Add").ok().says("jarvis fix");
    repo.write("a.py", "# Moved down.\nimport os\nx = 1\n");
    repo.git("commit -qam Later").ok();
    repo.jarvis("fix").ok();
    assert_eq!(repo.read("a.py"), "# Moved down.\nx = 1\n");
    assert!(status(&repo).starts_with(" M a.py\n"));
}

#[test]
fn all_takes_in_files_that_did_not_change() {
    let repo = Sandbox::new();
    repo.write("old.py", "import re\nx = 1\n");
    repo.commit("Old").ok();
    repo.jarvis("fix").ok().says("nothing to fix");
    repo.jarvis("fix --all").ok();
    assert_eq!((repo.read("old.py"), status(&repo)), ("x = 1\n".into(), " M old.py\n".into()));
}

#[test]
fn an_import_that_only_unstaged_work_uses_leaves_the_commit_and_stays_on_disk() {
    let repo = Sandbox::new();
    stage_part(
        &repo,
        "a.py",
        "import os\nbreakpoint()\nx = 1\n",
        "import os\nbreakpoint()\nx = 1\nos.getcwd()\n",
    );
    repo.jarvis("fix").ok();
    assert_eq!(staged(&repo, "a.py"), "x = 1\n");
    assert_eq!(repo.read("a.py"), "import os\nx = 1\nos.getcwd()\n");
}

#[test]
fn json_and_sarif_carry_the_fix() {
    let repo = Sandbox::new();
    repo.write("a.py", "from os import sep, path\nx = sep\n");
    let (start, end) = (json!({"line": 1, "column": 19}), json!({"line": 1, "column": 25}));
    assert_eq!(
        finding(&repo, "review", "unused-import")["fix"],
        json!({
            "description": "remove the import", "automatic": true, "kind": "edit",
            "edits": [{"start": start, "end": end, "text": ""}],
        })
    );
    let sarif = repo.jarvis("review --format sarif").json();
    serde_json::from_value::<serde_sarif::sarif::Sarif>(sarif.clone()).unwrap();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "a.py");
    assert_eq!(
        change["replacements"][0]["deletedRegion"],
        json!({"startLine": 1, "startColumn": 19, "endLine": 1, "endColumn": 25})
    );
}
