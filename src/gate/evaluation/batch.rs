//! Running gates side by side, and one at a time where that is the way to tell who rewrote a file.

use std::path::Path;

use anyhow::{Result, anyhow};

use super::rewrites::{self, Edits};
use super::{Evaluation, is_isolated};
use crate::config::gates::Gate;
use crate::gate::runner::{self, Outcome, Ran, Runner, Task};
use crate::gate::workspace::Workspace;
use crate::git::{self, Oid, Repo};

pub(super) struct Job<'a> {
    pub gate: &'a Gate,
    pub task: Task,
}

pub(super) struct Batch<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub checkout: &'a Path,
    pub runner: &'a Runner<'a>,
}

impl Batch<'_> {
    /// Each job comes after those that it needs, and the results are in the same order.
    pub fn run(&self, jobs: &[Job<'_>], workspace: &Workspace<'_>) -> Vec<Ran> {
        let in_place: Vec<_> = jobs.iter().filter(|job| !is_isolated(job.gate)).collect();
        // The work tree cannot be put back for a second try.
        if in_place.len() > 1 && in_place.iter().any(|job| job.gate.frozen) {
            return self.one_at_a_time(jobs);
        }
        let results = self.together(jobs);
        let is_suspect =
            |(job, ran): &(&Job<'_>, &Ran)| is_isolated(job.gate) && !ran.rewrote.is_empty();
        if jobs.iter().zip(&results).filter(is_suspect).count() < 2
            || results.iter().any(|ran| ran.stopped)
        {
            return results;
        }
        // The others may have read the rewritten files, so their results are void as well.
        match self.evaluation.prepare(workspace, self.runner) {
            Some(failure) => jobs
                .iter()
                .map(|job| Ran { name: job.task.name.clone(), ..failure.clone() })
                .collect(),
            None => self.one_at_a_time(jobs),
        }
    }

    /// A rewritten file is charged to every gate that ran in its folder.
    fn together(&self, jobs: &[Job<'_>]) -> Vec<Ran> {
        let places = [true, false].into_iter();
        let used = places.filter(|place| jobs.iter().any(|job| is_isolated(job.gate) == *place));
        let before: Vec<_> = used.map(|isolated| (isolated, self.edits(isolated))).collect();
        let tasks: Vec<Task> = jobs.iter().map(|job| job.task.clone()).collect();
        let mut results = self.runner.run(&tasks);
        for (isolated, before) in before {
            let rewritten = before.and_then(|before| Ok(self.edits(isolated)?.since(&before)));
            let all = jobs.iter().zip(&mut results);
            for (job, ran) in all.filter(|(job, _)| is_isolated(job.gate) == isolated) {
                rewrites::charge(ran, job.gate, &rewritten);
            }
        }
        results
    }

    fn one_at_a_time(&self, jobs: &[Job<'_>]) -> Vec<Ran> {
        let tasks: Vec<Task> = jobs.iter().map(|job| job.task.clone()).collect();
        let mut results: Vec<Option<Ran>> = vec![None; jobs.len()];
        let start = jobs.iter().any(|job| is_isolated(job.gate)).then(|| self.checkout_head());
        for (at, job) in jobs.iter().enumerate() {
            let name = &job.task.name;
            // Unless it is frozen, a gate may build on what those that it needs wrote.
            let needs_the_tree = is_isolated(job.gate)
                && (job.gate.frozen || job.gate.needs.is_empty())
                && results.iter().flatten().any(|ran| !ran.rewrote.is_empty());
            let is_stopped = results.iter().flatten().any(|ran| ran.stopped);
            results[at] = if is_stopped {
                Some(Ran {
                    stopped: true,
                    ..Ran::without_running(name, Outcome::Error, "was not started")
                })
            } else if let Some(need) = runner::unmet(&job.task, &tasks, &results) {
                Some(Ran::without_running(name, Outcome::Skipped, format!("needs {need}")))
            } else if let Some(start) = start.as_ref().filter(|_| needs_the_tree)
                && let Err(error) = self.restore(start)
            {
                Some(Ran::without_running(
                    name,
                    Outcome::Error,
                    format!("could not run: {error:#}"),
                ))
            } else {
                self.together(std::slice::from_ref(job)).pop()
            };
        }
        results.into_iter().flatten().collect()
    }

    fn edits(&self, isolated: bool) -> Result<Edits> {
        let tree = &self.evaluation.subject.tree;
        if isolated {
            Edits::in_folder(self.checkout, tree)
        } else {
            Edits::of(&self.evaluation.cx.repo, tree)
        }
    }

    fn checkout_head(&self) -> Result<Oid> {
        Ok(Repo::open(self.checkout)?.commit("HEAD")?.id)
    }

    fn restore(&self, start: &Result<Oid>) -> Result<()> {
        git::restore_tracked(self.checkout, start.as_ref().map_err(|error| anyhow!("{error:#}"))?)
    }
}
