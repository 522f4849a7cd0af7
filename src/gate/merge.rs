//! A merge that is built aside, gated, and only then put on its branch.

use anyhow::{Context as _, Result};
use serde::Serialize;

use super::blockers::{self, Landing};
use super::evaluation::{Evaluation, Requester, Subject};
use super::merge_queue::Turn;
use super::policy::Policy;
use super::report::{GateReport, Verdict};
use super::verdicts::{self, Route};
use super::{approval, messages, scheduler};
use crate::context::Context;
use crate::finding;
use crate::git::{Commit, MergedTree, Oid, Repo};
use crate::outcome::{Exit, nearest, problem};
use crate::text::shell_quote;
use crate::ui::{self, Ui};

/// How often a merge is gated again because something outside the queue moved its target.
const MOST_RETRIES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strategy {
    /// A fast-forward where one is possible.
    Either,
    FastForwardOnly,
    MergeCommit,
    Squash,
}

pub struct Request<'a> {
    pub revision: &'a str,
    pub into: &'a str,
    pub strategy: Strategy,
    pub message: Option<&'a str>,
    pub accept_policy: bool,
    pub requester: Requester,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Ending {
    UpToDate,
    FastForwarded,
    Merged,
    Squashed,
    Conflict,
    Refused,
}

#[derive(Debug, Serialize)]
pub struct Merge {
    pub result: Ending,
    pub from: String,
    pub into: String,
    /// The target's tip afterwards.
    pub tip: Oid,
    pub conflicts: Vec<String>,
    /// What the reviewer holds against the merge, or could not check. If it blocks, no gate runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<finding::Report>,
    #[serde(flatten)]
    pub report: Option<GateReport>,
}

/// What a merge would put on the target.
pub enum Candidate {
    Nothing,
    Conflicts(Vec<String>),
    Existing(Commit),
    New { tree: Oid, parents: Vec<Oid> },
}

pub(super) fn tip_of(repo: &Repo, branch: &str) -> Result<Oid> {
    if let Some(tip) = repo.branch_tip(branch)? {
        return Ok(tip);
    }
    let branches = repo.branches()?;
    let remedy = match nearest(branch, branches.iter().map(|it| &*it.name)) {
        Some(near) => format!("did you mean \"{near}\"?"),
        None => "name a local branch that has a commit".to_owned(),
    };
    Err(problem(format!("there is no branch \"{branch}\""), remedy))
}

pub fn candidate(
    repo: &Repo,
    tip: &Oid,
    incoming: Commit,
    strategy: Strategy,
) -> Result<Candidate> {
    let base = repo.merge_base(tip, &incoming.id)?.ok_or_else(|| {
        let remedy = if repo.is_shallow() {
            "run `git fetch --unshallow`"
        } else {
            "use `git merge --allow-unrelated-histories`"
        };
        problem("the two have no history in common", remedy)
    })?;
    if base == incoming.id {
        return Ok(Candidate::Nothing);
    }
    let tree = match strategy {
        Strategy::Either | Strategy::FastForwardOnly if base == *tip => {
            return Ok(Candidate::Existing(incoming));
        }
        Strategy::FastForwardOnly => {
            return Err(problem(
                "the branches have diverged, so no fast-forward is possible",
                "rebase first, or use --no-ff",
            ));
        }
        _ => match repo.merge_aside(tip, &incoming.id)? {
            MergedTree::Clean(tree) => tree,
            MergedTree::Conflicts(paths) => return Ok(Candidate::Conflicts(paths)),
        },
    };
    Ok(match strategy {
        Strategy::Squash if tree == repo.commit(tip.as_str())?.tree => Candidate::Nothing,
        Strategy::Squash => Candidate::New { tree, parents: vec![tip.clone()] },
        _ => Candidate::New { tree, parents: vec![tip.clone(), incoming.id] },
    })
}

/// Waits its turn among the merges into the same branch, and then gates and lands this one.
pub fn run(cx: &Context, ui: Ui, request: &Request<'_>) -> Result<Merge> {
    let Request { revision, into, .. } = *request;
    // Before the wait: a misspelt name fails at once, and what is merged is what was asked for.
    let (_, incoming) = (tip_of(&cx.repo, into)?, cx.repo.commit(revision)?);
    let _turn = Turn::wait(cx, into, revision)?;
    for retry in 0..=MOST_RETRIES {
        if retry > 0 {
            ui::note(&format!(
                "{into} moved while the gates ran; gating again ({retry} of {MOST_RETRIES})"
            ));
        }
        if let Some(merge) = attempt(cx, ui, request, incoming.clone())? {
            return Ok(merge);
        }
    }
    Err(problem(
        format!("{into} moved each time that the gates ran, so nothing was merged"),
        format!("find what keeps moving it, then {}", again(request)),
    ))
}

fn again(request: &Request<'_>) -> String {
    format!("run `jarvis merge {}` again", shell_quote(request.revision))
}

