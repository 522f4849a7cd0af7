//! `[push] check`.

use super::{GATE, add, conflict, on_topic};

const CHECK: &str = "[push]\ncheck = true\n";

#[test]
fn a_topic_branch_meets_the_targets_gates_only_where_that_is_asked_for() {
    let repo = on_topic(GATE);
    repo.jarvis("install-hooks --pre-push").ok();
    add(&repo, "broken", "", "Break it");
    repo.git("push -q origin topic").ok();
    repo.write(".git/jarvis/config.toml", CHECK);
    add(&repo, "a.txt", "one\n", "WIP");
    // The branch that is pushed is checked, and not the one that is checked out.
    repo.git("switch -q main").ok();
    repo.git("push -q origin topic").fails().says("2 tests broke").says("not pushed");
    assert_ne!(repo.rev("origin/topic"), repo.rev("topic"));
    repo.sh("SKIP=tests git push -q origin topic").ok().says("tests was skipped");
    repo.sh("git switch -q topic && git rm -q broken && git commit -qm Mend").ok();
    repo.git("push -q origin topic").ok().says("but has 1 unfinished commit");
}

#[test]
fn the_setting_installs_the_hook_and_every_kind_of_push_still_works() {
    let repo = on_topic(&format!("{GATE}{CHECK}"));
    repo.jarvis("install-hooks").ok().says("pre-push");
    add(&repo, "a.txt", "one\n", "Add a");
    repo.git("push -q origin topic").ok().says("topic is ready for origin/main");
    repo.sh("git tag v1 && git push -q origin v1 :topic").ok().omits("ready");
    repo.git("push -q origin topic:main").ok();
    add(&repo, "README.md", "# One\n", "Rename");
    repo.git("push -q origin topic:main").ok();
    repo.sh("git reset -q --hard HEAD~").ok();
    add(&repo, "README.md", "# Two\n", "Rename again");
    repo.git("push -qf origin topic:main").ok();
    repo.write(".git/jarvis/config.toml", CHECK);
    repo.sh("git switch -q --orphan pages && git commit -q --allow-empty -m Pages").ok();
    repo.git("push -q origin pages").ok();
}

#[test]
fn a_refused_push_or_merge_shows_the_ways_out() {
    let repo = on_topic("");
    repo.jarvis("install-hooks --pre-push").ok();
    add(&repo, "notes.txt", &conflict(), "Notes");
    let id = repo.json("check")["findings"][0]["id"].as_str().unwrap().to_owned();
    for command in ["git push -q origin topic", "jarvis merge topic --into main"] {
        let said = repo.sh(command).exits(1).says("fix it").says("--shared");
        said.says(&format!("jarvis dismiss {id}")).says("jarvis:allow conflict-marker");
    }
}
