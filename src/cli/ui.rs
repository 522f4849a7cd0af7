//! `jarvis ui`.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::{Launch, everywhere};
use crate::git::Repo;
use crate::monitor::attention::{Attention, Depth};
use crate::outcome::Exit;
use crate::tui::{self, Scope};
use crate::ui::{self, Ui};

#[derive(clap::Args)]
pub struct Args {
    /// Show every repository that jarvis looks after
    #[arg(long)]
    all: bool,
    /// Print the detail of the item on stdin, for the screen
    #[arg(long, hide = true, conflicts_with = "all")]
    detail: bool,
}

pub fn run(launch: &Launch, ui: Ui, args: &Args) -> Result<Exit> {
    if args.detail {
        let item = serde_json::from_reader(std::io::stdin().lock()).context("that is no item")?;
        let page = tui::detail::of(launch.context()?, &item);
        ui::print_json(&json!({ "page": page.as_str() }))?;
    } else if ui.json && args.all {
        let items = |it: Attention| it.items;
        let (mut items, errors) = everywhere::gather(launch, "ui", tui::LONGEST_READ, items)?;
        items.sort_by_key(|item| item.it.urgency());
        ui::print_json(&json!({ "ui": items, "errors": errors }))?;
    } else if ui.json {
        ui::print_json(&Attention::gather(launch.context()?, Depth::Full)?)?;
    } else if args.all || everywhere::is_meant(ui) {
        return tui::run(&Scope::All, launch.passed_on());
    } else {
        // No context: this process lives long, and leaves the journal to the commands that it starts.
        let repo = Repo::discover(Path::new("."))?;
        return tui::run(&Scope::One(repo.root().to_owned()), launch.passed_on());
    }
    Ok(Exit::Passed)
}
