//! `jarvis install-hooks`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::setup::{Changes, hooks};
use crate::ui::{Page, Ui, View};

pub type Args = hooks::Options;

#[derive(Serialize)]
struct HooksInstalled {
    #[serde(flatten)]
    installed: hooks::Installed,
    #[serde(flatten)]
    changes: Changes,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let mut changes = Changes::default();
    let installed = hooks::install(cx, ui, args, &mut changes)?;
    let exit = if installed.refused.is_empty() { Exit::Passed } else { Exit::Undecided };
    changes.shorten(cx.repo.root());
    ui.show(&HooksInstalled { installed, changes })?;
    Ok(exit)
}

impl View for HooksInstalled {
    fn render(&self, page: &mut Page) {
        self.installed.render(page);
        self.changes.render(page);
        if self.changes.is_empty() {
            page.line("Nothing changed.");
        }
    }
}
