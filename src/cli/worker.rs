//! `jarvis worker`, which hooks and ticks start in the background.

use anyhow::Result;

use crate::context::Context;
use crate::journal::queue::Lane;
use crate::outcome::Exit;
use crate::triggers::worker;

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// The lane to drain [default: find what is pending, and see that each lane is worked]
    #[arg(value_enum)]
    lane: Option<Lane>,
}

pub fn run(cx: &Context, args: Args) -> Result<Exit> {
    args.lane.map_or_else(|| worker::catch_up(cx), |lane| worker::serve(cx, lane))?;
    cx.journal()?.tidy();
    Ok(Exit::Passed)
}