/// `None` means that the target moved, so that what passed is no longer the merge result.
fn attempt(cx: &Context, ui: Ui, request: &Request<'_>, incoming: Commit) -> Result<Option<Merge>> {
    let (repo, into) = (&cx.repo, request.into);
    let tip = tip_of(repo, into)?;
    let ending = |result, tip: &Oid, report| {
        let (from, into) = (request.revision.to_owned(), into.to_owned());
        Merge { result, from, into, tip: tip.clone(), conflicts: Vec::new(), review: None, report }
    };
    let (subject, parents) = match candidate(repo, &tip, incoming.clone(), request.strategy)? {
        Candidate::Nothing => return Ok(Some(ending(Ending::UpToDate, &tip, None))),
        Candidate::Conflicts(conflicts) => {
            return Ok(Some(Merge { conflicts, ..ending(Ending::Conflict, &tip, None) }));
        }
        Candidate::Existing(commit) => (Subject::commit(&commit, Some(tip.clone())), None),
        Candidate::New { tree, parents } => (Subject::merge(tree, parents.clone()), Some(parents)),
    };
    let policy = if request.accept_policy {
        approval::of_incoming(cx, ui, &tip, &subject.tree, into)?
    } else {
        approval::of_target(cx, &tip, into)?
    };
    if request.strategy == Strategy::Squash
        && !crate::context::skipped_by_user().iter().any(|it| it == messages::ID)
        && let Some(fault) =
            messages::fault(&policy.config.commit, &message(repo, request, &tip, &incoming)?)
    {
        let cause = format!("the squash would break [commit] in jarvis.toml: {fault}");
        return Err(problem(cause, "give it a message with -m"));
    }
    // The old tip is noted first, so that the new one counts as a movement even with no hooks.
    scheduler::current(cx, into)?;
    let landing = Landing {
        branch: into,
        onto: &tip,
        incoming: std::slice::from_ref(&incoming.id),
        tree: &subject.tree,
        accepts_policy: request.accept_policy,
    };
    let review = blockers::of_merge(cx, &landing)?;
    let report = match review.verdict().exit() {
        Exit::Passed => {
            let report =
                Evaluation { cx, policy: &policy, subject: &subject, requester: request.requester }
                    .run()?;
            verdicts::conclude_arrival(cx, &report, &tip, Route::Merge)?;
            report
        }
        exit => {
            before_any_gate(&policy, &subject, parents.is_none().then(|| incoming.id.clone()), exit)
        }
    };
    let review = (!review.findings.is_empty() || !review.is_complete()).then_some(review);
    if report.exit() != Exit::Passed {
        if !request.accept_policy {
            approval::mention_incoming(cx, &policy, &tip, &subject.tree)?;
        }
        return Ok(Some(Merge { review, ..ending(Ending::Refused, &tip, Some(report)) }));
    }
    let (result, commit) = match parents {
        None => (Ending::FastForwarded, incoming.id),
        Some(parents) => {
            let commit = repo.commit_aside(
                &subject.tree,
                &parents,
                &message(repo, request, &tip, &incoming)?,
            )?;
            (if parents.len() == 1 { Ending::Squashed } else { Ending::Merged }, commit)
        }
    };
    let has_moved = || anyhow::Ok(repo.branch_tip(into)?.as_ref() != Some(&tip));
    if has_moved()? {
        return Ok(None);
    } else if let Err(error) = land(cx, request, &tip, &commit) {
        return if has_moved()? { Ok(None) } else { Err(error) };
    }
    scheduler::current(cx, into)?;
    Ok(Some(Merge { review, ..ending(result, &commit, Some(report)) }))
}

/// The report on a merge that the review refused.
fn before_any_gate(
    policy: &Policy,
    subject: &Subject,
    commit: Option<Oid>,
    exit: Exit,
) -> GateReport {
    GateReport {
        verdict: if exit == Exit::Failed { Verdict::Fail } else { Verdict::Error },
        branch: policy.branch.clone(),
        tier: policy.tier,
        tree: subject.tree.clone(),
        commit,
        gates: Vec::new(),
    }
}

fn message(repo: &Repo, request: &Request<'_>, tip: &Oid, incoming: &Commit) -> Result<String> {
    let Request { revision, into, .. } = request;
    if let Some(message) = request.message {
        return Ok(message.to_owned());
    }
    let kind = if repo.branch_tip(revision)?.is_some() { "branch " } else { "" };
    if request.strategy != Strategy::Squash {
        return Ok(format!("Merge {kind}'{revision}' into {into}"));
    }
    let mut lines = vec![format!("Squash {kind}'{revision}' into {into}\n")];
    for id in repo.commits_between([tip], [&incoming.id])? {
        lines.push(format!("* {}", repo.commit(id.as_str())?.subject()));
    }
    Ok(lines.join("\n"))
}

fn land(cx: &Context, request: &Request<'_>, from: &Oid, to: &Oid) -> Result<()> {
    let (into, reason) = (request.into, format!("merge {}", request.revision));
    let (again, worktrees) = (again(request), cx.repo.worktrees()?);
    if worktrees.iter().any(|it| it.is_rebasing(into)) {
        return Err(problem(
            format!("{into} is being rebased, so nothing was merged"),
            format!("finish the rebase, then {again}"),
        ));
    }
    let Some(home) = scheduler::home_of(into, &worktrees) else {
        return cx.repo.move_branch_from(into, from, to, &reason).context("nothing was merged");
    };
    Repo::open(&home.root)?.fast_forward_checked_out(to, &reason).map_err(|error| {
        let cause = format!(
            "the gates passed, but {into} cannot move in {}: {error:#}",
            home.root.display()
        );
        problem(cause, format!("clear what is in the way, then {again}; the pass is cached"))
    })
}
