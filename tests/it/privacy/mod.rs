//! What may reach a model, from every caller, and what a tick says reaching the person.

mod callers;
mod exclusions;
mod hidden;
mod remarks;

use std::fmt::Write;

use crate::support::Sandbox;

const EXCLUDE: &str = "[review]\nexclude = ['vault/']\n";
/// In the name or the text of everything that must not be sent.
const MARKER: &str = "PRIVATE";
const PRIVATE_FILES: [&str; 5] =
    [".env", "app/.env.production", "infra/prod.tfvars", "infra/EU.TFVARS", "vault/keys.py"];

/// Keeps every prompt, and gives the reply that its schema asks for.
const MODEL: &str = r#"cat >> ~/sent
case $JARVIS_SCHEMA in
    *'"score"'*) cat ~/score ;;
    *familiarity*) exit 1 ;;
    *open_questions*) echo '{"goal": "g", "scope": [], "approach": [], "open_questions": [], "checklist": ["a"]}' ;;
    *) echo '{"findings": [], "items": [], "problems": [], "summary": "s", "fields": []}' ;;
esac"#;

/// A repository whose `jarvis.toml` is `config`, with a model in the user's own config.
fn project(config: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.stand_in("model", MODEL);
    repo.write(
        "../home/.config/jarvis/config.toml",
        "[model]\nbackend = 'command'\nrun = 'model'\n",
    );
    repo.write("../home/sent", "");
    score_on(&repo, "pay.py", "def charge(order):");
    repo.configure(config);
    repo.write("vault/old.py", private_code("old"));
    repo.commit("Set up").ok();
    repo
}

fn score_on(repo: &Sandbox, path: &str, quote: &str) {
    let grounds = [serde_json::json!({"path": path, "quote": quote})];
    let score = serde_json::json!({"score": 9, "grounds": grounds, "action": "None."});
    repo.write("../home/score", score.to_string());
}

/// Lines that a search for the changed function would find.
fn private_code(name: &str) -> String {
    (0..8).fold(String::new(), |mut code, n| {
        writeln!(code, "{MARKER}_{}_{n} = charge({n})", name.replace(['.', '/'], "_")).unwrap();
        code
    })
}

/// Uncommitted work: one open file, each kind of private one, a rename and links.
fn work(repo: &Sandbox) {
    repo.write("pay.py", "def charge(order):\n    return 'OPEN-TEXT'\n");
    for path in PRIVATE_FILES {
        repo.write(path, private_code(path));
    }
    repo.write("vault/rules.md", MARKER);
    repo.sh("mv vault/old.py moved.py && ln -s vault/rules.md AGENTS.md && ln -s .env CLAUDE.md")
        .ok();
}

/// Takes what was sent since the last call. It has to hold `wanted`, and nothing private.
#[track_caller]
fn assert_sent(repo: &Sandbox, wanted: &str) {
    let sent = repo.read("../home/sent");
    assert!(sent.contains(wanted), "no {wanted:?} in:\n{sent}");
    for unwanted in PRIVATE_FILES.into_iter().chain([MARKER, "vault/old"]) {
        assert!(!sent.contains(unwanted), "{unwanted:?} in:\n{sent}");
    }
    repo.write("../home/sent", "");
}

#[track_caller]
fn assert_nothing_sent(repo: &Sandbox) {
    assert_eq!(repo.read("../home/sent"), "");
}

fn tick(repo: &Sandbox) -> crate::support::Ran {
    repo.advance(3600);
    let ticked = repo.jarvis("tick");
    repo.jarvis("wait");
    ticked
}

fn stop_hook(repo: &Sandbox) -> crate::support::Ran {
    let payload = serde_json::json!({"hook_event_name": "Stop", "cwd": repo.root});
    repo.write("../payload.json", payload.to_string());
    repo.sh("jarvis agent-hook < ../payload.json").ok()
}
