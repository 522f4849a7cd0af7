//! `jarvis install-hooks`.

use anyhow::Result;

use crate::context::Context;
use crate::outcome::Exit;
use crate::triggers::install;
use crate::ui::Ui;

#[derive(clap::Args)]
pub struct Args {
    /// Also check what is pushed
    #[arg(long)]
    pre_push: bool,
}

pub fn run(cx: &Context, _ui: Ui, Args { pre_push }: Args) -> Result<Exit> {
    install::install_hooks(cx, pre_push)?;
    Ok(Exit::Passed)
}
