//! Collectors, health, alerts and notifiers: whether anything needs the developer.

pub mod intake;

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::journal::queue::{Progress, Queued};

/// The tick's probes, escalation and retention. Returns when it is next due.
pub fn duty(_cx: &Context) -> Result<Option<Timestamp>> {
    Ok(None)
}

/// The handler of the notify lane.
pub fn deliver(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}

/// Refreshes `.jarvis/state.json` and the dashboard. The tick calls it after a watch that was due.
pub fn after_watch(_cx: &Context, _status: &crate::git::WorkStatus) -> Result<()> {
    Ok(())
}

/// Shows a desktop notification where there is a desktop, unless presenter mode holds it.
pub fn notify_desktop(_cx: &Context, _summary: &str, _body: &str) {}
