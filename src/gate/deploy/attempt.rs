//! One try at deploying a tip: whether it may go ahead, and where.

use anyhow::Result;
use serde::Serialize;

use super::folder::Folder;
use super::steps::Steps;
use crate::config::redeploy::Redeploy;
use crate::context::Context;
use crate::gate::deploy_state::{failure_cause, hold_cause, is_open, record_for};
use crate::gate::report::{Basis, Verdict};
use crate::gate::runner::Ran;
use crate::gate::{policy, scheduler};
use crate::git::Oid;
use crate::journal::gates::{BranchDeploy, BranchGate, DeployState, GateState};
use crate::process;
use crate::ui;

/// How much reason there is to deploy. None of it gets past the gates.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DeployTrigger {
    /// Once for each tip.
    Queued,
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
    /// Whether there was reason to deploy. A `dir` with no commands is deployed without any step.
    #[serde(skip)]
    pub was_due: bool,
}

pub(super) struct Attempt<'a> {
    pub cx: &'a Context,
    pub record: BranchDeploy,
    pub steps: Vec<Ran>,
    /// What the gates said, once they allow it.
    pub verdict: Option<Verdict>,
}

/// `None` means that the branch has nothing to deploy.
pub(super) fn run(
    cx: &Context,
    branch: &str,
    trigger: DeployTrigger,
) -> Result<Option<Deployment>> {
    let Some(_alone) =
        ui::wait_for_lock(&cx.lock_file("deploy-steps"), "the deploy that is running")?
    else {
        return Ok(None);
    };
    // The build of a deploy that was killed may still be running.
    process::end_orphans();
    let Some(gate) = scheduler::current(cx, branch)? else { return Ok(None) };
    let known =
        cx.journal()?.branch_deploy(branch)?.unwrap_or_else(|| record_for(branch, &gate.tip));
    let is_done = known.commit == gate.tip
        && match trigger {
            DeployTrigger::Queued => !is_open(known.state),
            DeployTrigger::Asked => known.state == DeployState::Deployed,
            DeployTrigger::Forced => false,
        };
    let mut attempt = Attempt {
        cx,
        record: BranchDeploy { commit: gate.tip.clone(), ..known },
        steps: Vec::new(),
        verdict: None,
    };
    match policy::config_at(cx, &gate.tip) {
        Ok(config) => match config.redeploy.as_ref().filter(|_| config.protects(branch)) {
            Some(settings) => attempt.go(&gate, settings, trigger, is_done)?,
            None => return Ok(None),
        },
        Err(_) if is_done => {}
        Err(error) => attempt.hold_for(&error.context("its policy cannot be read"))?,
    }
    let BranchDeploy { branch, commit, state, detail, .. } = attempt.record;
    Ok(Some(Deployment {
        branch,
        commit,
        state,
        detail,
        steps: attempt.steps,
        was_due: attempt.verdict.is_some(),
    }))
}

impl<'a> Attempt<'a> {
    fn go(
        &mut self,
        gate: &BranchGate,
        settings: &Redeploy,
        trigger: DeployTrigger,
        is_done: bool,
    ) -> Result<()> {
        let opened = settings.dir.as_ref().map(|dir| Folder::open(self.cx, dir, &gate.branch));
        // A folder that is new, or was emptied, lacks what the journal takes to be running.
        let is_in_place = opened.as_ref().is_none_or(|folder| {
            let good = folder.as_ref().ok().and_then(Folder::good);
            good.is_some() && good == self.record.last_good.as_ref()
        });
        if is_done && (is_in_place || trigger == DeployTrigger::Queued) {
            return Ok(());
        } else if trigger == DeployTrigger::Queued && is_in_place && self.is_unaffected(settings) {
            self.cx.journal()?.resolve(&hold_cause(&gate.branch))?;
            self.cx.journal()?.resolve(&failure_cause(&gate.branch))?;
            return self.set(DeployState::Unaffected, "none of redeploy.paths changed");
        }
        let folder = match opened.transpose() {
            Ok(folder) => folder,
            Err(error) => return self.hold_for(&error),
        };
        let is_allowed = self.gates_allow(gate)?;
        match folder {
            None if is_allowed => self.deploy_in_work_tree(settings),
            None => Ok(()),
            Some(mut folder) => {
                if is_allowed {
                    self.deploy_in_folder(settings, &mut folder)?;
                }
                if self.record.state == DeployState::Held && !process::interrupted() {
                    self.undo_unfinished(settings, &mut folder)?;
                }
                Ok(())
            }
        }
    }

    /// The steps, to be run in `folder` or else in the work tree.
    pub fn steps_in<'s>(&self, settings: &'s Redeploy, folder: Option<&Folder>) -> Steps<'s>
    where
        'a: 's,
    {
        let BranchDeploy { branch, commit, last_good, .. } = self.record.clone();
        let place = folder.map_or(self.cx.repo.root(), |it| it.files.root()).to_owned();
        Steps {
            cx: self.cx,
            settings,
            place,
            away_from: folder.map(|it| it.home.clone()),
            branch,
            commit,
            last_good,
        }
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
        match scheduler::recall(self.cx, gate) {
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
                        .map_or(Ok(()), |it| scheduler::demand(self.cx, it, true))
                })?;
            }
        }
        Ok(self.verdict.is_some())
    }
}
