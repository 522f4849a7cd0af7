//! Building, restarting and checking what passed its gates. This file decides when.

mod attempt;
mod folder;
mod in_folder;
mod in_work_tree;
mod record;
mod restarts;
mod steps;

use anyhow::{Result, bail};

pub use attempt::{Deployment, Urge};
pub use restarts::{RestartWatch, is_restarting};

use self::folder::Folder;
use super::owed;
use super::policy;
use super::report::Report;
use super::trial::{Asker, Trial};
use super::verdicts::{self, Route};
use crate::clock::{self, Span};
use crate::context::Context;
use crate::git::{Branch, Oid};
use crate::journal::Journal;
use crate::journal::gates::{BranchDeploy, BranchGate, DeployState, GateState};
use crate::journal::queue::{Lane, Order, Progress, Queued};
use crate::outcome::problem;

fn record_for(branch: &str, tip: &Oid) -> BranchDeploy {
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

pub(super) fn baseline(journal: &Journal, branch: &str, tip: &Oid) -> Result<()> {
    let (state, last_good) = (DeployState::Baseline, Some(tip.clone()));
    journal.set_branch_deploy(&BranchDeploy { state, last_good, ..record_for(branch, tip) })
}

fn is_open(state: DeployState) -> bool {
    matches!(state, DeployState::Waiting | DeployState::Held | DeployState::Running)
}

/// Notes a branch's tip, and says whether a deploy is owed for it.
pub(super) fn observe(journal: &Journal, branch: &str, tip: &Oid, deploys: bool) -> Result<bool> {
    let known = journal.branch_deploy(branch)?;
    if let Some(known) = known.as_ref().filter(|it| it.commit == *tip) {
        // The branch may have been checked out, so the deploy is queued afresh and tried at once.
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

fn awaiting(journal: &Journal, gate: &BranchGate) -> Result<Option<BranchDeploy>> {
    Ok(journal.branch_deploy(&gate.branch)?.filter(|it| it.commit == gate.tip && is_open(it.state)))
}

pub(super) fn is_awaited(journal: &Journal, gate: &BranchGate) -> Result<bool> {
    Ok(awaiting(journal, gate)?.is_some())
}

/// Moves a deploy that waits for these gates along.
pub(super) fn follow(cx: &Context, gate: &BranchGate) -> Result<()> {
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

pub(super) fn forget(journal: &Journal, branch: &str) -> Result<()> {
    journal.resolve(&hold_cause(branch))?;
    journal.resolve(&failure_cause(branch))?;
    journal.withdraw(Lane::Deploy, branch)
}

fn not_checked_out(branch: &str) -> String {
    format!("{branch} is not checked out; switch to it, or set redeploy.dir")
}

fn hold_cause(branch: &str) -> String {
    format!("deploy-held:{branch}")
}

fn failure_cause(branch: &str) -> String {
    format!("deploy:{branch}")
}

/// The handler of the deploy lane.
pub fn work(cx: &Context, item: &Queued) -> Result<Progress> {
    let worktrees = cx.repo.worktrees()?;
    let home = owed::home_of(&item.key, &worktrees);
    let deployment = owed::at_home(cx, home, |cx| attempt::run(cx, &item.key, Urge::Owed))?;
    if crate::process::interrupted() {
        bail!("the deploy of {} was interrupted", item.key);
    }
    let Some(deployment) = deployment else {
        // It is queued again as soon as the branch has something to deploy.
        cx.journal()?.resolve(&hold_cause(&item.key))?;
        return owed::look_again(cx.journal()?).map(|()| Progress::Done);
    };
    // Only a new tip, or a new run of the gates, can change anything for a tip that has failed.
    let has_failed =
        cx.journal()?.branch_gate(&item.key)?.is_some_and(|it| it.state == GateState::Failed);
    Ok(match deployment.state {
        DeployState::Held if !has_failed => {
            Progress::Held { why: deployment.detail, retry: Span::seconds(50) }
        }
        _ => Progress::Done,
    })
}

/// The checked-out branch if it is protected, and else the one that deploys to a folder.
fn branch_to_deploy(cx: &Context) -> Result<Option<String>> {
    let current = cx.repo.current_branch()?;
    let mut to_folder = Vec::new();
    let mut branches = cx.repo.branches()?;
    branches.sort_by_key(|it| Some(&it.name) != current.as_ref());
    for Branch { name, tip } in branches {
        let config = policy::config_at(cx, &tip);
        // The caller reports a policy that cannot be read.
        if Some(&name) == current.as_ref()
            && config.as_ref().ok().is_none_or(|it| it.protects(&name))
        {
            return Ok(current);
        }
        let dir = config.ok().filter(|it| it.protects(&name)).and_then(|it| it.redeploy?.dir);
        let is_adopted = |dir| Folder::open(cx, &dir, &name).is_ok_and(|it| it.is_adopted());
        to_folder.extend(dir.map(|dir| (is_adopted(dir), name.clone())));
    }
    if to_folder.iter().any(|(is_adopted, _)| *is_adopted) {
        to_folder.retain(|(is_adopted, _)| *is_adopted);
    }
    Ok(if let [(_, only)] = &to_folder[..] { Some(only.clone()) } else { current })
}

/// Gates a protected tip in the foreground, and deploys it if that allows.
pub fn by_hand(cx: &Context, urge: Urge) -> Result<(Report, Deployment)> {
    let branch = branch_to_deploy(cx)?;
    let gate = branch.map(|branch| owed::current(cx, &branch)).transpose()?.flatten();
    let gate = gate.ok_or_else(|| {
        problem("no branch with a commit is checked out", "switch to a protected branch")
    })?;
    let config = policy::config_at(cx, &gate.tip)?;
    if config.is_withheld("redeploy") {
        return Err(problem(
            "[redeploy] is not approved in this clone",
            "run `jarvis trust redeploy`",
        ));
    } else if config.redeploy.is_none() {
        return Err(problem(
            format!("the policy of {} has no [redeploy]", gate.branch),
            "add one to jarvis.toml and commit it",
        ));
    } else if !config.protects(&gate.branch) {
        let remedy = "switch to one that is, or add it to redeploy.branches in jarvis.toml";
        return Err(problem(format!("{} is not a protected branch", gate.branch), remedy));
    }
    if config.redeploy.is_some_and(|it| it.dir.is_none()) {
        cx.repo.work_tree()?;
    }
    let (policy, subject) = owed::case_of(cx, &gate)?;
    let report = Trial { cx, policy: &policy, subject: &subject, asker: Asker::Person }.run()?;
    verdicts::conclude_tip(cx, &report, Route::Manual)?;
    let deployment = attempt::run(cx, &gate.branch, urge)?;
    let deployment = deployment
        .ok_or_else(|| problem("the branch changed meanwhile", "run `jarvis redeploy` again"))?;
    Ok((report, deployment))
}
