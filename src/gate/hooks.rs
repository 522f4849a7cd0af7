//! The gates that can still stop something: a merge, the commit that concludes one, and a push.

use anyhow::Result;

use super::policy::{self, Policy};
use super::report::{Basis, Report};
use super::trial::{Asker, Subject, Trial};
use super::verdicts::{self, Route};
use super::{approval, owed};
use crate::context::Context;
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
    let Some(report) = gate_staged(cx, heads)? else { return Ok(Exit::Passed) };
    if report.exit() != Exit::Passed {
        ui::note(&format!(
            "not committed: mend and stage it, then `git commit`; or undo it with `{undo}`"
        ));
    } else if report.has(Basis::Ran) && cx.repo.staged_tree()? != report.tree {
        return Err(problem(
            "the staged files changed while the gates ran",
            "run `git commit` again",
        ));
    }
    Ok(report.exit())
}

pub fn pre_merge_commit(cx: &Context) -> Result<Exit> {
    let _signals = Interruptible::begin();
    let heads = git::incoming_heads();
    let record = cx.repo.record_merge(&heads)?;
    let report = gate_staged(cx, heads.into_iter().map(|(id, _)| id).collect());
    let exit = report.map(|report| report.map_or(Exit::Passed, |it| it.exit()));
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
            "not merged: undo it with `git merge --abort`; or mend and stage it, then `git commit`",
        );
    }
    exit
}

/// `None` where there is no target: on a detached HEAD, or before the first commit.
fn gate_staged(cx: &Context, incoming: Vec<Oid>) -> Result<Option<Report>> {
    let (Some(branch), Some(tip)) = (cx.repo.current_branch()?, cx.repo.head()?) else {
        return Ok(None);
    };
    let policy = approval::of_target(cx, &tip, &branch)?;
    let subject =
        Subject::merge(cx.repo.staged_tree()?, [tip.clone()].into_iter().chain(incoming).collect());
    let report = Trial { cx, policy: &policy, subject: &subject, asker: Asker::Merge }.run()?;
    show(&report);
    if let Err(error) = verdicts::conclude_arrival(cx, &report, &tip, Route::Merge) {
        ui::warn_of("the verdict was not recorded", &error);
    }
    if report.exit() != Exit::Passed {
        approval::mention_incoming(cx, &policy, &tip, &subject.tree)?;
    }
    Ok(Some(report))
}

/// `updates` is what git gave the hook on its input.
pub fn pre_push(cx: &Context, updates: &str) -> Result<Exit> {
    let mut exit = Exit::Passed;
    for (pushed, branch, remote) in updates.lines().filter_map(branch_update) {
        exit = exit.max(gate_push(cx, &pushed, branch, &remote)?);
    }
    if exit != Exit::Passed {
        ui::note("not pushed: a gated branch leaves only with a tree that passes");
    }
    Ok(exit)
}

/// The commit, the remote branch and its tip, unless the line is about a tag or a deletion.
fn branch_update(line: &str) -> Option<(Oid, &str, Oid)> {
    // The local name comes first, and may hold spaces, as `main@{1 day ago}` does.
    let mut words = line.rsplit(' ');
    let (remote, name) = (words.next()?.parse().ok()?, words.next()?.strip_prefix("refs/heads/")?);
    Some((words.next()?.parse::<Oid>().ok().filter(|id| !id.is_null())?, name, remote))
}

fn gate_push(cx: &Context, pushed: &Oid, branch: &str, remote: &Oid) -> Result<Exit> {
    let local = owed::current(cx, branch)?;
    let landed = local.as_ref().filter(|it| it.tip == *pushed);
    let (policy, subject) = if let Some(gate) = landed {
        owed::case_of(cx, gate)?
    } else {
        // As in `topic:main`, which brings a tree to a target without a merge.
        let remote = cx.repo.find_commit(remote.as_str())?.map(|it| it.id);
        let target = remote.as_ref().or(local.as_ref().map(|it| &it.tip)).unwrap_or(pushed);
        (
            Policy::at(cx, target, branch)?,
            Subject::commit(&cx.repo.commit(pushed.as_str())?, remote),
        )
    };
    if policy.gates.is_empty() {
        return Ok(Exit::Passed);
    }
    approval::remember(cx, &policy);
    let report = Trial { cx, policy: &policy, subject: &subject, asker: Asker::Merge }.run()?;
    show(&report);
    if landed.is_some() && policy::is_watched(&policy.config, branch) {
        verdicts::conclude_tip(cx, &report, Route::Push)?;
    } else {
        verdicts::conclude_arrival(
            cx,
            &report,
            local.as_ref().map_or(pushed, |it| &it.tip),
            Route::Push,
        )?;
    }
    Ok(report.exit())
}

fn show(report: &Report) {
    let mut page = Page::default();
    report.render(&mut page);
    ui::aside(&page);
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn only_an_update_of_a_branch_is_gated(local in "[ -~]+", name in "[!-~]+") {
            let (new, none) = ("a".repeat(40), "0".repeat(40));
            let branch = |line: String| branch_update(&line).map(|it| it.1.to_owned());
            assert_eq!(branch(format!("{local} {new} refs/heads/{name} {none}")), Some(name.clone()));
            assert_eq!(branch(format!("{local} {none} refs/heads/{name} {new}")), None);
            assert_eq!(branch(format!("{local} {new} refs/tags/{name} {none}")), None);
        }
    }
}
