//! One verdict: what blocks a commit also blocks the push and the merge that would carry it.

mod machine;
mod merges;
mod new_base;
mod policies;
mod pushes;

use crate::support::Sandbox;

/// A repository with all hooks, whose `main` follows that of the bare repository `../far`.
fn with_remote() -> Sandbox {
    let repo = Sandbox::new();
    add_remote(&repo);
    repo.jarvis("install-hooks --pre-push").ok();
    repo
}

fn add_remote(repo: &Sandbox) {
    repo.sh(
        "git init -q --bare ../far && git remote add origin ../far && git push -qu origin main",
    )
    .ok();
}

/// Another person's clone of `../far`, without jarvis.
fn teammate(repo: &Sandbox) -> Sandbox {
    repo.git("clone -q ../far ../theirs").ok();
    repo.at("../theirs")
}

/// Commits a file past pre-commit.
fn slip_in(repo: &Sandbox, path: &str, content: &str) {
    repo.write(path, content);
    repo.git("add -A").ok();
    repo.git(&format!("commit -q --no-verify -m 'Write {path}'")).ok();
}

fn remove(repo: &Sandbox, path: &str) {
    repo.sh(&format!("git rm -q {path} && git commit -qm 'Remove {path}'")).ok();
}

fn conflict() -> String {
    format!("{} ours\none\n{}\ntwo\n{} theirs\n", "<".repeat(7), "=".repeat(7), ">".repeat(7))
}

/// The id of the one finding of `rule` in what a refusal printed.
fn id_in(refusal: &str, rule: &str) -> String {
    let (_, rest) = refusal.split_once(&format!("· {rule} · ")).expect(refusal);
    rest.split_whitespace().next().unwrap().to_owned()
}
