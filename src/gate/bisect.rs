//! Finding the commit with which a tip's gates began to fail.

use anyhow::{Result, bail};
use serde::Serialize;

use super::evaluation::{Evaluation, Requester, Subject};
use super::policy::Policy;
use super::report::{GateReport, Verdict, Weight};
use super::runner::Outcome;
use crate::context::Context;
use crate::git::Oid;
use crate::ui;

/// How far back the search goes.
const DEPTH: usize = 4096;

#[derive(Debug, Default, Serialize)]
pub struct Bisection {
    /// `None` if no earlier commit that passes was found.
    pub first_bad: Option<Oid>,
    pub subject: String,
    /// Commits just before it on which the gates could not run. One of them may be to blame.
    pub unjudged: Vec<Oid>,
}

/// Searches the history of a commit that failed, with the gates that it failed.
pub fn run(cx: &Context, failed: &GateReport, tip: &Oid) -> Result<Bisection> {
    let target = cx.repo.branch_tip(&failed.branch)?;
    let source = match &target {
        Some(target) if !cx.repo.is_ancestor(tip, target)? => target,
        _ => tip,
    };
    let mut policy = Policy::at(cx, source, &failed.branch)?;
    let is_failing = |name: &str| {
        let mut gates = failed.gates.iter().filter(|it| it.weight == Weight::Blocking);
        gates.any(|it| it.ran.name == name && it.ran.outcome == Outcome::Failed)
    };
    policy.narrow(|_, name| is_failing(name));
    let passes = |id: &Oid| judge(cx, &policy, id);
    let mut good = cx.journal()?.branch_gate(&failed.branch)?.and_then(|it| it.last_good);
    let (mut found, mut bad) = (Bisection::default(), tip.clone());
    loop {
        let line = cx.repo.mainline(&bad, DEPTH)?;
        let hint = line.iter().position(|id| Some(id) == good.as_ref());
        let Some((first_bad, last_good)) = search(line.len(), hint, |at| passes(&line[at]))? else {
            return Ok(found);
        };
        let culprit = cx.repo.commit(line[first_bad].as_str())?;
        let unjudged = line[first_bad + 1..last_good].to_vec();
        found = Bisection {
            subject: culprit.subject().to_owned(),
            first_bad: Some(culprit.id),
            unjudged,
        };
        // A merge is to blame only if what it brought in passes by itself.
        let mut sides = culprit.parents.into_iter().skip(1);
        bad = loop {
            match sides.next() {
                Some(side) if passes(&side)? == Some(false) => break side,
                Some(_) => {}
                None => return Ok(found),
            }
        };
        good = cx.repo.merge_base(&line[last_good], &bad)?;
    }
}

/// `None` if the gates could not run there.
fn judge(cx: &Context, policy: &Policy, id: &Oid) -> Result<Option<bool>> {
    let commit = cx.repo.commit(id.as_str())?;
    let report = Evaluation {
        cx,
        policy,
        subject: &Subject::commit(&commit, None),
        requester: Requester::Person,
    }
    .run()?;
    if report.was_stopped() {
        bail!("the search was interrupted");
    }
    ui::note(&format!("{} {}: {}", id.short(), commit.subject(), report.summary()));
    Ok(if report.verdict == Verdict::Fail {
        Some(false)
    } else {
        report.is_satisfied().then_some(true)
    })
}

/// In a history of `length`, newest first and failing at 0: the oldest failure and the pass before.
fn search(
    length: usize,
    hint: Option<usize>,
    mut passes: impl FnMut(usize) -> Result<Option<bool>>,
) -> Result<Option<(usize, usize)>> {
    let (mut bad, mut reached) = (0, 0);
    let mut good = loop {
        if reached + 1 >= length {
            return Ok(None);
        }
        reached = hint.filter(|at| *at > reached).unwrap_or((reached * 2).max(1)).min(length - 1);
        match passes(reached)? {
            Some(true) => break reached,
            Some(false) => bad = reached,
            None => {}
        }
    };
    let mut open: Vec<usize> = (bad + 1..good).collect();
    while !open.is_empty() {
        let at = open.remove(open.len() / 2);
        match passes(at)? {
            Some(true) => good = at,
            Some(false) => bad = at,
            None => {}
        }
        open.retain(|at| (bad..good).contains(at));
    }
    Ok(Some((bad, good)))
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn the_oldest_failure_is_found_in_few_runs(length in 1_usize..500, broke in 0_usize..500, hint: Option<u8>) {
            let mut runs = 0;
            let found = search(length, hint.map(usize::from), |at| {
                runs += 1;
                Ok(Some(at > broke))
            });
            assert_eq!(found.unwrap(), (broke + 1 < length).then_some((broke, broke + 1)));
            assert!(runs <= 20);
        }
    }

    #[test]
    fn a_commit_that_cannot_be_judged_stays_in_doubt() {
        let found = search(9, Some(8), |at| Ok((at != 4).then_some(at > 3)));
        assert_eq!(found.unwrap(), Some((3, 5)));
    }
}
