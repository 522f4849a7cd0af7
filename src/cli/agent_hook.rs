//! `jarvis agent-hook`.

mod payload;
mod settings;

use std::io::{IsTerminal, Read};

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::Launch;
use crate::context::Context;
use crate::model_review::agent_feedback::{self, Moment};
use crate::outcome::{Exit, problem};
use crate::review::mirror;
use crate::ui::{self, Page, Ui, View};
use payload::{Event, Payload};
use settings::{Installed, StatusLine};

const PAYLOAD_LIMIT: u64 = 64 << 20;

#[derive(Clone, Copy, clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Clone, Copy, clap::Subcommand)]
enum Action {
    /// Add the hook and the status line to Claude Code's settings for this project
    Install {
        /// Use .claude/settings.json, which the team shares, not settings.local.json
        #[arg(long)]
        shared: bool,
    },
    /// Remove them again
    Uninstall,
}

pub fn run(launch: &Launch, ui: Ui, args: Args) -> Result<Exit> {
    match args.action {
        Some(Action::Install { shared }) => {
            ui.show(&settings::install(launch.context()?.repo.work_tree()?, shared)?)
        }
        Some(Action::Uninstall) => ui.show(&Removed {
            removed_from: settings::uninstall(launch.context()?.repo.work_tree()?)?,
        }),
        None => take_payload(launch),
    }?;
    Ok(Exit::Passed)
}

fn take_payload(launch: &Launch) -> Result<()> {
    let remedy = "Claude Code runs this command; set that up with `jarvis agent-hook install`";
    if std::io::stdin().is_terminal() {
        return Err(problem("agent-hook reads a hook's JSON on standard input", remedy));
    }
    let mut bytes = Vec::new();
    std::io::stdin().take(PAYLOAD_LIMIT).read_to_end(&mut bytes)?;
    if std::env::var_os("JARVIS").is_some_and(|value| value == "0") {
        return Ok(());
    }
    let payload: Payload = serde_json::from_slice(&bytes)
        .map_err(|error| problem(format!("cannot read the hook's payload: {error}"), remedy))?;
    // An agent that works outside any repository is none of our business.
    let Some(root) = payload.work_tree() else { return Ok(()) };
    std::env::set_current_dir(root)?;
    respond(launch.context()?, &payload)
}

fn respond(cx: &Context, payload: &Payload) -> Result<()> {
    let (journal, edit) = (cx.journal()?, payload.edit(cx.repo.root()));
    let moment = match (payload.hook_event_name, &edit) {
        (Event::UserPromptSubmit, _) => {
            journal.note_prompt(&cx.repo.worktree_id()).map(|()| Moment::Prompted)?
        }
        (Event::PostToolUse, Some(edit)) => {
            mirror::record(cx, &edit.path, edit.lines.iter().map(String::as_str))?;
            Moment::Edited(&edit.path)
        }
        // An agent that is already going on because of a hook is let go this time.
        (Event::Stop, _) if !payload.stop_hook_active => Moment::Finished,
        _ => return Ok(()),
    };
    if journal.pause()?.is_some_and(|pause| !pause.presenter) {
        return Ok(());
    }
    let reply = match (agent_feedback::take(cx, moment)?, moment) {
        (None, _) => return Ok(()),
        (Some(text), Moment::Finished) => json!({"decision": "block", "reason": text}),
        (Some(text), _) => {
            json!({"hookSpecificOutput": {"hookEventName": payload.hook_event_name, "additionalContext": text}})
        }
    };
    ui::print_verbatim(&format!("{reply}\n"));
    Ok(())
}

impl View for Installed {
    fn render(&self, page: &mut Page) {
        let verb = if self.changed { "added the hook to" } else { "the hook is already in" };
        page.line(format!("{verb} {}", self.file));
        page.line(match self.status_line {
            StatusLine::Set => "the status line is jarvis's",
            StatusLine::Kept => "kept your status line; to show jarvis there too, pipe its input to `jarvis statusline --claude`",
        });
    }
}

#[derive(Serialize)]
struct Removed {
    removed_from: Vec<&'static str>,
}

impl View for Removed {
    fn render(&self, page: &mut Page) {
        if self.removed_from.is_empty() {
            page.line("jarvis is not in Claude Code's settings for this project");
        } else {
            page.line(format!("removed jarvis from {}", self.removed_from.join(" and ")));
        }
    }
}
