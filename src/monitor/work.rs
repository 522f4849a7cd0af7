//! The gates, deploys, agents and jobs that are running, are waiting or have failed.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;
use crate::context::Context;
use crate::gate::checkout_lock;
use crate::journal::alerts::Alert;
use crate::journal::gates::DeployState;
use crate::journal::loops::LoopVerdict;
use crate::journal::queue::{Lane, Queued};
use crate::supervise::loops::control;
use crate::supervise::proactive;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    pub activity: Activity,
    /// The branch, the loop or the job. Empty for gates that a person or a hook started.
    pub name: String,
    pub stage: Stage,
    /// What it is doing, what it waits for or what went wrong.
    pub detail: String,
    /// For running gates, when they began.
    pub since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activity {
    Gates,
    Deploy,
    Agent,
    Job,
    /// The model's review.
    Model,
    /// The proactive pass.
    Pass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Running,
    Waiting,
    Failed,
}

impl Work {
    fn new(activity: Activity, name: &str, stage: Stage, detail: impl Into<String>) -> Self {
        Self { activity, name: name.to_owned(), stage, detail: detail.into(), since: None }
    }

    fn queued(activity: Activity, item: &Queued) -> Self {
        Self::new(activity, &item.label(), Stage::Waiting, item.held.as_deref().unwrap_or("queued"))
    }
}

/// A failure that one of `alerts` tells of is left out.
pub fn under_way(cx: &Context, alerts: &[Alert]) -> Result<Vec<Work>> {
    let journal = cx.journal()?;
    let queue = journal.queue()?;
    let is_told = |what: &str, branch: &str| {
        alerts.iter().any(|it| it.cause.split_once(':') == Some((what, branch)))
    };
    let mut all = gates(cx, &queue);
    for it in journal.failing_branches()?.into_iter().filter(|it| !is_told("gate", &it.branch)) {
        if all.iter().all(|again| again.name != it.branch) {
            all.push(Work::new(Activity::Gates, &it.branch, Stage::Failed, it.detail));
        }
    }
    for it in journal.branch_deploys()? {
        let stage = match it.state {
            DeployState::Running => Stage::Running,
            DeployState::Waiting | DeployState::Held => Stage::Waiting,
            DeployState::Baseline | DeployState::Deployed | DeployState::Unaffected => continue,
            _ if is_told("deploy", &it.branch) => continue,
            _ => Stage::Failed,
        };
        let detail = if it.detail.is_empty() { it.commit.short() } else { &it.detail };
        all.push(Work::new(Activity::Deploy, &it.branch, stage, detail));
    }
    // A loop that has a question is listed by that.
    for it in journal.loops()?.iter().filter(|it| !it.verdict.is_over() && it.question.is_none()) {
        let is_at_work = it.verdict == LoopVerdict::Running && control::is_at_work(cx, &it.name)?;
        let stage = if is_at_work { Stage::Running } else { Stage::Waiting };
        all.push(Work::new(Activity::Agent, &it.name, stage, &it.step));
    }
    for (lane, activity) in [(Lane::Job, Activity::Job), (Lane::Model, Activity::Model)] {
        // A lane's worker takes its items in order, and starts as soon as there is one.
        let next = journal.next_runnable(lane)?.map(|it| it.key);
        all.extend(queue.iter().filter(|it| it.lane == lane).map(|it| {
            let is_next = next.as_ref() == Some(&it.key) && it.held.is_none();
            let running = || Work::new(activity, &it.label(), Stage::Running, "");
            if is_next { running() } else { Work::queued(activity, it) }
        }));
    }
    let step = proactive::current_step(&cx.store());
    all.extend(step.map(|step| Work::new(Activity::Pass, "", Stage::Running, step)));
    Ok(all)
}

fn gates(cx: &Context, queue: &[Queued]) -> Vec<Work> {
    let queued = queue.iter().filter(|it| it.lane == Lane::Gate);
    let mut all: Vec<Work> = queued.map(|it| Work::queued(Activity::Gates, it)).collect();
    let Some((tree, since)) = checkout_lock::holder(cx) else { return all };
    let has_tree = |it: &Work| {
        cx.repo
            .find_commit(&format!("refs/heads/{}", it.name))
            .is_ok_and(|tip| tip.is_some_and(|it| it.tree == tree))
    };
    let name = all.iter().position(has_tree).map(|at| all.remove(at).name).unwrap_or_default();
    let detail = format!("on the tree {}", tree.short());
    let running = Work::new(Activity::Gates, &name, Stage::Running, detail);
    all.insert(0, Work { since: Some(since), ..running });
    all
}
