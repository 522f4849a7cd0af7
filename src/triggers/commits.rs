//! The review lane: commits that were made here, whether or not pre-commit saw them.

mod left_out;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub(super) use self::left_out::LeftOut;
use crate::clock::Span;
use crate::context::Context;
use crate::finding::{Finding, Report};
use crate::git::{Commit, Maker, Oid, Rebase};
use crate::journal::events::{EventType, Status};
use crate::journal::findings::{FindingState, Observation};
use crate::journal::queue::{Lane, Order, Queued};
use crate::model_review;
use crate::monitor;
use crate::review::change::Change;
use crate::review::clearance::Clearances;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{combination, ledger, mirror};
use crate::text::count;

#[derive(Serialize, Deserialize)]
pub(super) struct QueuedCommit {
    pub commit: Oid,
    maker: Maker,
    patch: Option<Oid>,
    /// If set, the branch as a whole is to be reviewed, and not its last commit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    rebase: Option<Rebase>,
}

/// Queues a review of each commit, except those that a rebase made from a patch already reviewed.
pub(super) fn queue_review(cx: &Context, made: &[(Oid, Maker)], delay: Span) -> Result<()> {
    if made.is_empty() {
        return Ok(());
    }
    let journal = cx.journal()?;
    // Without a patch id a commit is only reviewed once more, as when a partial clone is offline.
    let mut patches =
        cx.repo.patch_ids(&made.iter().map(|(id, _)| id).collect::<Vec<_>>()).unwrap_or_default();
    journal.atomically(|| {
        for (commit, maker) in made {
            let queued = QueuedCommit {
                commit: commit.clone(),
                maker: *maker,
                patch: patches.remove(commit),
                rebase: None,
            };
            let replayed = queued.patch.as_ref().filter(|_| *maker == Maker::Rebase);
            match replayed.map(|patch| journal.reviewed(patch.as_str())).transpose()?.flatten() {
                Some(found) if found.is_empty() => {}
                Some(found) => carry_over(cx, &found, &cx.repo.commit(commit.as_str())?)?,
                None => {
                    let order =
                        Order::new(Lane::Review, commit.as_str(), &cx.repo.worktree_id(), &queued)?;
                    journal.enqueue(&order.after(delay))?;
                }
            }
        }
        Ok(())
    })
}

/// Queues a review of a rebased branch against its new base.
pub(super) fn queue_rebase(cx: &Context, branch: &str, rebase: Rebase, delay: Span) -> Result<()> {
    let key = format!("{branch} rebased onto {}", rebase.onto.short());
    let commit = rebase.new_tip.clone();
    let payload = QueuedCommit { commit, maker: Maker::Rebase, patch: None, rebase: Some(rebase) };
    let order = Order::new(Lane::Review, &key, &cx.repo.worktree_id(), &payload)?;
    cx.journal()?.enqueue(&order.after(delay))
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
            if let Some(stored) = journal.finding(id)?.filter(|it| it.state == FindingState::Open) {
                let (base, commit) = (commit.parents.first().cloned(), Some(commit.id.clone()));
                journal.save_findings(
                    &[stored.finding],
                    &Observation { base, commit, ..stored.seen },
                )?;
            }
        }
        Ok(())
    })
}

