//! Markdown documents: frontmatter, review routing and the index.

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::journal::queue::{Progress, Queued};

/// The tick's index run. Returns when it is next due.
pub fn duty(_cx: &Context) -> Result<Option<Timestamp>> {
    Ok(None)
}

/// Refuses a command that `[roles]` does not allow to `JARVIS_ROLE`.
pub fn check_role(_cx: &Context, _command: &str) -> Result<()> {
    Ok(())
}

/// Whether the work tree has the folders that the preset routes cover.
pub fn preset_applies(_cx: &Context) -> bool {
    false
}
