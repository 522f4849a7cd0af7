//! Plan mode: a plan and a checklist that reviews are measured against.

use anyhow::Result;

use crate::context::Context;
use crate::state::State;
use crate::ui::Ui;

/// How many of the checklist's items are ticked, and how many there are. It starts no process.
pub fn progress(_state: &State) -> Option<(usize, usize)> {
    None
}

/// Drafts a plan from `source`, and saves it if the person approves.
pub fn adopt(_cx: &Context, _ui: Ui, _source: &str) -> Result<()> {
    Ok(())
}
