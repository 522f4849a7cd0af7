//! `jarvis uninstall-timer`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::setup::{Changes, timer};
use crate::triggers::watch;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct TimerRemoved(Changes);

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    let mut changes = Changes::default();
    timer::uninstall(cx, &mut changes)?;
    watch::mark_stopped(cx)?;
    ui.show(&TimerRemoved(changes))?;
    Ok(Exit::Passed)
}

impl View for TimerRemoved {
    fn render(&self, page: &mut Page) {
        page.line(if self.0.is_empty() {
            "No timer was installed."
        } else {
            "The timer is removed."
        });
        self.0.render(page);
    }
}
