//! Where each branch stands with its deploy, kept in step with its tip and its gates.

use anyhow::Result;

use crate::clock;
use crate::context::Context;
use crate::git::Oid;
use crate::journal::Journal;
use crate::journal::gates::{BranchDeploy, BranchGate, DeployState, GateState};
use crate::journal::queue::{Lane, Order};

pub fn record_for(branch: &str, tip: &Oid) -> BranchDeploy {
    BranchDeploy {
        branch: branch.to_owned(),
        commit: tip.clone(),
        state: DeployState::Waiting,
        detail: String::new(),
        at: clock::now(),
        last_good: None,
        disturbed: false,
    }
}

pub fn baseline(journal: &Journal, branch: &str, tip: &Oid) -> Result<()> {
    let (state, last_good) = (DeployState::Baseline, Some(tip.clone()));
    journal.set_branch_deploy(&BranchDeploy { state, last_good, ..record_for(branch, tip) })
}

pub fn is_open(state: DeployState) -> bool {
    matches!(state, DeployState::Waiting | DeployState::Held | DeployState::Running)
}

/// Notes a branch's tip, and says whether a deploy is pending for it.
pub fn observe(journal: &Journal, branch: &str, tip: &Oid, deploys: bool) -> Result<bool> {
    let known = journal.branch_deploy(branch)?;
    if let Some(known) = known.as_ref().filter(|it| it.commit == *tip) {
        // The branch may have been checked out, so the deploy is queued again and tried at once.
        if known.detail == not_checked_out(branch) {
            journal.withdraw(Lane::Deploy, branch)?;
        }
        return Ok(deploys && is_open(known.state));
    }
    if deploys {
        journal.resolve(&hold_cause(branch))?;
        journal.withdraw(Lane::Deploy, branch)?;
        let (last_good, disturbed) = known.map_or((None, false), |it| (it.last_good, it.disturbed));
        // As after a reset to what is running.
        let is_running = last_good.as_ref() == Some(tip) && !disturbed;
        if is_running {
            journal.resolve(&failure_cause(branch))?;
        }
        let state = if is_running { DeployState::Deployed } else { DeployState::Waiting };
        journal.set_branch_deploy(&BranchDeploy {
            state,
            last_good,
            disturbed,
            ..record_for(branch, tip)
        })?;
        return Ok(!is_running);
    }
    Ok(false)
}

pub fn awaiting(journal: &Journal, gate: &BranchGate) -> Result<Option<BranchDeploy>> {
    Ok(journal.branch_deploy(&gate.branch)?.filter(|it| it.commit == gate.tip && is_open(it.state)))
}

pub fn is_awaited(journal: &Journal, gate: &BranchGate) -> Result<bool> {
    Ok(awaiting(journal, gate)?.is_some())
}

/// Moves a deploy that waits for these gates along.
pub fn follow(cx: &Context, gate: &BranchGate) -> Result<()> {
    let journal = cx.journal()?;
    let Some(deploy) = awaiting(journal, gate)? else { return Ok(()) };
    let order = Order::new(Lane::Deploy, &gate.branch, &cx.repo.worktree_id(), &())?;
    match gate.state {
        GateState::Untested | GateState::Pending => Ok(()),
        GateState::Failed => {
            journal.resolve(&hold_cause(&gate.branch))?;
            journal.withdraw(Lane::Deploy, &gate.branch)?;
            // A deploy that was killed may have to be undone.
            if deploy.disturbed {
                journal.enqueue(&order)?;
            }
            journal.set_branch_deploy(&BranchDeploy {
                state: DeployState::Held,
                detail: gate.detail.clone(),
                ..deploy
            })
        }
        _ => journal.enqueue(&order),
    }
}

pub fn forget(journal: &Journal, branch: &str) -> Result<()> {
    journal.resolve(&hold_cause(branch))?;
    journal.resolve(&failure_cause(branch))?;
    journal.withdraw(Lane::Deploy, branch)
}

pub fn not_checked_out(branch: &str) -> String {
    format!("{branch} is not checked out; switch to it, or set redeploy.dir")
}

pub fn hold_cause(branch: &str) -> String {
    format!("deploy-held:{branch}")
}

pub fn failure_cause(branch: &str) -> String {
    format!("deploy:{branch}")
}
