//! The watch, driven through `jarvis tick` on a pinned clock.

use serde_json::Value;

use super::{CLEAN, DEBUGGER, FRAME, commit_unseen, open_rules};
use crate::support::{Sandbox, column, leak};

fn watched() -> Sandbox {
    let repo = Sandbox::with_hooks();
    repo.advance(5);
    repo.jarvis("tick").ok();
    repo
}

fn tick_after(repo: &Sandbox, seconds: i64) -> Value {
    repo.advance(seconds);
    repo.jarvis("tick --json").ok().json()
}

/// The action and the interval of a tick.
fn beat(repo: &Sandbox, seconds: i64) -> String {
    let tick = tick_after(repo, seconds);
    format!("{} {}", tick["action"].as_str().unwrap(), tick["interval"])
}

#[test]
fn three_warm_up_checks_come_before_the_idle_interval() {
    let repo = watched();
    let beats = [239, 1, 240, 240, 1499].map(|seconds| beat(&repo, seconds));
    assert_eq!(beats, ["not-due 240", "idle 240", "idle 240", "idle 1500", "not-due 1500"]);
    repo.advance(1);
    let heartbeat = repo.jarvis("tick").ok().says("25m").says("medium").omits(FRAME);
    assert_eq!(heartbeat.text().lines().count(), 1);
    let (now, next) = (repo.now(), repo.now() + 1500);
    let status =
        format!("state=watching next_wake={next} interval=1500 strength=medium tick={now}\n");
    assert_eq!(repo.read(".jarvis/status"), status);
    assert_eq!(repo.git("status --porcelain").stdout, "");
}

#[test]
fn a_tick_with_nothing_due_starts_no_git() {
    let repo = watched();
    repo.stand_in("git", "exit 9");
    assert_eq!(beat(&repo, 60), "not-due 240");
}

#[test]
fn new_content_is_reviewed_and_a_touch_or_a_discard_is_not() {
    let repo = watched();
    repo.write("a.py", CLEAN);
    repo.write("b.py", "X = 1\n");
    assert_eq!(beat(&repo, 240), "reviewed 240");
    repo.write("a.py", CLEAN);
    assert_eq!(beat(&repo, 240), "idle 240");
    repo.write("a.py", DEBUGGER);
    assert_eq!(
        column(&tick_after(&repo, 240)["findings"], "rule"),
        ["debugger"],
        "same line count"
    );
    repo.write("b.py", "X = 2\n");
    assert_eq!(
        tick_after(&repo, 240)["findings"],
        serde_json::json!([]),
        "only new ones are listed"
    );
    repo.sh("rm a.py").ok();
    assert_eq!(beat(&repo, 240), "idle 240");
    assert!(open_rules(&repo).is_empty());
    repo.sh("rm b.py").ok();
    assert_eq!(beat(&repo, 240), "idle 1500");
    assert!(repo.read(".jarvis/baseline").starts_with("lines=0 risk=0 head="));
}

#[test]
fn a_review_is_deferred_while_files_change_and_for_ten_minutes_at_most() {
    let repo = watched();
    repo.advance(230);
    repo.write("a.py", DEBUGGER);
    assert_eq!(beat(&repo, 10), "deferred 90");
    assert_eq!(beat(&repo, 90), "reviewed 240");
    repo.advance(240);
    let mut actions = Vec::new();
    for round in 0..6 {
        repo.write("b.py", format!("X = {round}\n"));
        actions.push(tick_after(&repo, 0)["action"].as_str().unwrap().to_owned());
        repo.advance(120);
    }
    assert_eq!(actions, ["deferred", "deferred", "deferred", "deferred", "deferred", "reviewed"]);
}

#[test]
fn a_finding_that_a_tick_saw_first_is_shown_again_at_its_commit() {
    let repo = watched();
    repo.write("a.py", DEBUGGER);
    repo.advance(240);
    repo.jarvis("tick").ok().says(FRAME).says("a.py:2");
    repo.jarvis("findings").ok();
    assert_eq!(repo.commit("Debug").ok().text().matches("a.py:2").count(), 1);
}

#[test]
fn only_high_findings_that_are_no_draft_faults_reach_the_desktop() {
    let repo = watched();
    repo.set("DISPLAY", ":9");
    for program in ["notify-send", "osascript"] {
        repo.stand_in(program, "echo \"$@\" >> \"$HOME/desktop\"");
    }
    repo.write("a.py", DEBUGGER);
    repo.write("a.json", "{\"half\": ");
    assert_eq!(tick_after(&repo, 240)["findings"].as_array().unwrap().len(), 2);
    assert!(!repo.path("../home/desktop").exists());
    repo.write("b.py", leak());
    tick_after(&repo, 240);
    assert!(repo.read("../home/desktop").contains("b.py:1"));
}

#[test]
fn a_commit_with_no_hook_is_reviewed_and_a_checkout_is_not() {
    let repo = Sandbox::new();
    repo.git("switch -qc old").ok();
    repo.write("old.py", DEBUGGER);
    repo.commit("Old").ok();
    repo.git("switch -q main").ok();
    tick_after(&repo, 5);
    repo.git("switch -q old").ok();
    assert_eq!(beat(&repo, 240), "idle 240");
    repo.write("new.py", DEBUGGER);
    commit_unseen(&repo, "New");
    assert_eq!(beat(&repo, 10), "not-due 240");
    let tick = tick_after(&repo, 230);
    assert_eq!(
        (&tick["action"], column(&tick["findings"], "path")),
        (&"reviewed".into(), vec!["new.py".to_owned()])
    );

    repo.sh("git switch -q main && git branch -qD old && git reflog expire --expire=now --all && git gc -q --prune=now").ok();
    assert_eq!(tick_after(&repo, 240)["action"], "idle");
}

