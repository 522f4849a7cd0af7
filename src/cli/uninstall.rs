//! `jarvis uninstall`.

use anyhow::Result;

use crate::context::Context;
use crate::outcome::Exit;
use crate::setup::uninstall::{self, Uninstalled};
use crate::ui::{BAD, PLAIN, Page, Ui, View, WARN};

pub fn run(cx: &Context, ui: Ui) -> Result<Exit> {
    let mut done = uninstall::run(cx, ui);
    done.changes.shorten(cx.repo.root());
    ui.show(&done)?;
    Ok(if done.errors.is_empty() { Exit::Passed } else { Exit::Undecided })
}

impl View for Uninstalled {
    fn render(&self, page: &mut Page) {
        page.line(match (self.errors.is_empty(), self.changes.is_empty()) {
            (false, _) => "jarvis is only partly removed.",
            (true, true) => "There were no hooks, no timer and no cache.",
            (true, false) => "The hooks, the timer and the cache are removed.",
        });
        self.changes.render(page);
        if self.freed_bytes > 0 {
            page.line(format!("That freed {}.", indicatif::HumanBytes(self.freed_bytes)));
        }
        for note in &self.notes {
            page.parts(&[(WARN, "note: "), (PLAIN, note)]);
        }
        for name in &self.loops {
            page.line(format!(
                "The loop {name} is unfinished, so its work stays: see `jarvis loop status {name}`."
            ));
        }
        if self.journal_kept && self.loops.is_empty() {
            page.line("The journal is kept. To delete it, run this in a terminal without --yes, and answer yes.");
        }
        for error in &self.errors {
            page.parts(&[(BAD, "error: "), (PLAIN, error)]);
        }
    }
}
