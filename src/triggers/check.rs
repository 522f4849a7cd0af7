//! `jarvis check`: CI's judgement of a branch, made before the branch leaves the machine.

mod answer;

use anyhow::Result;

use self::answer::Checked;
use super::ci;
use super::once::{self, Case, Terms};
use crate::context::{self, Context};
use crate::finding::Finding;
use crate::gate::merge::{self, Candidate, Strategy};
use crate::gate::{self, Target};
use crate::git::{Branch, Commit, Oid};
use crate::journal::findings::{FindingState, Stored};
use crate::outcome::{Exit, problem};
use crate::review::{dismissal, ledger};
use crate::ui::{self, Page, View};

/// With no `revision` it is HEAD, and with no `into` the pull request's target or the usual one.
pub fn run(
    cx: &Context,
    revision: Option<&str>,
    into: Option<&str>,
    terms: &Terms,
) -> Result<Checked> {
    let tip = cx.repo.commit(revision.unwrap_or("HEAD"))?;
    let into = match into {
        Some(named) => Some(named.to_owned()),
        None => ci::detect(|name| std::env::var(name).ok())?
            .and_then(|run| run.target.filter(|_| run.is_request)),
    };
    let target = match into {
        Some(name) => Target::named(&cx.repo, &name)?,
        None => Target::usual(cx, &tip.id)?.ok_or_else(|| {
            let remedy = if cx.repo.is_shallow() {
                crate::git::UNSHALLOW
            } else {
                "name the branch that this one is meant for with --into"
            };
            problem("there is no default branch of a remote, and no main or master", remedy)
        })?,
    };
    let from = match revision {
        Some(named) => named.to_owned(),
        None => cx.repo.current_branch()?.unwrap_or_else(|| tip.id.short().to_owned()),
    };
    against(cx, from, tip, target, terms)
}

fn against(cx: &Context, from: String, tip: Commit, to: Target, terms: &Terms) -> Result<Checked> {
    let (repo, id) = (&cx.repo, tip.id.clone());
    if repo.merge_base(&to.tip, &id)?.is_none() {
        let remedy = if repo.is_shallow() {
            crate::git::UNSHALLOW
        } else {
            "name the branch that it started from with --into"
        };
        return Err(problem(format!("{from} and {} have no history in common", to.source), remedy));
    }
    let commits = repo.commits_between([&to.tip], [&id])?;
    let result = merge::candidate(repo, &to.tip, tip, Strategy::Either)?;
    // As in CI, which checks the result out, the work tree's config has no say.
    let mut own = cx.under(gate::review_config(
        cx,
        match &result {
            Candidate::New { tree, .. } => tree,
            Candidate::Nothing => &to.tip,
            Candidate::Existing(_) | Candidate::Conflicts(_) => &id,
        },
    ));
    own.counts_guesses = true;
    let is_checked_out = !repo.is_bare() && repo.head()?.as_ref() == Some(&id);
    let uncommitted = if is_checked_out { repo.status()?.files } else { Vec::new() };
    let case = Case {
        base: Some(to.tip.clone()),
        tip: id.clone(),
        target: Some(to.branch.clone()),
        result,
        open: open_blockers(cx, &commits)?,
    };
    let pass = once::judge(&own, case, terms)?;
    let local = repo.branch_tip(&to.branch)?.filter(|local| *local != to.tip && *local != id);
    let own_commits =
        local.map(|local| repo.commits_between([&to.tip, &local], [&id])).transpose()?;
    Ok(Checked {
        unshared: dismissal::unshared(&own, &to.tip, &id, &commits)?,
        landed_here: own_commits.map_or(0, |own| commits.len() - own.len()),
        merges_cleanly: pass.range.conflicts.is_empty(),
        pass,
        from,
        into: to.branch,
        target: to.source,
        base: to.tip,
        tip: id,
        ahead: commits.len(),
        uncommitted: uncommitted.into_iter().map(|file| file.path).collect(),
    })
}

/// What earlier reviews hold against these commits, such as what a rebase broke.
fn open_blockers(cx: &Context, commits: &[Oid]) -> Result<Vec<Finding>> {
    let (journal, skipped) = (cx.journal()?, context::skipped_by_user());
    let open = || -> Result<Vec<Finding>> {
        let counts = |Stored { finding, seen, .. }: &Stored| {
            finding.blocking
                && !skipped.contains(&finding.rule)
                && seen.commit.as_ref().is_some_and(|it| commits.contains(it))
        };
        let all = journal.findings(FindingState::Open)?;
        Ok(all.into_iter().filter(counts).map(|it| it.finding).collect())
    };
    if !open()?.is_empty() {
        ledger::refresh(cx)?;
    }
    open()
}

/// `[push] check`. `input` is what git gave pre-push to read.
pub(super) fn before_push(cx: &Context, input: &str) -> Result<Exit> {
    if !cx.config_or_default().push.check {
        return Ok(Exit::Passed);
    }
    let mut exit = Exit::Passed;
    for (Branch { name, tip }, old) in gate::push::branches(input) {
        let tip = cx.repo.commit(tip.as_str())?;
        let target = target_of_push(cx, &name, &tip.id, &old)?;
        let checked = against(cx, name, tip, target, &Terms::default())?;
        let mut page = Page::default();
        if checked.pass.exit() == Exit::Passed {
            // Its findings were shown at their commits.
            ui::frame::gaps(&mut page, &checked.pass.review.report);
            checked.pass.range.render(&mut page);
            checked.render_answer(&mut page);
        } else {
            checked.render(&mut page);
        }
        ui::aside(&page);
        exit = exit.max(checked.pass.exit());
    }
    if exit != Exit::Passed {
        ui::note("not pushed: `jarvis check` did not pass, and [push] check asks for it");
    }
    Ok(exit)
}

/// A branch that others merge into, or that shares nothing with the usual target, is its own.
fn target_of_push(cx: &Context, branch: &str, tip: &Oid, old: &Oid) -> Result<Target> {
    let old = cx.repo.find_commit(old.as_str())?.map(|it| it.id);
    let is_watched = |old: &Oid| gate::is_watched(&gate::review_config(cx, old), branch);
    if let Some(usual) = Target::usual(cx, tip)?
        && !old.as_ref().is_some_and(|old| usual.branch == branch || is_watched(old))
        && (cx.repo.is_shallow() || cx.repo.merge_base(&usual.tip, tip)?.is_some())
    {
        return Ok(usual);
    }
    // A forced push replaces the old tip, and does not merge with it.
    let kept = old.map(|old| cx.repo.merge_base(&old, tip)).transpose()?.flatten();
    let source = format!("the remote's {branch}");
    Ok(Target { branch: branch.to_owned(), source, tip: kept.unwrap_or_else(|| tip.clone()) })
}
