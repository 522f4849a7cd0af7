//! `jarvis resume`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::journal::queue::Lane;
use crate::outcome::Exit;
use crate::triggers::{watch, worker};
use crate::ui::{Page, Ui, View};

#[derive(Serialize)]
struct Resumed {
    was_paused: bool,
}

pub fn run(cx: &Context, ui: Ui) -> Result<Exit> {
    let journal = cx.journal()?;
    let was_paused = journal.pause()?.is_some();
    journal.set_pause(None)?;
    watch::mark_resumed(cx)?;
    journal.hurry(Lane::Notify)?;
    worker::start_idle_lanes(cx)?;
    ui.show(&Resumed { was_paused })?;
    Ok(Exit::Passed)
}

impl View for Resumed {
    fn render(&self, page: &mut Page) {
        page.line(if self.was_paused {
            "resumed; the next tick checks"
        } else {
            "jarvis was not paused"
        });
    }
}
