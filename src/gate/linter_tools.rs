//! `[checkout] setup` for linters whose tools the work tree lacks.

use std::path::Path;

use anyhow::{Result, bail};

use super::runner::Runner;
use super::workspace::Workspace;
use crate::context::Context;
use crate::git::Content;

/// Checks `content` out in `folder`, and runs `setup` there if it is due.
pub fn set_up(cx: &Context, folder: &Path, content: &Content) -> Result<()> {
    let runner = Runner { logs: cx.logs().join("linters"), cancelled: &|| false };
    let workspace = Workspace::new(&cx.repo, folder, &cx.config_or_default().checkout);
    let Some(failed) = workspace.prepare(content, &runner)? else { return Ok(()) };
    let last = failed.tail.lines().last().map(|line| format!(" ({line})")).unwrap_or_default();
    bail!("`[checkout] setup` {}{last}", failed.detail)
}
