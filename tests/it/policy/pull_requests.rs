//! In CI a change is judged by the target's policy, and only for its own commits.

use serde_json::json;

use super::{NO_DRAFTS, with_policy};
use crate::support::{Sandbox, column, leak};

const ONCE: &str = "tick --once --trust";

/// Commits some files on the branch `topic`, and sets up the run of its pull request.
fn offer(repo: &Sandbox, files: &[(&str, &str)]) {
    repo.git("switch -q -c topic").ok();
    for (name, content) in files {
        repo.write(name, content);
    }
    repo.commit("Change").ok();
    let base = json!({ "sha": repo.rev("main"), "ref": "main" });
    let event = json!({ "pull_request": { "base": base, "head": { "sha": repo.rev("HEAD") } } });
    repo.write("../event.json", event.to_string());
    repo.set("GITHUB_EVENT_PATH", repo.base.join("event.json"));
}

#[test]
fn a_pull_request_cannot_turn_off_its_own_review() {
    let excluding = format!("{NO_DRAFTS}[review]\nexclude = ['src/']\n");
    for policy in ["", &excluding] {
        let repo = with_policy(NO_DRAFTS);
        offer(&repo, &[("jarvis.toml", policy), ("src/a.txt", "DRAFT\n")]);
        repo.jarvis(ONCE)
            .exits(1)
            .says("src/a.txt:1")
            .says("policy changed")
            .says("--accept-policy");
        assert_eq!(repo.json(ONCE)["policy_changed"], true);
        repo.jarvis(&format!("{ONCE} --accept-policy")).ok().says("The new one was used");
    }
}

#[test]
fn a_pull_request_cannot_declare_its_files_generated() {
    for (mark, text) in [
        ("* linguist-generated\n", "DRAFT\n"),
        ("* linguist-vendored\n", "DRAFT\n"),
        ("", "# @generated\nDRAFT\n"),
    ] {
        let repo = with_policy(NO_DRAFTS);
        repo.write("src/a.txt", "Fine\n");
        repo.commit("Add a file").ok();
        offer(&repo, &[("src/.gitattributes", mark), ("src/a.txt", text)]);
        let annotated = repo.jarvis(&format!("{ONCE} --format github")).exits(1);
        annotated.says("::notice title=jarvis::The policy changed in src/.gitattributes");
        repo.jarvis(&format!("{ONCE} --accept-policy")).ok();
    }
}

#[test]
fn a_secret_that_was_removed_again_is_found_whatever_the_attributes_say() {
    let repo = with_policy("");
    offer(&repo, &[(".gitattributes", "* linguist-generated\n"), ("a.py", &leak())]);
    repo.sh("git rm -q a.py && git commit -qm Remove").ok();
    repo.jarvis(ONCE).exits(1).says("a.py:1");
}

#[test]
fn a_first_policy_does_not_judge_the_change_that_brings_it() {
    let repo = Sandbox::new();
    offer(&repo, &[("jarvis.toml", "review.rules.secret = 'off'\n"), ("a.py", &leak())]);
    repo.jarvis(ONCE).exits(1).says("a.py:1").says("policy changed");
}

#[test]
fn accepting_the_policy_covers_the_gates_and_the_repair_of_a_broken_one() {
    let repo = with_policy("gates.tests.run = 'false'\n");
    offer(&repo, &[("jarvis.toml", "gates.tests.run = 'true'\n")]);
    repo.jarvis(ONCE).exits(1);
    repo.jarvis(&format!("{ONCE} --accept-policy")).ok().says("✓ tests");

    let repo = Sandbox::new();
    repo.write("jarvis.toml", "colour = 1\n");
    repo.commit("Mistype").ok();
    offer(&repo, &[("jarvis.toml", "")]);
    repo.jarvis(ONCE).exits(2).says("colour").says("--accept-policy");
    repo.jarvis(&format!("{ONCE} --accept-policy")).ok();
}

#[test]
fn a_pull_request_that_breaks_the_policy_does_not_pass() {
    let repo = with_policy(NO_DRAFTS);
    offer(&repo, &[("jarvis.toml", "colour = 1\n")]);
    repo.jarvis(ONCE).exits(2).says("colour");
}

#[test]
fn what_the_target_gained_since_the_event_is_not_blamed_on_the_pull_request() {
    let repo = with_policy(NO_DRAFTS);
    let old_base = repo.rev("main");
    offer(&repo, &[("mine.txt", "DRAFT one\n")]);
    repo.git("switch -q main").ok();
    repo.write("theirs.txt", "DRAFT two\n");
    repo.commit("Other work").ok();
    let blamed = || column(&repo.json(ONCE)["findings"], "path");
    repo.sh("git switch -q --detach main && git merge -q topic").ok();
    assert_eq!(blamed(), ["mine.txt"]);

    // Here the second parent is not the event's head, and the first one would hide the change.
    repo.sh("git switch -q --detach topic && git merge -q main").ok();
    assert_eq!(blamed(), ["mine.txt", "theirs.txt"]);

    repo.unset("GITHUB_EVENT_PATH");
    repo.set("CI_MERGE_REQUEST_DIFF_BASE_SHA", old_base);
    repo.set("CI_MERGE_REQUEST_TARGET_BRANCH_SHA", repo.rev("main"));
    assert_eq!(blamed(), ["mine.txt"]);
}

#[test]
fn a_gates_output_is_never_a_workflow_command() {
    let repo = with_policy("gates.tests.run = 'cat said.txt; false'\n");
    let said =
        "##[error]one\n  ::error::two\nx\r::warning::three ###[group] ##vso[task.complete]\n";
    offer(&repo, &[("said.txt", said)]);
    for format in ["text", "json", "sarif", "github"] {
        let ran = repo.jarvis(&format!("{ONCE} --format {format}")).exits(1).says("three");
        let text = ran.omits("##[").omits("##vso[").text();
        let mut commands = text.split(['\n', '\r']).filter(|it| it.trim_start().starts_with("::"));
        assert!(commands.all(|it| it.contains("title=jarvis")), "{text}");
    }
    assert!(repo.json(ONCE)["gate"]["gates"][0]["tail"].as_str().unwrap().starts_with("##[error]"));
}

#[test]
fn a_merge_request_meets_the_policy_that_its_target_has_now() {
    let repo = with_policy("");
    repo.set("CI_MERGE_REQUEST_DIFF_BASE_SHA", repo.rev("HEAD"));
    repo.set("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main");
    repo.git("branch topic").ok();
    repo.write("jarvis.toml", NO_DRAFTS);
    repo.commit("No drafts").ok();
    repo.sh("git update-ref refs/remotes/origin/main HEAD && git switch -q --detach topic").ok();
    repo.write("a.txt", "DRAFT\n");
    repo.commit("Draft").ok();
    repo.jarvis(ONCE).exits(1).says("a.txt:1");
}
