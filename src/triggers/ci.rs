//! The range of commits and the target branch of a GitHub Actions or GitLab CI run.

use anyhow::Result;
use serde_json::Value;

use crate::context::Context;
use crate::git::Oid;
use crate::outcome::problem;
use crate::ui;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Run {
    /// `None` for a new branch, and for an event that names no range.
    pub base: Option<Oid>,
    /// The tip of the branch that a pull request offers.
    pub offered: Option<Oid>,
    pub target: Option<String>,
    pub default_branch: Option<String>,
    /// Whether the run is for a push, as opposed to a schedule or a button.
    pub is_push: bool,
    /// Whether it is for a pull request, a merge request or a merge queue.
    pub is_request: bool,
    /// Whether `base` is only where the branch left its target, which may have moved on.
    pub base_is_fork: bool,
}

/// `None` outside CI. `variable` reads the environment.
pub fn detect(variable: impl Fn(&str) -> Option<String>) -> Result<Option<Run>> {
    let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
    let commit = |id: Option<String>| id?.parse::<Oid>().ok().filter(|id| !id.is_null());
    if variable("GITHUB_ACTIONS").or(variable("GITHUB_EVENT_PATH")).is_some() {
        let event = variable("GITHUB_EVENT_PATH")
            .map(|path| read_event(&path))
            .transpose()?
            .unwrap_or_default();
        let field = |pointer: &str| event.pointer(pointer)?.as_str().map(str::to_owned);
        let target = field("/pull_request/base/ref")
            .or(field("/merge_group/base_ref"))
            .or(variable("GITHUB_BASE_REF"));
        let pushed =
            || field("/ref").or(variable("GITHUB_REF")).filter(|it| it.starts_with("refs/heads/"));
        return Ok(Some(Run {
            is_request: target.is_some(),
            base: commit(
                field("/pull_request/base/sha")
                    .or(field("/merge_group/base_sha"))
                    .or(field("/before")),
            ),
            offered: commit(field("/pull_request/head/sha")),
            target: target
                .or_else(pushed)
                .map(|it| it.trim_start_matches("refs/heads/").to_owned())
                .or(variable("GITHUB_REF_NAME")),
            default_branch: field("/repository/default_branch"),
            is_push: field("/before").is_some(),
            base_is_fork: false,
        }));
    }
    let bases = [
        "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
        "CI_MERGE_REQUEST_DIFF_BASE_SHA",
        "CI_COMMIT_BEFORE_SHA",
    ];
    let bases: Vec<String> = bases.into_iter().filter_map(variable).collect();
    Ok((variable("GITLAB_CI").is_some() || !bases.is_empty()).then(|| Run {
        base: bases.into_iter().find_map(|it| commit(Some(it))),
        offered: commit(variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA")),
        target: ["CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"]
            .into_iter()
            .find_map(variable),
        default_branch: variable("CI_DEFAULT_BRANCH"),
        is_push: variable("CI_PIPELINE_SOURCE").is_none_or(|source| source == "push"),
        is_request: variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME").is_some(),
        base_is_fork: commit(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")).is_none()
            && variable("CI_MERGE_REQUEST_DIFF_BASE_SHA").is_some(),
    }))
}

/// Where the run's change starts. `None` means that all of history is new.
pub fn base(cx: &Context, run: &Run, head: &Oid) -> Result<Option<Oid>> {
    // The service merges onto the target as it is now, which may be newer than the event's base.
    if let [first, second, ..] = &cx.repo.commit(head.as_str())?.parents[..]
        && Some(second) == run.offered.as_ref()
    {
        return Ok(Some(cx.repo.commit(first.as_str())?.id));
    }
    // The target's policy is the one that it has now.
    if let (true, Some(fork), Some(target)) = (run.base_is_fork, &run.base, &run.target)
        && let Some(tip) = cx.repo.resolve(&format!("refs/remotes/origin/{target}"))?
        && cx.repo.merge_base(&tip, head)?.as_ref() == Some(fork)
    {
        return Ok(Some(tip));
    }
    if let Some(base) = &run.base {
        // After a forced push the old tip is in no clone, however deep.
        if cx.repo.is_shallow() || !run.is_push || cx.repo.find_commit(base.as_str())?.is_some() {
            return Ok(Some(cx.repo.commit(base.as_str())?.id));
        }
        ui::note(&format!("the push replaced {}, so the whole branch is reviewed", base.short()));
    }
    let names = run
        .target
        .iter()
        .chain(&run.default_branch)
        .map(String::as_str)
        .chain(["HEAD", "main", "master"]);
    let on_default = run.target.is_some() && run.target == run.default_branch;
    for name in
        names.flat_map(|name| [format!("refs/remotes/origin/{name}"), format!("refs/heads/{name}")])
    {
        if let Some(other) =
            cx.repo.find_commit(&name)?.filter(|other| other.id != *head && !on_default)
        {
            return Ok(Some(other.id));
        }
    }
    // A first push brings all of history. A schedule, or a branch with nothing new, gets the last commit.
    if run.is_push && (on_default || run.default_branch.is_none()) {
        return Ok(None);
    }
    let parent = cx.repo.commit(head.as_str())?.parents.into_iter().next();
    parent.map(|parent| Ok(cx.repo.commit(parent.as_str())?.id)).transpose()
}

fn read_event(path: &str) -> Result<Value> {
    let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(path)?)?);
    read().map_err(|error| {
        problem(
            format!("cannot read GitHub's event file {path}: {error}"),
            "name the base with --since REV",
        )
    })
}
