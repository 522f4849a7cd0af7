use serde_json::{Value, json};

use super::{commit_a_conflict, pinned};
use crate::support::Sandbox;

fn types(repo: &Sandbox, filters: &str) -> Value {
    repo.list(&format!("events {filters}")).iter().map(|event| event["type"].clone()).collect()
}

#[test]
fn emitted_events_keep_their_details_and_can_be_filtered() {
    let repo = pinned();
    repo.jarvis("events emit backup-done files=3 version=1.10 --data '{\"to\":\"Tape\"}'").ok();
    let expected = json!({"type": "BACKUP_DONE", "at": repo.now(), "status": "OK",
        "to": "Tape", "files": 3, "version": "1.10"});
    assert_eq!(repo.list("events"), [expected]);
    repo.advance(7200);
    repo.jarvis("events emit BACKUP_FAILED --status ERROR").ok();
    repo.jarvis("events emit LUNCH").ok();
    assert_eq!(types(&repo, "--type 'backup_*'"), json!(["BACKUP_DONE", "BACKUP_FAILED"]));
    assert_eq!(types(&repo, "--status error"), json!(["BACKUP_FAILED"]));
    assert_eq!(types(&repo, "--since 1h"), json!(["BACKUP_FAILED", "LUNCH"]));
    assert_eq!(types(&repo, "--grep tape"), json!(["BACKUP_DONE"]));
    assert_eq!(types(&repo, "--limit 1"), json!(["LUNCH"]));
}

#[test]
fn a_bad_event_is_refused_and_nothing_is_recorded() {
    let repo = Sandbox::new();
    repo.jarvis("events emit 'a;b'").exits(2).says("not an event type");
    repo.jarvis("events emit A --data '[1]'").exits(2).says("not a JSON object");
    repo.jarvis("events emit A oops").exits(2).says("KEY=VALUE");
    repo.jarvis("events emit A status=ERROR").exits(2).says("--status");
    assert_eq!(types(&repo, ""), json!([]));
}

#[test]
fn each_line_of_the_followed_file_is_taken_once() {
    let repo = Sandbox::new();
    let append = |text: &str| repo.sh(&format!("printf '{text}' >> .jarvis/events.jsonl")).ok();
    repo.write(".jarvis/events.jsonl", "\u{feff}{\"type\":\"A\"}\r\n\r\n{\"type\":");
    assert_eq!(types(&repo, ""), json!(["A"]));
    append("\"B\"}\\nnot json\\n{\"type\":\"C\"}");
    repo.sh("for n in 1 2 3 4; do jarvis collect & done; wait").ok();
    append("\\n");
    assert_eq!(types(&repo, ""), json!(["A", "B", "C", "LINES_REFUSED"]));
    repo.jarvis("events").says("line 4: it is not a JSON object");

    let rotated = "x".repeat(2 << 20) + &"\r{\"type\":\"D\"}".repeat(9);
    repo.write(".jarvis/events.jsonl", rotated);
    assert_eq!(repo.list("events --type D").len(), 9);
    repo.jarvis("events").says("line 1: the line is over 1 MiB");
}

#[test]
fn only_the_owner_can_follow_a_file_outside_the_work_tree() {
    let repo = Sandbox::new();
    let setting = "[monitor]\nfollow = '../app.jsonl'\n";
    repo.write("../app.jsonl", "{\"type\":\"A\"}\n");
    repo.write("jarvis.toml", setting);
    repo.jarvis("events").ok().says("outside the work tree").says("No events");
    repo.write(".git/jarvis/config.toml", setting);
    assert_eq!(types(&repo, ""), json!(["A"]));
}

#[test]
fn policies_count_blocks_skips_and_bypasses() {
    let repo = Sandbox::with_hooks();
    commit_a_conflict(&repo, "a.txt", "HEAD");
    let rule = repo.list("findings")[0]["rule"].as_str().unwrap().to_owned();
    assert_eq!(repo.json("policies")["bypassed_hooks"], json!({ "pre-commit": 1 }));
    repo.sh("cp a.txt b.txt").ok();
    repo.commit("Blocked").fails();
    repo.sh(&format!("SKIP={rule} git commit -qm Skipped; jarvis wait")).ok();
    let policies = repo.json("policies");
    assert!(policies["blocks"][&rule].as_u64() >= Some(2), "{policies}");
    assert_eq!(policies["skipped_rules"][&rule], 1);
    repo.jarvis("policies").says(&format!("{rule} ×1"));
}

#[test]
fn a_finding_is_one_warning_and_the_error_rate_is_of_all_events() {
    let repo = pinned();
    for _ in 0..2 {
        repo.jarvis(r#"events emit REVIEW 'findings=[{"id":"1","rule":"todo"}]'"#).ok();
    }
    repo.jarvis("events emit CRASH --status error").ok();
    let recent = repo.json("policies --since 1h");
    assert_eq!(recent["warnings"], json!({ "todo": 1 }));
    repo.advance(7200);
    repo.jarvis("events emit SKIP kind=gate id=tests").ok();
    let all = repo.json("policies");
    assert_eq!(
        json!([all["warnings"], all["skipped_gates"], all["error_rate"]]),
        json!([{ "todo": 1 }, { "tests": 1 }, 0.25])
    );
    assert_eq!(repo.json("policies --since 1h")["error_rate"], 0.0);
}
