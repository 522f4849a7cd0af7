//! A config with an error in it: what stays in force, and what cannot be judged.

use serde_json::{Value, json};

use super::{NO_DRAFTS, with_policy};
use crate::support::{Reply, Sandbox, Server};

const PROD: &str = "[gates.tests]\nrun = 'true'\n[[merge]]\ninto = 'prod'\ntier = 3\n";

fn on_prod() -> Sandbox {
    let repo = with_policy(PROD);
    repo.git("switch -q -c prod").ok();
    repo.jarvis("install-hooks").ok();
    repo
}

#[test]
fn an_unreadable_policy_is_undecided_on_a_branch_that_was_watched() {
    for broken in [PROD.replace("tier", "teir"), PROD.replace("merge]]", "merge"), "\0\0\0".into()]
    {
        let repo = on_prod();
        repo.write("jarvis.toml", &broken);
        repo.commit("Mistype").ok();
        repo.jarvis("wait").says("prod").says("could not judge").says("jarvis.toml");
        repo.jarvis("status").says("prod at").says("cannot be gated");
        repo.jarvis("gate").exits(2);

        repo.write("jarvis.toml", PROD);
        repo.commit("Repair").ok();
        repo.jarvis("wait").ok().omits("could not judge");
        repo.jarvis("status").omits("cannot be gated").says("passed");
    }
}

#[test]
fn a_deploy_is_held_while_the_policy_cannot_be_read() {
    let policy = "[redeploy]\nbranches = 'live'\nrestart = 'touch \"$HOME/restarted\"'\n";
    let repo = with_policy(policy);
    repo.git("switch -q -c live").ok();
    repo.jarvis("install-hooks").ok();
    repo.write("jarvis.toml", policy.replace("branches", "brnches"));
    repo.commit("Mistype").ok();
    let said = repo.json("wait");
    let is_held = |it: &Value| it["lane"] == "deploy" && it["held"].to_string().contains("brnches");
    assert!(said["wait"].as_array().unwrap().iter().any(is_held), "{said}");
    assert!(!repo.path("../home/restarted").exists());
    repo.write("jarvis.toml", format!("# Repaired.\n{policy}"));
    repo.commit("Repair").ok();
    repo.jarvis("wait").ok();
    assert!(repo.path("../home/restarted").exists());
}

#[test]
fn a_merge_onto_an_unreadable_policy_cannot_be_judged() {
    let repo = on_prod();
    repo.sh("git switch -q -c topic && git commit -q --allow-empty -m Work && git switch -q -")
        .ok();
    repo.write("jarvis.toml", PROD.replace("tier", "teir"));
    repo.commit("Mistype").ok();
    repo.jarvis("merge topic").exits(2).says("teir");
    repo.git("merge topic").fails().says("teir");
}

#[test]
fn a_pulled_fault_is_reported_and_a_branch_that_was_never_watched_is_left_alone() {
    let upstream = with_policy(PROD);
    upstream.git("switch -q -c prod").ok();
    upstream.git("clone -q . ../clone").ok();
    let clone = upstream.at("../clone");
    clone.jarvis("trust --yes").ok();
    clone.jarvis("install-hooks").ok();
    upstream.write("jarvis.toml", PROD.replace("into", "onto"));
    upstream.commit("Mistype").ok();
    clone.git("pull -q").ok();
    clone.git("switch -q -c topic").ok();
    clone.git("commit -q --allow-empty -m More").ok();
    clone.jarvis("wait").says("could not judge").says("prod").omits("topic");
}

#[test]
fn a_fault_in_the_clones_own_file_holds_the_gates_until_it_is_fixed() {
    let repo = on_prod();
    repo.write(".git/jarvis/config.toml", "[watch]\nidel = '1m'\n");
    repo.git("commit -q --allow-empty -m Next").ok();
    repo.jarvis("wait").says("could not judge").says("idel");
    repo.write(".git/jarvis/config.toml", "");
    repo.jarvis("wait").ok().omits("could not judge");
    repo.jarvis("status").says("passed");
}

