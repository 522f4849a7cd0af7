//! The gates that can still stop something: a merge, the commit that concludes one, and a push.

use anyhow::Result;

use crate::context::Context;
use crate::outcome::Exit;

/// Gates a commit that concludes a merge or a squash. For any other it starts no process.
pub fn pre_commit(_cx: &Context) -> Result<Exit> {
    Ok(Exit::Passed)
}

pub fn pre_merge_commit(_cx: &Context) -> Result<Exit> {
    Ok(Exit::Passed)
}

/// `updates` is what git gave the hook on its input.
pub fn pre_push(_cx: &Context, _updates: &str) -> Result<Exit> {
    Ok(Exit::Passed)
}
