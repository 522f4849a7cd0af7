//! The gates and deploys that are pending for tips which no hook could stop.

mod decide;

use std::collections::HashMap;

use anyhow::{Result, bail};

use self::decide::{Tip, Waits, successor};
use super::deploy_state;
use super::evaluation::{Evaluation, Requester, Subject};
use super::policy::{self, Policy};
use super::report::GateReport;
use super::verdicts::{self, Route};
use crate::clock::{self, Span};
use crate::context::{Context, config_files};
use crate::git::{Branch, Oid, Worktree};
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::gates::{BranchGate, GateState};
use crate::journal::queue::{Lane, Order, Progress, Queued};
use crate::{digest, files, outcome, process};

/// How long a branch must stay put before a gate that nothing waits for starts.
const QUIET: Span = Span::minutes(2);
/// How the reason starts for which a tip with an unreadable policy stays in the queue.
const UNREADABLE: &str = "could not judge: ";

/// A branch whose tip differs from the last one that the journal saw.
#[derive(Clone, Debug)]
pub struct Movement {
    pub branch: String,
    pub to: Oid,
    /// False if the new tip was merely pulled or fetched.
    pub made_here: bool,
}

/// Notes the tips that exist at installation. Nothing is pending for them.
pub fn baseline(cx: &Context, branches: &[Branch]) -> Result<()> {
    let journal = cx.journal()?;
    journal.atomically(|| {
        for Branch { name, tip } in branches {
            // A command that was run before the installation may have left a record of an older tip.
            if journal.branch_gate(name)?.is_none_or(|known| known.tip != *tip) {
                journal.set_branch_gate(&BranchGate {
                    is_baseline: true,
                    ..successor(None, name, tip, clock::now())
                })?;
                deploy_state::baseline(journal, name, tip)?;
            }
        }
        Ok(())
    })
}

/// Queues what is pending. It is called by every hook's worker and due tick, with or without movements.
pub fn reconcile(
    cx: &Context,
    moved: &[Movement],
    branches: &[Branch],
    worktrees: &[Worktree],
) -> Result<()> {
    let journal = cx.journal()?;
    let situation = situation(cx, branches, worktrees);
    if journal.fact::<String>(Fact::GatesSituation)?.as_ref() == Some(&situation) {
        return Ok(());
    }
    let known = journal.branch_gates()?.into_iter().map(|it| (it.branch.clone(), it));
    let mut known: HashMap<String, BranchGate> = known.collect();
    for Branch { name, tip } in branches {
        let at_rest =
            known.remove(name).is_some_and(|it| it.tip == *tip && it.state != GateState::Undecided);
        if !at_rest || home_of(name, worktrees).is_some() || cx.config_or_default().protects(name) {
            let pulled =
                moved.iter().any(|it| it.branch == *name && it.to == *tip && !it.made_here);
            catch_up(cx, name, !pulled, worktrees)?;
        }
    }
    known.keys().try_for_each(|gone| catch_up(cx, gone, true, worktrees))?;
    journal.set_fact(Fact::GatesSituation, &situation)
}

fn situation(cx: &Context, branches: &[Branch], worktrees: &[Worktree]) -> String {
    let tips = branches.iter().map(|it| format!("{} {}", it.name, it.tip));
    let homes = worktrees.iter().map(|it| format!("{:?} {:?}", it.id, it.branch));
    let configs = worktrees.iter().flat_map(|it| config_files(&it.root, cx.repo.common_dir()));
    let files = configs.map(|(_, path)| path).chain([cx.store().join("approvals")]);
    let stamps = files.map(|it| files::stamp(&it));
    digest::of(tips.chain(homes).chain(stamps))
}

/// Makes the next [`reconcile`] look at everything, even if it finds all as it was.
pub(super) fn look_again(journal: &Journal) -> Result<()> {
    journal.clear_fact(Fact::GatesSituation)
}

