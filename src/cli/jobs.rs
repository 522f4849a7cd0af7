//! `jarvis jobs`.

use anyhow::Result;
use serde::Serialize;

use crate::clock::{self, Timestamp};
use crate::context::Context;
use crate::journal::proactive::{JobOutcome, JobRun};
use crate::journal::queue::Lane;
use crate::outcome::{Exit, nearest, problem};
use crate::supervise::proactive::jobs::Turn;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};
use crate::{secrets, text};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the jobs, with each one's next run and last result (the default)
    List,
    /// Run a job now
    Run {
        /// The NAME of a `[jobs.NAME]` section
        name: String,
    },
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let cx = &cx.first_work_tree()?;
    match args.action.unwrap_or(Action::List) {
        Action::List => ui.show(&list(cx)?).map(|()| Exit::Passed),
        Action::Run { name } => {
            let ran = run_now(cx, name)?;
            ui.show(&ran)?;
            Ok(match ran.run.result {
                JobOutcome::Passed => Exit::Passed,
                JobOutcome::Failed | JobOutcome::Timeout => Exit::Failed,
                JobOutcome::Error => Exit::Undecided,
            })
        }
    }
}

#[derive(Serialize)]
struct Jobs {
    jobs: Vec<Listed>,
    /// The jobs that wait for `jarvis trust`.
    unapproved: Vec<String>,
}

#[derive(Serialize)]
struct Listed {
    name: String,
    schedule: String,
    next: Option<Timestamp>,
    /// Whether a scheduled run is waiting or under way.
    queued: bool,
    last: Option<JobRun>,
}

fn list(cx: &Context) -> Result<Jobs> {
    let (config, journal) = (cx.config()?, cx.journal()?);
    let jobs = config.jobs.iter().map(|(name, job)| {
        Ok(Listed {
            name: name.clone(),
            schedule: job.schedule.as_str().to_owned(),
            next: job.schedule.next_after(clock::now()),
            queued: journal.queued(Lane::Job, name)?.is_some(),
            last: journal.last_job_run(name)?,
        })
    });
    let unapproved = config.withheld.iter().filter_map(|entry| entry.name.strip_prefix("jobs."));
    Ok(Jobs {
        jobs: jobs.collect::<Result<_>>()?,
        unapproved: unapproved.map(Into::into).collect(),
    })
}

impl View for Jobs {
    fn render(&self, page: &mut Page) {
        if self.jobs.is_empty() && self.unapproved.is_empty() {
            page.line(
                "No jobs. Add a [jobs.NAME] section with `schedule` and `run` to jarvis.toml.",
            );
        }
        page.table(self.jobs.iter().map(|job| {
            let next = job.next.map(|next| next.local().format("next %a %F %H:%M").to_string());
            let last = job.last.as_ref().map_or((DIM, "never run".to_owned()), |run| {
                let ago = (clock::now() - run.at).roughly();
                match run.result {
                    JobOutcome::Passed => (GOOD, format!("passed {ago} ago")),
                    _ => (BAD, format!("{}, {ago} ago", run.detail)),
                }
            });
            [
                (STRONG, job.name.clone()),
                (DIM, job.schedule.clone()),
                (PLAIN, if job.queued { "due now".to_owned() } else { next.unwrap_or_default() }),
                last,
            ]
        }));
        for name in &self.unapproved {
            page.styled(WARN, format!("{name} is not approved: {}", approval(name)));
        }
    }
}

fn approval(name: &str) -> String {
    format!("run `jarvis trust {}`", text::shell_quote(&format!("jobs.{name}")))
}

#[derive(Serialize)]
struct Ran {
    name: String,
    #[serde(flatten)]
    run: JobRun,
    /// The last lines that it printed.
    output: String,
}

fn run_now(cx: &Context, name: String) -> Result<Ran> {
    let config = cx.config()?;
    let Some(job) = config.jobs.get(&name) else {
        if config.is_withheld(&format!("jobs.{name}")) {
            return Err(problem(format!("the job {name} is not approved"), approval(&name)));
        }
        let near = nearest(&name, config.jobs.keys().map(String::as_str));
        let remedy =
            near.map_or("`jarvis jobs` lists them".into(), |it| format!("did you mean {it}?"));
        return Err(problem(format!("there is no job {name}"), remedy));
    };
    let busy = || problem(format!("the job {name} is already running"), "wait for it to end");
    let turn = Turn::take(cx, &name, job)?.ok_or_else(busy)?;
    let finished = turn.run();
    anyhow::ensure!(!crate::process::interrupted(), "the job {name} was interrupted");
    let run = turn.record(cx.journal()?, &finished)?;
    let output = finished.map(|it| secrets::redact(&it.tail(40)).into_owned()).unwrap_or_default();
    Ok(Ran { name, run, output })
}

impl View for Ran {
    fn render(&self, page: &mut Page) {
        self.output.lines().for_each(|line| page.line(line));
        if self.run.result == JobOutcome::Passed {
            page.styled(GOOD, format!("{} passed in {}s", self.name, self.run.seconds));
        } else {
            page.styled(BAD, format!("{} {}", self.name, self.run.detail));
            page.styled(DIM, format!("log: {}", self.run.log.display()));
        }
    }
}
