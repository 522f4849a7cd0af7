//! The authorship mirror: one line when most of a change looks written by an agent.

use anyhow::Result;

use super::change::Change;
use crate::context::Context;

/// The line to print for a change, at most once until the mirror is armed again.
pub fn remark(
    _cx: &Context,
    _change: &Change,
    _commit_message: Option<&str>,
) -> Result<Option<String>> {
    Ok(None)
}

/// Arms the mirror after a commit, or after the work was discarded.
pub fn rearm(_cx: &Context) -> Result<()> {
    Ok(())
}

pub fn has_fired(_cx: &Context) -> Result<bool> {
    Ok(false)
}
