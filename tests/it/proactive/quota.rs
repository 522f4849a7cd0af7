use serde_json::{Value, json};

use super::{DAY, HOUR, MONDAY, set_clock};
use crate::support::Sandbox;

const FILE: &str = ".jarvis/quota.json";

/// Figures for each window, from the percent used and the percent of it that has passed.
pub fn figures(repo: &Sandbox, five_hour: (i64, i64), seven_day: (i64, i64)) -> Value {
    let window = |(used, elapsed): (i64, i64), length: i64| json!({ "used_percentage": used, "resets_at": repo.now() + length * (100 - elapsed) / 100 });
    json!({ "five_hour": window(five_hour, 5 * HOUR), "seven_day": window(seven_day, 7 * DAY) })
}

pub fn save(repo: &Sandbox, five_hour: (i64, i64), seven_day: (i64, i64)) {
    repo.write(FILE, figures(repo, five_hour, seven_day).to_string());
}

fn pinned() -> Sandbox {
    let repo = Sandbox::new();
    set_clock(&repo, MONDAY);
    repo
}

#[track_caller]
fn expect(repo: &Sandbox, tier: &str, bound_by: &str) -> Value {
    let quota = repo.json("quota");
    assert_eq!((&quota["tier"], &quota["bound_by"]), (&tier.into(), &bound_by.into()), "{quota}");
    quota
}

#[test]
fn the_stricter_window_binds() {
    let repo = pinned();
    save(&repo, (19, 2), (10, 70));
    assert_eq!(expect(&repo, "MEDIUM", "five_hour")["five_hour"]["burn"], 9.5);
    save(&repo, (19, 2), (90, 70));
    let week = &expect(&repo, "LIGHT", "seven_day")["seven_day"];
    for (name, value) in [("burn", 1.286), ("headroom", 0.333), ("sustainable_pace", 0.259)] {
        assert!((week[name].as_f64().unwrap() - value).abs() < 0.001, "{name} in {week}");
    }
    repo.jarvis("quota").ok().says("LIGHT, bound by seven_day").says("0.26 × the current pace");
    save(&repo, (100, 2), (10, 70));
    expect(&repo, "MINIMAL", "five_hour");
}

#[test]
fn missing_stale_and_broken_figures_mean_light() {
    let repo = pinned();
    repo.jarvis("quota").ok().says("LIGHT").says("missing");
    save(&repo, (1, 90), (10, 70));
    assert_eq!(repo.json("quota")["tier"], "FULL");
    repo.advance(HOUR);
    expect(&repo, "LIGHT", "five_hour");

    save(&repo, (1, -100), (10, 70));
    repo.advance(6 * HOUR);
    repo.jarvis("quota").ok().says("LIGHT").says("seven_day figures are stale");
    repo.write(FILE, "{\"five_hour\": ");
    repo.jarvis("quota").ok().says("LIGHT").says("quota.json is not JSON");
}

#[test]
fn the_status_line_saves_its_payloads_figures() {
    let repo = pinned();
    repo.jarvis("tick").ok();
    repo.set("PAYLOAD", json!({ "rate_limits": figures(&repo, (19, 2), (10, 70)) }).to_string());
    repo.sh("echo \"$PAYLOAD\" | jarvis statusline --claude").ok();
    repo.sh("echo {} | jarvis statusline --claude").ok();
    expect(&repo, "MEDIUM", "five_hour");
}

#[test]
fn codex_goes_by_its_tightest_weekly_limit_in_either_slot() {
    let repo = pinned();
    repo.configure("[agent]\nbackend = \"codex\"\n");
    assert_eq!(repo.json("quota")["tier"], "LIGHT");
    let slot = |used: u32, minutes: u32| json!({ "used_percent": used, "window_minutes": minutes, "resets_at": MONDAY + DAY });
    let line = |id: &str, primary: Value, secondary: Value| {
        let limits = json!({ "limit_id": id, "primary": primary, "secondary": secondary });
        json!({ "payload": { "type": "token_count", "rate_limits": limits } }).to_string() + "\n"
    };
    let session = "../home/.codex/sessions/2026/03/02/rollout-a.jsonl";
    let first = line("codex", slot(99, 300), slot(99, 10080))
        + &line("codex", slot(99, 300), slot(10, 10080));
    repo.write(session, &first);
    expect(&repo, "FULL", "weekly");
    repo.write(session, first + &line("other", slot(85, 10080), Value::Null) + "{\"token_count");
    expect(&repo, "MEDIUM", "weekly");
}
