//! The rules that read syntax trees.

mod broken;
mod hazards;
mod left_in;
mod left_out;
mod limits;
mod ripple;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Sandbox;

/// Commits the old side of a sketch and stages the new side. `== path` starts a file. A line that
/// starts with `+` or `!` is added, one with `-` removed, and one with a space or `?` kept.
/// Returns the places of the `!` and `?` lines, where a finding is due.
fn stage(repo: &Sandbox, sketch: &str) -> BTreeSet<String> {
    let files: Vec<_> =
        sketch.split("\n== ").skip(1).map(|it| it.split_once('\n').unwrap()).collect();
    let side = |body: &str, absent: &[char]| -> Vec<String> {
        body.lines().filter(|line| !line.starts_with(absent)).map(str::to_owned).collect()
    };
    let write = |absent: &[char]| {
        for (path, body) in &files {
            let lines = side(body, absent);
            if lines.is_empty() {
                let _ = std::fs::remove_file(repo.path(path));
            } else {
                let lines: Vec<&str> = lines.iter().map(|it| it.get(1..).unwrap_or("")).collect();
                repo.write(path, lines.join("\n") + "\n");
            }
        }
        repo.git("add -A").ok();
    };
    write(&['+', '!']);
    repo.git("commit -q --allow-empty -m Before").ok();
    write(&['-']);
    let due = files.iter().flat_map(|(path, body)| {
        let lines = (1..).zip(side(body, &['-'])).filter(|(_, line)| line.starts_with(['!', '?']));
        lines.map(move |(number, _)| format!("{path}:{number}"))
    });
    due.collect()
}

fn findings(repo: &Sandbox, rule: &str) -> Vec<Value> {
    let report = repo.json("review --staged --no-model");
    assert!(report["errors"].is_null(), "{report}");
    report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule).cloned().collect()
}

/// Asserts that a rule reports the marked lines of a sketch, and no others.
#[track_caller]
fn check(rule: &str, sketch: &str) -> Vec<Value> {
    let repo = Sandbox::new();
    let due = stage(&repo, sketch);
    let found = findings(&repo, rule);
    let place = |it: &Value| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]);
    let places: BTreeSet<String> = found.iter().map(place).collect();
    let missed: Vec<_> = due.difference(&places).collect();
    let wrong = found.iter().filter(|it| !due.contains(&place(it)));
    let wrong: Vec<_> = wrong.map(|it| format!("{} {}", place(it), it["message"])).collect();
    assert!(missed.is_empty() && wrong.is_empty(), "missed {missed:?}, and reported {wrong:#?}");
    found
}
