use super::{SHOP, commit_a_conflict, lines, pinned};
use crate::support::Sandbox;

#[test]
fn state_under_two_minutes_old_is_used_and_hides_no_alert() {
    let repo = pinned();
    repo.write("../up", "");
    repo.configure(SHOP);
    repo.jarvis("").ok().says("1/1 up");
    repo.advance(119);
    repo.jarvis("alerts raise -p P1 'just now'").ok();
    repo.git("switch -qc topic").ok();
    repo.jarvis("status").says("just now").says("topic");
    assert_eq!(
        (repo.json("status")["source"].as_str(), lines(&repo, "../probes")),
        (Some("fresh"), 1)
    );
    repo.advance(1);
    assert_eq!(
        (repo.json("status")["source"].as_str(), lines(&repo, "../probes")),
        (Some("collected"), 2)
    );
    repo.advance(-600);
    assert_eq!(repo.json("status")["source"], "collected");
}

#[test]
fn when_collecting_fails_the_old_state_is_marked_cached_and_then_stale() {
    let repo = pinned();
    repo.write("../up", "");
    repo.configure(SHOP);
    repo.jarvis("collect").ok();
    repo.write("jarvis.toml", "[services");
    repo.advance(299);
    repo.jarvis("status").ok().says("1/1 up").says("cached").says("jarvis.toml");
    repo.advance(1);
    repo.jarvis("status").ok().says("1/1 up").says("stale");
}

#[test]
fn the_old_state_is_shown_when_git_cannot_open_the_repository() {
    let repo = pinned();
    repo.jarvis("collect").ok();
    repo.jarvis("alerts raise -p P1 leaking").ok();
    repo.jarvis("wait").ok();
    repo.write(".git/config", "[broken");
    repo.jarvis("status").ok().says("main").says("cached").says("leaking");
}

#[test]
fn with_no_state_and_no_journal_it_checks_directly_and_says_what_is_missing() {
    let repo = Sandbox::new();
    repo.write("../up", "");
    repo.write("jarvis.toml", SHOP);
    repo.write(".jarvis/state.json", "{ half");
    repo.write(".git/jarvis/journal.db/a folder in its place", "");
    repo.jarvis("--trust status").ok().says("main").says("1/1 up").says("cannot open the journal");
    assert_eq!(repo.json("status")["source"], "direct");
}

#[test]
fn a_state_that_the_repository_plants_is_not_believed() {
    let repo = pinned();
    repo.jarvis("collect").ok();
    let planted = repo.read(".jarvis/state.json").replace("\"stashes\": 0", "\"stashes\": 77");
    repo.write(".jarvis/state.json", &planted);
    repo.sh("git add -f .jarvis/state.json; git commit -qm Plant").ok();
    repo.jarvis("status").ok().omits("77 stashed");
    assert_eq!(repo.read(".jarvis/state.json"), planted);
}

#[test]
fn what_the_background_found_is_shown_once_and_closed_when_it_is_fixed() {
    let repo = Sandbox::with_hooks();
    commit_a_conflict(&repo, "a.txt", "HEAD");
    repo.jarvis("status").says("found in the background").says("1 open · 1 blocking");
    repo.jarvis("status").omits("found in the background").says("1 open");
    repo.write("a.txt", "a\n");
    repo.sh("git commit -qa --amend --no-verify -m Mended").ok();
    repo.jarvis("status").says("none open");
}

#[test]
fn fresh_state_spares_git_its_slow_questions_even_with_a_finding_open() {
    let repo = Sandbox::with_hooks();
    commit_a_conflict(&repo, "a.txt", "HEAD");
    repo.advance(0);
    repo.jarvis("status").ok();
    repo.set("GIT_TRACE", repo.base.join("trace"));
    repo.jarvis("status").says("1 open");
    assert!(!repo.read("../trace").contains("git status"));
}

#[test]
fn the_branch_has_its_gate_and_deploy_state() {
    let repo = Sandbox::new();
    repo.configure(
        "[gates.tests]\nrun = 'test ! -e broken'\n[redeploy]\nbuild = 'true'\nrestart = 'true'\n\
         [[merge]]\ninto = ['main']\ntier = 3\ngates = ['tests']\n",
    );
    repo.commit("Configure").ok();
    repo.jarvis("install-hooks").ok();
    repo.sh("git switch -qc topic; echo a > a; git add a; git commit -qm A; git switch -q main")
        .ok();
    repo.sh("git merge -q topic; jarvis wait").ok();
    let gates = &repo.json("status")["gates"];
    assert_eq!(gates["gate"]["state"], "passed", "{gates}");
    assert_eq!(gates["deploy"]["state"], "deployed", "{gates}");
    repo.jarvis("query 'what was the last deploy?'").says("deployed on main");
    repo.sh("touch broken; git add broken; git commit -qm B; jarvis wait");
    repo.jarvis("status").says("failed");
    repo.jarvis("dashboard").ok();
    let page = repo.read(".jarvis/dashboard.html");
    assert!(page.contains("Gates failed") && page.contains("2 runs of tests"), "{page}");
}

#[test]
fn what_awaits_approval_and_a_broken_config_each_have_a_line() {
    let repo = pinned();
    repo.jarvis("status").omits("approval").omits("broken");
    repo.write("jarvis.toml", SHOP);
    let awaits = "awaiting approval: services.shop · run `jarvis trust`";
    for command in ["status", "query services", "query is shop up"] {
        repo.jarvis(command).ok().says(awaits).omits("none configured");
    }
    repo.jarvis("trust --yes").ok();
    repo.jarvis("query services").omits("approval").omits("none configured");
    repo.write("jarvis.toml", "\n[services");
    for _ in 0..2 {
        let status = repo.jarvis("status").ok().says("broken · jarvis.toml:2");
        assert_eq!(status.stdout.matches("jarvis.toml:2").count(), 1, "{}", status.stdout);
        repo.advance(200);
    }
}

#[test]
fn hooks_that_are_absent_or_gone_have_a_line_and_a_p2_has_a_pointer() {
    let repo = pinned();
    repo.jarvis("status").says("not installed · run `jarvis install-hooks`").omits("jarvis alerts");
    repo.jarvis("install-hooks").ok();
    repo.jarvis("alerts raise -p P2 dusty").ok();
    repo.jarvis("status").omits("install-hooks").says("1 P2 · see `jarvis alerts`");
    repo.sh("rm -r .git/hooks; git config --remove-section hook.jarvis-pre-commit; true").ok();
    repo.jarvis("status").says("the hooks were removed or broken");
}

#[test]
fn a_branch_without_gates_is_called_ungated_once() {
    let repo = pinned();
    repo.configure("[[merge]]\ninto = ['main']\ntier = 3\ngates = []\n");
    repo.jarvis("install-hooks").ok();
    repo.commit("Configure").ok();
    repo.jarvis("wait").ok();
    repo.sh("git switch -qc topic; echo a > a; git add a; git commit -qm A; git switch -q main")
        .ok();
    repo.sh("git merge -q topic; jarvis wait").ok();
    repo.jarvis("status").says("  ungated · 0s ago").omits("ungated · ungated");
}
