//! Scheduled jobs, the task inbox and the proactive pass.

mod agenda;
mod attempt;
pub mod build_log;
pub mod claims;
mod formats;
pub mod inbox;
pub mod jobs;
mod menu;
mod notice;
mod backlog;
pub mod pass;
pub mod questions;
pub mod quota;
mod record;
mod status;
mod task_file;

use anyhow::Result;

pub use self::status::current_step;
use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::git::WorktreeId;
use crate::journal::Fact;
use crate::journal::queue::{Lane, Order, Progress, Queued};

/// Probes everything and, if told that it may, tries fixes. Gives a line for each thing unhealthy.
pub type Health = fn(&Context, bool) -> Result<Vec<String>>;

const PASS_KEY: &str = "pass";

/// Queues the jobs and the pass that are due. Returns when it is next due.
pub fn on_tick(cx: &Context) -> Result<Option<Timestamp>> {
    let (job, pass) = (jobs::queue_due(cx)?, queue_pass_if_due(cx)?);
    Ok(job.into_iter().chain(pass).min())
}

fn queue_pass_if_due(cx: &Context) -> Result<Option<Timestamp>> {
    let Some(settings) = &cx.config()?.proactive else { return Ok(None) };
    let (journal, interval) = (cx.journal()?, settings.interval.max(Span::minutes(1)));
    journal.atomically(|| {
        let now = clock::now();
        let last = journal.fact::<Timestamp>(Fact::PassQueued)?;
        if let Some(last) = last.filter(|last| now - *last < interval && *last - now < interval) {
            return Ok(Some(last + interval));
        }
        if journal.queued(Lane::Pass, PASS_KEY)?.is_none() {
            ask_for_pass(cx)?;
        }
        journal.set_fact(Fact::PassQueued, &now)?;
        Ok(Some(now + interval))
    })
}

/// Queues a pass ahead of its interval, and says whether there is a pass to queue.
pub fn ask_for_pass(cx: &Context) -> Result<bool> {
    let is_on = cx.config()?.proactive.is_some();
    if is_on {
        cx.journal()?.enqueue(&Order::new(Lane::Pass, PASS_KEY, &WorktreeId::default(), &())?)?;
    }
    Ok(is_on)
}

/// The handler of the job lane.
pub fn run_job(cx: &Context, item: &Queued) -> Result<Progress> {
    jobs::work(cx, item)
}

/// The handler of the pass lane.
pub fn run_pass(cx: &Context, _item: &Queued, health: Health) -> Result<Progress> {
    if let Some(settings) = &cx.config()?.proactive {
        pass::run(cx, settings, health)?;
    }
    Ok(Progress::Done)
}

/// A context for each work tree, the first one first.
fn every_work_tree(cx: &Context) -> Result<Vec<Context>> {
    let worktrees = cx.repo.worktrees()?;
    if worktrees.is_empty() {
        return Ok(vec![cx.at(cx.repo.root())?]);
    }
    Ok(worktrees.iter().filter_map(|worktree| cx.at(&worktree.root).ok()).collect())
}

fn host() -> String {
    rustix::system::uname().nodename().to_string_lossy().into_owned()
}
