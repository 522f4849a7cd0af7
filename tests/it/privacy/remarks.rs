//! What only the timer saw is shown once, at the next hook or `status`.

use serde_json::json;

use super::*;

const RISK: &str = "risk paths changed: billing/";
const MIRROR: &str = "committed under your name";

fn watched() -> Sandbox {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[watch]\nrisk = ['billing/']\n");
    repo.commit("Name the risk paths").ok();
    repo.jarvis("install-hooks").ok();
    repo
}

fn agent_writes(repo: &Sandbox, path: &str) {
    let content = "The agent wrote this line.\n".repeat(30);
    repo.write(path, &content);
    let input = json!({"file_path": repo.path(path), "content": content});
    let payload = json!({"hook_event_name": "PostToolUse", "cwd": repo.root, "tool_name": "Write", "tool_input": input});
    repo.write("../payload.json", payload.to_string());
    repo.sh("jarvis agent-hook < ../payload.json").ok();
}

#[test]
fn the_risk_notice_and_the_mirror_wait_for_status_and_are_shown_once() {
    let repo = watched();
    agent_writes(&repo, "billing/a.txt");
    tick(&repo).ok();
    repo.write("billing/a.txt", repo.read("billing/a.txt") + "More.\n");
    repo.write("billing/b.txt", "1\n");
    tick(&repo).ok();
    repo.jarvis("statusline").ok();
    repo.jarvis("status")
        .ok()
        .says("risk paths changed: billing/a.txt, billing/b.txt\n")
        .says(MIRROR);
    assert_eq!(repo.json("status")["remarks"], json!([]));
    repo.commit("Bill").ok().omits(RISK).omits(MIRROR);
}

#[test]
fn a_hook_or_the_json_of_status_shows_them_too() {
    let repo = watched();
    agent_writes(&repo, "billing/a.txt");
    tick(&repo).ok();
    let committed = repo.commit("Bill").ok().says(RISK);
    assert_eq!(committed.text().matches(MIRROR).count(), 1);
    repo.write("billing/b.txt", "1\n");
    tick(&repo).ok();
    assert_eq!(
        repo.json("status")["remarks"],
        json!(["jarvis: risk paths changed: billing/b.txt"])
    );
}

#[test]
fn a_remark_waits_in_the_work_tree_that_it_is_about() {
    let repo = watched();
    repo.git("worktree add -q -b side ../linked").ok();
    repo.write("../linked/billing/a.txt", "1\n");
    tick(&repo).ok();
    repo.jarvis("status").ok().omits(RISK);
    repo.at("../linked").jarvis("status").ok().says(RISK);
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_tick_showed_in_a_terminal_is_not_shown_again() {
    let repo = watched();
    agent_writes(&repo, "billing/a.txt");
    repo.advance(3600);
    repo.sh("script -qec 'jarvis tick' /dev/null").ok().says(RISK).says(MIRROR);
    repo.jarvis("status").ok().omits(RISK).omits(MIRROR);
}

#[test]
fn a_remark_goes_with_its_plan() {
    const PROGRESS: &str = "plan: this change advances no item";
    for (ending, is_shown) in [
        ("true", true),
        ("jarvis plan close", false),
        ("jarvis reset --yes", false),
        ("rm .jarvis/checklist.md", false),
        ("echo '- Another step' | jarvis plan - --no-model --yes", false),
    ] {
        let repo = project("");
        repo.write(".jarvis/checklist.md", "- [ ] Add payment\n");
        repo.write("pay.py", "PAID = 1\n");
        tick(&repo).ok();
        repo.sh(ending).ok();
        assert_eq!(repo.jarvis("status").ok().text().contains(PROGRESS), is_shown, "{ending}");
    }
}

#[test]
fn a_plan_that_is_replaced_while_the_model_reads_gets_no_remark() {
    let repo = project("");
    let replace = "echo '- Another step' | jarvis plan - --no-model --yes >/dev/null";
    repo.stand_in(
        "model",
        &format!("cat >/dev/null; {replace}; echo '{{\"findings\": [], \"items\": []}}'"),
    );
    repo.write(".jarvis/checklist.md", "- [ ] Add payment\n");
    repo.write("pay.py", "PAID = 1\n");
    tick(&repo).ok();
    assert!(repo.read(".jarvis/checklist.md").contains("Another step"));
    assert_eq!(repo.json("status")["remarks"], json!([]));
}

#[test]
fn remarks_that_the_first_release_stored_are_shown() {
    let repo = watched();
    repo.jarvis("status").ok();
    let journal = rusqlite::Connection::open(repo.path(".git/jarvis/journal.db")).unwrap();
    let facts =
        r#"('notices.left', '"Commit 1: old"'), ('model.remarks.', '["unread", "plan: closed"]')"#;
    journal.execute(&format!("INSERT INTO facts VALUES {facts}"), []).unwrap();
    assert_eq!(repo.json("status")["remarks"], json!(["unread", "Commit 1: old"]));
    assert_eq!(repo.json("status")["remarks"], json!([]));
}
