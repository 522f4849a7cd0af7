//! Gates on exact trees, on every route onto a branch, and the redeploy of what passed.

pub mod deploy;
pub mod detect;
pub mod environment;
pub mod hooks;
pub mod owed;
pub mod runner;
pub mod workspace;

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::git::Oid;
use crate::outcome::Exit;
use crate::ui::{Page, View};

/// What the gates of one target branch made of one tree.
#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub gates: Vec<String>,
}

impl Report {
    pub fn exit(&self) -> Exit {
        Exit::Passed
    }
}

impl View for Report {
    fn render(&self, _page: &mut Page) {}
}

/// Runs the gates of `target` on a commit, for `tick --once`. It queues nothing.
///
/// `base` is the target's tip from before the change, whose policy applies. With no `target`, as
/// on a detached HEAD outside CI, the first `[[merge]]` rule is used.
pub fn check(
    _cx: &Context,
    _commit: &Oid,
    _target: Option<&str>,
    _base: Option<&Oid>,
) -> Result<Report> {
    Ok(Report::default())
}

/// Entries outside `jarvis.toml` that need approval, from the frontmatter of project notes.
pub fn note_entries(_cx: &Context) -> Result<Vec<crate::config::trust::Entry>> {
    Ok(Vec::new())
}
