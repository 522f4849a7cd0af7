//! The supervised loop: an agent works until jarvis has seen the gates pass.

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::journal::queue::{Progress, Queued};

/// The handler of the loop lane.
pub fn work(_cx: &Context, _item: &Queued) -> Result<Progress> {
    Ok(Progress::Done)
}
