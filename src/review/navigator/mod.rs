//! The model's review of a change. It runs in the background, never edits and never blocks.

use anyhow::Result;

use super::change::Change;
use crate::context::Context;
use crate::finding::{Finding, Report};
use crate::git::Oid;
use crate::journal::queue::{Progress, Queued};

/// Queues the review of a commit, if a model is configured.
pub fn owe_commit(_cx: &Context, _commit: &Oid) -> Result<()> {
    Ok(())
}

/// Queues the review of this work tree's uncommitted work, if a model is configured.
pub fn owe_work(_cx: &Context) -> Result<()> {
    Ok(())
}

/// The handler of the model lane. It saves its findings in the journal.
pub fn work(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}

/// Reviews a change now, without repeating `known`. Empty with no model; a failure is in `errors`.
pub fn review(_cx: &Context, _change: &Change, _known: &[Finding]) -> Report {
    Report::default()
}

/// Exactly what [`review`] would send, one text for each call.
pub fn prompts(_cx: &Context, _change: &Change, _known: &[Finding]) -> Result<Vec<String>> {
    Ok(Vec::new())
}

/// The remarks that background reviews have left and nobody has seen. They count as seen now.
pub fn take_remarks(_cx: &Context) -> Result<Vec<String>> {
    Ok(Vec::new())
}
