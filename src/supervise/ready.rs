//! The branches that have passed and are not merged, and what the owner can do with one.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::loops::landing::{self, Landing};
use super::loops::{self, LoopReport, control};
use super::proactive;
use crate::clock::Timestamp;
use crate::context::Context;
use crate::git::{Branch, FileStat, Oid};
use crate::journal::loops::LoopSummary;
use crate::outcome::{nearest, problem};

#[derive(Debug, Serialize, Deserialize)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts about a branch")]
pub struct Ready {
    /// Its loop.
    pub name: String,
    pub branch: String,
    pub title: String,
    /// The task or the item of own work that it was made for.
    pub task: Option<String>,
    pub passed_at: Timestamp,
    pub base: Oid,
    pub commit: Oid,
    /// Whether the branch has moved since it passed.
    pub edited: bool,
    /// The branch that it is meant for.
    pub into: String,
    pub merges_cleanly: bool,
    pub conflicts: Vec<String>,
    /// Another ready branch that it is built on, and that a merge brings along.
    pub builds_on: Option<String>,
    /// Whether it is built on commits that neither its target nor a ready branch has, such as dropped ones.
    pub brings_other_work: bool,
    /// The blocking findings that were allowed in its loop. A merge is not bound by that.
    pub blocking: Vec<String>,
    pub files: Vec<FileStat>,
    pub added: usize,
    pub removed: usize,
    pub evidence: String,
    pub only_standing_gates: bool,
    /// How many warnings the final review has.
    pub warnings: usize,
}

/// One ready branch in full.
#[derive(Debug, Serialize)]
pub struct Detail {
    #[serde(flatten)]
    pub ready: Ready,
    pub report: LoopReport,
    /// With secrets masked.
    pub diff: String,
}

