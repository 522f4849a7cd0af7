//! Review routing and the index of documents.

mod index;
mod routing;

use crate::support::Sandbox;

const SKILL: &str = ".claude/skills/ship/SKILL.md";
const GOAL: &str = "10_Goals/G-01-launch.md";
const PROJECT: &str = "20_Projects/P01-shop.md";

/// A vault whose documents all pass, and were there before jarvis was.
fn vault(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write(SKILL, "---\nname: ship\n---\nShip it.\n");
    repo.write(GOAL, "---\nhorizon: year\n---\n# Launch\n");
    repo.write(PROJECT, "---\ngoal: \"[[G-01-launch]]\"\nstatus: Active\n---\nA shop.\n");
    repo.configure(&format!("[notes]\n{config}"));
    repo.commit("Vault").ok();
    repo.jarvis("install-hooks").ok();
    repo
}

const MODEL: &str = "\n[model]\nbackend = \"command\"\nrun = \"model\"\n";
