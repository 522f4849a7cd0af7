//! `jarvis lsp`.

use std::io::IsTerminal;

use anyhow::Result;

use super::Launch;
use crate::outcome::{Exit, problem};
use crate::ui;

#[derive(clap::Args)]
pub struct Args {
    /// Accepted because editors pass it: there is no other transport
    #[arg(long)]
    stdio: bool,
    /// Do the one job on standard input, for the server
    #[arg(long, hide = true, conflicts_with = "stdio")]
    job: bool,
}

pub fn run(launch: &Launch, args: &Args) -> Result<Exit> {
    if launch.trusts_everything {
        return Err(problem(
            "--trust would let every repository that the editor opens run its commands",
            "leave it out, and run `jarvis trust` in the repositories that you trust",
        ));
    }
    if args.job {
        // The launch's own context would start the queue's workers on the way out.
        return crate::lsp::do_job(launch.fresh_context()).map(|()| Exit::Passed);
    }
    if std::io::stdin().is_terminal() {
        ui::note("this server is for an editor to start: the manual's page on editors shows how");
    }
    Ok(crate::lsp::serve())
}
