//! What every command does on its way out.

use std::path::Path;

use crate::context::{Context, store_in};
use crate::git::Layout;
use crate::journal::alerts::{AlertCount, Priority};
use crate::journal::{self, Journal, queue};
use crate::triggers::worker;
use crate::ui::{self, Page, frame};

pub fn run(cx: Option<&Context>, error: Option<&anyhow::Error>, repeats_p0: bool) {
    if let Some(cx) = cx {
        crate::logs::trim_if_written(cx);
        if error.is_some_and(journal::is_damage) && journal::set_aside(&cx.store()).is_ok() {
            ui::note("the journal was damaged and has been set aside; run the command again");
        } else if queue::take_enqueued() {
            // The work stays queued, and the next tick starts it.
            worker::start_idle_lanes(cx)
                .unwrap_or_else(|error| ui::warn_of("queued work has to wait", &error));
        }
    }
    if repeats_p0 {
        let guessed = || Layout::guess(Path::new(".")).map(|layout| store_in(&layout.common_dir));
        let store = cx.map(Context::store).or_else(guessed);
        if let Some(store) = store.filter(|store| AlertCount::peek(store).p0 > 0) {
            show_p0(&store);
        }
    }
}

fn show_p0(store: &Path) {
    let alerts = Journal::open(store).and_then(|journal| journal.alerts()).unwrap_or_default();
    let mut page = Page::default();
    for alert in alerts.iter().filter(|alert| alert.priority == Priority::P0) {
        frame::alert(&mut page, alert);
    }
    ui::aside(&page);
}
