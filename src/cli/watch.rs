//! `jarvis watch`.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::Launch;
use crate::outcome::Exit;
use crate::process::{self, Interruptible};
use crate::triggers::tick::{self, Action};
use crate::triggers::watch;
use crate::ui::{self, Ui};

/// A tick with nothing due costs next to nothing, so this can be finer than a timer's minute.
const BETWEEN_TICKS: Duration = Duration::from_secs(5);

#[derive(clap::Args)]
pub struct Args {
    /// Settings of the watch, as for `tick`
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
}

pub fn run(launch: &Launch, ui: Ui, Args { settings }: Args) -> Result<Exit> {
    let _signals = Interruptible::begin();
    let first = tick::run(&launch.fresh_context()?, ui, &settings)?;
    ui.show(&first)?;
    ui::note("watching; Ctrl-C stops");
    let (mut last_action, mut pause) = (first.action, BETWEEN_TICKS);
    while sleep(pause) {
        pause = BETWEEN_TICKS;
        if tick::nothing_due().is_some() {
            continue;
        }
        match launch.fresh_context().and_then(|cx| tick::run(&cx, ui, &[])) {
            Ok(ticked) => {
                let is_news = match ticked.action {
                    Action::NotDue | Action::Busy => ticked.exit() != Exit::Passed,
                    Action::Paused => last_action != Action::Paused,
                    Action::Idle | Action::Reviewed | Action::Deferred => true,
                };
                if is_news {
                    ui.show(&ticked)?;
                } else {
                    pause = Duration::from_secs(20);
                }
                last_action = ticked.action;
            }
            Err(error) => {
                ui::warn_of("this tick failed", &error);
                pause = Duration::from_mins(1);
            }
        }
    }
    watch::mark_stopped(&launch.fresh_context()?)?;
    Ok(Exit::Passed)
}

/// Says whether the whole time passed with no signal to stop.
fn sleep(time: Duration) -> bool {
    let started = Instant::now();
    while started.elapsed() < time && !process::interrupted() {
        std::thread::sleep(Duration::from_millis(200));
    }
    !process::interrupted()
}