#[test]
fn risk_paths_raise_severity_and_are_named_even_when_no_rule_fires() {
    let repo = watched();
    repo.write("billing/rates.txt", "1\n");
    repo.write("billing/a.txt", "HACK\n");
    repo.write("other.txt", "HACK\n");
    repo.configure("[[rules]]\nid = \"hack\"\npattern = \"^HACK\"\nseverity = \"medium\"\nmessage = \"a hack\"\n");
    repo.advance(240);
    let tick = repo.json("tick risk=billing/**,*.sql");
    assert_eq!(tick["risk"], serde_json::json!(["billing/a.txt", "billing/rates.txt"]));
    assert_eq!(column(&tick["findings"], "severity"), ["high", "medium"]);
    assert!(repo.read(".jarvis/baseline").contains(" risk=2 "));
}

#[test]
fn arguments_are_kept_by_name_and_outrank_the_config() {
    let repo = watched();
    repo.write("jarvis.toml", "[watch]\nstrength = \"low\"\ndebounce = 0\npaths = [\"src\"]\n");
    repo.write("a.py", DEBUGGER);
    assert_eq!(beat(&repo, 1), "idle 480");
    assert_eq!(repo.json("tick strength=aggressive")["interval"], 180);
    assert_eq!(repo.read(".jarvis/args"), "strength=aggressive\n");
    repo.git("clean -qfdx").ok();
    assert_eq!(beat(&repo, 180), "idle 180");
    repo.jarvis("tick strength=wild idel=3")
        .ok()
        .says("using medium")
        .says("did you mean \"idle\"");
}

#[test]
fn every_linked_work_tree_is_watched() {
    let repo = watched();
    repo.git("worktree add -q -b side ../linked").ok();
    repo.write("../linked/a.py", DEBUGGER);
    assert_eq!(column(&tick_after(&repo, 240)["findings"], "path"), ["a.py"]);
    assert_eq!(open_rules(&repo), ["debugger"]);
}

#[test]
fn a_tick_works_while_the_user_holds_the_index_and_writes_nothing_of_theirs() {
    let repo = watched();
    repo.write("a.py", DEBUGGER);
    repo.write("README.md", "# Shop\n");
    repo.write(".git/index.lock", "");
    let theirs = || repo.sh("cksum .git/index; find .git/objects -type f | sort").stdout;
    let before = theirs();
    assert_eq!(beat(&repo, 240), "reviewed 240");
    assert_eq!(theirs(), before);
}

#[test]
fn a_held_lock_is_busy() {
    let repo = watched();
    let lock = std::fs::File::open(repo.path(".git/jarvis/locks/tick")).unwrap();
    lock.lock().unwrap();
    assert_eq!(tick_after(&repo, 240)["action"], "busy");
}

#[test]
fn damaged_state_heals_and_planted_state_is_not_believed() {
    let repo = watched();
    repo.write(".jarvis/baseline", b"\0\xff lines=what");
    repo.write(".jarvis/status", "next_wake=99999999999");
    assert_eq!(beat(&repo, 1), "idle 240");
    assert!(repo.read(".jarvis/baseline").starts_with("lines=0 "));

    repo.write("../precious", "keep");
    repo.write(".jarvis/args", "paths=nothing\n");
    repo.sh("ln -sf ../../precious .jarvis/status && git add -f .jarvis/args && JARVIS=0 git commit -qm Plant").ok();
    repo.write("a.py", DEBUGGER);
    assert_eq!(column(&tick_after(&repo, 240)["findings"], "path"), ["a.py"]);
    assert_eq!(repo.read("../precious"), "keep");
}

#[test]
fn a_pause_keeps_what_is_pending_and_ends_by_itself_or_by_resume() {
    let repo = watched();
    repo.write("a.py", DEBUGGER);
    repo.jarvis("pause 10m").ok();
    assert_eq!(tick_after(&repo, 599)["action"], "paused");
    assert!(repo.path(".jarvis/stopped").exists());
    assert_eq!(beat(&repo, 1), "reviewed 240");
    assert!(!repo.path(".jarvis/stopped").exists());
    repo.jarvis("pause").ok();
    assert_eq!(tick_after(&repo, 86_400)["action"], "paused");
    repo.jarvis("resume").ok();
    assert_eq!(beat(&repo, 0), "idle 240");
}

#[test]
fn reset_keeps_a_plan_unless_told() {
    let repo = watched();
    repo.write(".jarvis/plan.md", "# Plan\n");
    repo.jarvis("reset").ok().says("plan is kept");
    assert!(!repo.path(".jarvis/baseline").exists() && repo.path(".jarvis/plan.md").exists());
    repo.jarvis("reset --yes").ok();
    repo.git("clean -qfdx").ok();
    tick_after(&repo, 1);
    assert!(!repo.path(".jarvis/plan.md").exists());
}
