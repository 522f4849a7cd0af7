//! jarvis looks after a git repository. `docs/ARCHITECTURE.md` maps the modules.

mod cli;
mod clock;
mod config;
mod context;
mod data;
mod digest;
mod files;
mod finding;
mod fix;
mod frontmatter;
mod gate;
mod git;
mod http;
mod indexed;
mod journal;
mod lang;
mod llm;
mod logs;
mod lsp;
mod mcp;
mod memo;
mod model_review;
mod monitor;
mod notes;
mod outcome;
mod paths;
mod plan;
mod process;
mod project;
mod repositories;
mod review;
mod secrets;
mod setup;
mod state;
mod supervise;
#[cfg(test)]
mod testing;
mod task_list;
mod text;
mod triggers;
mod tui;
mod ui;
mod vocabulary;
mod watch_status;
mod words;
mod yaml;

use std::process::ExitCode;

fn main() -> ExitCode {
    cli::run().into()
}
