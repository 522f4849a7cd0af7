//! The findings that belong in one work tree's editor, after a review if one is called for.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::reviews::{self, Notes, Reviewed, Stage};
use crate::context::Context;
use crate::finding::{Finding, Source};
use crate::git::Oid;
use crate::journal::findings::{FindingState, Stored};
use crate::review::ledger;

/// Why the findings are asked for. Each calls for all that those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    /// The journal was written. Answering this writes nothing, or it would never end.
    Journal,
    /// The last review left findings in doubt. To prove them fixed takes as long as the review did,
    /// so its results do not wait for that.
    Recheck,
    /// The work may have changed: a file was opened, or git did something.
    Visit,
    /// A file was saved, or the settings changed.
    Save,
}

/// What the rules last reviewed, which the server hands from one job to the next.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct LastReview {
    key: String,
    ids: BTreeSet<String>,
    was_held: bool,
    pub notes: Notes,
}

impl LastReview {
    pub fn has(&self, id: &str) -> bool {
        self.ids.contains(id)
    }
}

#[derive(Serialize, Deserialize)]
pub struct Listed {
    pub finding: Finding,
    /// `None` for uncommitted work.
    pub commit: Option<Oid>,
}

#[derive(Serialize, Deserialize)]
pub struct Listing {
    pub findings: Vec<Listed>,
    pub last: LastReview,
    pub to_run: BTreeSet<Stage>,
    pub needs_recheck: bool,
}

pub fn list(cx: &Context, cause: Cause, mut last: LastReview) -> Result<Listing> {
    if cause == Cause::Recheck {
        reviews::close_fixed(cx, Stage::Rules, &last.ids, &mut last.notes);
    }
    // The server may have been woken by a write that cannot be read yet, so wait for the writer.
    if let Some(journal) = cx.existing_journal() {
        let _ = journal.atomically(|| Ok(()));
    }
    let is_held = reviews::is_held(cx)?;
    if cause < Cause::Visit && is_held == last.was_held && still_stand(cx, &last.ids)? {
        let findings = open_here(cx, &last.ids)?;
        return Ok(Listing { findings, last, to_run: BTreeSet::new(), needs_recheck: false });
    }
    let Reviewed { findings: fresh, key, is_whole, notes } = reviews::open_new(cx, Stage::Rules)?;
    let ids: BTreeSet<String> = fresh.iter().map(|it| it.id.clone()).collect();
    let is_outdated = |Listed { finding, commit }: &Listed| {
        ids.contains(&finding.id) || is_whole && commit.is_none() && finding.source == Source::Rule
    };
    let mut findings = open_here(cx, &BTreeSet::new())?;
    findings.retain(|it| !is_outdated(it));
    findings.extend(fresh.into_iter().map(|finding| Listed { finding, commit: None }));
    let is_news = cause == Cause::Save || key != last.key || is_held != last.was_held;
    let to_run = if is_news { reviews::later_stages(cx)? } else { BTreeSet::new() };
    // With a journal that cannot be written, one recheck would lead to the next for ever.
    let needs_recheck = cause != Cause::Recheck && reviews::has_doubts(cx, Stage::Rules, &ids)?;
    let last = LastReview { key, ids, was_held: is_held, notes };
    Ok(Listing { findings, last, to_run, needs_recheck })
}

/// Whether the journal has all of these, and none as fixed. It may be newer than the last review,
/// and two work trees with the same fault share one finding, which either of them can close.
fn still_stand(cx: &Context, ids: &BTreeSet<String>) -> Result<bool> {
    let Some(journal) = cx.existing_journal() else { return Ok(false) };
    for id in ids {
        if journal.finding(id)?.is_none_or(|it| it.state == FindingState::Fixed) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The open findings of this branch and this work tree, and those that it is known to share.
fn open_here(cx: &Context, found_here: &BTreeSet<String>) -> Result<Vec<Listed>> {
    let Some(journal) = cx.existing_journal() else { return Ok(Vec::new()) };
    let (mut open, here) = (journal.findings(FindingState::Open)?, cx.repo.worktree_id());
    for stored in open.iter_mut().filter(|it| found_here.contains(&it.finding.id)) {
        (stored.seen.commit, stored.seen.worktree) = (None, here.clone());
    }
    open.retain(|it| it.seen.commit.is_some() || it.seen.worktree == here);
    open.retain(|it| !cx.config_or_default().dismisses(&it.finding));
    ledger::drop_other_branches(cx, &mut open)?;
    let listed = |Stored { finding, seen, .. }| Listed { finding, commit: seen.commit };
    Ok(open.into_iter().map(listed).collect())
}
