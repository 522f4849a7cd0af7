//! Compares the refs with what the journal last saw, and queues what is pending for the difference.
//!
//! Git has many ways to move a branch with no hook, so hooks and ticks both come here.

use anyhow::Result;

use super::commits;
use crate::clock::Span;
use crate::context::Context;
use crate::files::{self, Lock};
use crate::gate::prior_history;
use crate::gate::scheduler::{self, Movement};
use crate::git::{Branch, Maker, Oid, Provenance, Worktree};
use crate::journal::queue::Lane;
use crate::journal::tips::Tips;

/// In the store: the tips when nothing was last pending, from which a lost journal starts again.
const SETTLED_FILE: &str = "settled.json";

/// For an installer: what exists now is neither reviewed nor held against a push or a merge.
pub fn baseline(cx: &Context) -> Result<()> {
    prior_history::record(cx)?;
    ensure_baseline(cx)
}

/// Makes the tips that exist now the baseline, unless there is one. Nothing is pending for them.
pub(super) fn ensure_baseline(cx: &Context) -> Result<()> {
    if cx.journal()?.known_tips()?.is_some() {
        return Ok(());
    }
    let _alone = Lock::take(&cx.lock_file("reconcile"))?;
    known_tips(cx, &Tips::of(&cx.repo.branches()?, &cx.repo.worktrees()?)).map(drop)
}

fn known_tips(cx: &Context, now: &Tips) -> Result<Tips> {
    let journal = cx.journal()?;
    if let Some(known) = journal.known_tips()? {
        return Ok(known);
    }
    let start = settled(cx).unwrap_or_else(|| now.clone());
    let branches =
        start.branches.iter().map(|(name, tip)| Branch { name: name.clone(), tip: tip.clone() });
    scheduler::baseline(cx, &branches.collect::<Vec<_>>())?;
    journal.set_known_tips(&start)?;
    settle(cx, &start)?;
    Ok(start)
}

fn settled(cx: &Context) -> Option<Tips> {
    serde_json::from_slice(&std::fs::read(cx.store().join(SETTLED_FILE)).ok()?).ok()
}

fn settle(cx: &Context, tips: &Tips) -> Result<()> {
    if settled(cx).as_ref() == Some(tips) {
        return Ok(());
    }
    files::write_atomically(&cx.store().join(SETTLED_FILE), &serde_json::to_vec(tips)?)
}

/// Queues the reviews, gates and deploys that are pending. The reviews wait for `review_delay`.
///
/// Returns the work trees, which it had to list anyway.
pub fn reconcile(cx: &Context, review_delay: Span) -> Result<Vec<Worktree>> {
    let _alone = Lock::take(&cx.lock_file("reconcile"))?;
    let (journal, branches, worktrees) = (cx.journal()?, cx.repo.branches()?, cx.repo.worktrees()?);
    let now = Tips::of(&branches, &worktrees);
    let known = known_tips(cx, &now)?;
    if known == now {
        scheduler::reconcile(cx, &[], &branches, &worktrees)?;
        let follows_from_refs = |lane| matches!(lane, Lane::Review | Lane::Gate | Lane::Deploy);
        if !journal.queue()?.iter().any(|item| follows_from_refs(item.lane)) {
            settle(cx, &now)?;
        }
        return Ok(worktrees);
    }
    let provenance = provenance(cx, &known, &now, &worktrees)?;
    let made = cx.repo.commits_made_here(&known.own_commits(), &now.own_commits(), &provenance)?;
    commits::queue_review(cx, &made, review_delay)?;
    let mut moved = Vec::new();
    let was_rebased = made.iter().any(|(_, maker)| *maker == Maker::Rebase);
    for (branch, to) in now.moved_since(&known) {
        if was_rebased {
            for rebase in cx.repo.rebases(branch, known.branches.get(branch))? {
                commits::queue_rebase(cx, branch, rebase, review_delay)?;
            }
        }
        let made_here = provenance.made.contains_key(to)
            || !(provenance.pulled.contains(to) || cx.repo.is_published_on(branch, to)?);
        moved.push(Movement { branch: branch.clone(), to: to.clone(), made_here });
    }
    scheduler::reconcile(cx, &moved, &branches, &worktrees)?;
    // Last, so that a crash before this line only makes the next run queue the same work again.
    journal.set_known_tips(&now)?;
    Ok(worktrees)
}

/// The commits made here since the journal last looked, or `None` with no baseline. Queues nothing.
pub(super) fn unseen_commits(cx: &Context) -> Result<Option<Vec<(Oid, Maker)>>> {
    let Some(known) = cx.journal()?.known_tips()? else { return Ok(None) };
    let worktrees = cx.repo.worktrees()?;
    let now = Tips::of(&cx.repo.branches()?, &worktrees);
    let provenance = provenance(cx, &known, &now, &worktrees)?;
    cx.repo.commits_made_here(&known.own_commits(), &now.own_commits(), &provenance).map(Some)
}

fn provenance(
    cx: &Context,
    known: &Tips,
    now: &Tips,
    worktrees: &[Worktree],
) -> Result<Provenance> {
    let heads = worktrees.iter().filter(|it| it.head.is_some()).map(|it| match it.id.0.as_str() {
        _ if it.id == cx.repo.worktree_id() => "HEAD".to_owned(),
        "" => "main-worktree/HEAD".to_owned(),
        id => format!("worktrees/{id}/HEAD"),
    });
    let branches = now.moved_since(known).map(|(name, _)| format!("refs/heads/{name}"));
    cx.repo.provenance(&heads.chain(branches).collect::<Vec<_>>())
}
