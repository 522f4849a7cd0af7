//! `jarvis lsp`.

use anyhow::Result;

use crate::outcome::Exit;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &super::Launch, _: &Args) -> Result<Exit> {
    anyhow::bail!("the language server is not built yet")
}