pub(super) fn home_of<'a>(branch: &str, worktrees: &'a [Worktree]) -> Option<&'a Worktree> {
    worktrees.iter().find(|it| it.branch.as_deref() == Some(branch))
}

/// Runs `work` with the context of the work tree that has a branch checked out, if one has.
pub(super) fn at_home<T>(
    cx: &Context,
    home: Option<&Worktree>,
    work: impl FnOnce(&Context) -> Result<T>,
) -> Result<T> {
    match home.filter(|home| home.root != cx.repo.root()) {
        Some(home) => work(&cx.at(&home.root)?),
        None => work(cx),
    }
}

/// Brings the journal up to date with one branch, and queues what its tip needs.
pub(super) fn catch_up(
    cx: &Context,
    branch: &str,
    made_here: bool,
    worktrees: &[Worktree],
) -> Result<()> {
    let home = home_of(branch, worktrees);
    at_home(cx, home, |cx| {
        cx.journal()?.atomically(|| match cx.repo.branch_tip(branch)? {
            Some(tip) => observe(cx, &Branch { name: branch.to_owned(), tip }, made_here),
            None => forget(cx.journal()?, branch),
        })
    })
}

fn forget(journal: &Journal, branch: &str) -> Result<()> {
    journal.withdraw(Lane::Gate, branch)?;
    verdicts::forget(journal, branch)?;
    deploy_state::forget(journal, branch)?;
    journal.forget_branch_gates(branch)
}

fn observe(cx: &Context, Branch { name, tip }: &Branch, made_here: bool) -> Result<()> {
    let journal = cx.journal()?;
    let before = journal.branch_gate(name)?;
    let moved = before.as_ref().is_none_or(|it| it.tip != *tip);
    let gate = before
        .clone()
        .filter(|_| !moved)
        .unwrap_or_else(|| successor(before.as_ref(), name, tip, clock::now()));
    if moved {
        journal.set_branch_gate(&gate)?;
        journal.withdraw(Lane::Gate, name)?;
    }
    let stated = policy::usable_at(cx, tip);
    let is_broken = stated.fault.is_some();
    let earlier = is_broken.then(|| policy::last_readable(cx, tip));
    // Without its history, nothing shows that the branch was not watched.
    let is_watched = policy::is_watched(&stated, name)
        || (earlier.as_ref())
            .is_some_and(|it| it.as_ref().ok().is_none_or(|it| policy::is_watched(it, name)));
    let config = earlier.and_then(Result::ok).unwrap_or(stated);
    let deploys = config.redeploy.is_some() && config.protects(name);
    let awaited = deploy_state::observe(journal, name, tip, deploys)?;
    let unresolved = before.is_some_and(|it| {
        matches!(it.state, GateState::Pending | GateState::Failed | GateState::Undecided)
    }) || verdicts::refused_on(journal, name)?.is_some();
    let mut queued = journal.queued(Lane::Gate, name)?;
    let was_unreadable =
        |it: &mut Queued| it.held.as_ref().is_some_and(|it| it.starts_with(UNREADABLE));
    if !is_broken && queued.take_if(was_unreadable).is_some() {
        journal.withdraw(Lane::Gate, name)?;
    }
    let facts = Tip {
        state: gate.state,
        moved,
        made_here,
        is_watched,
        is_broken,
        unresolved,
        awaited,
        queued: queued.map(|item| if item.heavy { Waits::ForQuiet } else { Waits::ForWorker }),
    };
    if !moved && awaited && journal.queued(Lane::Deploy, name)?.is_none() {
        deploy_state::follow(cx, &gate)?;
    }
    if facts.needs_gates() { demand(cx, gate, awaited) } else { Ok(()) }
}

