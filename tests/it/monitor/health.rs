use serde_json::{Value, json};

use super::{SHOP, lines, pinned, priorities};
use crate::support::{Reply, Sandbox, Server};

fn statuses(repo: &Sandbox) -> Value {
    let pair =
        |check: &Value| (check["name"].as_str().unwrap().to_owned(), check["status"].clone());
    repo.list("health").iter().map(pair).collect()
}

#[test]
fn each_kind_of_probe_tells_up_from_down() {
    let repo = Sandbox::with_hooks();
    let server = Server::start(|it, _| Reply::new(if it.path == "/ok" { 200 } else { 503 }, ""));
    let silent = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let (url, open, mute) = (server.url(), server.address, silent.local_addr().unwrap());
    repo.configure(&format!(
        "[monitor]\nmin_free_mb = 0\n[services]\n\
         web = {{ url = '{url}/ok' }}\nsick = {{ url = '{url}/sick' }}\n\
         mute = {{ url = 'http://{mute}', timeout = '1s' }}\n\
         port = {{ tcp = '{open}' }}\nportless = {{ tcp = '127.0.0.1' }}\n\
         job = {{ run = 'true' }}\nhung = {{ run = 'sleep 600', timeout = '1s' }}\n\
         both = {{ run = 'true', tcp = '{open}' }}\n"
    ));
    assert_eq!(
        statuses(&repo),
        json!({"web": "ok", "sick": "fail", "mute": "fail", "port": "ok", "portless": "fail",
            "job": "ok", "hung": "fail", "both": "fail",
            "disk": "ok", "hooks": "ok", "timer": "warn", "model": "off"})
    );
    let ran = repo.jarvis("health").exits(1).says("HTTP 503").says("timed out").says("HOST:PORT");
    ran.says("exactly one of url, tcp and run");
    repo.jarvis("health wbe").exits(2).says("there is no check \"wbe\"");
}

#[test]
fn probes_run_side_by_side() {
    let repo = Sandbox::new();
    let meets = |own, other| {
        format!(
            "[services.{own}]\ntimeout = '1m'\nrun = 'touch {own}; until test -e {other}; do sleep 0.05; done'\n"
        )
    };
    repo.configure(&(meets("a", "b") + &meets("b", "a")));
    repo.jarvis("health a b").ok();
}

#[test]
fn an_unapproved_service_is_neither_probed_nor_called_well() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", format!("{SHOP}fix = 'echo >> ../probes'\n"));
    repo.jarvis("health --fix").says("is not approved").says("jarvis trust services.shop");
    assert_eq!(lines(&repo, "../probes"), 0);
}

#[test]
fn fix_runs_only_when_asked_and_the_alert_goes_with_the_outage() {
    let repo = Sandbox::new();
    repo.configure(&format!("{SHOP}priority = 'P2'\nfix = 'echo >> ../fixes; touch ../up'\n"));
    repo.jarvis("health shop").exits(1).says("jarvis health --fix shop");
    assert_eq!((priorities(&repo), lines(&repo, "../fixes")), (vec!["P2".to_owned()], 0));
    repo.jarvis("health --fix shop").ok().says("The fix for shop exited with 0");
    repo.jarvis("health --fix shop").ok();
    assert_eq!((priorities(&repo).len(), lines(&repo, "../fixes")), (0, 1));
}

#[test]
fn a_fix_that_fails_is_reported_with_its_last_words() {
    let repo = Sandbox::new();
    repo.configure(&format!("{SHOP}fix = 'echo no such unit; exit 5'\n"));
    repo.jarvis("health --fix").exits(1).says("exited with 5: no such unit");
}

#[test]
fn a_service_that_leaves_the_config_takes_its_alert_along() {
    let repo = Sandbox::new();
    repo.configure(SHOP);
    repo.jarvis("collect").ok();
    repo.configure("");
    repo.jarvis("tick").ok();
    assert!(priorities(&repo).is_empty());
}

#[test]
fn a_chronic_warning_shows_since_when_and_what_is_filed_until_it_recovers() {
    let repo = pinned();
    repo.configure(SHOP);
    let began = repo.now();
    repo.jarvis("health shop --note 'waiting for the vendor'").exits(1);
    repo.write(".jarvis/tasks/restart.md", "# Find out why shop stops\n");
    repo.jarvis("questions ask 'May I move Shop to another port?'").ok();
    repo.jarvis("questions ask 'Is the workshop today?'").ok();
    repo.advance(3 * 86_400);
    repo.jarvis("health").says("May I move Shop").omits("workshop");
    repo.jarvis("status").says("2 questions for you");
    repo.jarvis("health").says("(3d)").says("note: waiting for the vendor").says("why shop stops");
    assert_eq!(repo.list("health shop")[0]["since"], began);

    repo.sh("touch ../up; jarvis collect; rm ../up").ok();
    repo.advance(60);
    repo.jarvis("health shop").omits("vendor");
    assert_eq!(repo.list("health shop")[0]["since"], repo.now());
}

#[test]
fn a_model_that_cannot_be_reached_fails() {
    let repo = Sandbox::new();
    let server = Server::start(|_, _| Reply::new(404, "{\"error\":\"model 'x' not found\"}"));
    repo.configure(&format!("[model]\nbackend = 'ollama'\nname = 'x'\nurl = '{}'\n", server.url()));
    assert_eq!(statuses(&repo)["model"], "fail");
}

#[test]
fn a_work_tree_on_an_older_branch_does_not_clear_an_outage() {
    let repo = pinned();
    repo.git("worktree add -q ../old").ok();
    repo.configure(SHOP);
    repo.jarvis("collect").ok();
    repo.at("../old").jarvis("collect").ok();
    assert_eq!(priorities(&repo), ["P1"]);
}
