//! What `status` does about findings: it closes the fixed ones and shows the new ones.

use anyhow::Result;

use super::cached_state::FRESH;
use crate::clock::{self, Timestamp};
use crate::context::Context;
use crate::finding::Finding;
use crate::journal::Fact;
use crate::review::ledger;
use crate::{digest, files};

/// Closes what the code no longer shows, and returns what the background found and nobody has seen.
pub fn news(cx: &Context) -> Result<Vec<Finding>> {
    let journal = cx.journal()?;
    let watched = ledger::watched(cx)?;
    if watched.is_empty() {
        return Ok(Vec::new());
    }
    // A second look runs `git status`, so it waits until a finding's files or HEAD have changed, or
    // until the first look is no longer fresh.
    let paths = watched
        .iter()
        .map(|it| &it.finding)
        .flat_map(|finding| finding.related.iter().map(|place| &place.path).chain([&finding.path]));
    let stamps = paths.map(|path| files::stamp(&cx.repo.root().join(path)));
    let stamp = digest::short(16, stamps.chain([cx.repo.activity_stamp()]));
    let (here, now) = (cx.repo.worktree_id(), clock::now());
    let key = Fact::FindingsRefreshed(&here);
    let last = journal.fact::<(Timestamp, String)>(key)?;
    if !last.is_some_and(|(at, seen)| seen == stamp && (at..at + FRESH).contains(&now)) {
        ledger::refresh(cx)?;
        journal.set_fact(key, &(now, stamp))?;
    }
    ledger::take_unshown(cx)
}
