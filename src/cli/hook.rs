//! `jarvis hook`.

use anyhow::Result;

use super::Launch;
use crate::git::Repo;
use crate::outcome::Exit;
use crate::triggers::hooks::{self, Hook};
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    /// The hook that git is running
    #[arg(value_enum)]
    name: Hook,
    /// What git passed to it
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(launch: &Launch, ui: Ui, Args { name, arguments }: Args) -> Result<Exit> {
    let exit = hooks::run(name, &arguments, || launch.context_by(Repo::discover_in_hook))?;
    if ui.json {
        crate::ui::print_json(&serde_json::json!({ "passed": exit == Exit::Passed }))?;
    }
    Ok(exit)
}
