//! Detached workers. Each drains one lane of the queue under that lane's lock, and exits.

use std::path::Path;
use std::process::Command;

use anyhow::{Context as _, Result, anyhow};
use clap::ValueEnum;
use serde_json::json;

use super::{commits, power, reconcile};
use crate::clock::Span;
use crate::context::Context;
use crate::files::Lock;
use crate::journal::Journal;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::events::{EventType, Status};
use crate::journal::queue::{self, Lane, Progress, Queued};
use crate::{gate, monitor, outcome, process, supervise};

/// After this many failures of one item, a person is told.
const LASTING: u32 = 3;

/// Starts `jarvis worker` for a work tree, free of the variables that concern one command only.
pub fn spawn(root: &Path, arguments: &[&str]) -> Result<()> {
    let mut command = Command::new(process::own_binary());
    command.arg("worker").args(arguments).current_dir(root).env_remove("SKIP").env_remove("JARVIS");
    process::spawn_detached(&mut command).context("cannot start a background worker")
}

/// Starts a worker for each lane that has runnable work and none on it.
pub fn start_idle_lanes(cx: &Context) -> Result<()> {
    start_idle_lanes_but(cx, None)
}

fn start_idle_lanes_but(cx: &Context, own: Option<Lane>) -> Result<()> {
    queue::take_enqueued();
    for lane in cx.journal()?.runnable_lanes()?.into_iter().filter(|lane| Some(*lane) != own) {
        let is_idle = Lock::try_take(&lock_file(cx, lane))?.is_some();
        if is_idle {
            spawn(cx.repo.root(), &[&lane.name()])?;
        }
    }
    Ok(())
}

