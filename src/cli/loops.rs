//! `jarvis loop`.

mod contract;

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::clock::Span;
use crate::context::Context;
use crate::journal::loops::{LoopSummary, LoopVerdict};
use crate::outcome::{Exit, problem};
use crate::process;
use crate::supervise::fixing::{self, Handed};
use crate::supervise::loops::activity::Activity;
use crate::supervise::loops::control;
use crate::supervise::loops::document::{self, Document};
use crate::supervise::loops::judge::Given;
use crate::supervise::loops::{self, Answer, Halt, LoopReport, Watched, local_verify};
use crate::supervise::proactive;
use crate::text::count;
use crate::ui::{self, DIM, PLAIN, Page, STRONG, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Draft a contract for a task, and score how ready the task is
    Init(contract::Init),
    /// Show a contract, and approve it as it stands
    Approve(ContractFile),
    /// Start the contract's loop, or resume it
    Run {
        #[command(flatten)]
        file: ContractFile,
        /// Start a new loop, although the contract has one
        #[arg(long, conflicts_with = "name")]
        fresh: bool,
        #[command(flatten)]
        resume: Resume,
    },
    /// Show where a loop stands, and list the others
    Status {
        /// The loop, or its task's id. By default the last one that is running, or else the last one started
        name: Option<String>,
    },
    /// Stop a loop once its current iteration has finished
    Cancel {
        #[command(flatten)]
        which: Which,
        /// The same as --name
        #[arg(value_name = "NAME", conflicts_with = "name")]
        named: Option<String>,
        /// End the running turn at once, and keep what it has written
        #[arg(long)]
        now: bool,
    },
    /// Allow a loop's violation, overrule its review's blockers or accept no change, and continue
    Allow(Resume),
    /// Tell the agent something, and start another round
    Feedback {
        /// What to do, or to do differently
        text: String,
        #[command(flatten)]
        resume: Resume,
    },
    /// Give a judge's score yourself, and continue
    Score {
        /// The judge's name in the contract
        judge: String,
        /// From 0 to 10
        score: f64,
        /// What in the change the score rests on
        #[arg(long)]
        grounds: String,
        /// What should be done next about it
        #[arg(long)]
        action: String,
        #[command(flatten)]
        resume: Resume,
    },
    /// Run the contract on your own work, with no agent
    Verify {
        #[command(flatten)]
        file: ContractFile,
        /// Where the work began. By default where this branch left main or master
        #[arg(long, value_name = "REV")]
        base: Option<String>,
        /// A judge's score, when no model is set
        #[arg(long, value_name = "JUDGE=N GROUNDS; ACTION")]
        score: Vec<String>,
    },
}

#[derive(clap::Args)]
struct ContractFile {
    /// The contract. By default loop.md at the top of the work tree
    path: Option<PathBuf>,
}

#[derive(clap::Args)]
struct Which {
    /// The loop. By default the one that is unfinished, or else the last one
    #[arg(long)]
    name: Option<String>,
}

#[derive(clap::Args)]
struct Resume {
    #[command(flatten)]
    which: Which,
    /// Leave the work to a detached worker, and return at once
    #[arg(long)]
    background: bool,
}

impl ContractFile {
    fn path(&self, cx: &Context) -> String {
        let given = self.path.as_ref().map(|path| document::normal_path(cx, path));
        given.unwrap_or_else(|| document::DEFAULT_PATH.to_owned())
    }
}

impl Which {
    fn name(&self, cx: &Context) -> Result<String> {
        if let Some(name) = &self.name {
            return loop_name(cx, name);
        }
        let all = cx.journal()?.loops()?;
        let unfinished: Vec<&str> =
            all.iter().filter(|it| !it.verdict.is_over()).map(|it| &*it.name).collect();
        match (&unfinished[..], all.first()) {
            ([only], _) => Ok((*only).to_owned()),
            ([], Some(last)) => Ok(last.name.clone()),
            ([], None) => Err(problem("there is no loop yet", "start one with `jarvis loop run`")),
            (several, _) => Err(problem(
                format!("several loops are unfinished: {}", several.join(", ")),
                "say which with --name",
            )),
        }
    }
}

