//! jarvis looks after a git repository. `docs/ARCHITECTURE.md` maps the modules.

mod cli;
mod clock;
mod config;
mod context;
mod digest;
mod files;
mod finding;
mod gate;
mod git;
mod journal;
mod llm;
mod monitor;
mod notes;
mod outcome;
mod process;
mod review;
mod secrets;
mod state;
mod supervise;
#[cfg(test)]
mod testing;
mod text;
mod triggers;
mod ui;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    cli::Cli::parse().run().into()
}
