//! `jarvis collect`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::monitor::{self, collect::Reuse};
use crate::outcome::Exit;
use crate::ui::{PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    let state = monitor::collect_now(cx, Reuse::Nothing)?;
    ui.show(&Written { fields: state.scrubbed(cx)?, took_ms: state.took_ms, gaps: state.gaps() })?;
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Written {
    #[serde(flatten)]
    fields: serde_json::Value,
    #[serde(skip)]
    took_ms: u64,
    #[serde(skip)]
    gaps: Vec<String>,
}

impl View for Written {
    fn render(&self, page: &mut Page) {
        page.line(format!("Collected .jarvis/state.json in {} ms.", self.took_ms));
        for gap in &self.gaps {
            page.parts(&[(WARN, "missing "), (PLAIN, gap)]);
        }
    }
}
