//! The user's linters: what is new since the base, and what cannot be read.

mod closing;
mod failures;
mod formats;
mod news;
mod tools;

use serde_json::Value;

use crate::support::Sandbox;

const NOTHING: [&str; 0] = [];

/// Reports each `use NAME` that no `def NAME` in any `.txt` file answers, and counts its runs.
const CHECKER: &str = r#"echo run >>"$HOME/runs"
[ $# -gt 0 ] || set -- $(find . -name '*.txt' | sort)
defined=$(find . -name '*.txt' -exec sed -n 's/^def //p' {} +)
! grep -Hn '^ *use ' "$@" </dev/null | while IFS=: read -r file line text; do
    name=$(echo $text | cut -d ' ' -f 2)
    echo "$defined" | grep -qx "$name" || echo "$file:$line: undefined name $name"
done | grep ."#;

/// A repository with these files and one linter, `lint`, committed and approved.
fn project(settings: &str, files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::new();
    repo.stand_in("checker", CHECKER);
    repo.configure(&format!("[linters.lint]\n{settings}\n"));
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit("Base").ok();
    repo
}

fn review(repo: &Sandbox) -> Value {
    repo.git("add -A").ok();
    repo.json("review --staged")
}

/// The linter's findings in a list, as `path:line`.
fn places(findings: &Value) -> Vec<String> {
    let place = |it: &Value| {
        let line = it["line"].as_u64().map(|line| format!(":{line}")).unwrap_or_default();
        format!("{}{line}", it["path"].as_str().unwrap())
    };
    let findings = findings.as_array().unwrap().iter().filter(|it| it["source"] == "linter");
    let mut places: Vec<String> = findings.map(place).collect();
    places.sort();
    places
}

/// Stages everything, and returns where the linter finds fault.
#[track_caller]
fn reported(repo: &Sandbox) -> Vec<String> {
    let review = review(repo);
    assert_eq!(review["errors"], Value::Null, "{review}");
    places(&review["findings"])
}

/// How often the checker has run since this was last asked.
fn runs(repo: &Sandbox) -> usize {
    let log = repo.base.join("home/runs");
    let count = std::fs::read_to_string(&log).unwrap_or_default().lines().count();
    std::fs::write(log, "").unwrap();
    count
}
