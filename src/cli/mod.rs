//! The commands: one file each, with its arguments and its handler.

mod agent_hook;
mod alerts;
mod check;
mod collect;
mod completions;
mod config;
mod dashboard;
mod dismiss;
mod doctor;
mod on_exit;
mod events;
mod everywhere;
mod findings;
mod fix;
mod formatted;
mod gate;
mod health;
mod help;
mod hook;
mod index;
mod init;
mod install_hooks;
mod install_timer;
mod jobs;
mod logs;
mod loops;
mod lsp;
mod mcp;
mod merge;
mod monitor;
mod pause;
mod plan;
mod policies;
mod process;
mod query;
mod questions;
mod quota;
mod ready;
mod redeploy;
#[cfg(test)]
mod reference;
mod reset;
mod resume;
mod review;
mod reviews;
mod rules;
mod status;
mod statusline;
mod tasks;
mod tick;
mod trust;
mod ui;
mod uninstall;
mod uninstall_hooks;
mod uninstall_timer;
mod wait;
mod watch;
mod worker;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::context::Context;
use crate::git::Repo;
use crate::outcome::{Exit, problem};
use crate::ui::Ui;

/// Looks after a git repository: reviews each change, gates merges, redeploys what passed.
#[derive(clap::Parser)]
#[command(name = "jarvis", version)]
pub struct Cli {
    /// Run as if started in DIR
    #[arg(short = 'C', value_name = "DIR", global = true, display_order = 900)]
    folder: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long, global = true, display_order = 900)]
    json: bool,
    /// Answer yes to every question
    #[arg(long, short, global = true, display_order = 900)]
    yes: bool,
    /// Treat all that the repository would run as approved, for this run (for CI)
    #[arg(long, global = true, display_order = 900)]
    trust: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

// Only the chosen command's arguments are built, which a prompt and the timer notice.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Show whether anything needs you
    Status(status::Args),
    /// Review uncommitted work, a commit or a range
    Review(review::Args),
    /// List the open findings
    Findings(findings::Args),
    /// Apply the formatters and the fixes that are certain
    Fix(fix::Args),
    /// Say whether a branch is ready to merge, as CI would
    Check(check::Args),
    /// Merge a branch, if the result passes its gates
    Merge(merge::Args),
    /// Set jarvis up in this repository
    Init(init::Args),
    /// Install the git hooks
    InstallHooks(install_hooks::Args),
    /// Remove the git hooks
    UninstallHooks(uninstall_hooks::Args),
    /// Install the timer that ticks every minute
    InstallTimer(install_timer::Args),
    /// Remove the timer
    UninstallTimer(uninstall_timer::Args),
    /// Remove the hooks, the timer and the cache
    Uninstall,
    /// Show and approve what the repository would run
    Trust(trust::Args),
    /// Check the hooks, the timer and the config
    Doctor(doctor::Args),
    /// Show the settings in effect
    Config(config::Args),
    /// Print shell completions or the man page
    Completions(completions::Args),
    /// Act as a git hook
    Hook(hook::Args),
    /// Do the background work that is due; the timer runs this
    Tick(tick::Args),
    /// Tick in the foreground, where there is no timer
    Watch(watch::Args),
    /// Do all pending work now
    Wait,
    /// Pause the watch
    Pause(pause::Args),
    /// End a pause
    Resume,
    /// Clear the watch's state
    Reset,
    /// Drain a lane of the queue
    #[command(hide = true)]
    Worker(worker::Args),
    /// Dismiss a finding
    Dismiss(dismiss::Args),
    /// Explain the rules
    Rules(rules::Args),
    /// Review against a plan and its checklist
    Plan(plan::Args),
    /// Run a branch's gates
    Gate(gate::Args),
    /// Build, restart and check the current tip
    Redeploy(redeploy::Args),
    /// Print one line for a prompt or status bar
    Statusline(statusline::Args),
    /// List, raise and resolve alerts
    Alerts(alerts::Args),
    /// Read or add to the journal
    Events(events::Args),
    /// Refresh .jarvis/state.json
    Collect(collect::Args),
    /// Probe services, disk, hooks, timer and model
    Health(health::Args),
    /// Show whether the timer and collection are alive
    Monitor(monitor::Args),
    /// Show warnings, blocks, skips and bypasses
    Policies(policies::Args),
    /// Write the HTML dashboard
    Dashboard(dashboard::Args),
    /// Answer a question about the state
    Query(query::Args),
    /// List the documents that await review
    Reviews(reviews::Args),
    /// Review the pending documents and stamp them
    Process(process::Args),
    /// Index the notes
    Index(index::Args),
    /// Supervise an agent until the contract's gates pass
    Loop(loops::Args),
    /// List and add tasks for the proactive pass
    Tasks(tasks::Args),
    /// List the branches that passed and are not merged
    Ready(ready::Args),
    /// List and follow the logs of agents, gates, deploys and jobs
    Logs(logs::Args),
    /// List and answer the questions that are waiting for you
    Questions(questions::Args),
    /// List and run scheduled jobs
    Jobs(jobs::Args),
    /// Show the agent's quota and pace
    Quota(quota::Args),
    /// Hold an interactive coding agent to the review and the gates
    AgentHook(agent_hook::Args),
    /// Serve the Model Context Protocol on stdio
    Mcp,
    /// Serve findings to an editor, as a language server on stdio
    Lsp(lsp::Args),
    /// Go through what needs you on one screen
    Ui(ui::Args),
}

