//! Fix, allow and dismiss.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::editor::{Editor, edited};
use super::{GUARDED, MEAN, use_model};
use crate::support::{Sandbox, column};

/// An editor that shows these diagnostics for a new file.
fn editing(repo: &Sandbox, name: &str, text: &str, expected: &[&str]) -> Editor {
    repo.write(name, text);
    let mut editor = Editor::start(repo);
    editor.open(name);
    editor.shows(name, expected);
    editor
}

fn accept_edit(editor: &mut Editor) -> Value {
    editor.answer("workspace/applyEdit", json!({"applied": true}))
}

#[test]
fn a_fix_edits_the_buffer_around_unsaved_text_and_leaves_the_disk_alone() {
    let repo = Sandbox::new();
    let saved = "x = '😀'\r\nimport os, sys\r\n\r\ny = sys.argv\r\n";
    let mut editor = editing(&repo, "a.py", saved, &["2 unused-import"]);
    let typed = format!("# Mine\r\n{saved}z = 3");
    let version = editor.edit("a.py", &typed);
    assert_eq!(editor.choose("a.py", 3, "Fix unused-import")["isPreferred"], true);
    let edit = accept_edit(&mut editor);
    assert_eq!(edited(&typed, &edit), typed.replace("os, ", ""));
    assert_eq!(edit["edit"]["documentChanges"][0]["textDocument"]["version"], version);
    assert_eq!(repo.read("a.py"), saved);

    editor.edit("a.py", &saved.replace("sys\r", "sys, re\r"));
    editor.choose("a.py", 2, "Fix unused-import");
    editor.warns("save a.py and try again");
}

#[test]
fn a_formatter_fixes_the_buffer_too() {
    let repo = Sandbox::new();
    let linter = "[linters.upper]\npaths = ['*.txt']\nrun = '! grep -Hn low \"$@\"'\n\
        fix = 'for f; do t=$(sed s/low/LOW/ \"$f\"); echo \"$t\" >\"$f\"; done'\n";
    repo.write(".git/jarvis/config.toml", linter);
    let mut editor = editing(&repo, "a.txt", "one\nlow\n", &["2 upper"]);
    editor.choose("a.txt", 2, "Fix upper");
    assert_eq!(edited("one\nlow\n", &accept_edit(&mut editor)), "one\nLOW\n");
    assert_eq!(repo.read("a.txt"), "one\nlow\n");
}

#[test]
fn a_fix_that_is_no_edit_goes_through_the_command() {
    let repo = Sandbox::new();
    repo.script("run.sh", "echo run");
    repo.commit("Base").ok();
    repo.sh("chmod -x run.sh").ok();
    let mut editor = editing(&repo, "run.sh", &repo.read("run.sh"), &["1 executable-bit"]);
    editor.choose("run.sh", 1, "Fix executable-bit");
    editor.shows("run.sh", &[]);
    let is_executable =
        || repo.path("run.sh").metadata().unwrap().permissions().mode() & 0o100 != 0;
    assert!(is_executable());
    repo.jarvis("fix --undo").ok();
    assert!(!is_executable());
}

#[test]
fn a_models_fix_is_shown_first_and_applied_only_on_a_yes() {
    let repo = Sandbox::new();
    let _model = use_model(&repo);
    let mut editor = editing(&repo, "stats.py", MEAN, &[]);
    repo.jarvis("review").ok();
    editor.shows("stats.py", &["3 model/bug"]);
    assert!(!json!(editor.actions("stats.py", 3)).to_string().contains("jarvis:allow"));
    for choice in [json!(null), json!({"title": "Cancel"}), json!({"title": "Apply"})] {
        assert_eq!(editor.choose("stats.py", 3, "Fix model/bug")["isPreferred"], false);
        let question = editor.answer("window/showMessageRequest", choice);
        assert!(question["message"].as_str().unwrap().contains(&format!("\n+    {GUARDED}")));
    }
    let fixed = MEAN.replace("return total / len(xs)", GUARDED);
    assert_eq!(edited(MEAN, &accept_edit(&mut editor)), fixed);
}

#[test]
fn an_allow_comment_is_written_as_the_file_needs_and_ends_the_finding() {
    let repo = Sandbox::new();
    let rules = ["one", "two"]
        .map(|id| format!("[[rules]]\nid = '{id}'\npattern = 'BAD'\nmessage = 'Bad.'\n"));
    repo.write(".git/jarvis/config.toml", &rules[0]);
    let mut editor = Editor::start(&repo);
    for (name, text, line, expected) in [
        (
            "a.py",
            "if len(''):\r\n\tBAD = 1\r\n",
            2,
            "if len(''):\r\n\t# jarvis:allow one\r\n\tBAD = 1\r\n",
        ),
        ("b.py", "x = 1 + \\\n  len('BAD')\n", 2, "x = 1 + \\\n  len('BAD') # jarvis:allow one\n"),
        ("c.py", "x = '''\nBAD\n'''\n", 2, ""),
        ("a.rs", "const BAD: u8 = 1;", 1, "// jarvis:allow one\nconst BAD: u8 = 1;"),
        ("a.tsx", "export const a = <p>\n  BAD\n</p>;\n", 2, ""),
        ("a.md", "One\n😀 BAD\n", 2, "One\n😀 BAD <!-- jarvis:allow one -->\n"),
        ("a.yml", "a:\n  b: BAD\n", 2, "a:\n  # jarvis:allow one\n  b: BAD\n"),
        ("a.json", "[\n\"BAD\"\n]\n", 2, ""),
    ] {
        editor.open_at(&super::editor::uri(&repo, name), "");
        editor.save(name, text);
        editor.shows(name, &[&format!("{line} one")]);
        if expected.is_empty() {
            let titles = column(&json!(editor.actions(name, line)), "title");
            assert!(matches!(&titles[..], [only] if only.starts_with("Dismiss")), "{titles:?}");
        } else {
            assert_eq!(edited(text, &editor.choose(name, line, "Add jarvis:allow one")), expected);
            editor.save(name, expected);
            editor.shows(name, &[]);
        }
    }
    repo.write(".git/jarvis/config.toml", rules.concat());
    editor.shows("a.rs", &["2 two"]);
    let both = edited(&repo.read("a.rs"), &editor.choose("a.rs", 2, "Add jarvis:allow two"));
    assert_eq!(both, "// jarvis:allow two one\nconst BAD: u8 = 1;");
    editor.save("a.rs", &both);
    editor.shows("a.rs", &[]);
}

#[test]
fn a_dismissal_is_the_commands_own_and_not_for_a_loops_agent() {
    let repo = Sandbox::new();
    let mut editor =
        editing(&repo, "a.py", "import os\nimport sys\n", &["1 unused-import", "2 unused-import"]);
    let action = editor.choose("a.py", 1, "Dismiss unused-import");
    editor.shows("a.py", &["2 unused-import"]);
    let again = editor.request("workspace/executeCommand", action["command"].clone());
    assert!(again.unwrap_err().message.contains("no longer open"));
    repo.jarvis(&format!("dismiss --undo {}", action["diagnostics"][0]["data"]["id"])).ok();
    editor.shows("a.py", &["1 unused-import", "2 unused-import"]);

    repo.set("JARVIS_LOOP", "1");
    let mut agent = editing(&repo, "a.py", "import os\n", &["1 unused-import"]);
    agent.choose("a.py", 1, "Dismiss");
    agent.warns("may not dismiss");
}
