//! What `status` does about findings: it closes the fixed ones and shows the new ones.

use anyhow::Result;

use super::cached_state::FRESH;
use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::finding::Finding;
use crate::journal::Fact;
use crate::journal::findings::Stored;
use crate::review::ledger;
use crate::{digest, files};

/// Closes what the code no longer shows, and returns what the background found and nobody has seen.
pub fn news(cx: &Context) -> Result<Vec<Finding>> {
    let watched = ledger::watched(cx)?;
    if watched.is_empty() {
        Ok(Vec::new())
    } else if look_again(cx, &watched, FRESH)? {
        ledger::take_unshown_as_they_are(cx)
    } else {
        ledger::take_unshown(cx)
    }
}

/// Closes what the code no longer shows.
pub fn close_fixed(cx: &Context) -> Result<()> {
    look_again(cx, &ledger::watched(cx)?, FRESH).map(drop)
}

/// Like [`close_fixed`], but only if a finding's own file has been written since it was found.
pub fn close_edited(cx: &Context) -> Result<()> {
    let is_edited = |it: &Stored| {
        let written = cx.repo.root().join(&it.finding.path).metadata().and_then(|it| it.modified());
        written.ok().is_none_or(|at| Timestamp::from(at) >= it.opened_at)
    };
    let watched = ledger::watched(cx)?;
    if watched.iter().any(is_edited) {
        look_again(cx, &watched, Span::hours(24))?;
    }
    Ok(())
}

/// A second look runs `git status`, so it waits until a finding's files or HEAD have changed, or
/// until the first look is no longer `fresh`. Says whether it looked.
fn look_again(cx: &Context, watched: &[Stored], fresh: Span) -> Result<bool> {
    if watched.is_empty() {
        return Ok(false);
    }
    let journal = cx.journal()?;
    let paths = watched
        .iter()
        .map(|it| &it.finding)
        .flat_map(|finding| finding.related.iter().map(|place| &place.path).chain([&finding.path]));
    let stamps = paths.map(|path| files::stamp(&cx.repo.root().join(path)));
    let stamp = digest::short(16, stamps.chain([cx.repo.activity_stamp()]));
    let (here, now) = (cx.repo.worktree_id(), clock::now());
    let key = Fact::FindingsRefreshed(&here);
    let last = journal.fact::<(Timestamp, String)>(key)?;
    if !last.is_some_and(|(at, seen)| seen == stamp && (at..at + fresh).contains(&now)) {
        ledger::refresh(cx)?;
        journal.set_fact(key, &(now, stamp))?;
        return Ok(true);
    }
    Ok(false)
}
