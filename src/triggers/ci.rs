//! The range of commits and the target branch of a GitHub Actions or GitLab CI run.

use anyhow::Result;
use serde_json::Value;

use crate::git::Oid;
use crate::outcome::problem;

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
        base_is_fork: commit(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")).is_none()
            && variable("CI_MERGE_REQUEST_DIFF_BASE_SHA").is_some(),
    }))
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
