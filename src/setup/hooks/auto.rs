//! When a package's set-up step, which runs wherever the package is installed, must add no hooks.

use std::env;

use anyhow::Result;

use super::work_trees;
use crate::context::Context;
use crate::git::{Checkout, Repo};
use crate::journal::Journal;
use crate::process;
use crate::setup::program;

/// Most services set `CI`, but not all.
const CI_VARIABLES: [&str; 7] = [
    "CI",
    "GITHUB_ACTIONS",
    "GITLAB_CI",
    "TF_BUILD",
    "JENKINS_URL",
    "TEAMCITY_VERSION",
    "CODEBUILD_BUILD_ID",
];

/// A reason that needs no repository to be found.
pub fn unwanted_in_this_process() -> Option<String> {
    let is_on = |name: &&str| {
        env::var(name).is_ok_and(|it| !["", "0", "false"].contains(&&*it.to_lowercase()))
    };
    if let Some(name) = CI_VARIABLES.into_iter().find(is_on) {
        Some(format!("{name} is set"))
    } else if env::var_os("JARVIS").is_some_and(|it| it == "0") {
        Some("JARVIS=0 is set".to_owned())
    } else {
        // A deploy may run in the work tree itself, and with a timer's environment.
        process::is_child_of_jarvis().then(|| "jarvis itself runs this command".to_owned())
    }
}

/// Hooks never run in a gate's, a loop's or a deploy's checkout, whoever asks for them.
pub fn unwanted_in_checkout(repo: &Repo) -> Option<String> {
    Checkout::is_one(repo.common_dir()).then(|| "this is one of jarvis's own checkouts".to_owned())
}

pub fn unwanted_in_repository(cx: &Context) -> Result<Option<String>> {
    let (root, here) = (cx.repo.root(), env::current_dir()?);
    if root.iter().any(|it| it == "node_modules" || it == "_cacache") {
        return Ok(Some("this clone is a package manager's copy of a dependency".to_owned()));
    }
    // Such as an unpacked archive below a home folder that is a repository.
    let inner = here.strip_prefix(root).unwrap_or(&here).to_string_lossy();
    if !inner.is_empty() && cx.repo.tracked_under(&inner)?.is_empty() {
        return Ok(Some(format!("{} tracks nothing in this folder", root.display())));
    }
    has_other_jarvis(cx)
}

/// Working hooks stay with the person's own jarvis, and do not move to a work tree that may go soon.
fn has_other_jarvis(cx: &Context) -> Result<Option<String>> {
    let installed = cx.existing_journal().map(Journal::installed_hooks).transpose()?.flatten();
    let Some(installed) = installed else { return Ok(None) };
    let (repo, binary) = (&cx.repo, &installed.binary);
    let is_linked = repo.git_dir() != repo.common_dir();
    let trees = if is_linked { vec![repo.clone()] } else { work_trees(repo)? };
    let stays = *binary != program::binary()?
        && !trees.iter().any(|it| binary.starts_with(it.root()))
        && program::why_temporary(binary).is_none()
        && installed.fault(repo)?.is_none()
        && installed.lacking(&cx.config_or_default().hooks_asked_for()).is_none();
    Ok(stays.then(|| format!("they already start {}", binary.display())))
}
