//! One try at deploying a tip: what holds it, and what is recorded of it.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::steps::Steps;
use super::{failure_cause, hold_cause, is_open, record_for};
use crate::config::redeploy::Redeploy;
use crate::context::Context;
use crate::gate::report::{Basis, Verdict};
use crate::gate::runner::{Outcome, Ran};
use crate::gate::{owed, policy, turn};
use crate::git::Oid;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::events::Status;
use crate::journal::gates::{BranchDeploy, BranchGate, DeployState, GateState};
use crate::{clock, process};

/// How much reason there is to deploy. None of it gets past the gates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Urge {
    /// Once for each tip.
    Owed,
    /// Unless this tip is deployed and well.
    Asked,
    Forced,
}

#[derive(Debug, Serialize)]
pub struct Deployment {
    pub branch: String,
    pub commit: Oid,
    pub state: DeployState,
    pub detail: String,
    pub steps: Vec<Ran>,
}

struct Attempt<'a> {
    cx: &'a Context,
    record: BranchDeploy,
    steps: Vec<Ran>,
    /// What the gates said, once they allow it.
    verdict: Option<Verdict>,
}

/// `None` means that this work tree has nothing to deploy for the branch.
pub(super) fn run(cx: &Context, branch: &str, urge: Urge) -> Result<Option<Deployment>> {
    let Some(_alone) =
        turn::await_lock(&cx.lock_file("deploy-steps"), "the deploy that is running")?
    else {
        return Ok(None);
    };
    // The build of a deploy that was killed may still be running.
    process::end_orphans();
    let Some(gate) = owed::current(cx, branch)? else { return Ok(None) };
    let config = policy::config_at(cx, &gate.tip).unwrap_or_default();
    let Some(settings) = config.redeploy.as_ref().filter(|_| config.protects(branch)) else {
        return Ok(None);
    };
    if cx.repo.current_branch()?.as_deref() != Some(branch) {
        return Ok(None);
    }
    let known =
        cx.journal()?.branch_deploy(branch)?.unwrap_or_else(|| record_for(branch, &gate.tip));
    let is_done = known.commit == gate.tip
        && match urge {
            Urge::Owed => !is_open(known.state),
            Urge::Asked => known.state == DeployState::Deployed,
            Urge::Forced => false,
        };
    let mut attempt = Attempt {
        cx,
        record: BranchDeploy { commit: gate.tip.clone(), ..known },
        steps: Vec::new(),
        verdict: None,
    };
    if !is_done && attempt.is_cleared(&gate, settings, urge)? {
        attempt.deploy(settings)?;
    }
    let BranchDeploy { branch, commit, state, detail, .. } = attempt.record;
    Ok(Some(Deployment { branch, commit, state, detail, steps: attempt.steps }))
}

