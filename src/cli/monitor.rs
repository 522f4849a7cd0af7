//! `jarvis monitor`.

use anyhow::Result;
use serde::Serialize;

use crate::clock::{Span, Timestamp};
use crate::context::Context;
use crate::monitor::collect::Collected;
use crate::monitor::heartbeat::{Heartbeat, Watch};
use crate::monitor::services;
use crate::notes;
use crate::outcome::Exit;
use crate::text::count;
use crate::ui::{DIM, GOOD, PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    notes::check_role(cx, "monitor")?;
    let last_collection = Collected::load(cx.state()?).map(|state| Collection {
        at: state.at,
        complete_at: state.complete_at,
        took_ms: state.took_ms,
        missing: state.gaps(),
    });
    ui.show(&Overview {
        timer: Heartbeat::read(cx)?,
        watch: Watch::read(cx.state()?, Some(cx)),
        services: cx.config()?.services.len(),
        probe_interval: services::interval(cx).as_secs(),
        last_collection,
    })?;
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Overview {
    timer: Heartbeat,
    watch: Watch,
    /// How many are probed.
    services: usize,
    /// In seconds.
    probe_interval: u64,
    last_collection: Option<Collection>,
}

#[derive(Serialize)]
struct Collection {
    at: Timestamp,
    complete_at: Timestamp,
    took_ms: u64,
    missing: Vec<String>,
}

impl View for Overview {
    fn render(&self, page: &mut Page) {
        let timer = self.timer.check();
        let mut rows =
            vec![("timer", (if timer.is_unhealthy() { WARN } else { GOOD }, timer.detail))];
        rows.extend(timer.fix.map(|fix| ("", (DIM, format!("fix: {fix}")))));
        let (style, watch) = self.watch.line();
        let every = self.watch.interval.map(|it| format!(" · every {}", Span::seconds(it)));
        rows.push(("watch", (style, watch + &every.unwrap_or_default())));
        if self.services > 0 {
            let (services, every) =
                (count(self.services, "service"), Span::seconds(self.probe_interval));
            rows.push(("probes", (PLAIN, format!("{services}, every {every}"))));
        }
        if let Some(Collection { at, complete_at, took_ms, missing }) = &self.last_collection {
            let whole = if at == complete_at {
                String::new()
            } else {
                format!("; in full {}", complete_at.ago())
            };
            rows.push(("collected", (PLAIN, format!("{}{whole}, in {took_ms} ms", at.ago()))));
            rows.extend(missing.iter().map(|gap| ("missing", (WARN, gap.clone()))));
        } else {
            rows.push(("collected", (WARN, "never · `jarvis collect` does it now".to_owned())));
        }
        page.table(rows.into_iter().map(|(label, line)| [(DIM, label.to_owned()), line]));
    }
}
