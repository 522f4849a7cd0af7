//! The invariants that `docs/ARCHITECTURE.md` names, checked on the source.

use std::path::{Path, PathBuf};

use crate::support::{Sandbox, column};

/// A module may name those after it. All others are foundations, which name none of these.
const LAYERS: [&str; 16] = [
    "cli",
    "tui",
    "lsp",
    "mcp",
    "setup",
    "triggers",
    "monitor",
    "supervise",
    "notes",
    "gate",
    "model_review",
    "plan",
    "review",
    "ui",
    "project",
    "lang",
];

/// Each source file's top-level module, path and text.
pub fn sources() -> Vec<(String, PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let (mut pending, mut sources) = (vec![root.clone()], Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|it| it == "rs") {
            let top = path.strip_prefix(&root).unwrap().iter().next().unwrap().to_str().unwrap();
            sources.push((
                top.trim_end_matches(".rs").to_owned(),
                path.clone(),
                std::fs::read_to_string(path).unwrap(),
            ));
        }
    }
    sources
}

#[test]
fn imports_point_down() {
    let rank = |module: &str| LAYERS.iter().position(|it| *it == module).unwrap_or(LAYERS.len());
    let named = regex::Regex::new(r"\bcrate::(?:(\w+)|\{([^;]*)\};)").unwrap();
    let mut upward = Vec::new();
    for (module, path, text) in sources() {
        for found in named.captures_iter(&text) {
            let modules = found.get(1).or(found.get(2)).unwrap().as_str().split(',');
            let modules = modules.map(|it| it.trim().split(':').next().unwrap());
            upward.extend(
                modules
                    .filter(|it| rank(it) < rank(&module))
                    .map(|it| format!("{} names {it}", path.display())),
            );
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn git_sql_and_http_each_have_one_door() {
    let doors = [
        ("Command::new(\"git\")", "git"),
        ("git2::", "git"),
        ("rusqlite", "journal"),
        ("ureq::", "http"),
        ("fs2::", "files"),
    ];
    for (module, path, text) in sources() {
        for (usage, door) in doors {
            assert!(module == door || !text.contains(usage), "{} uses {usage}", path.display());
        }
    }
}

/// A prompt takes only `Sendable` text, so these are all the ways for a `String` to get into one.
#[test]
fn repository_content_has_one_way_to_a_model() {
    const CLEARING: [&str; 3] = ["batch.rs", "content.rs", "whole_diff.rs"];
    // Each hands on what a person wrote for the model, and has a case in `tests/it/privacy/`.
    const TYPED: [&str; 9] = [
        "monitor/query.rs",
        "notes/process.rs",
        "model_review/plan_draft.rs",
        "plan/mod.rs",
        "loops/final_review.rs",
        "loops/draft.rs",
        "loops/judge.rs",
        "loops/prompt.rs",
        "proactive/attempt.rs",
    ];
    for (module, path, text) in sources() {
        let name = path.display();
        let may_clear = module == "model_review" && CLEARING.iter().any(|it| path.ends_with(it));
        assert!(may_clear || !text.contains("::cleared"), "{name} must ask Privacy");
        let is_listed = TYPED.iter().any(|it| path.ends_with(it));
        assert_eq!(text.contains("Sendable::typed"), is_listed, "{name} and Sendable::typed");
        for disguise in ["Sendable as ", "= Sendable;", ".leak()", "Box::leak"] {
            assert!(!(text.contains("Sendable") && text.contains(disguise)), "{name}: {disguise}");
        }
    }
}

#[test]
fn every_rule_file_is_registered() {
    let mut listed = column(&Sandbox::without_repository().json("rules")["rules"], "id");
    let rule = regex::Regex::new(r#"RULE: Rule = Rule \{\s*id: "([^"]+)""#).unwrap();
    for (_, path, text) in sources() {
        let Some(found) = rule.captures(&text) else { continue };
        let at = listed.iter().position(|id| *id == found[1]);
        listed.remove(at.unwrap_or_else(|| panic!("{} needs a `pub mod` line", path.display())));
    }
    assert_eq!(listed, [""; 0], "these rules have no file of their own");
}
