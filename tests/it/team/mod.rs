//! A team's day: checking a branch, CI's reports, the merge queue, messages, dismissals, leaving.

mod audit;
mod check;
mod dismissals;
mod messages;
mod pushes;
mod queue;
mod reports;
mod uninstall;

use serde_json::Value;

use crate::support::{Sandbox, column};

const DEBUGGER: &str = "def pay():\n    breakpoint()\n";
const GATE: &str = "[gates.tests]\nrun = 'test ! -e broken || { echo 2 tests broke; false; }'\n";

/// A clone on the branch `topic`. Its `main`, with this config, is on the bare remote `../far`.
fn on_topic(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(config);
    repo.commit("Configure").ok();
    repo.sh(
        "git init -q --bare ../far && git remote add origin ../far && git push -qu origin main",
    )
    .ok();
    repo.git("switch -qc topic").ok();
    repo
}

/// Commits a file past the hooks.
fn add(repo: &Sandbox, path: &str, text: &str, message: &str) {
    repo.write(path, text);
    repo.git("add -A").ok();
    repo.git(&format!("commit -q --no-verify -m {}", shlex::try_quote(message).unwrap())).ok();
}

/// A teammate's commit lands on the remote's `main`, and is fetched. The local `main` stays behind.
fn main_gets(repo: &Sandbox, path: &str, text: &str) {
    repo.sh("rm -rf ../theirs && git clone -q ../far ../theirs").ok();
    let theirs = repo.at("../theirs");
    add(&theirs, path, text, "Meanwhile");
    theirs.git("push -q").ok();
    repo.git("fetch -q").ok();
}

fn conflict() -> String {
    format!("{} ours\none\n{}\ntwo\n{} theirs\n", "<".repeat(7), "=".repeat(7), ">".repeat(7))
}

fn rules(report: &Value) -> Vec<String> {
    column(&report["findings"], "rule")
}
