//! Scheduled jobs, the task inbox and the proactive pass.

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::journal::queue::{Progress, Queued};

/// Queues the jobs and the pass that are due. Returns when it is next due.
pub fn duty(_cx: &Context) -> Result<Option<Timestamp>> {
    Ok(None)
}

/// The handler of the job lane.
pub fn run_job(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}

/// The handler of the pass lane.
pub fn run_pass(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}

/// What the pass is doing now, unless it is idle. It starts no process.
pub fn current_step(_state: &crate::state::State, _store: &std::path::Path) -> Option<String> {
    None
}
