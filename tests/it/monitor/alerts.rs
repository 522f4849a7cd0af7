use serde_json::json;

use super::{pinned, priorities};
use crate::support::Sandbox;

#[test]
fn one_cause_is_one_alert_with_a_count_until_it_is_resolved() {
    let repo = pinned();
    repo.jarvis("alerts raise --priority P2 --fix 'rerun it' 'backup failed'").ok();
    repo.advance(120);
    repo.jarvis("alerts raise --priority p2 --fix 'rerun it' backup failed").says("already open");
    let [alert] = &repo.list("alerts")[..] else { panic!("not one alert") };
    assert_eq!(
        json!([alert["message"], alert["fix"], alert["count"], alert["age"]]),
        json!(["backup failed", "rerun it", 2, 120])
    );
    let id = alert["id"].as_str().unwrap();
    repo.jarvis("alerts").says(id).says("P2").says("2m").says("fix: rerun it");
    repo.jarvis(&format!("alerts resolve {id} nothing")).exits(2).says("\"nothing\"");
    repo.jarvis(&format!("alerts resolve {id}")).ok();
    repo.jarvis("alerts").says("No open alerts");
}

#[test]
fn a_script_resolves_by_its_key() {
    let repo = Sandbox::new();
    repo.jarvis("alerts raise --key disk 'at 91%'").ok();
    repo.jarvis("alerts raise --key disk 'at 97%'").ok();
    repo.jarvis("alerts").says("at 97%").omits("at 91%");
    repo.jarvis("alerts resolve disk").ok();
    assert!(priorities(&repo).is_empty());
}

#[test]
fn alerts_rise_to_p1_and_no_further_unless_they_are_steady() {
    let repo = pinned();
    repo.jarvis("alerts raise -p P3 rising").ok();
    repo.jarvis("alerts raise -p P3 --steady level").ok();
    for (seconds, expected) in [(1799, "P3"), (1, "P2"), (3599, "P2"), (1, "P1"), (999_999, "P1")] {
        repo.advance(seconds);
        assert_eq!(priorities(&repo), [expected, "P3"]);
    }
}

#[test]
fn each_priority_is_as_loud_as_it_should_be() {
    let repo = Sandbox::with_hooks();
    for (priority, message) in [(0, "on fire"), (1, "leaking"), (2, "creaking"), (3, "dusty")] {
        repo.jarvis(&format!("alerts raise -p P{priority} --fix 'fix {priority}' '{message}'"))
            .ok();
    }
    let status = repo.jarvis("status").says("on fire").says("leaking").says("fix 1");
    status.says("1 P0, 1 P1, 1 P2").omits("creaking").omits("dusty").omits("P3");
    for command in ["policies", "alerts raise -p P3 more", "alerts resolve more"] {
        repo.jarvis(command).says("on fire").omits("leaking");
    }
    repo.write("a.txt", "a\n");
    repo.commit("Add a").ok().says("on fire").omits("leaking");
}

#[test]
fn a_hook_shows_an_alert_once_when_it_has_risen_to_p1() {
    let repo = Sandbox::with_hooks();
    repo.jarvis("alerts raise -p P2 creaking").ok();
    repo.advance(3600);
    repo.write("a.txt", "a\n");
    repo.commit("Add a").ok().says("creaking");
    repo.write("b.txt", "b\n");
    repo.commit("Add b").ok().omits("creaking");
}

#[test]
fn bad_input_is_refused_by_name() {
    let repo = Sandbox::new();
    repo.jarvis("alerts raise -p P7 x").exits(2).says("P0, P1, P2 or P3");
    repo.jarvis("alerts raise ' '").exits(2).says("no message");
    repo.jarvis("alerts raise '\u{1b}[2Jwipe'").ok();
    repo.jarvis("alerts").says("wipe").omits("\u{1b}");
}

#[test]
fn raised_at_once_from_many_processes_it_is_still_one_alert() {
    let repo = Sandbox::new();
    repo.sh("for n in 1 2 3 4 5 6 7 8; do jarvis alerts raise same & done; wait").ok();
    assert_eq!(repo.list("alerts")[0]["count"], 8);
}

#[test]
fn a_journal_that_is_set_aside_takes_its_alert_count_with_it() {
    let repo = Sandbox::new();
    repo.jarvis("alerts raise -p P0 'on fire'").ok();
    repo.jarvis("wait").ok();
    repo.sh("cd .git/jarvis; rm journal.db*; yes junk | head -c 9000 > journal.db").ok();
    repo.jarvis("alerts").says("set aside").omits("on fire");
    assert_eq!(repo.read(".git/jarvis/alert-count"), "1 0\n");
}

#[test]
fn built_in_causes_raise_and_resolve_themselves() {
    let repo = Sandbox::with_hooks();
    repo.write("jarvis.toml", "[monitor]\nmin_free_mb = 999999999999\n");
    repo.sh("rm .git/hooks/*; git config --local --remove-section hook.jarvis-pre-commit");
    repo.sh("cp .git/index ../index; echo junk > .git/index").ok();
    repo.jarvis("collect").ok();
    repo.jarvis("alerts").says("low disk").says("hooks were removed").says("cannot collect git");
    assert_eq!(priorities(&repo), ["P1", "P1", "P2"]);

    repo.sh("rm jarvis.toml; cp ../index .git/index; jarvis install-hooks; jarvis collect").ok();
    assert!(priorities(&repo).is_empty());
}
