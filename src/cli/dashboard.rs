//! `jarvis dashboard`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context as _, Result};
use serde::Serialize;

use crate::context::Context;
use crate::monitor::cached_state::CachedState;
use crate::monitor::dashboard;
use crate::outcome::{Exit, problem};
use crate::ui::{self, Page, Ui, View};
use crate::{files, notes, process};

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

#[derive(clap::Args)]
pub struct Args {
    /// Write a copy here, not .jarvis/dashboard.html; ticks do not refresh it
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Open it in the browser without asking
    #[arg(long)]
    open: bool,
    /// Do not offer to open it
    #[arg(long, conflicts_with = "open")]
    no_open: bool,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    notes::check_role(cx, "dashboard")?;
    let CachedState { state, problem, .. } = CachedState::take(cx);
    if let Some(problem) = problem {
        ui::warn(&format!("the state may be out of date: {problem}"));
    }
    let path = match args.output {
        Some(path) => {
            let path = std::path::absolute(path)?;
            files::write_atomically(&path, dashboard::page(cx, &state)?.as_bytes())?;
            path
        }
        None => dashboard::write(cx, &state)?,
    };
    ui.show(&Written { path: path.display().to_string() })?;
    let can_offer = !args.no_open && !ui.json && process::find_on_path(OPENER).is_some();
    if args.open || (can_offer && ui.confirm("Open it in the browser?")) {
        open(&path)?;
    }
    Ok(Exit::Passed)
}

fn open(path: &Path) -> Result<()> {
    let opener = process::find_on_path(OPENER).ok_or_else(|| {
        problem(format!("{OPENER} is not on PATH"), "open the file in a browser yourself")
    })?;
    process::spawn_detached(Command::new(opener).arg(path)).context("cannot start the browser")
}

#[derive(Serialize)]
struct Written {
    path: String,
}

impl View for Written {
    fn render(&self, page: &mut Page) {
        page.line(format!("Wrote {}", self.path));
    }
}