/// The worker that a hook starts: it finds what is pending, sees that each lane is worked, and does
/// the reviews itself.
pub fn catch_up(cx: &Context) -> Result<()> {
    // post-rewrite runs while the rebase still counts as under way.
    for _ in (0..40).take_while(|_| cx.repo.is_replaying()) {
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
    reconcile::reconcile(cx, Span::default())?;
    cx.journal()?.hurry(Lane::Review)?;
    start_idle_lanes_but(cx, Some(Lane::Review))?;
    // Without it the next review asks git, and is only slower.
    let _ = cx.repo.save_history(&crate::review::rules::saved_history(&cx.repo));
    monitor::caches::sweep();
    serve(cx, Lane::Review)
}

fn lock_file(cx: &Context, lane: Lane) -> std::path::PathBuf {
    cx.lock_file(&format!("lane-{}", lane.name()))
}

/// Holds a lane for a foreground command, once the worker on it has left.
pub(super) fn take_lane(cx: &Context, lane: Lane) -> Result<Lock> {
    Lock::take(&lock_file(cx, lane))
}

/// A background worker's whole life.
pub fn serve(cx: &Context, lane: Lane) -> Result<()> {
    // Work queued as the lock is being released finds it held, so the queue is looked at again.
    while cx.journal()?.next_runnable(lane)?.is_some() && !process::interrupted() {
        let Some(_lane) = Lock::take_soon(&lock_file(cx, lane))? else { break };
        process::end_orphans();
        drain(cx, lane, |item| {
            let progress = aside(cx, item);
            if queue::take_enqueued() {
                start_idle_lanes(cx)?;
            }
            progress
        })?;
    }
    Ok(())
}

/// Handles an item at low priority. On Linux that is the thread's alone, so a deploy that this
/// worker starts next, and the service that it restarts, do not inherit it.
fn aside(cx: &Context, item: &Queued) -> Result<Progress> {
    let repo = cx.repo.clone();
    let handled = std::thread::scope(|scope| {
        let work = || {
            if !matches!(item.lane, Lane::Deploy | Lane::Health) {
                process::lower_priority();
            }
            handle(&Context::new(repo, false), item)
        };
        std::thread::Builder::new()
            .stack_size(8 << 20)
            .spawn_scoped(scope, work)
            .map(std::thread::ScopedJoinHandle::join)
    });
    handled?.unwrap_or_else(|_| Err(anyhow!("jarvis crashed while working on it")))
}

/// Does all pending work in the foreground, and returns what is held.
pub fn wait(cx: &Context) -> Result<Vec<Queued>> {
    let journal = cx.journal()?;
    process::end_orphans();
    reconcile::reconcile(cx, Span::default())?;
    Lane::value_variants().iter().try_for_each(|lane| journal.hurry(*lane))?;
    while !process::interrupted() {
        let runnable = journal.runnable_lanes()?;
        let Some(lane) = Lane::value_variants().iter().find(|lane| runnable.contains(lane)) else {
            break;
        };
        let _lane = take_lane(cx, *lane)?;
        process::end_orphans();
        drain(cx, *lane, |item| handle(cx, item))?;
    }
    queue::take_enqueued();
    journal.queue()
}

/// Reviews the commits that are pending, for a command whose answer depends on them.
pub fn review_pending_commits(cx: &Context) -> Result<()> {
    reconcile::reconcile(cx, Span::default())?;
    drain_reviews(cx, |item| handle(cx, item))
}

/// Takes the review lane, and works through all of it at once.
pub(super) fn drain_reviews(
    cx: &Context,
    handle: impl FnMut(&Queued) -> Result<Progress>,
) -> Result<()> {
    let _lane = take_lane(cx, Lane::Review)?;
    cx.journal()?.hurry(Lane::Review)?;
    drain(cx, Lane::Review, handle)
}

/// Works through what is runnable in a lane whose lock the caller holds.
pub(super) fn drain(
    cx: &Context,
    lane: Lane,
    mut handle: impl FnMut(&Queued) -> Result<Progress>,
) -> Result<()> {
    let journal = cx.journal()?;
    while let Some(item) = journal.next_runnable(lane)? {
        let progress = if item.heavy && power::on_battery() {
            Ok(Progress::Held { why: "on battery".to_owned(), retry: Span::minutes(2) })
        } else {
            handle(&item)
        };
        crate::logs::trim_if_written(cx);
        if process::interrupted() {
            break;
        }
        settle(journal, &item, progress)?;
    }
    Ok(())
}

fn settle(journal: &Journal, item: &Queued, progress: Result<Progress>) -> Result<()> {
    let (lane, cause) = (item.lane.name(), format!("failing:{}", item.lane.name()));
    match progress {
        Ok(Progress::Done) => {
            journal.complete(item)?;
            if !journal.queue()?.iter().any(|it| it.lane == item.lane && it.failures >= LASTING) {
                journal.resolve(&cause)?;
            }
        }
        Ok(Progress::Held { why, retry }) => {
            journal.postpone(item, &why, retry.max(Span::seconds(1)), item.failures)?;
        }
        Err(error) if crate::journal::is_damage(&error) => return Err(error),
        Err(error) => {
            let (why, failures) = (outcome::in_one_line(&error), item.failures + 1);
            journal.postpone(item, &why, back_off(failures), failures)?;
            journal.record(
                EventType::WorkFailed,
                Status::Error,
                &json!({ "lane": lane, "key": item.key, "error": why }),
            )?;
            if failures >= LASTING {
                let message = format!("background {lane} work keeps failing: {why}");
                let alert = NewAlert::new(
                    cause,
                    Priority::P2,
                    message,
                    "fix the cause, then run `jarvis wait`",
                );
                // A P1 about failed deliveries would only be one more delivery to fail.
                journal.raise(&if item.lane == Lane::Notify { alert.steady() } else { alert })?;
            }
        }
    }
    Ok(())
}

fn back_off(failures: u32) -> Span {
    Span::minutes(1 << failures.saturating_sub(1).min(6)).min(Span::hours(1))
}

/// A context for the work tree that queued an item, or for this one if that is gone.
pub(super) fn context_for(cx: &Context, item: &Queued) -> Result<Context> {
    if item.worktree == cx.repo.worktree_id() {
        return cx.at(cx.repo.root());
    }
    let worktrees = cx.repo.worktrees()?;
    let own = worktrees.iter().find(|worktree| worktree.id == item.worktree);
    cx.at(own.map_or(cx.repo.root(), |worktree| &worktree.root))
}

fn handle(cx: &Context, item: &Queued) -> Result<Progress> {
    let cx = &context_for(cx, item)?;
    match item.lane {
        Lane::Review => commits::review(cx, item).map(|_| Progress::Done),
        Lane::Model => crate::model_review::work(cx, item, |summary, body| {
            monitor::notify_desktop(cx, summary, body);
        }),
        Lane::Gate => gate::scheduler::work(cx, item),
        Lane::Deploy => gate::deploy::work(cx, item),
        Lane::Job => supervise::proactive::run_job(cx, item),
        Lane::Health => supervise::proactive::run_health(cx, monitor::health::check_and_fix),
        Lane::Pass => supervise::proactive::run_pass(cx, item, monitor::health::check_and_fix),
        Lane::Loop => supervise::loops::work(cx, item),
        Lane::Notify => monitor::deliver(cx, item),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn back_off_doubles_up_to_an_hour() {
        let minutes = [1, 2, 3, 7, 500].map(|failures| back_off(failures).as_secs() / 60);
        assert_eq!(minutes, [1, 2, 4, 60, 60]);
    }
}