/// A branch or a task's id will do for its loop.
fn loop_name(cx: &Context, typed: &str) -> Result<String> {
    Ok(loops::named(cx, typed)?.map_or_else(|| typed.to_owned(), |it| it.name))
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let answer = |resume: &Resume, answer| {
        go_on(cx, ui, &resume.which.name(cx)?, &answer, resume.background)
    };
    match args.command.unwrap_or(Command::Status { name: None }) {
        Command::Init(init) => contract::init(cx, ui, &init),
        Command::Approve(file) => contract::approve(cx, ui, &file.path(cx)),
        Command::Run { resume, .. } if resume.which.name.is_some() => answer(&resume, Answer::GoOn),
        Command::Run { file, fresh, resume } => {
            let document = Document::approved(cx, &file.path(cx))?;
            let (name, is_new) = loops::open(cx, &document, fresh)?;
            if is_new {
                mention_uncommitted_work(cx, &document)?;
            }
            go_on(cx, ui, &name, &Answer::GoOn, resume.background)
        }
        Command::Status { name } => status(cx, ui, name),
        Command::Cancel { which, named, now } => {
            let which = Which { name: which.name.or(named) };
            let report = control::cancel(cx, &which.name(cx)?, now)?;
            if report.verdict == LoopVerdict::Running {
                ui::note("the loop stops once its current iteration has finished; --now ends that");
                return status(cx, ui, Some(report.name));
            }
            ui.show(&report).map(|()| Exit::Passed)
        }
        Command::Allow(resume) => answer(&resume, Answer::Allow),
        Command::Feedback { text, resume } => answer(&resume, Answer::Feedback(text)),
        Command::Score { judge, score, grounds, action, resume } => {
            answer(&resume, Answer::Score(Given { judge, score, grounds, action }))
        }
        Command::Verify { file, base, score } => {
            let ask = |judge: &str, question: &str| {
                let passed = score.iter().find_map(|it| it.strip_prefix(judge)?.strip_prefix('='));
                let typed = || ui.ask(&format!("{question} Answer as N GROUNDS; ACTION:"));
                Given::parse(judge, &passed.map(str::to_owned).or_else(typed)?)
            };
            let document = Document::approved(cx, &file.path(cx))?;
            let verification = local_verify::verify(cx, &document, base.as_deref(), &ask)?;
            ui.show(&verification).map(|()| verification.exit())
        }
    }
}

fn mention_uncommitted_work(cx: &Context, document: &Document) -> Result<()> {
    if cx.repo.is_bare() {
        return Ok(());
    }
    let mut files = cx.repo.status()?.files;
    files.retain(|file| file.path != document.path && file.path != crate::config::PROJECT_FILE);
    if let Some(first) = files.first() {
        let (count, path) = (count(files.len(), "uncommitted file"), &first.path);
        ui::note(&format!("the loop starts from HEAD, without {count} such as {path}"));
    }
    Ok(())
}

/// `jarvis fix --agent`.
pub(super) fn fix_findings(cx: &Context, ui: Ui, ids: &[String], background: bool) -> Result<Exit> {
    let Handed { name, left_out } = fixing::hand_over(cx, ids)?;
    for line in &left_out {
        ui::note(line);
    }
    match name {
        Some(name) => go_on(cx, ui, &name, &Answer::GoOn, background),
        None => ui.show(&NoFindings { findings: [] }).map(|()| Exit::Passed),
    }
}

#[derive(Serialize)]
struct NoFindings {
    findings: [(); 0],
}

impl View for NoFindings {
    fn render(&self, page: &mut Page) {
        page.line("nothing to fix: no finding is open");
    }
}

