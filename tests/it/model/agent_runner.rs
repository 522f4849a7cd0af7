//! Each CLI as the loop's agent, played by a stand-in.

use serde_json::json;

use super::configure;
use crate::support::Sandbox;

#[test]
fn each_cli_may_edit_its_checkout_and_its_usage_is_journalled() {
    let usage = json!({"input_tokens": 40, "output_tokens": 2});
    let gemini_stats = json!({"models": {"m": {"tokens": {"prompt": 40, "candidates": 2}}}});
    for (program, output, permission) in [
        (
            "claude",
            json!({"type": "result", "subtype": "success", "result": "Done", "usage": usage}),
            "acceptEdits",
        ),
        ("codex", json!({"type": "turn.completed", "usage": usage}), "workspace-write"),
        ("gemini", json!({"response": "Done", "stats": gemini_stats}), "auto_edit"),
        (
            "opencode",
            json!({"type": "step_finish", "part": {"tokens": {"input": 40, "output": 2}}}),
            "--dir",
        ),
    ] {
        let repo = Sandbox::new();
        repo.stand_in(
            program,
            &format!(
                "{{ echo \"$*\"; cat; }} > \"$HOME/seen\"; echo hi > greeting; echo '{output}'"
            ),
        );
        configure(&repo, &format!("[agent]\nbackend = '{program}'\nargs = ['--more']"));
        repo.write("loop.md", "Add a greeting\n\n```toml\n[[pass]]\nname = \"there\"\nrun = \"test -f greeting\"\n```\n");
        repo.commit("Add the contract").ok();
        repo.jarvis("loop approve --yes").ok();
        repo.jarvis("loop run").ok();
        let seen = repo.read("../home/seen");
        assert!(
            [permission, "--more", "Add a greeting"].iter().all(|it| seen.contains(it)),
            "{seen}"
        );
        repo.jarvis("events --json").says(r#""input_tokens":40,"output_tokens":2"#);
        assert!(!repo.path("greeting").exists());
    }
}
