use serde_json::json;

use super::{SHOP, lines, pinned, priorities, stored_state};
use crate::support::Sandbox;

#[test]
fn the_state_describes_git_and_the_inbox() {
    let origin = Sandbox::new();
    origin.sh("git clone -q . ../clone; git commit -q --allow-empty -m Theirs").ok();
    let repo = origin.at("../clone");
    repo.sh("git fetch -q; git submodule -q add $PWD/../repo lib; git commit -qm 'Add lib'
        git commit -q --allow-empty -m Ours
        echo x >> README.md; git stash -q; echo y >> README.md; echo s > s; git add s
        mkdir -p in/deep; touch in/a in/deep/b in/.keep")
        .ok();
    repo.write(".git/jarvis/config.toml", "[monitor]\ninbox = 'in'\n");
    let printed = repo.json("collect");
    let state = stored_state(&repo);
    assert_eq!(printed, state);
    let git = &state["git"];
    let facts =
        ["branch", "upstream", "ahead", "behind", "staged", "unstaged", "untracked", "stashes"];
    assert_eq!(json!(facts.map(|it| &git[it])), json!(["main", "origin/main", 2, 1, 1, 1, 3, 1]));
    assert_eq!(git["recent_commits"][0]["subject"], "Ours");
    assert_eq!(git["submodules"], json!([{ "path": "lib", "state": "current" }]));
    assert_eq!(state["inbox"]["count"], 2);
}

#[test]
fn unusual_repositories_are_collected() {
    let repo = Sandbox::without_repository();
    repo.git("init -q").ok();
    repo.jarvis("status").ok().says("main (no commits yet)");
    repo.sh("git commit -q --allow-empty -m A; git checkout -q --detach").ok();
    repo.jarvis("status").ok().says("detached at");
    repo.git("clone -q --bare . ../bare").ok();
    repo.at("../bare").jarvis("status").ok().omits("missing");
}

#[test]
fn the_state_holds_no_credentials_and_no_absolute_paths() {
    let repo = Sandbox::new();
    let base = repo.base.display();
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    repo.configure(&format!(
        "[monitor]\ninbox = '{base}/nowhere'\n\
         [services.a]\nurl = 'http://me:opensesame@{closed}/opensesame?key=opensesame'\n\
         [services.b]\nrun = 'echo opensesame; pwd; false'\n"
    ));
    repo.jarvis(&format!("alerts raise 'see {base}/repo/log and {base}/home/x'")).ok();
    repo.jarvis("collect").ok();
    let state = repo.read(".jarvis/state.json");
    assert!(!state.contains("opensesame") && !state.contains(&base.to_string()), "{state}");
    assert!(state.contains("see ./log and ~/x"), "{state}");
}

#[test]
fn a_failing_collector_spoils_only_its_own_part() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[monitor]\ninbox = 'gone'\n");
    repo.jarvis("collect").ok().says("missing inbox: cannot read the inbox folder gone");
    let state = stored_state(&repo);
    assert!(state["inbox"]["error"].is_string());
    assert_eq!(json!([state["git"]["branch"], state["alerts"]]), json!(["main", []]));
}

#[test]
fn ticks_probe_every_minute_and_collect_the_rest_with_the_watch() {
    let repo = pinned();
    repo.write("../up", "");
    repo.configure(SHOP);
    repo.commit("Configure").ok();
    repo.jarvis("tick").ok();
    let first = repo.now();
    repo.advance(30);
    repo.jarvis("tick").ok();
    assert_eq!(lines(&repo, "../probes"), 1);

    repo.sh("rm ../up").ok();
    repo.advance(30);
    repo.jarvis("tick").ok();
    let state = stored_state(&repo);
    assert_eq!(
        json!([state["services"][0]["up"], state["collected_at"], state["complete_at"]]),
        json!([false, first + 60, first])
    );
    assert_eq!(priorities(&repo), ["P1"]);

    repo.write("../up", "");
    repo.advance(-7200);
    repo.jarvis("tick").ok();
    assert!(priorities(&repo).is_empty());
}

#[test]
fn monitor_tells_whether_ticks_arrive() {
    let repo = pinned();
    repo.jarvis("monitor").ok().says("no tick yet").says("never");
    repo.jarvis("tick").ok();
    let vitals = repo.json("monitor");
    assert_eq!(
        json!([
            vitals["timer"]["alive"],
            vitals["timer"]["interval"],
            vitals["last_collection"]["at"]
        ]),
        json!([true, 60, repo.now()])
    );
    assert!(vitals["last_collection"]["took_ms"].is_u64());
    repo.advance(3600);
    assert_eq!(repo.json("monitor")["timer"]["alive"], false);
    repo.jarvis("monitor").says("stalled").says("1h ago");
}

#[test]
fn a_tick_that_cannot_read_git_raises_a_p2() {
    let repo = Sandbox::new();
    repo.sh("echo junk > .git/index; jarvis tick");
    repo.jarvis("alerts").says("P2").says("cannot collect git");
}

#[test]
fn notes_have_their_queue_index_and_alerts_only_where_they_are_configured() {
    let repo = pinned();
    repo.write("20_Projects/P1.md", "# Shop\n");
    assert_eq!(repo.json("collect")["review_queue"], json!(null));
    repo.write("jarvis.toml", "[notes]\n");
    repo.jarvis("index").ok();
    repo.advance(901);
    repo.jarvis("status").says("1 document pending · 1 for owner").says("0% with frontmatter");
    assert_eq!(stored_state(&repo)["note_index"]["notes"], 1);
    assert_eq!(priorities(&repo), ["P2", "P2"]);
}

#[test]
fn roles_limit_the_views_that_they_name() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", "[roles]\ndashboard = []\nmonitor = []\npolicies = []\n");
    repo.set("JARVIS_ROLE", "planner");
    for command in ["dashboard", "monitor", "policies"] {
        repo.jarvis(command).exits(2).says("may not run");
    }
}
