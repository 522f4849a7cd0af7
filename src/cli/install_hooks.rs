//! `jarvis install-hooks`.

use anyhow::Result;

use crate::context::Context;
use crate::outcome::Exit;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_cx: &Context, _ui: Ui, _args: Args) -> Result<Exit> {
    anyhow::bail!("PLACEHOLDER: install-hooks is not built yet")
}
