//! When each kind of linter runs.

use super::{FINDS_WRONG, project, runs};
use crate::support::{Sandbox, column, eventually};

fn with_both_kinds(more: &str) -> Sandbox {
    let repo = project(&[("a.py", "a = 1\n")]);
    repo.stand_in("ruff", "echo ruff >>\"$HOME/runs\"");
    repo.stand_in("mypy", FINDS_WRONG);
    repo.configure(&format!("[linters.ruff]\n[linters.mypy]\n{more}"));
    repo.commit("Configure").ok();
    repo.jarvis("install-hooks").ok();
    repo
}

/// Runs pre-commit and then commits, so that no worker starts.
fn commit_without_a_worker(repo: &Sandbox, text: &str) {
    repo.write("a.py", text);
    repo.git("add -A").ok();
    repo.jarvis("hook pre-commit").ok().omits("mypy");
    repo.git("-c core.hooksPath=/dev/null commit -qm Edit").ok();
}

#[test]
fn a_background_linter_runs_once_after_the_commit_and_its_finding_closes() {
    let repo = with_both_kinds("");
    commit_without_a_worker(&repo, "wrong = 1\n");
    assert_eq!(runs(&repo), ["ruff"]);
    repo.jarvis("wait").ok();
    assert_eq!(runs(&repo), ["mypy"]);
    assert_eq!(column(&repo.json("findings")["findings"], "rule"), ["mypy"]);
    repo.jarvis("events").omits("bypassed");

    repo.write("a.py", "right = 1\n");
    repo.commit("Mend").ok();
    repo.jarvis("wait").ok();
    assert!(repo.list("findings").is_empty());
}

#[test]
fn no_hook_runs_one_to_see_whether_its_finding_is_gone() {
    let repo = with_both_kinds("");
    commit_without_a_worker(&repo, "wrong = 1\n");
    repo.jarvis("wait").ok();
    runs(&repo);
    repo.write("a.py", "wrong = 1\nb = 2\n");
    repo.git("add -A").ok();
    repo.jarvis("hook pre-commit").ok().says("found in the background").says("mypy");
    assert_eq!(runs(&repo), ["ruff"]);
}

#[test]
fn a_commit_does_not_wait_for_one_that_is_running() {
    let repo = with_both_kinds("");
    repo.stand_in("mypy", "touch ~/started; until [ -e ~/go ]; do sleep 0.1; done");
    repo.write("a.py", "a = 2\n");
    repo.commit("One").ok();
    eventually("the linter starts", || repo.base.join("home/started").exists());
    repo.write("a.py", "a = 3\n");
    repo.commit("Two").ok();
    repo.write("../home/go", "");
    repo.jarvis("wait").ok();
}

#[test]
fn a_review_and_a_tick_run_both_kinds() {
    for command in ["review", "tick"] {
        let repo = with_both_kinds("");
        repo.write("a.py", "wrong = 1\n");
        repo.advance(3600);
        repo.jarvis(command).says("mypy");
        assert_eq!(runs(&repo), ["mypy", "ruff"], "{command}");
    }
}

#[test]
fn a_commit_that_left_one_out_is_not_cleared_for_a_push() {
    let repo = with_both_kinds("block = true");
    repo.sh("git init -q --bare ../hub && git remote add hub ../hub && git push -q hub main").ok();
    repo.jarvis("install-hooks --pre-push").ok();
    commit_without_a_worker(&repo, "wrong = 1\n");
    repo.git("push -q hub main").fails().says("mypy");
}

#[test]
fn linters_run_side_by_side_on_both_sides() {
    let repo = project(&[("a.py", "wrong = 1\n")]);
    // Each waits until the other has started on the same content.
    let meets = r#"side=$(wc -l <a.py | tr -d ' '); touch ~/"$1$side"
until [ -e ~/"$2$side" ]; do sleep 0.05; done; echo a.py:1: old"#;
    repo.stand_in("meet", meets);
    repo.configure("[linters.a]\nrun = 'meet a b'\n[linters.b]\nrun = 'meet b a'");
    repo.write("a.py", "wrong = 1\nb = 2\n");
    assert_eq!(repo.json("review")["verdict"], "pass");
    assert!(["a1", "a2", "b1", "b2"].iter().all(|it| repo.base.join("home").join(it).exists()));
}

#[test]
fn one_that_an_old_error_stops_is_not_taken_for_a_pass() {
    let repo = with_both_kinds("");
    repo.stand_in("mypy", "echo 'README.md:1: error: Invalid  [syntax]'; exit 2");
    commit_without_a_worker(&repo, "a = 2\n");
    repo.jarvis("wait").ok();
    repo.jarvis("status").says("may keep it from checking this change: README.md:1");
}