/// For commands that work outside a repository, or that must not start git before they have to.
pub struct Launch {
    trusts_everything: bool,
    context: OnceCell<Context>,
}

impl Launch {
    pub fn context(&self) -> Result<&Context> {
        self.context_by(|| Repo::discover(Path::new(".")))
    }

    fn context_by(&self, find: impl FnOnce() -> Result<Repo>) -> Result<&Context> {
        if let Some(cx) = self.context.get() {
            return Ok(cx);
        }
        let cx = Context::new(find()?, self.trusts_everything);
        Ok(self.context.get_or_init(|| cx))
    }

    /// The words that start another jarvis as this one was started.
    fn passed_on(&self) -> &'static [&'static str] {
        if self.trusts_everything { &["--trust"] } else { &[] }
    }

    /// A context that remembers nothing of an earlier one, for a process that lives long.
    pub fn fresh_context(&self) -> Result<Context> {
        Ok(Context::new(Repo::discover(Path::new("."))?, self.trusts_everything))
    }
}

/// Parses the command line, runs the command and says how it ended.
pub fn run() -> Exit {
    let cli = match <Cli as clap::Parser>::try_parse() {
        Ok(cli) => cli,
        Err(error) => {
            if let Some(mut all) = help::all_if_asked() {
                let _ = all.print_help();
                return Exit::Passed;
            }
            let _ = help::short().try_get_matches().err().as_ref().unwrap_or(&error).print();
            let for_agent = std::env::args_os().any(|argument| argument == "agent-hook");
            return if error.use_stderr() { failure(for_agent) } else { Exit::Passed };
        }
    };
    let command = cli.command.unwrap_or_else(|| Command::Status(status::Args::bare()));
    let ui = Ui { json: cli.json || command.wants_json(), yes: cli.yes };
    let launch = Launch { trusts_everything: cli.trust, context: OnceCell::new() };
    let (for_agent, repeats_p0) = (matches!(command, Command::AgentHook(_)), command.repeats_p0());
    if !matches!(command, Command::Hook(_) | Command::AgentHook(_)) {
        crate::review::linters::allow_setup(crate::gate::linter_tools::set_up);
    }
    let is_tick = matches!(command, Command::Tick(_));
    let listing = command.listing();
    let is_timers_tick = matches!(&command, Command::Tick(args) if !args.once);
    let result = enter(cli.folder.as_deref()).and_then(|()| command.run(&launch, ui));
    if let Some((update, cx)) = listing.zip(launch.context.get()) {
        update(cx);
    }
    if let Err(error) = &result {
        ui.fail(error);
        if is_timers_tick {
            let folder = cli.folder.filter(|it| it.is_absolute()).unwrap_or_else(|| ".".into());
            crate::setup::timer::errors::record(&folder, &crate::outcome::in_one_line(error));
        }
        // The timer of a repository that is gone may be the last thing that starts jarvis.
        if is_tick && launch.context.get().is_none() {
            crate::monitor::caches::sweep();
        }
    }
    on_exit::run(launch.context.get(), result.as_ref().err(), repeats_p0);
    result.unwrap_or(failure(for_agent))
}

/// Claude Code takes exit code 2 from a hook as an order to block the agent.
fn failure(for_agent: bool) -> Exit {
    if for_agent { Exit::Failed } else { Exit::Undecided }
}

fn enter(folder: Option<&Path>) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    crate::git::enter(folder).map_err(|error| {
        problem(format!("cannot enter {}: {error}", folder.display()), "check the folder after -C")
    })
}

impl Command {
    fn wants_json(&self) -> bool {
        match self {
            Self::Review(args) => args.wants_json(),
            Self::Check(args) => args.wants_json(),
            Self::Tick(args) => args.wants_json(),
            _ => false,
        }
    }

