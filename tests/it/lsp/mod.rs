//! The language server, through the protocol. `tests/live/editors` has a real editor drive it.

mod actions;
mod editor;
mod folders;
mod positions;
mod protocol;
mod reviews;

use serde_json::json;

use crate::support::{Reply, Sandbox, Server};

const MEAN: &str = "def mean(xs):\n    total = sum(xs)\n    return total / len(xs)\n";
const GUARDED: &str = "return total / len(xs) if xs else 0";

/// Sets up a model that finds the fault in [`MEAN`], and has [`GUARDED`] as its fix.
fn use_model(repo: &Sandbox) -> Server {
    let server = Server::start(|_, _| {
        let content = json!({"findings": [{
            "path": "stats.py", "line": 3, "kind": "bug", "quote": "return total / len(xs)",
            "message": "An empty list divides by zero.", "replacement": GUARDED,
        }]});
        Reply::json(200, &json!({"message": {"content": content.to_string()}}))
    });
    let url = server.url();
    let config = format!("[model]\nbackend = 'ollama'\nurl = '{url}'\nname = 'tiny'\n");
    repo.write(".git/jarvis/config.toml", config);
    server
}
