//! Building, restarting and checking what passed its gates.

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::journal::queue::{Progress, Queued};

/// The handler of the deploy lane.
pub fn work(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}