    /// What it may mean for the user's list of repositories.
    fn listing(&self) -> Option<fn(&Context)> {
        use crate::setup::listing;
        match self {
            Self::Init(_) | Self::InstallHooks(_) | Self::InstallTimer(_) => {
                Some(listing::add_if_installed)
            }
            Self::AgentHook(args) if args.installs() => Some(listing::add),
            Self::Uninstall | Self::UninstallHooks(_) | Self::UninstallTimer(_) => {
                Some(listing::remove_unless_installed)
            }
            _ => None,
        }
    }

    /// Every command ends with the open P0 alerts, but for those that list them or that no person reads.
    fn repeats_p0(&self) -> bool {
        use Command::{AgentHook, Alerts, Completions, Lsp, Status, Statusline, Worker};
        !matches!(
            self,
            Status(_) | Statusline(_) | Completions(_) | Worker(_) | AgentHook(_) | Lsp(_)
        ) && !matches!(self, Alerts(args) if args.lists())
    }

    fn run(self, launch: &Launch, ui: Ui) -> Result<Exit> {
        match self {
            Self::Status(args) => status::run(launch, ui, args),
            Self::Review(args) => review::run(launch.context()?, ui, args),
            Self::Findings(args) => findings::run(launch.context()?, ui, args),
            Self::Fix(args) => fix::run(launch.context()?, ui, args),
            Self::Check(args) => check::run(launch.context()?, ui, args),
            Self::Merge(args) => merge::run(launch.context()?, ui, args),
            Self::Init(args) => init::run(launch.context()?, ui, args),
            Self::InstallHooks(args) => install_hooks::run(launch, ui, args),
            Self::UninstallHooks(args) => uninstall_hooks::run(launch.context()?, ui, args),
            Self::InstallTimer(args) => install_timer::run(launch.context()?, ui, args),
            Self::UninstallTimer(args) => uninstall_timer::run(launch.context()?, ui, args),
            Self::Uninstall => uninstall::run(launch.context()?, ui),
            Self::Trust(args) => trust::run(launch.context()?, ui, args),
            Self::Doctor(args) => doctor::run(launch.context()?, ui, args),
            Self::Config(args) => config::run(launch, ui, args),
            Self::Completions(args) => completions::run(ui, args),
            Self::Hook(args) => hook::run(launch, ui, args),
            Self::Tick(args) => tick::run(launch, ui, args),
            Self::Watch(args) => watch::run(launch, ui, args),
            Self::Wait => wait::run(launch.context()?, ui),
            Self::Pause(args) => pause::run(launch.context()?, ui, args),
            Self::Resume => resume::run(launch.context()?, ui),
            Self::Reset => reset::run(launch.context()?, ui),
            Self::Worker(args) => worker::run(launch.context_by(Repo::discover_in_worker)?, args),
            Self::Dismiss(args) => dismiss::run(launch.context()?, ui, args),
            Self::Rules(args) => rules::run(launch, ui, &args),
            Self::Plan(args) => plan::run(launch.context()?, ui, args),
            Self::Gate(args) => gate::run(launch.context()?, ui, args),
            Self::Redeploy(args) => redeploy::run(launch.context()?, ui, args),
            Self::Statusline(args) => statusline::run(ui, args),
            Self::Alerts(args) => alerts::run(launch.context()?, ui, args),
            Self::Events(args) => events::run(launch.context()?, ui, args),
            Self::Collect(args) => collect::run(launch.context()?, ui, args),
            Self::Health(args) => health::run(launch.context()?, ui, args),
            Self::Monitor(args) => monitor::run(launch.context()?, ui, args),
            Self::Policies(args) => policies::run(launch.context()?, ui, args),
            Self::Dashboard(args) => dashboard::run(launch.context()?, ui, args),
            Self::Query(args) => query::run(launch.context()?, ui, args),
            Self::Reviews(args) => reviews::run(launch.context()?, ui, args),
            Self::Process(args) => process::run(launch.context()?, ui, args),
            Self::Index(args) => index::run(launch.context()?, ui, args),
            Self::Loop(args) => loops::run(launch.context()?, ui, args),
            Self::Tasks(args) => tasks::run(launch.context()?, ui, args),
            Self::Ready(args) => ready::run(launch, ui, args),
            Self::Logs(args) => logs::run(launch.context()?, ui, args),
            Self::Questions(args) => questions::run(launch.context()?, ui, args),
            Self::Jobs(args) => jobs::run(launch.context()?, ui, args),
            Self::Quota(args) => quota::run(launch.context()?, ui, args),
            Self::AgentHook(args) => agent_hook::run(launch, ui, args),
            Self::Mcp => mcp::run(launch),
            Self::Lsp(args) => lsp::run(launch, &args),
            Self::Ui(args) => ui::run(launch, ui, &args),
        }
    }
}
