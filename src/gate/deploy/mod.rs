//! Building, restarting and checking what passed its gates. This file decides when.

mod attempt;
mod folder;
mod in_folder;
mod in_work_tree;
mod record;
mod restarts;
mod steps;

use anyhow::{Result, bail};

pub use attempt::{DeployTrigger, Deployment};
pub use restarts::{RestartWatch, is_restarting};

use self::folder::Folder;
use super::deploy_state::hold_cause;
use super::evaluation::{Evaluation, Requester};
use super::policy;
use super::report::GateReport;
use super::scheduler;
use super::verdicts::{self, Route};
use crate::clock::Span;
use crate::context::Context;
use crate::git::Branch;
use crate::journal::gates::{DeployState, GateState};
use crate::journal::queue::{Progress, Queued};
use crate::outcome::problem;

/// The handler of the deploy lane.
pub fn work(cx: &Context, item: &Queued) -> Result<Progress> {
    let worktrees = cx.repo.worktrees()?;
    let home = scheduler::home_of(&item.key, &worktrees);
    let deployment =
        scheduler::at_home(cx, home, |cx| attempt::run(cx, &item.key, DeployTrigger::Queued))?;
    if crate::process::interrupted() {
        bail!("the deploy of {} was interrupted", item.key);
    }
    let Some(deployment) = deployment else {
        // It is queued again as soon as the branch has something to deploy.
        cx.journal()?.resolve(&hold_cause(&item.key))?;
        return scheduler::look_again(cx.journal()?).map(|()| Progress::Done);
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
pub fn by_hand(cx: &Context, trigger: DeployTrigger) -> Result<(GateReport, Deployment)> {
    let branch = branch_to_deploy(cx)?;
    let gate = branch.map(|branch| scheduler::current(cx, &branch)).transpose()?.flatten();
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
    let (policy, subject) = scheduler::case_of(cx, &gate)?;
    let report =
        Evaluation { cx, policy: &policy, subject: &subject, requester: Requester::Person }
            .run()?;
    verdicts::conclude_tip(cx, &report, Route::Manual)?;
    let deployment = attempt::run(cx, &gate.branch, trigger)?;
    let deployment = deployment
        .ok_or_else(|| problem("the branch changed meanwhile", "run `jarvis redeploy` again"))?;
    Ok((report, deployment))
}
