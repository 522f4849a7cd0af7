use serde_json::json;

use super::{commit_a_conflict, pinned, stored_state};
use crate::support::Sandbox;

const DAY: i64 = 86_400;

#[test]
fn old_and_surplus_events_go_and_the_totals_stay_true() {
    let repo = pinned();
    repo.write("jarvis.toml", "[monitor]\nretention = '7d'\nmax_events = 3\n");
    repo.jarvis("events emit OLD --status error").ok();
    repo.advance(8 * DAY);
    repo.sh("jarvis events emit NEW n=0; jarvis collect").ok();
    assert_eq!(repo.list("events").len(), 1);
    repo.sh("for n in 1 2 3 4 5 6; do jarvis events emit NEW n=$n; done").ok();
    repo.advance(DAY);
    repo.jarvis("collect").ok();
    assert_eq!(repo.list("events").iter().map(|it| &it["n"]).collect::<Vec<_>>(), [4, 5, 6]);
    let telemetry = &stored_state(&repo)["telemetry"];
    assert_eq!(
        json!([telemetry["total"], telemetry["by_type"], telemetry["error_rate"]]),
        json!([8, { "NEW": 7, "OLD": 1 }, 0.125])
    );
}

#[test]
fn logs_are_kept_to_an_age_and_a_size() {
    let repo = pinned();
    let log = |name: &str| format!(".git/jarvis/logs/{name}");
    repo.write("jarvis.toml", "[monitor]\nmax_log_mb = 1\n");
    repo.write("../precious/file", "");
    repo.write(&log("gates/ancient.log"), "a");
    repo.sh("ln -s ../../../../precious .git/jarvis/logs/link").ok();
    repo.advance(91 * DAY);
    repo.write(&log("recent.log"), "b");
    repo.jarvis("tick").ok();
    assert!(!repo.path(&log("gates")).exists() && repo.path(&log("recent.log")).exists());
    assert!(repo.path("../precious/file").exists());

    repo.advance(DAY);
    repo.write(&log("busy.log"), "c".repeat(3 << 20) + "the end");
    repo.jarvis("tick").ok();
    let busy = repo.read(&log("busy.log"));
    assert!(busy.len() < 1 << 20 && busy.ends_with("the end"));
}

#[test]
fn fixed_findings_go_and_dismissals_stay() {
    let repo = Sandbox::with_hooks();
    commit_a_conflict(&repo, "kept.txt", "HEAD");
    let kept = repo.list("findings")[0]["id"].as_str().unwrap().to_owned();
    repo.jarvis(&format!("dismiss {kept}")).ok();
    commit_a_conflict(&repo, "fixed.txt", "HEAD");
    repo.sh("git rm -q fixed.txt; git commit -qm Fix; jarvis wait; jarvis status").ok();
    assert_eq!(repo.list("findings --all").len(), 2);
    let rules = repo.json("rules");
    repo.advance(91 * DAY);
    repo.jarvis("collect").ok();
    let [left] = &repo.list("findings --all")[..] else { panic!("not one finding") };
    assert_eq!(left["id"], kept);
    assert_eq!(repo.json("rules"), rules);
}
