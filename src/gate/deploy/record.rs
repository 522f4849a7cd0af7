//! What is recorded of a deploy: its state, its event and its alert.

use anyhow::Result;
use serde_json::json;

use super::attempt::Attempt;
use crate::gate::deploy_state::{failure_cause, hold_cause};
use crate::gate::report::Verdict;
use crate::gate::runner::{Outcome, Ran};
use crate::gate::scheduler;
use crate::journal::alerts::{NewAlert, Notice, Priority};
use crate::journal::events::{EventType, Status};
use crate::journal::gates::{BranchDeploy, DeployState};
use crate::{clock, outcome};

/// Such as `app.py and 2 more`.
pub(super) fn first_of(paths: &[String]) -> Option<String> {
    let (first, rest) = paths.split_first()?;
    Some(if rest.is_empty() { first.clone() } else { format!("{first} and {} more", rest.len()) })
}

impl Attempt<'_> {
    /// Notes a step, and says whether the deploy may go on. One that is not configured allows it.
    pub(super) fn took(&mut self, step: Option<Ran>) -> bool {
        let passed = step.as_ref().is_none_or(|ran| ran.outcome == Outcome::Passed);
        self.steps.extend(step);
        passed
    }

    pub(super) fn set(&mut self, state: DeployState, detail: &str) -> Result<()> {
        if (self.record.state, &*self.record.detail) != (state, detail) {
            self.record.at = clock::now();
        }
        (self.record.state, self.record.detail) = (state, detail.to_owned());
        let journal = self.cx.journal()?;
        journal.atomically(|| {
            // A newer tip keeps its place in line, and learns what is running.
            let BranchDeploy { branch, commit, last_good, disturbed, .. } = self.record.clone();
            let tip = journal.branch_gate(&branch)?.map(|it| it.tip);
            let newer = journal
                .branch_deploy(&branch)?
                .filter(|it| it.commit != commit && Some(&it.commit) == tip.as_ref());
            journal.set_branch_deploy(&newer.map_or_else(
                || self.record.clone(),
                |it| BranchDeploy { last_good, disturbed, ..it },
            ))
        })
    }

    pub(super) fn hold(&mut self, why: &str, fix: &str) -> Result<()> {
        let (journal, BranchDeploy { branch, commit, .. }) = (self.cx.journal()?, &self.record);
        let message = format!("the deploy of {branch} at {} is held: {why}", commit.short());
        if (self.record.state, &*self.record.detail) != (DeployState::Held, why) {
            journal
                .raise(&NewAlert::new(hold_cause(branch), Priority::P2, message, fix).steady())?;
        }
        self.set(DeployState::Held, why)
    }

    pub(super) fn hold_for(&mut self, error: &anyhow::Error) -> Result<()> {
        let fix = outcome::remedy(error).unwrap_or("fix that, and the deploy goes ahead");
        self.hold(&format!("{error:#}"), fix)
    }

    pub(super) fn begin(&mut self) -> Result<()> {
        self.cx.journal()?.resolve(&hold_cause(&self.record.branch))?;
        self.record.disturbed = true;
        self.cx.journal()?.atomically(|| {
            // A deploy by hand has no place in the queue, and gets one this way in case it is killed.
            scheduler::look_again(self.cx.journal()?)?;
            self.set(DeployState::Running, "")
        })
    }

    pub(super) fn note_interruption(&mut self) -> Result<()> {
        self.set(DeployState::Held, "it was interrupted")
    }

    pub(super) fn succeed(&mut self) -> Result<()> {
        self.record.last_good = Some(self.record.commit.clone());
        self.record.disturbed = false;
        let ungated = (self.verdict == Some(Verdict::Ungated)).then(|| "ungated".to_owned());
        self.finish(DeployState::Deployed, ungated.as_slice())
    }

    /// Notes whether the last good commit is back, and returns the words for it if so.
    pub(super) fn note_restored(&mut self, restored: Option<bool>, verb: &str) -> Option<String> {
        self.record.disturbed = restored != Some(true);
        let good = self.record.last_good.as_ref().filter(|_| !self.record.disturbed)?;
        Some(format!("{verb} {}", good.short()))
    }

    /// `rolled_back` is `None` if no rollback was tried.
    pub(super) fn fail_after_restart(
        &mut self,
        rolled_back: Option<bool>,
        mut notes: Vec<String>,
    ) -> Result<()> {
        notes.extend(self.note_restored(rolled_back, "rolled back to"));
        let state =
            if self.record.disturbed { DeployState::Unhealthy } else { DeployState::RolledBack };
        self.cx.journal()?.atomically(|| {
            self.finish(state, &notes)?;
            rolled_back.map_or(Ok(()), |_| self.send_failure())
        })
    }

    pub(super) fn report_cut_short(&mut self, notes: &[String]) -> Result<()> {
        let cause =
            format!("a deploy of {} was cut short, and its tip is held", self.record.branch);
        let (state, detail) = (self.record.state, self.record.detail.clone());
        self.cx.journal()?.atomically(|| {
            self.raise_failure([cause, self.detail(notes)].join("; ").trim_end_matches("; "))?;
            self.send_failure()?;
            self.set(state, &detail)
        })
    }

    pub(super) fn finish(&mut self, state: DeployState, notes: &[String]) -> Result<()> {
        let (detail, journal) = (self.detail(notes), self.cx.journal()?);
        let ungated = self.verdict == Some(Verdict::Ungated);
        let (branch, commit) = (self.record.branch.clone(), self.record.commit.clone());
        let (kind, status) = match state {
            DeployState::Deployed => (EventType::PostMergeRedeploy, Status::Ok),
            DeployState::BuildFailed => (EventType::PostMergeBuildFail, Status::Error),
            _ => (EventType::PostMergeRedeploy, Status::Warn),
        };
        let summary = match status {
            Status::Ok => {
                format!("deployed {}{}", commit.short(), if ungated { ", ungated" } else { "" })
            }
            _ => format!("{}: {detail}", commit.short()),
        };
        let details = json!({ "branch": branch, "commit": commit, "state": state, "ungated": ungated, "summary": summary });
        journal.atomically(|| {
            journal.record(kind, status, &details)?;
            if state == DeployState::Deployed {
                journal.resolve(&failure_cause(&branch))?;
            } else {
                self.raise_failure(&format!(
                    "the deploy of {branch} at {} failed: {detail}",
                    commit.short()
                ))?;
            }
            self.set(state, &detail)
        })
    }

    fn failed_steps(&self) -> impl Iterator<Item = &Ran> {
        self.steps.iter().filter(|it| it.outcome != Outcome::Passed)
    }

    fn detail(&self, notes: &[String]) -> String {
        let failures = self.failed_steps().map(|it| format!("{} {}", it.name, it.detail));
        failures.chain(notes.iter().cloned()).collect::<Vec<_>>().join("; ")
    }

    fn raise_failure(&self, message: &str) -> Result<()> {
        let log = self.failed_steps().find_map(|it| it.log.as_ref());
        let read = log.map(|it| format!("read {}; ", it.display())).unwrap_or_default();
        let fix = format!("{read}commit a fix, or run `jarvis redeploy`");
        let alert = NewAlert::new(failure_cause(&self.record.branch), Priority::P2, message, fix);
        self.cx.journal()?.raise(&alert).map(drop)
    }

    /// A rollback changes what runs, so it is sent though its alert is not urgent.
    fn send_failure(&self) -> Result<()> {
        let journal = self.cx.journal()?;
        let alert = journal.alert(&failure_cause(&self.record.branch))?;
        alert.map_or(Ok(()), |alert| journal.notify(&Notice::Snapshot(alert)))
    }
}
