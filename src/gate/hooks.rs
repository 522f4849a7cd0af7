//! The hooks that can still stop a merge: its own, and that of the commit that concludes it.

use anyhow::Result;

use super::approval;
use super::blockers::{self, Landing};
use super::evaluation::{Evaluation, Requester, Subject};
use super::policy::Policy;
use super::report::{Basis, GateReport};
use super::verdicts::{self, Route};
use crate::context::Context;
use crate::finding;
use crate::git::{self, Oid};
use crate::outcome::{Exit, problem};
use crate::process::{self, Interruptible};
use crate::ui::{self, Page, View};

/// Gates a commit that concludes a merge or a squash. For any other it starts no process.
pub fn pre_commit(cx: &Context) -> Result<Exit> {
    if !cx.repo.is_concluding_merge() {
        return Ok(Exit::Passed);
    }
    let heads = cx.repo.merge_heads();
    let undo = if heads.is_empty() { "git reset --merge" } else { "git merge --abort" };
    let Some(judged) = judge_staged(cx, heads)? else { return Ok(Exit::Passed) };
    if judged.exit != Exit::Passed {
        ui::note(&format!(
            "not committed: fix and stage it, then `git commit`; or undo it with `{undo}`"
        ));
    } else if judged.ran_gates && cx.repo.staged_tree()? != judged.tree {
        return Err(problem(
            "the staged files changed while the gates ran",
            "run `git commit` again",
        ));
    }
    Ok(judged.exit)
}

pub fn pre_merge_commit(cx: &Context) -> Result<Exit> {
    let _signals = Interruptible::begin();
    let heads = git::incoming_heads();
    let record = cx.repo.record_merge(&heads)?;
    let judged = judge_staged(cx, heads.into_iter().map(|(id, _)| id).collect());
    let exit = judged.map(|judged| judged.map_or(Exit::Passed, |it| it.exit));
    if process::interrupted() {
        record.keep();
        ui::note(
            "interrupted with the merge staged: `git commit` gates and concludes it, `git merge --abort` undoes it",
        );
        return Ok(Exit::Undecided);
    }
    if !matches!(exit, Ok(Exit::Passed)) {
        record.keep();
        ui::note(
            "not merged: undo it with `git merge --abort`; or fix and stage it, then `git commit`",
        );
    }
    exit
}

struct Judged {
    exit: Exit,
    tree: Oid,
    ran_gates: bool,
}

/// `None` where there is no target: on a detached HEAD, or before the first commit.
fn judge_staged(cx: &Context, incoming: Vec<Oid>) -> Result<Option<Judged>> {
    let (Some(branch), Some(tip)) = (cx.repo.current_branch()?, cx.repo.head()?) else {
        return Ok(None);
    };
    let tree = cx.repo.staged_tree()?;
    // A pull is never refused for someone else's commit, and may bring the repair of the policy.
    let repaired = |error| {
        let incoming = cx.repo.is_pulling(&incoming).then(|| Policy::at(cx, &tree, &branch).ok());
        incoming.flatten().ok_or(error)
    };
    let policy = approval::of_target(cx, &tip, &branch).or_else(repaired)?;
    let squashed = cx.repo.squashed_commits();
    let landing = Landing {
        branch: &branch,
        onto: &tip,
        incoming: if incoming.is_empty() { &squashed } else { &incoming },
        tree: &tree,
        accepts_policy: false,
    };
    let review = blockers::of_merge(cx, &landing)?;
    let exit = show_blockers("this merge", &review);
    if exit != Exit::Passed {
        approval::mention_incoming(cx, &policy, &tip, &tree)?;
        return Ok(Some(Judged { exit, tree, ran_gates: false }));
    }
    let subject = Subject::merge(tree.clone(), [tip.clone()].into_iter().chain(incoming).collect());
    let report =
        Evaluation { cx, policy: &policy, subject: &subject, requester: Requester::Merge }.run()?;
    show(&report);
    if let Err(error) = verdicts::conclude_arrival(cx, &report, &tip, Route::Merge) {
        ui::warn_of("the verdict was not recorded", &error);
    }
    if report.exit() != Exit::Passed {
        approval::mention_incoming(cx, &policy, &tip, &subject.tree)?;
    }
    Ok(Some(Judged { exit: report.exit(), tree, ran_gates: report.has(Basis::Ran) }))
}

/// Prints a review, unless it has nothing to say, and returns what it means for the hook.
pub(super) fn show_blockers(subject: &str, review: &finding::Report) -> Exit {
    let mut page = Page::default();
    blockers::render(&mut page, subject, review);
    ui::aside(&page);
    review.verdict().exit()
}

pub(super) fn show(report: &GateReport) {
    let mut page = Page::default();
    report.render(&mut page);
    ui::aside(&page);
}