/// Settles a tip from what is known, or else queues its gates.
pub(super) fn demand(cx: &Context, gate: BranchGate, at_once: bool) -> Result<()> {
    let journal = cx.journal()?;
    let order = Order::new(Lane::Gate, &gate.branch, &cx.repo.worktree_id(), &())?;
    match recall(cx, &gate) {
        Ok(Some(report)) => verdicts::conclude_tip(cx, &report, Route::Background),
        Err(error) => {
            // It stays pending, so `wait` names it and a passing fault is tried again.
            journal.enqueue(&order)?;
            verdicts::conclude_unreadable(cx, gate, &error)
        }
        Ok(None) => {
            journal.enqueue(&if at_once { order } else { order.after(QUIET).heavy() })?;
            journal.set_branch_gate(&BranchGate {
                state: GateState::Pending,
                detail: String::new(),
                ..gate
            })
        }
    }
}

/// The report on a tip, if nothing has to run for it.
pub(super) fn recall(cx: &Context, gate: &BranchGate) -> Result<Option<GateReport>> {
    let (policy, subject) = case_of(cx, gate)?;
    Evaluation { cx, policy: &policy, subject: &subject, requester: Requester::Background }.recall()
}

/// A tip that has landed is judged by its own policy.
pub(super) fn case_of(cx: &Context, gate: &BranchGate) -> Result<(Policy, Subject)> {
    let subject = Subject::commit(&cx.repo.commit(gate.tip.as_str())?, gate.base.clone());
    Ok((Policy::at(cx, &gate.tip, &gate.branch)?, subject))
}

/// The journal's record of a branch, brought up to date.
pub(super) fn current(cx: &Context, branch: &str) -> Result<Option<BranchGate>> {
    let known = cx.journal()?.branch_gate(branch)?;
    if known.as_ref().map(|it| &it.tip) == cx.repo.branch_tip(branch)?.as_ref() {
        return Ok(known);
    }
    // With no record at all jarvis may not be installed, and nothing is pending for what it finds.
    if cx.journal()?.branch_gates()?.is_empty() {
        baseline(cx, &cx.repo.branches()?)?;
    }
    catch_up(cx, branch, true, &cx.repo.worktrees()?)?;
    cx.journal()?.branch_gate(branch)
}

/// The handler of the gate lane.
pub fn work(cx: &Context, item: &Queued) -> Result<Progress> {
    let known = cx.journal()?.branch_gate(&item.key)?.map(|it| it.tip);
    let Some(gate) = current(cx, &item.key)?.filter(|it| Some(&it.tip) == known.as_ref()) else {
        return Ok(Progress::Done);
    };
    if !matches!(gate.state, GateState::Pending | GateState::Undecided) {
        return Ok(Progress::Done);
    }
    at_home(cx, home_of(&item.key, &cx.repo.worktrees()?), |cx| judge(cx, gate))
}

fn judge(cx: &Context, gate: BranchGate) -> Result<Progress> {
    let (policy, subject) = match case_of(cx, &gate) {
        Ok(case) => case,
        Err(error) => {
            verdicts::conclude_unreadable(cx, gate, &error)?;
            let why = format!("{UNREADABLE}{}", outcome::in_one_line(&error));
            return Ok(Progress::Held { why, retry: Span::hours(1) });
        }
    };
    let journal = cx.journal()?;
    let overtaken = || {
        journal.branch_gate(&gate.branch).is_ok_and(|now| now.is_none_or(|it| it.tip != gate.tip))
    };
    let evaluation =
        Evaluation { cx, policy: &policy, subject: &subject, requester: Requester::Background };
    let report = loop {
        let report = evaluation.run_unless(&overtaken)?;
        if process::interrupted() {
            bail!("the gates of {} were interrupted", gate.branch);
        } else if overtaken() {
            return Ok(Progress::Done);
        } else if !report.was_stopped() {
            break report;
        }
    };
    verdicts::conclude_tip(cx, &report, Route::Background)?;
    let retry = decide::retry_after(report.verdict, |basis| report.has(basis));
    Ok(retry.map_or(Progress::Done, |retry| Progress::Held { why: report.summary(), retry }))
}
