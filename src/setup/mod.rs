//! Putting hooks and the timer in place, checking them and taking them away again.

pub mod agents;
mod changes;
pub mod doctor;
pub mod hooks;
pub mod listing;
mod program;
pub mod starter;
mod template;
pub mod timer;
pub mod uninstall;

pub use changes::Changes;

use anyhow::Result;

use crate::context::Context;
use crate::files::Lock;

/// Keeps two installers in one repository from each wrapping what the other wrote.
fn one_at_a_time(cx: &Context) -> Result<Lock> {
    Lock::take(&cx.lock_file("install"))
}
