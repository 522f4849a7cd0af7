//! The review lane: commits that were made here, whether or not pre-commit saw them.

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::clock::Span;
use crate::context::Context;
use crate::finding::Finding;
use crate::git::{Commit, Delta, Maker, Oid};
use crate::journal::events::Status;
use crate::journal::findings::{Sighting, Standing};
use crate::journal::queue::{Lane, Order, Queued};
use crate::review::change::Change;
use crate::review::engine::{self, Options};
use crate::review::extent::Extent;
use crate::review::{ledger, mirror, navigator};
use crate::text::count;
use crate::{digest, monitor};

#[derive(Serialize, Deserialize)]
pub(super) struct Owed {
    pub commit: Oid,
    maker: Maker,
    patch: Option<Oid>,
}

/// Queues a review of each commit, except those that a rebase made from a patch already reviewed.
pub(super) fn owe(cx: &Context, made: &[(Oid, Maker)], delay: Span) -> Result<()> {
    if made.is_empty() {
        return Ok(());
    }
    let journal = cx.journal()?;
    // Without a patch id a commit is only reviewed once more, as when a partial clone is offline.
    let mut patches =
        cx.repo.patch_ids(&made.iter().map(|(id, _)| id).collect::<Vec<_>>()).unwrap_or_default();
    journal.atomically(|| {
        for (commit, maker) in made {
            let owed =
                Owed { commit: commit.clone(), maker: *maker, patch: patches.remove(commit) };
            let replayed = owed.patch.as_ref().filter(|_| *maker == Maker::Rebase);
            match replayed.map(|patch| journal.reviewed(patch.as_str())).transpose()?.flatten() {
                Some(found) if found.is_empty() => {}
                Some(found) => carry_over(cx, &found, &cx.repo.commit(commit.as_str())?)?,
                None => {
                    let order =
                        Order::new(Lane::Review, commit.as_str(), &cx.repo.worktree_id(), &owed)?;
                    journal.enqueue(&order.after(delay))?;
                }
            }
        }
        Ok(())
    })
}

/// Names a change by what it does to which commit, the same before and after it is committed.
pub(super) fn change_key(extent: &Extent, deltas: &[Delta]) -> String {
    let result = |delta: &Delta| {
        let after = delta.new.as_ref().map(|new| format!("{:?} {}", new.mode, new.id));
        format!("{} {}", delta.path(), after.unwrap_or_default())
    };
    digest::of(deltas.iter().map(result).chain([extent.before().to_string()]))
}

/// The key under which pre-commit notes a change that it saw but could not review whole.
pub(super) fn partly(key: &str) -> String {
    format!("partly {key}")
}

/// Ties the open findings of an earlier review to the commit that now holds them.
fn carry_over(cx: &Context, ids: &[String], commit: &Commit) -> Result<()> {
    let journal = cx.journal()?;
    journal.atomically(|| {
        for id in ids {
            if let Some(stored) = journal.finding(id)?.filter(|it| it.state == Standing::Open) {
                let (base, commit) = (commit.parents.first().cloned(), Some(commit.id.clone()));
                journal
                    .save_findings(&[stored.finding], &Sighting { base, commit, ..stored.seen })?;
            }
        }
        Ok(())
    })
}

/// Reviews a queued commit. Returns its new findings, or `None` if there was nothing left to do.
pub(super) fn review(cx: &Context, item: &Queued) -> Result<Option<Vec<Finding>>> {
    let (journal, owed) = (cx.journal()?, item.payload::<Owed>()?);
    let Some(commit) = cx.repo.find_commit(owed.commit.as_str())? else { return Ok(None) };
    let extent = Extent::commit(&cx.repo, &commit)?;
    let deltas = cx.repo.deltas(&extent.before(), &extent.after)?;
    let key = change_key(&extent, &deltas);
    // A merge brings documents that were queued when they were written, or are someone else's.
    if extent.merged.is_empty() {
        crate::notes::queue::note_commit(cx, &deltas)?;
    }
    let (ids, new) = if let Some(ids) = journal.reviewed(&key)? {
        carry_over(cx, &ids, &commit)?;
        (ids, None)
    } else {
        let was_seen = journal.reviewed(&partly(&key))?.is_some();
        if owed.maker == Maker::Commit && !was_seen && !deltas.is_empty() {
            let details = json!({ "hook": "pre-commit", "commit": commit.id });
            journal.record("HOOK_BYPASSED", Status::Warn, &details)?;
        }
        let (all, new) = review_unseen(cx, &commit, &Change::of_deltas(&extent, deltas)?)?;
        (all, Some(new))
    };
    navigator::owe_commit(cx, &commit.id)?;
    if owed.maker == Maker::Commit {
        if let Some(line) = mirror_line(cx, &commit)? {
            super::notices::leave(cx, &line)?;
        }
        mirror::rearm(cx)?;
    }
    for key in owed.patch.iter().map(Oid::as_str).chain([key.as_str()]) {
        journal.mark_reviewed(key, &ids)?;
    }
    if journal.queue()?.iter().filter(|it| it.lane == Lane::Review).count() <= 1 {
        ledger::refresh(cx)?;
    }
    Ok(new)
}

/// The ids of all that a commit holds, and the findings among them that are new.
fn review_unseen(
    cx: &Context,
    commit: &Commit,
    change: &Change,
) -> Result<(Vec<String>, Vec<Finding>)> {
    let journal = cx.journal()?;
    let report = engine::review(cx, change, &Options { risk: cx.risk(), ..Options::default() });
    let new = journal.atomically(|| {
        for finding in report.findings.iter().filter(|finding| finding.blocking) {
            ledger::raise_for(journal, finding, &commit.id)?;
        }
        ledger::record(
            journal,
            "commit",
            &report,
            &ledger::sighting(cx, &change.extent, Some(&commit.id)),
        )
    })?;
    // A blocking one has gone out as an alert.
    let advice: Vec<&Finding> = new.iter().filter(|finding| !finding.blocking).collect();
    if let Some(first) = advice.first() {
        let summary = format!("{} in commit {}", count(advice.len(), "finding"), commit.id.short());
        monitor::notify_desktop(cx, &summary, &format!("{}: {}", first.place(), first.message));
    }
    if !report.errors.is_empty() {
        bail!(
            "the review of commit {} is incomplete: {}",
            commit.id.short(),
            report.errors.join("; ")
        );
    }
    Ok((report.findings.into_iter().map(|finding| finding.id).collect(), new))
}

/// Whether a commit message may credit an agent, which is only worth asking git about if so.
pub(super) fn has_trailer(message: &str) -> bool {
    message.to_lowercase().contains("co-authored-by:")
}

/// Lets the mirror see the trailers, which pre-commit could not.
pub(super) fn mirror_line(cx: &Context, commit: &Commit) -> Result<Option<String>> {
    if !has_trailer(&commit.message) {
        return Ok(None);
    }
    let line = mirror::remark(
        cx,
        &Change::of(&Extent::commit(&cx.repo, commit)?)?,
        Some(&commit.message),
    )?;
    Ok(line.map(|line| format!("Commit {}: {line}", commit.id.short())))
}
