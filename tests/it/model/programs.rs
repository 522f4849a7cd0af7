//! The backends that are programs, played by stand-ins.

use serde_json::json;

use super::{MEAN, assert_error, assert_finds_the_bug, configure, division_by_zero, no_findings};
use crate::support::Sandbox;

/// A stand-in that records how it was run under `../seen`, prints `output` and exits with `code`.
fn repo_with_cli(program: &str, output: &str, code: i32) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("stats.py", MEAN);
    repo.write("../output", output);
    let base = repo.base.display();
    let body = format!(
        "{{ printf '[%s]' \"$@\"; echo \"$OPENCODE_CONFIG_CONTENT\"; pwd; cat ./*.toml; cat; }} > '{base}/seen' 2>/dev/null\n\
         cat '{base}/output'; exit {code}"
    );
    repo.stand_in(program, &body);
    configure(&repo, &format!("[model]\nbackend = '{program}'\nname = 'small'\n"));
    repo
}

#[test]
fn each_cli_runs_read_only_outside_the_repository_with_the_prompt_on_stdin() {
    let (reply, text) = (division_by_zero(), division_by_zero().to_string());
    let codex = format!(
        "{}\n{}\n{}\n",
        json!({"type": "error", "message": "Reconnecting 1/5"}),
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": text}}),
        json!({"type": "turn.completed", "usage": {"input_tokens": 5, "output_tokens": 2}}),
    );
    for (program, output, guard) in [
        (
            "claude",
            json!({"type": "result", "subtype": "success", "structured_output": reply}).to_string(),
            "[--tools][]",
        ),
        ("codex", codex, "[--sandbox][read-only]"),
        (
            "gemini",
            format!("Loaded credentials.\n{:#}", json!({"response": text})),
            "decision = \"deny\"",
        ),
        (
            "opencode",
            json!({"type": "text", "part": {"text": text}}).to_string(),
            r#"{"permission":{"*":"deny"}}"#,
        ),
    ] {
        let repo = repo_with_cli(program, &output, 0);
        assert_finds_the_bug(&repo);
        let seen = repo.read("../seen");
        for expected in [guard, "[--model][small]", "3 +|    return total / len(xs)"] {
            assert!(seen.contains(expected), "no {expected} in {seen}");
        }
        assert!(!seen.contains(repo.root.to_str().unwrap()), "{seen}");
    }
}

#[test]
fn each_way_that_a_cli_fails_is_an_error() {
    let clean = no_findings().to_string();
    let unfinished =
        json!({"type": "item.completed", "item": {"type": "agent_message", "text": clean}});
    let auth = json!({"type": "error", "error": {"name": "ProviderAuthError", "data": {"message": "no key"}}});
    for (program, output, code, cause) in [
        (
            "claude",
            json!({"type": "result", "subtype": "success", "is_error": true, "result": "Not logged in"}),
            1,
            "and log in",
        ),
        (
            "claude",
            json!({"type": "result", "subtype": "error_max_turns", "errors": ["too many"]}),
            0,
            "too many",
        ),
        (
            "claude",
            json!({"type": "result", "is_error": true, "result": "You've hit your limit"}),
            1,
            "limit to reset",
        ),
        (
            "codex",
            json!({"type": "turn.failed", "error": {"message": "401 Unauthorized"}}),
            1,
            "and log in",
        ),
        ("codex", unfinished, 0, "printed no result"),
        (
            "gemini",
            json!({"error": {"message": "Quota exceeded", "code": 429}}),
            173,
            "limit to reset",
        ),
        ("gemini", json!(""), 41, "and log in"),
        ("opencode", auth, 0, "and log in"),
    ] {
        assert_error(&repo_with_cli(program, &output.to_string(), code), cause);
    }
}

#[test]
fn a_command_is_believed_only_if_it_ends_well() {
    let repo = Sandbox::new();
    repo.write("stats.py", MEAN);
    repo.write("../reply", division_by_zero().to_string());
    let command = |more: &str| configure(&repo, &format!("[model]\nbackend = 'command'\n{more}"));
    for (more, cause) in [
        ("", "nothing to run"),
        ("run = 'true'", "it is empty"),
        ("run = 'cat ../reply; exit 3'", "exited with 3"),
        ("run = 'sleep 60'\ntimeout = '1s'", "timed out"),
    ] {
        command(more);
        assert_error(&repo, cause);
    }
    command("run = 'grep -q stats.py && cat ../reply'");
    assert_finds_the_bug(&repo);
}

#[test]
fn a_model_in_the_repositorys_config_runs_only_once_approved() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[model]\nbackend = 'command'\nrun = 'touch ../ran'\n");
    repo.jarvis("review").ok();
    assert!(!repo.path("../ran").exists());
    repo.jarvis("trust --yes").ok();
    repo.jarvis("review --no-model").ok();
    assert!(!repo.path("../ran").exists());
    repo.jarvis("review").exits(2);
    assert!(repo.path("../ran").exists());
}

#[test]
fn a_malformed_reply_from_a_command_points_at_that_command() {
    let repo = Sandbox::new();
    super::configure(&repo, "[model]\nbackend = 'command'\nrun = 'cat > /dev/null; echo Fine.'\n");
    repo.write("stats.py", super::MEAN);
    let report = repo.jarvis("--json review").says("model.run").omits("model.url").json();
    let reason = "not read in full by the model: its reply was malformed";
    assert_eq!(report["coverage"]["skipped"][0]["reason"], reason);
}
