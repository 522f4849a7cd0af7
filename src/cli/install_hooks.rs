//! `jarvis install-hooks`.

use anyhow::Result;
use serde::Serialize;

use super::Launch;
use crate::outcome::Exit;
use crate::setup::Changes;
use crate::setup::hooks::{self, auto};
use crate::ui::{DIM, Page, Ui, View};

#[derive(Clone, Copy, clap::Args)]
pub struct Args {
    /// For a set-up step such as npm's `prepare`: ask nothing, and do nothing in CI or outside a clone
    #[arg(long)]
    auto: bool,
    #[command(flatten)]
    hooks: hooks::Options,
}

#[derive(Default, Serialize)]
struct HooksInstalled {
    #[serde(flatten)]
    installed: hooks::Installed,
    #[serde(flatten)]
    changes: Changes,
    /// Why nothing was done.
    skipped: Option<String>,
}

pub fn run(launch: &Launch, ui: Ui, args: Args) -> Result<Exit> {
    let mut done = HooksInstalled { skipped: why_not(launch, args.auto)?, ..Default::default() };
    if done.skipped.is_none() {
        // Under `--json` no question is put, even in a terminal.
        let (cx, asking) = (launch.context()?, Ui { json: ui.json || args.auto, ..ui });
        done.installed = hooks::install(cx, asking, args.hooks, &mut done.changes)?;
        done.changes.shorten(cx.repo.root());
    }
    ui.show(&done)?;
    Ok(if done.installed.refused.is_empty() { Exit::Passed } else { Exit::Undecided })
}

fn why_not(launch: &Launch, auto: bool) -> Result<Option<String>> {
    if !auto {
        return Ok(auto::unwanted_in_checkout(&launch.context()?.repo));
    }
    if let Some(reason) = auto::unwanted_in_this_process() {
        return Ok(Some(reason));
    }
    match launch.context() {
        Ok(cx) => auto::unwanted_in_checkout(&cx.repo)
            .map_or_else(|| auto::unwanted_in_repository(cx), |it| Ok(Some(it))),
        // An image's build has no repository, and often no git.
        Err(error) => Ok(Some(format!("{error:#}"))),
    }
}

impl View for HooksInstalled {
    fn render(&self, page: &mut Page) {
        if let Some(reason) = &self.skipped {
            return page.styled(DIM, format!("jarvis: hooks left alone: {reason}"));
        }
        self.installed.render(page);
        self.changes.render(page);
        if self.changes.is_empty() {
            page.line("Nothing changed.");
        }
    }
}