impl Attempt<'_> {
    fn is_cleared(&mut self, gate: &BranchGate, settings: &Redeploy, urge: Urge) -> Result<bool> {
        if self.cx.repo.is_replaying() {
            self.set(DeployState::Held, "a rebase or `git am` is under way")?;
        } else if urge == Urge::Owed && self.is_unaffected(settings) {
            self.cx.journal()?.resolve(&hold_cause(&self.record.branch))?;
            self.set(DeployState::Unaffected, "none of redeploy.paths changed")?;
        } else {
            return Ok(self.gates_allow(gate)? && self.is_clean()?);
        }
        Ok(false)
    }

    fn is_unaffected(&self, settings: &Redeploy) -> bool {
        let running = self
            .record
            .last_good
            .as_ref()
            .filter(|_| !self.record.disturbed && !settings.paths.is_empty());
        let changed =
            running.and_then(|it| self.cx.repo.paths_between(it, &self.record.commit).ok());
        changed.is_some_and(|paths| !paths.iter().any(|path| settings.paths.matches(path)))
    }

    /// The results are asked, not the branch's state: the policy may have changed since.
    fn gates_allow(&mut self, gate: &BranchGate) -> Result<bool> {
        match owed::recall(self.cx, gate) {
            Ok(Some(report)) if report.is_satisfied() => self.verdict = Some(report.verdict),
            Ok(Some(report)) if report.has(Basis::Unapproved) => {
                self.hold(&report.summary(), "run `jarvis trust`")?;
            }
            Ok(Some(report)) => self.hold(&report.summary(), "run `jarvis gate`")?,
            Err(error) => self.hold(&format!("{error:#}"), "run `jarvis gate`")?,
            Ok(None) if gate.state == GateState::Failed => {
                self.set(DeployState::Held, &gate.detail)?;
            }
            Ok(None) if gate.state == GateState::Undecided => {
                self.hold(&gate.detail, "run `jarvis gate`")?;
            }
            Ok(None) => {
                self.set(DeployState::Waiting, "for its gates")?;
                self.cx.journal()?.atomically(|| {
                    let now = self.cx.journal()?.branch_gate(&gate.branch)?;
                    now.filter(|it| it.tip == gate.tip)
                        .map_or(Ok(()), |it| owed::demand(self.cx, it, true))
                })?;
            }
        }
        Ok(self.verdict.is_some())
    }

    fn is_clean(&mut self) -> Result<bool> {
        let edited = self.cx.repo.edited_files()?;
        let Some((first, _)) = edited.first() else { return Ok(true) };
        let others = if edited.len() > 1 {
            format!(" and {} more", edited.len() - 1)
        } else {
            String::new()
        };
        let why = format!("tracked files differ from the gated tree: {first}{others}");
        self.hold(&why, "commit, stash or restore them, and the deploy goes ahead")?;
        Ok(false)
    }

    fn is_overtaken(&self) -> Result<bool> {
        let repo = &self.cx.repo;
        Ok(repo.head()?.as_ref() != Some(&self.record.commit) || repo.is_replaying())
    }

    fn deploy(&mut self, settings: &Redeploy) -> Result<()> {
        if self.is_overtaken()? {
            return self.set(DeployState::Held, "HEAD has moved");
        }
        self.cx.journal()?.resolve(&hold_cause(&self.record.branch))?;
        self.record.disturbed = true;
        self.set(DeployState::Running, "")?;
        let record = self.record.clone();
        let steps = Steps { cx: self.cx, settings, record: &record };
        let built = self.took(steps.build()?);
        if process::interrupted() {
            return self.set(DeployState::Held, "it was interrupted");
        } else if self.is_overtaken()? {
            return self.set(DeployState::Held, "HEAD moved during the build");
        } else if !self.is_clean()? {
            return Ok(());
        } else if !built {
            return self.finish(DeployState::BuildFailed);
        }
        if self.took(steps.restart()?) && self.took(steps.health()?) {
            self.record.last_good = Some(self.record.commit.clone());
            self.record.disturbed = false;
            return self.finish(DeployState::Deployed);
        } else if process::interrupted() {
            return self.set(DeployState::Held, "it was interrupted");
        }
        let rolled_back = steps.rollback()?.is_some_and(|ran| self.took(Some(ran)));
        self.record.disturbed = !rolled_back;
        self.finish(if rolled_back { DeployState::RolledBack } else { DeployState::Unhealthy })
    }

    /// Notes a step, and says whether the deploy may go on. One that is not configured allows it.
    fn took(&mut self, step: Option<Ran>) -> bool {
        let passed = step.as_ref().is_none_or(|ran| ran.outcome == Outcome::Passed);
        self.steps.extend(step);
        passed
    }

    fn set(&mut self, state: DeployState, detail: &str) -> Result<()> {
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

    fn hold(&mut self, why: &str, fix: &str) -> Result<()> {
        let (journal, BranchDeploy { branch, commit, .. }) = (self.cx.journal()?, &self.record);
        let message = format!("the deploy of {branch} at {} is held: {why}", commit.short());
        if (self.record.state, &*self.record.detail) != (DeployState::Held, why) {
            journal
                .raise(&NewAlert::new(hold_cause(branch), Priority::P2, message, fix).steady())?;
        }
        self.set(DeployState::Held, why)
    }

    fn finish(&mut self, state: DeployState) -> Result<()> {
        let failed: Vec<&Ran> =
            self.steps.iter().filter(|it| it.outcome != Outcome::Passed).collect();
        let mut said: Vec<String> =
            failed.iter().map(|it| format!("{} {}", it.name, it.detail)).collect();
        let log = failed.first().and_then(|it| it.log.as_ref()).map(|it| it.display().to_string());
        let ungated = self.verdict == Some(Verdict::Ungated);
        said.extend(match (state, &self.record.last_good) {
            (DeployState::Deployed, _) if ungated => Some("ungated".into()),
            (DeployState::BuildFailed, _) => Some("nothing was restarted".into()),
            (DeployState::RolledBack, Some(good)) => {
                Some(format!("rolled back to {}", good.short()))
            }
            _ => None,
        });
        let (detail, journal) = (said.join("; "), self.cx.journal()?);
        let (branch, commit) = (self.record.branch.clone(), self.record.commit.clone());
        let (kind, status) = match state {
            DeployState::Deployed => ("POST_MERGE_REDEPLOY", Status::Ok),
            DeployState::BuildFailed => ("POST_MERGE_BUILD_FAIL", Status::Error),
            _ => ("POST_MERGE_REDEPLOY", Status::Warn),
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
                let message =
                    format!("the deploy of {branch} at {} failed: {detail}", commit.short());
                let fix = format!(
                    "read {}; commit a repair, or run `jarvis redeploy`",
                    log.unwrap_or_default()
                );
                journal.raise(&NewAlert::new(
                    failure_cause(&branch),
                    Priority::P2,
                    message,
                    fix,
                ))?;
            }
            self.set(state, &detail)
        })
    }
}
