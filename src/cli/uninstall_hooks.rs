//! `jarvis uninstall-hooks`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::setup::{Changes, hooks};
use crate::ui::{PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct HooksRemoved {
    notes: Vec<String>,
    #[serde(flatten)]
    changes: Changes,
}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    let mut changes = Changes::default();
    let notes = hooks::uninstall(cx, ui, &mut changes)?;
    changes.shorten(cx.repo.root());
    ui.show(&HooksRemoved { notes, changes })?;
    Ok(Exit::Passed)
}

impl View for HooksRemoved {
    fn render(&self, page: &mut Page) {
        let is_idle = self.changes.is_empty();
        page.line(if is_idle { "No hooks were installed." } else { "The hooks are removed." });
        self.changes.render(page);
        for note in &self.notes {
            page.parts(&[(WARN, "note: "), (PLAIN, note)]);
        }
    }
}
