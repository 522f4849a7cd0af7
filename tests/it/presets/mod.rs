//! The project's own tools: presets, and what `init` finds.

mod background;
mod config;
mod detection;
mod managers;
mod monorepos;
mod output;

use serde_json::Value;

use crate::support::Sandbox;

/// Reports each line that says `wrong`, and notes that it ran.
const FINDS_WRONG: &str = r#"echo "${0##*/}" >>"$HOME/runs"
! git grep -n wrong -- '*.py' '*.js'"#;

/// A repository in which these files are committed.
fn project(files: &[(&str, &str)]) -> Sandbox {
    let repo = Sandbox::new();
    for (path, text) in files {
        repo.write(path, text);
    }
    repo.commit("Base").ok();
    repo
}

/// What `init --detect` prints, which has to be TOML.
fn detected(repo: &Sandbox) -> Value {
    toml::from_str(&repo.jarvis("init --detect").ok().stdout).unwrap()
}

fn names(table: &Value) -> Vec<&str> {
    let mut names: Vec<&str> =
        table.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    names.sort_unstable();
    names
}

/// The stand-ins that ran since this was last asked, in the order of their names.
fn runs(repo: &Sandbox) -> Vec<String> {
    let log = repo.base.join("home/runs");
    let text = std::fs::read_to_string(&log).unwrap_or_default();
    std::fs::write(log, "").unwrap();
    let mut names: Vec<String> = text.lines().map(str::to_owned).collect();
    names.sort();
    names.dedup();
    names
}
