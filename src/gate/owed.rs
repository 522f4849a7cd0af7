//! The gates and deploys that are owed for tips which no hook could stop.

use anyhow::Result;

use crate::context::Context;
use crate::git::{Branch, Oid, Worktree};
use crate::journal::queue::{Progress, Queued};

/// A branch whose tip differs from the last one that the journal saw.
#[derive(Clone, Debug)]
pub struct Movement {
    pub branch: String,
    /// `None` for a new branch.
    pub from: Option<Oid>,
    pub to: Oid,
    /// False if the new tip was merely pulled or fetched.
    pub made_here: bool,
}

/// Notes the tips that exist at installation. Nothing is owed for them.
pub fn baseline(_cx: &Context, _branches: &[Branch]) -> Result<()> {
    Ok(())
}

/// Queues what is owed. It is called by every hook's worker and due tick, with or without movements.
pub fn reconcile(
    _cx: &Context,
    _moved: &[Movement],
    _branches: &[Branch],
    _worktrees: &[Worktree],
) -> Result<()> {
    Ok(())
}

/// The handler of the gate lane.
pub fn work(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}
