//! `jarvis agent-hook`.

use anyhow::Result;

use super::Launch;
use crate::outcome::Exit;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_launch: &Launch, _ui: Ui, _args: Args) -> Result<Exit> {
    anyhow::bail!("PLACEHOLDER: agent-hook is not built yet")
}