#[test]
fn a_committed_policy_that_is_not_text_does_not_give_way_to_the_work_trees() {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", b"\0\x01\0\0\0");
    repo.commit("Damage the policy").ok();
    repo.write("jarvis.toml", "");
    repo.jarvis("gate").exits(2).says("cannot read");
}

#[test]
fn a_broken_note_counts_however_it_names_the_branch() {
    for branch in ["branch: project/*", "Branches:\n  - other\n  - project/shop"] {
        let repo = Sandbox::new();
        repo.git("switch -q -c project/shop").ok();
        repo.write("P1.md", format!("---\n{branch}\ntests: [make\n---\n"));
        repo.commit("Add a note").ok();
        repo.jarvis("gate").exits(2).says("P1.md");
    }
}

#[test]
fn what_is_set_to_block_still_blocks_beside_an_error() {
    let repo = with_policy(NO_DRAFTS);
    repo.jarvis("install-hooks").ok();
    repo.write("a.txt", "DRAFT\n");
    for (policy, error) in [
        (format!("colour = 1\n{NO_DRAFTS}[reveiw]\nx = 1\n"), "colour"),
        (format!("{NO_DRAFTS}sevrity = 'high'\n"), "sevrity"),
        (format!("{NO_DRAFTS}severity = 'dire'\npaths = ['[', '*.txt']\n"), "jarvis.toml:"),
        (format!("[[rules]]\npattern = '('\nmessage = 'm'\n{NO_DRAFTS}"), "regular expression"),
        (format!("{NO_DRAFTS}[model]\nname = 'tiny'\n"), "backend"),
        (NO_DRAFTS.replace("message", "mesage"), "mesage"),
        (format!("<<<<<<< ours\n{NO_DRAFTS}"), "jarvis.toml:1"),
    ] {
        repo.write("jarvis.toml", &policy);
        repo.git("add a.txt").ok();
        repo.jarvis("--trust hook pre-commit").exits(1).says("a.txt:1").says(error);
    }
    repo.write("jarvis.toml", NO_DRAFTS);
    repo.write("../home/.config/jarvis/config.toml", "not toml");
    repo.git("commit -m Draft").fails().says("a.txt:1").says("config.toml:1");
}

#[test]
fn nothing_goes_to_a_model_until_the_error_is_fixed() {
    let reply = json!({ "message": { "content": "{\"findings\": []}" }, "done_reason": "stop" });
    let server = Server::start(move |_, _| Reply::json(200, &reply));
    let model = format!("[model]\nbackend = 'ollama'\nurl = '{}'\nname = 'tiny'\n", server.url());
    let repo = with_policy(&model);
    repo.jarvis("install-hooks").ok();
    repo.write("jarvis.toml", format!("{model}[review]\nexlude = ['private.py']\n"));
    repo.write("private.py", "def mean(xs):\n    return sum(xs) / len(xs)\n");
    repo.commit("Add private code").ok();
    for command in
        ["review HEAD", "tick", "tick --once --since HEAD~", "query what-changed", "wait"]
    {
        repo.jarvis(command);
        assert_eq!(server.requests().len(), 0, "{command}");
    }
    repo.write("jarvis.toml", &model);
    repo.jarvis("review HEAD");
    assert_ne!(server.requests().len(), 0);
}

#[test]
fn an_older_jarvis_names_the_version_and_not_the_keys_that_it_lacks() {
    let repo = Sandbox::with_hooks();
    repo.write("jarvis.toml", format!("future = true\nmin_version = '99.1'\n{NO_DRAFTS}"));
    repo.write("a.txt", "DRAFT\n");
    let needs = "needs jarvis 99.1.0 or later";
    repo.commit("Draft").fails().says("a.txt:1").says(needs).omits("unknown key");
    repo.jarvis("config").exits(2).says(needs).says("upgrade jarvis");
    repo.write("jarvis.toml", "min_version = 'soon'");
    repo.jarvis("config").exits(2).says("jarvis.toml:1").says("not a version");
    repo.write("jarvis.toml", format!("min_version = '{}'", env!("CARGO_PKG_VERSION")));
    repo.jarvis("config").ok();
}
