//! How long a commit waits: the review's time budget, its progress line, and post-commit.

use super::{CLEAN, DEBUGGER, commit_unseen, reviews};
use crate::support::{JARVIS, Sandbox, eventually, in_terminal, leak, real_program};

/// A repository with an edit staged, in which `git log` first runs `delay`. `companion` waits for it.
fn with_slow_history(config: &str, delay: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.write("jarvis.toml", config);
    repo.write("a.py", CLEAN);
    repo.commit("Add").ok();
    repo.write("a.py", DEBUGGER);
    repo.git("add -A").ok();
    let git = real_program("git").unwrap();
    repo.stand_in("git", &format!("[ \"$1\" != log ] || {delay}\nexec '{}' \"$@\"", git.display()));
    repo
}

#[test]
fn a_rule_that_overruns_is_named_and_a_secret_still_blocks() {
    let until_the_test_ends = "while [ -d \"$HOME\" ]; do sleep 0.2; done";
    let repo = with_slow_history("[review]\ntimeout = \"1s\"\n", until_the_test_ends);
    let late = "did not finish in time";
    let review = repo.json("review --staged");
    assert_eq!(review["verdict"], "warn");
    assert_eq!(review["coverage"]["skipped"][0]["kind"], "incomplete");
    assert!(review["coverage"]["overran"].as_array().unwrap().contains(&"companion".into()));

    repo.write("b.py", leak());
    repo.git("add -A").ok();
    repo.jarvis("hook pre-commit").exits(1).says(late).says("companion").says("b.py:1");
}

#[test]
fn a_commit_whose_review_overran_is_reviewed_again() {
    let while_held = "while [ -e .git/held ]; do sleep 0.2; done";
    let repo = with_slow_history("[review]\ntimeout = \"1s\"\n", while_held);
    repo.jarvis("install-hooks").ok();
    repo.write(".git/held", "");
    repo.jarvis("hook pre-commit").ok().says("not fully checked").says("companion");
    std::fs::remove_file(repo.path(".git/held")).unwrap();
    commit_unseen(&repo, "Debug");
    assert_eq!(reviews(&repo), 2);
}

#[test]
fn a_slow_review_shows_progress_in_a_terminal_alone() {
    let repo = with_slow_history("", "sleep 1.5");
    repo.set("TERM", "xterm");
    assert!(in_terminal(&repo, &["hook", "pre-commit"], "").contains("jarvis is reviewing"));
    repo.jarvis("hook pre-commit").ok().omits("reviewing");
}

/// Makes the installed hooks start a script in place of jarvis, which runs `line` for post-commit.
fn with_post_commit_through(line: &str) -> Sandbox {
    let repo = Sandbox::with_hooks();
    let script = format!("[ \"$2\" != post-commit ] || {{ {line}; }}\nexec '{JARVIS}' \"$@\"");
    repo.stand_in("wrapped", &script);
    let (launcher, wrapped) = (".git/jarvis-hooks/post-commit", repo.base.join("bin/wrapped"));
    let lines = repo.read(launcher).lines().map(str::to_owned).collect::<Vec<_>>();
    let lines = lines.into_iter().map(|line| match line.split_once("jarvis_binary=") {
        Some(("", _)) => format!("jarvis_binary='{}'\n", wrapped.display()),
        _ => line + "\n",
    });
    std::fs::write(repo.path(launcher), lines.collect::<String>()).unwrap();
    repo
}

#[test]
fn git_does_not_wait_for_post_commit_and_the_worker_still_starts() {
    let repo =
        with_post_commit_through("while [ -d .git ] && [ ! -e .git/go ]; do sleep 0.05; done");
    repo.write("a.py", CLEAN);
    repo.commit("Add").ok();
    repo.write(".git/go", "");
    let history = repo.path(".git/jarvis/recent-history");
    eventually("the worker has run", || {
        std::fs::read_to_string(&history).is_ok_and(|it| it.starts_with(&repo.rev("HEAD")))
    });
}

#[test]
fn git_waits_for_post_commit_when_that_may_have_something_to_say() {
    let repo = with_post_commit_through("echo post-commit was heard >&2");
    repo.git("commit -q --allow-empty -m Plain").ok().omits("was heard");
    repo.git("commit -q --allow-empty --no-verify -m Unseen").ok().says("was heard");
    repo.git("commit -q --allow-empty -m Paired -m 'CO-Authored-By: A <a@example.com>'")
        .ok()
        .says("was heard");
}
