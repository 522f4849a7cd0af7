//! Hooks, the tick and findings.

mod background;
mod ci;
mod commit;
mod config;
mod findings;
mod repositories;
mod statusline;
mod tick;
mod waiting;

use crate::support::{Sandbox, column};

const FRAME: &str = "╭─🤖 JARVIS";
/// Advice that does not block.
const DEBUGGER: &str = "def pay():\n    breakpoint()\n";
const CLEAN: &str = "def pay():\n    return 1\n";

/// The rules of the open findings, once the background has caught up.
fn open_rules(repo: &Sandbox) -> Vec<String> {
    repo.jarvis("wait").ok();
    column(&repo.json("findings")["findings"], "rule")
}

fn reviews(repo: &Sandbox) -> usize {
    repo.jarvis("wait").ok();
    repo.list("events").iter().filter(|event| event["type"] == "REVIEW").count()
}

/// Commits everything with the hooks turned off.
fn commit_unseen(repo: &Sandbox, message: &str) {
    repo.git("add -A").ok();
    repo.sh(&format!("JARVIS=0 git commit -q -m '{message}'")).ok();
}
