//! `jarvis pause`.

use anyhow::Result;
use serde::Serialize;

use crate::clock::{self, Span};
use crate::context::Context;
use crate::journal::presence::Pause;
use crate::outcome::Exit;
use crate::triggers::watch;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// How long, such as 30m or 2h [default: until `jarvis resume`]
    duration: Option<Span>,
    /// Keep the watch running, and hold notifications and the agent's own work instead
    #[arg(long)]
    presenter: bool,
}

#[derive(Serialize)]
struct Paused {
    pause: Pause,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let pause =
        Pause { until: args.duration.map(|span| clock::now() + span), presenter: args.presenter };
    cx.journal()?.set_pause(Some(pause))?;
    if !pause.presenter {
        watch::mark_stopped(cx)?;
    }
    ui.show(&Paused { pause })?;
    Ok(Exit::Passed)
}

impl View for Paused {
    fn render(&self, page: &mut Page) {
        let until = self
            .pause
            .until
            .map_or("`jarvis resume`".to_owned(), |it| it.local().format("%a %H:%M").to_string());
        let what = if self.pause.presenter {
            "notifications and the agent's own work are held"
        } else {
            "the watch is paused"
        };
        page.line(format!("{what} until {until}; hooks still run"));
    }
}
