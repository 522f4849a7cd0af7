//! `jarvis agent-hook`.

mod payload;

use std::io::{IsTerminal, Read};

use anyhow::Result;

use super::Launch;
use crate::context::Context;
use crate::model_review::agent_feedback::{self, Moment};
use crate::outcome::{Exit, problem};
use crate::review::mirror;
use crate::setup::agents::{self, Agent, Installed, Options, Removed, StatusLine};
use crate::triggers::agent_stop::{self, Feedback};
use crate::ui::{self, PLAIN, Page, Ui, View, WARN};
use payload::{Event, Payload};

const PAYLOAD_LIMIT: u64 = 64 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// When the agent stops, run the gates on its work, and send a failure back to it
    #[arg(long)]
    gates: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

impl Args {
    /// Whether the command sets an agent up.
    pub fn installs(&self) -> bool {
        matches!(self.action, Some(Action::Install { .. }))
    }
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add the hooks, the MCP server and a skill to an agent's settings for this project
    Install {
        /// The agents to set up
        #[arg(long, value_name = "NAME", value_delimiter = ',', default_value = "claude")]
        agent: Vec<Agent>,
        /// Hold the agent to the gates when it stops
        #[arg(long)]
        gates: bool,
        /// Write files for the team to commit: .claude/settings.json, not settings.local.json
        #[arg(long)]
        shared: bool,
    },
    /// Remove them again, for every agent
    Uninstall,
}

pub fn run(launch: &Launch, ui: Ui, args: Args) -> Result<Exit> {
    match args.action {
        Some(Action::Install { agent, gates, shared }) => {
            let options = Options { gates: gates || args.gates, shared };
            ui.show(&agents::install(launch.context()?, &agent, options)?)
        }
        Some(Action::Uninstall) => ui.show(&agents::uninstall(launch.context()?)?),
        None => take_payload(launch, args.gates),
    }?;
    Ok(Exit::Passed)
}

fn take_payload(launch: &Launch, gates: bool) -> Result<()> {
    let remedy = "a coding agent runs this command; set that up with `jarvis agent-hook install`";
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
    let Some((root, event)) = payload.work_tree().zip(payload.event()) else { return Ok(()) };
    std::env::set_current_dir(root)?;
    let Feedback { for_agent, for_person } = respond(launch.context()?, &payload, event, gates)?;
    if let Some(text) = &for_person {
        ui::warn(text);
    }
    if let Some(reply) = payload.reply(for_agent, for_person) {
        ui::print_verbatim(&format!("{reply}\n"));
    }
    Ok(())
}

fn respond(cx: &Context, payload: &Payload, event: Event, gates: bool) -> Result<Feedback> {
    let (journal, conversation, mut edited) = (cx.journal()?, payload.conversation(), Vec::new());
    if event == Event::Prompt {
        journal.note_prompt(&cx.repo.worktree_id())?;
        if gates {
            agent_stop::on_prompt(cx, conversation)?;
        }
    } else if event == Event::Edit {
        for edit in payload.edits(cx.repo.root()) {
            mirror::record(cx, &edit.path, edit.lines.iter().map(String::as_str))?;
            edited.push(edit.path);
        }
    }
    if !payload.is_heard() || journal.pause()?.is_some_and(|pause| !pause.presenter) {
        return Ok(Feedback::default());
    }
    let moment = match event {
        Event::Start => Moment::Started,
        Event::Prompt => Moment::Prompted,
        Event::Edit if !edited.is_empty() => Moment::Edited(&edited),
        Event::Stop if gates => {
            return agent_stop::on_stop(cx, conversation, payload.is_sent_back());
        }
        // An agent that is already going on because of a hook is let go this time.
        Event::Stop if !payload.is_sent_back() => Moment::Finished,
        Event::Edit | Event::Stop => return Ok(Feedback::default()),
    };
    Ok(Feedback { for_agent: agent_feedback::take(cx, conversation, moment)?, for_person: None })
}

impl View for Installed {
    fn render(&self, page: &mut Page) {
        let names: Vec<&str> = self.agents.iter().map(|it| it.title()).collect();
        let state = if self.changed { "is now" } else { "was already" };
        page.line(format!("jarvis {state} set up for {}", names.join(", ")));
        self.changes.render(page);
        page.line(if self.gates {
            "when the agent stops, its work is held to the review and the gates"
        } else {
            "when the agent stops, its work is reviewed; add --gates to run the gates too"
        });
        match self.status_line {
            Some(StatusLine::Set) => page.line("the status line is jarvis's"),
            Some(StatusLine::Kept) => page.line("kept your status line; to show jarvis there too, pipe its input to `jarvis statusline --claude`"),
            None => {}
        }
        self.notes.iter().for_each(|note| page.parts(&[(WARN, "note: "), (PLAIN, note)]));
    }
}

impl View for Removed {
    fn render(&self, page: &mut Page) {
        if self.removed_from.is_empty() {
            page.line("jarvis is in no agent's settings for this project");
        } else {
            page.line(format!("removed jarvis from {}", self.removed_from.join(", ")));
        }
        self.notes.iter().for_each(|note| page.parts(&[(WARN, "note: "), (PLAIN, note)]));
    }
}
