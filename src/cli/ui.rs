//! `jarvis ui`.

use anyhow::Result;

use crate::outcome::Exit;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &super::Launch, _: Ui, _: &Args) -> Result<Exit> {
    anyhow::bail!("the screen is not built yet")
}
