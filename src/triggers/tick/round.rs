//! The watch's round of all work trees.

use std::thread::JoinHandle;

use anyhow::Result;

use super::LONGEST_QUIET;
use super::report::{Action, Ticked};
use crate::clock::{self, Timestamp};
use crate::config::watch::Settings;
use crate::context::Context;
use crate::git::WorkStatus;
use crate::journal::queue::{Lane, Progress};
use crate::review::remarks::{self, Topic};
use crate::state::State;
use crate::triggers::watch::{self, Trigger};
use crate::triggers::{commits, reconcile, worker};
use crate::watch_status::WatchStatus;
use crate::{monitor, ui};

pub struct Round<'a> {
    cx: &'a Context,
    /// git's slowest answer is asked for first, and comes while everything else is looked at.
    status_here: Option<JoinHandle<Result<WorkStatus>>>,
    trigger: Trigger,
    has_checked: bool,
}

impl<'a> Round<'a> {
    pub fn begin(cx: &'a Context, at_once: bool) -> Self {
        let known = WatchStatus::read(&State::peek(&cx.repo.layout()));
        let repo = cx.repo.clone();
        let looks_due = known.is_none_or(|status| status.is_due(clock::now()));
        let status_here = looks_due.then(|| std::thread::spawn(move || repo.status()));
        Self {
            cx,
            status_here,
            trigger: Trigger { at_once, after_commits: false },
            has_checked: false,
        }
    }

    /// Checks each work tree that is due, and returns when each is due next.
    pub fn finish(mut self, ticked: &mut Ticked) -> Result<Vec<Timestamp>> {
        let (cx, settings) = (self.cx, self.cx.watch_settings()?);
        // Gates and deploys are queued at once. Reviews keep to the watch's cadence.
        let worktrees = match ticked.attempt("refs", reconcile::reconcile(cx, LONGEST_QUIET))? {
            Some(worktrees) => worktrees,
            None => cx.repo.worktrees()?,
        };
        let mut wakes = Vec::new();
        for worktree in worktrees {
            if worktree.id == cx.repo.worktree_id() {
                wakes.push(self.visit(cx, &settings, ticked)?);
            } else if let Some(there) = ticked.attempt("watch", cx.at(&worktree.root))? {
                // With no arguments of its own it follows the work tree that the timer runs in.
                let own =
                    there.state()?.exists("args").then(|| there.watch_settings()).transpose()?;
                wakes.push(self.visit(&there, own.as_ref().unwrap_or(&settings), ticked)?);
            }
        }
        Ok(wakes)
    }

    fn visit(
        &mut self,
        there: &Context,
        settings: &Settings,
        ticked: &mut Ticked,
    ) -> Result<Timestamp> {
        let is_here = there.repo.git_dir() == self.cx.repo.git_dir();
        if watch::is_due(there, settings)? {
            if !std::mem::replace(&mut self.has_checked, true) {
                settings.warnings.iter().for_each(|warning| ui::warn(warning));
                self.review_commits(ticked)?;
            }
            let asked = self.status_here.take_if(|_| is_here).and_then(|asked| asked.join().ok());
            let checked = asked.unwrap_or_else(|| there.repo.status()).and_then(|status| {
                let checked = watch::check(there, settings, &status, self.trigger)?;
                monitor::after_watch(there, &status)
                    .unwrap_or_else(|error| ui::warn_of("nothing was collected", &error));
                Ok(checked)
            });
            match ticked.attempt("watch", checked)? {
                Some(checked) => ticked.absorb(checked, is_here),
                // Collecting raises the alert for a repository that git cannot read.
                None => drop(monitor::collect_now(there, monitor::collect::Reuse::Probes)),
            }
        }
        Ok(WatchStatus::read(there.state()?).map_or(clock::now(), |status| status.next_wake))
    }

    fn review_commits(&mut self, ticked: &mut Ticked) -> Result<()> {
        let (cx, journal) = (self.cx, self.cx.journal()?);
        if journal.queue()?.iter().any(|item| item.lane == Lane::Review) {
            let earlier = remarks::waiting(journal)?;
            worker::drain_reviews(cx, |item| {
                if let Some(findings) = commits::review(&worker::context_for(cx, item)?, item)? {
                    ticked.findings.extend(findings);
                    ticked.action = Action::Reviewed;
                    self.trigger.after_commits = true;
                }
                Ok(Progress::Done)
            })?;
            let mut left = remarks::waiting(journal)?;
            left.retain(|remark| remark.topic == Topic::Commit && !earlier.contains(remark));
            ticked.say(left);
        }
        Ok(())
    }
}
