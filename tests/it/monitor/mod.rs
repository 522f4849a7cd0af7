//! Status, alerts, events, health, notifications and the dashboard.

mod alerts;
mod dashboard;
mod events;
mod health;
mod notify;
mod query;
mod retention;
mod state;
mod status;

use serde_json::Value;

use crate::support::Sandbox;

/// A service that is up while the file `up` is beside the repository. It counts its probes.
const SHOP: &str = "[services.shop]\nrun = 'echo >> ../probes; test -e ../up'\n";

/// A repository whose clock moves only when told to.
fn pinned() -> Sandbox {
    let repo = Sandbox::new();
    repo.advance(0);
    repo
}

/// How many lines a file has. One that does not exist has none.
fn lines(repo: &Sandbox, name: &str) -> usize {
    std::fs::read_to_string(repo.path(name)).unwrap_or_default().lines().count()
}

fn stored_state(repo: &Sandbox) -> Value {
    serde_json::from_str(&repo.read(".jarvis/state.json")).unwrap()
}

fn priorities(repo: &Sandbox) -> Vec<String> {
    repo.list("alerts").iter().map(|it| it["priority"].as_str().unwrap().to_owned()).collect()
}

/// Leaves one open finding that the background found, in the commit that adds `name`.
fn commit_a_conflict(repo: &Sandbox, name: &str, line: &str) {
    let [ours, divider, theirs] = ["<", "=", ">"].map(|mark| mark.repeat(7));
    repo.write(name, format!("{ours} {line}\na\n{divider}\nb\n{theirs} other\n"));
    repo.git("add -A").ok();
    repo.git("commit -q --no-verify -m Conflict").ok();
    repo.jarvis("wait").ok();
}