fn go_on(cx: &Context, ui: Ui, name: &str, answer: &Answer, background: bool) -> Result<Exit> {
    loops::tell(cx, name, answer)?;
    if background {
        loops::queue(cx, name)?;
        return status(cx, ui, Some(name.to_owned()));
    }
    loop {
        let report = match loops::run(cx, name, Watched::Yes, &ui::note) {
            Err(_) if process::interrupted() => control::pause(cx, name)?,
            other => other?.ok_or_else(|| control::busy(name))?,
        };
        if report.reason == Some(Halt::Unavailable) {
            proactive::resume_loop(cx, name)?;
        }
        // --yes never answers here, or a limit would be none.
        let offered = matches!(
            report.reason,
            Some(Halt::IterationLimit | Halt::BudgetLimit | Halt::Checkpoint)
        );
        let question = report.question.as_ref().filter(|_| offered);
        let reply = question.and_then(|it| ui.ask(&format!("jarvis: {it}. Go on? [y/N]")));
        if !reply.is_some_and(|it| matches!(&*it.to_lowercase(), "y" | "yes")) {
            return ui.show(&report).map(|()| report.exit());
        }
        loops::tell(cx, name, &Answer::GoOn)?;
    }
}

#[derive(Serialize)]
struct Status {
    #[serde(flatten)]
    report: Option<LoopReport>,
    #[serde(flatten)]
    activity: Activity,
    loops: Vec<LoopSummary>,
}

fn status(cx: &Context, ui: Ui, name: Option<String>) -> Result<Exit> {
    let all = cx.journal()?.loops()?;
    let mut status = Status { report: None, activity: Activity::default(), loops: Vec::new() };
    let name = name.map(|typed| loop_name(cx, &typed)).transpose()?;
    let usual = all.iter().find(|it| it.verdict == LoopVerdict::Running).or(all.first());
    if let Some(name) = name.or_else(|| usual.map(|it| it.name.clone())) {
        let unknown =
            || problem(format!("there is no loop \"{name}\""), "leave the name out to list them");
        status.report = Some(loops::report(cx, &name)?.ok_or_else(unknown)?);
        status.activity = Activity::of(cx, &name)?;
    }
    ui.show(&Status { loops: all, ..status }).map(|()| Exit::Passed)
}

impl View for Status {
    fn render(&self, page: &mut Page) {
        let Some(report) = &self.report else {
            return page.line("No loop yet. `jarvis loop init \"TASK\"` drafts a contract.");
        };
        let Activity { at_work, cancelling, elapsed_seconds, checkouts, log, latest_output } =
            &self.activity;
        report.render_as(page, if *cancelling { "cancelling" } else { report.verdict.name() });
        let elapsed = elapsed_seconds.map(|it| ("elapsed", Span::seconds(it).to_string()));
        let places =
            checkouts.iter().map(|it| ("checkout", it)).chain(log.iter().map(|it| ("log", it)));
        let rows =
            elapsed.into_iter().chain(places.map(|(label, it)| (label, it.display().to_string())));
        page.table(rows.map(|(label, text)| [(DIM, format!("  {label}")), (PLAIN, text)]));
        if !latest_output.is_empty() {
            page.styled(STRONG, "  the agent's latest output:");
            for line in latest_output {
                page.styled(DIM, format!("    {line}"));
            }
        }
        report.render_options(page);
        if report.verdict == LoopVerdict::Running && !at_work {
            let name = &report.name;
            page.line(format!(
                "No process is running it now: `jarvis loop run --name {name}` does."
            ));
        }
        let others: Vec<_> =
            self.loops.iter().filter(|it| it.name != report.name).take(20).collect();
        if !others.is_empty() {
            page.styled(STRONG, "\nother loops");
        }
        page.table(others.into_iter().map(|it| {
            [
                (PLAIN, format!("  {}", it.name)),
                (PLAIN, it.verdict.name().into()),
                (DIM, it.task.clone()),
            ]
        }));
    }
}
