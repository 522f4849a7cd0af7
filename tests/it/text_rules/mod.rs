//! The review engine, and what the sketches in `tests/rules/` cannot say about the text rules.

mod data;
mod engine;
mod linters;
mod references;
mod secrets;

use serde_json::Value;

use crate::support::Sandbox;

type Files<'a> = &'a [(&'a str, &'a str)];

/// Stands for a file's content, to delete it.
const GONE: &str = "\0gone";
const NOTHING: [&str; 0] = [];

/// A repository with `before` committed and `after` staged.
fn staged(before: Files<'_>, after: Files<'_>) -> Sandbox {
    let repo = Sandbox::new();
    if !before.is_empty() {
        stage(&repo, before);
        repo.commit("Before").ok();
    }
    stage(&repo, after);
    repo
}

fn stage(repo: &Sandbox, files: Files<'_>) {
    for (path, text) in files {
        match *text {
            GONE => std::fs::remove_file(repo.path(path)).unwrap(),
            _ => repo.write(path, text),
        }
    }
    repo.git("add -A").ok();
}

/// What one rule says in a review, as `path:line`, with `!` after what blocks.
#[track_caller]
pub fn places(review: &Value, rule: &str) -> Vec<String> {
    assert_eq!(review["errors"], Value::Null);
    let findings = review["findings"].as_array().unwrap_or_else(|| panic!("{review}"));
    let place = |finding: &Value| {
        let line = finding["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        let mark = if finding["blocking"] == true { "!" } else { "" };
        format!("{}{line}{mark}", finding["path"].as_str().unwrap())
    };
    let mut places: Vec<_> = findings.iter().filter(|it| it["rule"] == rule).map(place).collect();
    places.sort();
    places
}

#[track_caller]
fn in_staged(repo: &Sandbox, rule: &str) -> Vec<String> {
    places(&repo.json("review --staged"), rule)
}

/// What one rule says of a change, which has to be the same before and after it is committed.
#[track_caller]
fn found(rule: &str, before: Files<'_>, after: Files<'_>) -> Vec<String> {
    let repo = staged(before, after);
    let early = in_staged(&repo, rule);
    repo.commit("After").ok();
    assert_eq!(places(&repo.json("review HEAD"), rule), early, "committed against staged");
    early
}

/// Put together here, so that no scanner takes the tests for a leak.
fn random(length: usize) -> String {
    "q7Lm2Xv9Rb4Tn8Kw3Zc6Hd5Jf1Gs0Yp".chars().cycle().take(length).collect()
}

fn token() -> String {
    format!("ghp_{}", random(36))
}
