//! `jarvis wait`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::journal::queue::Queued;
use crate::outcome::Exit;
use crate::triggers::worker;
use crate::ui::{DIM, PLAIN, Page, Ui, View, WARN};

#[derive(Serialize)]
struct Held {
    /// What is still owed.
    wait: Vec<Queued>,
}

pub fn run(cx: &Context, ui: Ui) -> Result<Exit> {
    ui.show(&Held { wait: worker::wait(cx)? })?;
    Ok(if crate::process::interrupted() { Exit::Undecided } else { Exit::Passed })
}

impl View for Held {
    fn render(&self, page: &mut Page) {
        if self.wait.is_empty() {
            page.line("nothing is owed");
        }
        page.table(self.wait.iter().map(|item| {
            let why = item.held.clone().unwrap_or_else(|| "not due yet".to_owned());
            [
                (WARN, "held".to_owned()),
                (PLAIN, item.lane.name()),
                (PLAIN, item.key.clone()),
                (DIM, why),
            ]
        }));
    }
}
