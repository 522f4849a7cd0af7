//! Gates that are asked for: by a person, or by CI.

use std::str::FromStr;

use anyhow::Result;

use super::evaluation::{Evaluation, Requester, Subject};
use super::merge::{self, Candidate, Strategy};
use super::policy::{self, Policy};
use super::report::GateReport;
use super::verdicts::{self, Route};
use super::{approval, scheduler};
use crate::config::{PROJECT_FILE, committed_text};
use crate::context::Context;
use crate::git::{Commit, Oid};
use crate::outcome::problem;
use crate::{text, ui};

/// One of several equal parts of a branch's gates.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let numbers = typed
            .split_once('/')
            .and_then(|(k, n)| k.trim().parse::<usize>().ok().zip(n.trim().parse::<usize>().ok()));
        match numbers {
            Some((number, of)) if (1..=of).contains(&number) => Ok(Self { index: number - 1, of }),
            _ => Err("write it as K/N with K from 1 to N, such as 2/3"),
        }
    }
}

pub struct Request<'a> {
    pub revision: &'a str,
    pub into: Option<&'a str>,
    pub shard: Option<Shard>,
    pub requester: Requester,
}

/// Runs the gates of `target` by the policy of `source`, for `check` and CI. It queues nothing.
///
/// With no `target`, as on a detached HEAD outside CI, the first `[[merge]]` rule is used.
pub fn check(
    cx: &Context,
    subject: &Subject,
    source: &Oid,
    target: Option<&str>,
    requester: Requester,
) -> Result<GateReport> {
    let target = target.map_or_else(|| first_target(cx, source), |it| Ok(it.to_owned()))?;
    let policy = Policy::at(cx, source, &target)?;
    approval::remember(cx, &policy);
    let report = Evaluation { cx, policy: &policy, subject, requester }.run()?;
    verdicts::log(cx.journal()?, &report, Route::Ci)?;
    Ok(report)
}

fn first_target(cx: &Context, source: &Oid) -> Result<String> {
    let config = policy::config_at(cx, source)?;
    Ok(config.merge.first().and_then(|rule| rule.into.first()).unwrap_or("main").to_owned())
}

/// The branch whose gates a revision gets when none is named.
pub(super) fn target_for(cx: &Context, revision: &str, commit: &Commit) -> Result<String> {
    let is_branch = cx.repo.branch_tip(revision)?.as_ref() == Some(&commit.id);
    if is_branch && policy::is_watched(&policy::config_at(cx, &commit.id)?, revision) {
        return Ok(revision.to_owned());
    }
    cx.repo.current_branch()?.map_or_else(|| first_target(cx, &commit.id), Ok)
}

/// `None` means that the shard has no gates, though the branch has.
pub fn run(cx: &Context, request: &Request<'_>) -> Result<Option<GateReport>> {
    let commit = cx.repo.commit(request.revision)?;
    let branch = request
        .into
        .map_or_else(|| target_for(cx, request.revision, &commit), |it| Ok(it.to_owned()))?;
    let tip = match (cx.repo.branch_tip(&branch)?, request.into) {
        (Some(tip), _) => tip,
        (None, None) => commit.id.clone(),
        // CI often has the target only as a remote branch.
        (None, Some(_)) => match cx.repo.resolve(&format!("refs/remotes/origin/{branch}"))? {
            Some(tip) => tip,
            None => merge::tip_of(&cx.repo, &branch)?,
        },
    };
    let (source, subject) = case(cx, &commit, &tip, request.into.is_some())?;
    let mut policy = Policy::at(cx, &source, &branch)?;
    approval::remember(cx, &policy);
    mention_uncommitted_policy(cx, &source)?;
    if let Some(Shard { index, of }) = request.shard.filter(|_| !policy.gates.is_empty()) {
        policy.narrow(|at, _| at % of == index);
        if policy.gates.is_empty() {
            return Ok(None);
        }
    }
    let settles = commit.id == tip && request.shard.is_none();
    let known = if settles { scheduler::current(cx, &branch)? } else { None };
    let report =
        Evaluation { cx, policy: &policy, subject: &subject, requester: request.requester }
            .run()?;
    if known.is_some() && (policy::is_watched(&policy.config, &branch) || report.is_satisfied()) {
        verdicts::conclude_tip(cx, &report, Route::Manual)?;
    } else {
        verdicts::log(cx.journal()?, &report, Route::Manual)?;
    }
    Ok(Some(report))
}

/// Whose policy applies, and to which tree.
fn case(cx: &Context, commit: &Commit, tip: &Oid, merged: bool) -> Result<(Oid, Subject)> {
    let alone = Subject::commit(commit, None);
    if cx.repo.is_ancestor(&commit.id, tip)? {
        return Ok((commit.id.clone(), alone));
    } else if !merged {
        return Ok((tip.clone(), alone));
    }
    let subject = match merge::candidate(&cx.repo, tip, commit.clone(), Strategy::Either)? {
        Candidate::Nothing | Candidate::Existing(_) => Subject::commit(commit, Some(tip.clone())),
        Candidate::New { tree, parents } => Subject::merge(tree, parents),
        Candidate::Conflicts(paths) => {
            let cause =
                format!("the merge would conflict in {}", text::shorten(&paths.join(", "), 400));
            return Err(problem(cause, "merge the target into the branch first"));
        }
    };
    Ok((tip.clone(), subject))
}

/// Someone who is trying out an edit to the policy would otherwise wonder why it has no effect.
fn mention_uncommitted_policy(cx: &Context, source: &Oid) -> Result<()> {
    let committed = committed_text(&cx.repo, source, PROJECT_FILE)?;
    let typed = text::read_typed(&cx.repo.root().join(PROJECT_FILE)).ok().flatten();
    if committed.zip(typed).is_some_and(|(committed, typed)| committed != typed) {
        ui::note(&format!(
            "using the {PROJECT_FILE} of {}; the work tree's differs",
            source.short()
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_shard_is_one_of_its_whole(number in 0_usize..6, of in 0_usize..6, noise in "[^/]*") {
            assert_eq!(format!("{number}/{of}").parse::<Shard>().is_ok(), 1 <= number && number <= of);
            assert!(noise.parse::<Shard>().is_err());
        }
    }
}