#[derive(Debug, Serialize)]
pub struct Dropped {
    pub branch: String,
    /// `git branch NAME REF` brings it back.
    #[serde(rename = "ref")]
    pub kept_at: String,
    /// The ready branches that are built on it, and so still have its commits.
    pub still_in: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Redone {
    /// The new branch.
    pub branch: String,
    pub into: String,
    pub dropped: Dropped,
}

/// Oldest first, which is the order in which they can be merged.
pub fn list(cx: &Context) -> Result<Vec<Ready>> {
    let all = landing::survey(cx)?;
    let ready = all.iter().rev().filter(|(_, it)| it.is_ready());
    ready.map(|(it, landing)| Ok(describe(cx, it, landing, &all)?.0)).collect()
}

/// The same with no detail, which is quick. Newest first.
pub fn waiting(cx: &Context) -> Result<Vec<(LoopSummary, Landing)>> {
    let mut all = landing::survey(cx)?;
    all.retain(|(_, landing)| landing.is_ready());
    Ok(all)
}

fn describe(
    cx: &Context,
    summary: &LoopSummary,
    landing: &Landing,
    all: &[(LoopSummary, Landing)],
) -> Result<(Ready, LoopReport)> {
    let (name, tip) = (&summary.name, &landing.tip);
    let report = loops::report(cx, name)?.ok_or_else(|| anyhow::anyhow!("{name} has no report"))?;
    let edited = *tip != report.commit;
    let target = cx.repo.branch_tip(&landing.into)?;
    let fork = target.map(|target| cx.repo.merge_base(&target, tip)).transpose()?.flatten();
    let is_under = |(other, it): &&(LoopSummary, Landing)| {
        other.name != *name && it.tip == report.base && (it.exists || it.merged) && !edited
    };
    let under = all.iter().find(is_under);
    // The diff is all that a merge brings, but for another branch that is listed or has landed.
    let (base, brings_other_work) = match fork {
        Some(fork) if cx.repo.is_ancestor(&report.base, &fork)? => (fork, false),
        Some(fork) if under.is_none() => (fork, cx.repo.is_ancestor(&report.base, tip)?),
        _ => (report.base.clone(), false),
    };
    let files = cx.repo.diffstat(&base, tip)?;
    let under = under.filter(|(_, it)| it.is_ready());
    let review = report.review.iter();
    let blocking = review.flat_map(|it| &it.blocking).map(|it| it.message.clone()).collect();
    let ready = Ready {
        name: name.clone(),
        branch: report.branch.clone(),
        title: summary.task.clone(),
        task: cx.journal()?.item_of_loop(name)?.map(|item| item.id),
        passed_at: summary.updated_at,
        commit: tip.clone(),
        into: landing.into.clone(),
        merges_cleanly: landing.conflicts.is_empty(),
        conflicts: landing.conflicts.clone(),
        builds_on: under.map(|(other, _)| format!("jarvis/{}", other.name)),
        added: files.iter().map(|it| it.added).sum(),
        removed: files.iter().map(|it| it.removed).sum(),
        evidence: report.evidence.clone().unwrap_or_default(),
        only_standing_gates: report.only_standing_gates,
        warnings: report.review.as_ref().map_or(0, |it| it.warnings.len()),
        base,
        brings_other_work,
        blocking,
        edited,
        files,
    };
    Ok((ready, report))
}

/// Like [`loops::named`], for one that has to exist. With no name, the only ready one is meant.
fn meant(cx: &Context, typed: Option<&str>) -> Result<LoopSummary> {
    if let Some(found) = typed.map(|typed| loops::named(cx, typed)).transpose()?.flatten() {
        return Ok(found);
    }
    let mut all: Vec<LoopSummary> = waiting(cx)?.into_iter().map(|(it, _)| it).collect();
    let listed = "`jarvis ready` lists them";
    Err(match typed {
        None if all.len() == 1 => return Ok(all.remove(0)),
        None if all.is_empty() => problem("no branch is ready", "`jarvis tasks` shows the work"),
        None => problem(format!("{} branches are ready", all.len()), format!("name one; {listed}")),
        Some(typed) => {
            let near = nearest(typed.trim_start_matches("jarvis/"), all.iter().map(|it| &*it.name));
            let remedy = near.map_or(listed.to_owned(), |it| format!("did you mean {it}?"));
            problem(format!("there is no ready branch \"{typed}\""), remedy)
        }
    })
}

fn find(cx: &Context, typed: Option<&str>) -> Result<(LoopSummary, Landing)> {
    let summary = meant(cx, typed)?;
    let (name, verdict) = (&summary.name, summary.verdict.name());
    let cause = match landing::of(cx, name)? {
        Some(landing) if landing.is_ready() => return Ok((summary, landing)),
        Some(landing) => format!("jarvis/{name} is already {}", landing.word()),
        None => format!("jarvis/{name} is not ready: its loop is {verdict}"),
    };
    Err(problem(cause, format!("`jarvis loop status {name}` has its report")))
}

pub fn show(cx: &Context, typed: Option<&str>) -> Result<Detail> {
    let (summary, landing) = find(cx, typed)?;
    let (ready, report) = describe(cx, &summary, &landing, &landing::survey(cx)?)?;
    let diff = cx.repo.readable_diff(&ready.base, &ready.commit)?;
    Ok(Detail { ready, report, diff: crate::secrets::redact(&diff).into_owned() })
}

/// Deletes the branches of loops that have ended. No commit is lost: each keeps a ref.
pub fn drop_named(cx: &Context, typed: &[String]) -> Result<Vec<Dropped>> {
    let mut names: Vec<String> = Vec::new();
    // A misspelt name stops it before anything is deleted.
    for typed in typed {
        let name = meant(cx, Some(typed))?.name;
        control::ensure_droppable(cx, &name)?;
        names.extend(Some(name).filter(|name| !names.contains(name)));
    }
    names.iter().map(|name| set_aside(cx, name)).collect()
}

/// Deletes the branches that have landed. Also gives why each that had to stay did.
pub fn drop_merged(cx: &Context) -> Result<(Vec<Dropped>, Vec<String>)> {
    let (mut dropped, mut left) = (Vec::new(), Vec::new());
    for (summary, _) in landing::survey(cx)?.iter().filter(|(_, it)| it.merged && it.exists) {
        match set_aside(cx, &summary.name) {
            Ok(one) => dropped.push(one),
            Err(error) => left.push(crate::outcome::in_one_line(&error)),
        }
    }
    Ok((dropped, left))
}

fn set_aside(cx: &Context, name: &str) -> Result<Dropped> {
    // Once the branch is gone, only this look tells whether its last commit was merged.
    let is_merged = landing::of(cx, name)?.is_some_and(|it| it.merged);
    let (tip, mut still_in) = (control::ensure_droppable(cx, name)?, Vec::new());
    let kept_at = control::set_aside(cx, name)?;
    for (other, landing) in waiting(cx)? {
        let target = cx.repo.branch_tip(&landing.into)?.filter(|_| !is_merged);
        if let Some(target) = target
            && cx.repo.is_ancestor(&tip, &landing.tip)?
            && !cx.repo.is_ancestor(&tip, &target)?
        {
            still_in.push(format!("jarvis/{}", other.name));
        }
    }
    Ok(Dropped { branch: format!("jarvis/{name}"), kept_at, still_in })
}

/// Queues the task again on its target's tip of today, and drops the earlier attempt.
pub fn redo(cx: &Context, typed: Option<&str>) -> Result<Redone> {
    let (LoopSummary { name, .. }, Landing { tip, into, .. }) = find(cx, typed)?;
    control::ensure_droppable(cx, &name)?;
    let target = match cx.repo.branch_tip(&into)? {
        Some(tip) => Some(Branch { name: into.clone(), tip }),
        None => landing::default_branch(cx)?,
    };
    let target = target.ok_or_else(|| problem(format!("{into} is gone"), "check a branch out"))?;
    let new = loops::redo(cx, &name, &tip, target)?;
    proactive::resume_loop(cx, &new)?;
    Ok(Redone { branch: format!("jarvis/{new}"), into, dropped: set_aside(cx, &name)? })
}