/// Whether a change that was dropped, and is now back, brings a blocking finding back with it.
fn has_closed_blocker(cx: &Context, ids: &[String]) -> Result<bool> {
    for id in ids {
        let stored = cx.journal()?.finding(id)?;
        if stored.is_some_and(|it| it.state == FindingState::Fixed && it.finding.blocking) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Reviews a queued commit. Returns its new findings, or `None` if there was nothing left to do.
pub(super) fn review(cx: &Context, item: &Queued) -> Result<Option<Vec<Finding>>> {
    let (journal, queued) = (cx.journal()?, item.payload::<QueuedCommit>()?);
    let Some(commit) = cx.repo.find_commit(queued.commit.as_str())? else { return Ok(None) };
    let new = if let Some(Rebase { old_tip, onto, .. }) = queued.rebase.clone() {
        review_combination(cx, &[onto, old_tip], &commit)?
    } else {
        let alone = review_commit(cx, &queued, &commit)?;
        let together = review_combination(cx, &commit.parents, &commit)?;
        alone.into_iter().chain(together).reduce(|one, other| [one, other].concat())
    };
    if journal.queue()?.iter().filter(|it| it.lane == Lane::Review).count() <= 1 {
        ledger::refresh(cx)?;
    }
    Ok(new)
}

fn review_commit(
    cx: &Context,
    queued: &QueuedCommit,
    commit: &Commit,
) -> Result<Option<Vec<Finding>>> {
    let (journal, diff_range) = (cx.journal()?, DiffRange::commit(&cx.repo, commit)?);
    let deltas = cx.repo.deltas(&diff_range.before(), &diff_range.after)?;
    let key = diff_range.key(&deltas);
    // A merge brings documents that were queued when they were written, or are someone else's.
    if diff_range.merged.is_empty() {
        crate::notes::queue::note_commit(cx, &deltas)?;
    }
    let earlier = journal.reviewed(&key)?;
    let (ids, new) = if let Some(ids) = &earlier
        && !has_closed_blocker(cx, ids)?
    {
        carry_over(cx, ids, commit)?;
        let (mut ids, mut new) = (ids.clone(), None);
        let pending = left_out::still_to_run(cx, &key)?;
        if !pending.is_empty() {
            let report =
                left_out::run(cx, &Change::of_deltas(&diff_range, deltas)?, &key, pending)?;
            for remark in &report.remarks {
                super::notices::leave(cx, remark)?;
            }
            new = Some(record(cx, "commit", commit, &diff_range, &report)?);
            ids.extend(report.findings.into_iter().map(|finding| finding.id));
            journal.mark_reviewed(&key, &ids)?;
            left_out::mark_done(cx, &key)?;
        }
        (ids, new)
    } else {
        let was_seen = earlier.is_some() || journal.reviewed(&partly(&key))?.is_some();
        if queued.maker == Maker::Commit && !was_seen && !deltas.is_empty() {
            let details = json!({ "hook": "pre-commit", "commit": commit.id });
            journal.record(EventType::HookBypassed, Status::Warn, &details)?;
        }
        let options = Options { risk: cx.risk(), ..Options::default() };
        let report = engine::review(cx, &Change::of_deltas(&diff_range, deltas)?, &options);
        Clearances::of(cx)?.note(&diff_range, &key, &report)?;
        let new = record(cx, "commit", commit, &diff_range, &report)?;
        (report.findings.into_iter().map(|finding| finding.id).collect(), Some(new))
    };
    model_review::queue_commit(cx, &commit.id)?;
    if queued.maker == Maker::Commit {
        if let Some(line) = mirror_line(cx, commit)? {
            super::notices::leave(cx, &line)?;
        }
        mirror::rearm(cx)?;
    }
    for key in queued.patch.iter().map(Oid::as_str).chain([key.as_str()]) {
        journal.mark_reviewed(key, &ids)?;
    }
    Ok(new)
}

/// What a merge or a rebase of `sides` broke, or `None` if it broke nothing.
fn review_combination(
    cx: &Context,
    sides: &[Oid],
    result: &Commit,
) -> Result<Option<Vec<Finding>>> {
    let is_gone = |side: &Oid| cx.repo.resolve(side.as_str()).is_ok_and(|it| it.is_none());
    if sides.len() < 2 || sides.iter().any(is_gone) {
        return Ok(None);
    }
    let (journal, mut new) = (cx.journal()?, Vec::new());
    for (diff_range, mut report) in combination::review(cx, sides, &result.id)? {
        // One that is open already stays tied to the commit that brought it.
        let open = journal.findings(FindingState::Open)?;
        report.findings.retain(|finding| open.iter().all(|it| it.finding.id != finding.id));
        if !report.findings.is_empty() || !report.errors.is_empty() {
            new.extend(record(cx, "new-base", result, &diff_range, &report)?);
        }
    }
    Ok((!new.is_empty()).then_some(new))
}

/// Journals a review and tells of it. Returns the findings that are new.
fn record(
    cx: &Context,
    trigger: &str,
    commit: &Commit,
    diff_range: &DiffRange,
    report: &Report,
) -> Result<Vec<Finding>> {
    let journal = cx.journal()?;
    let new = journal.atomically(|| {
        ledger::raise_for(journal, &report.findings, &commit.id)?;
        ledger::record(
            journal,
            trigger,
            report,
            &ledger::observation(cx, diff_range, Some(&commit.id)),
        )
    })?;
    // A blocking one has gone out as an alert.
    let advice: Vec<&Finding> = new.iter().filter(|finding| !finding.blocking).collect();
    if let Some(first) = advice.first() {
        let summary = format!("{} in commit {}", count(advice.len(), "finding"), commit.id.short());
        monitor::notify_desktop(cx, &summary, &format!("{}: {}", first.place(), first.message));
    }
    if let Some(line) = report.incomplete_line() {
        super::notices::leave(cx, &format!("Commit {} was {line}", commit.id.short()))?;
    }
    if !report.errors.is_empty() {
        bail!(
            "the review of commit {} is incomplete: {}",
            commit.id.short(),
            report.errors.join("; ")
        );
    }
    Ok(new)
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
        &Change::of(&DiffRange::commit(&cx.repo, commit)?)?,
        Some(&commit.message),
    )?;
    Ok(line.map(|line| format!("Commit {}: {line}", commit.id.short())))
}
