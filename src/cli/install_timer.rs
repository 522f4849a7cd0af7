//! `jarvis install-timer`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::journal::installation::Scheduler;
use crate::outcome::{Exit, problem};
use crate::setup::{Changes, timer};
use crate::ui::{self, GOOD, PLAIN, Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// By default the one in use, or else the first of launchd, systemd and cron that is running
    #[arg(long)]
    scheduler: Option<Scheduler>,
    /// Print the units, the plist or the crontab line, and install nothing
    #[arg(long)]
    print: bool,
}

#[derive(Serialize)]
struct TimerInstalled {
    scheduler: Scheduler,
    name: String,
    #[serde(flatten)]
    changes: Changes,
}

pub fn run(cx: &Context, ui: Ui, Args { scheduler, print }: Args) -> Result<Exit> {
    let scheduler = scheduler.or_else(|| timer::choose(cx));
    if print {
        let native =
            if cfg!(target_os = "macos") { Scheduler::Launchd } else { Scheduler::Systemd };
        return print_documents(cx, ui, scheduler.unwrap_or(native));
    }
    let scheduler =
        scheduler.ok_or_else(|| problem("no scheduler is running", timer::ALTERNATIVES))?;
    let mut changes = Changes::default();
    let name = timer::install(cx, scheduler, &mut changes)?.name;
    if !timer::is_running(scheduler) {
        ui::warn(&format!("{scheduler} is not running, so nothing ticks until it is started"));
    }
    ui.show(&TimerInstalled { scheduler, name, changes })?;
    Ok(Exit::Passed)
}

fn print_documents(cx: &Context, ui: Ui, scheduler: Scheduler) -> Result<Exit> {
    let documents = timer::documents(&cx.repo, scheduler)?;
    if ui.json {
        ui::print_json(&serde_json::json!({ "scheduler": scheduler, "files": documents }))?;
        return Ok(Exit::Passed);
    }
    for document in &documents {
        // One document alone can be redirected into its file.
        if documents.len() > 1 {
            let place = document.path.as_deref().unwrap_or("crontab".as_ref());
            ui::print_verbatim(&format!("# {}\n", place.display()));
        }
        ui::print_verbatim(&document.text);
    }
    Ok(Exit::Passed)
}

impl View for TimerInstalled {
    fn render(&self, page: &mut Page) {
        let what = format!("{} ({}), every minute", self.name, self.scheduler);
        page.parts(&[(GOOD, "timer: "), (PLAIN, &what)]);
        self.changes.render(page);
        if self.changes.is_empty() {
            page.line("Nothing changed.");
        }
    }
}
