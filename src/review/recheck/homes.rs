//! Which branch holds the commit of each finding, at a cost that follows the branches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use crate::clock::Span;
use crate::context::Context;
use crate::git::Oid;
use crate::journal::Fact;
use crate::journal::findings::Stored;

/// How much older than its parent a commit may be dated and still be found at the first try.
const CLOCK_SKEW: Span = Span::hours(24);
/// How many commits are remembered beyond those that were asked about.
const MOST_SPARE: usize = 1000;

#[derive(Clone, Debug)]
pub enum Home {
    /// In HEAD's history.
    Here,
    /// On another branch, or under the detached HEAD of another work tree.
    Elsewhere { tip: Oid, branch: Option<String> },
}

/// A commit that nothing holds, as after an amend, has no entry.
pub fn of(cx: &Context, head: Option<&Oid>, findings: &[Stored]) -> Result<HashMap<Oid, Home>> {
    let repo = &cx.repo;
    let mut homes = HashMap::new();
    for commit in findings.iter().filter_map(|it| it.seen.commit.as_ref()) {
        if !homes.contains_key(commit) && repo.resolve(commit.as_str())?.is_some() {
            homes.insert(commit.clone(), Home::Here);
        }
    }
    if homes.keys().all(|commit| Some(commit) == head) {
        return Ok(homes);
    }
    let mut outside = BTreeSet::from_iter(repo.commits_between(head, homes.keys())?);
    outside.retain(|commit| homes.remove(commit).is_some());
    if outside.is_empty() {
        return Ok(homes);
    }
    let (journal, tips) = (cx.journal()?, tips(cx)?);
    let mut names = HashMap::new();
    names.extend(tips.iter().rev().map(|(tip, name)| (tip, name)));
    // A commit with no holder is one for which all of history has been searched in vain.
    let known: BTreeMap<Oid, Option<Oid>> = journal.fact(Fact::FindingHolders)?.unwrap_or_default();
    let mut holders = known.clone();
    holders.retain(|_, tip| tip.as_ref().is_none_or(|tip| names.contains_key(tip)));
    let tips: Vec<&Oid> = tips.iter().map(|(tip, _)| tip).collect();
    let mut lost = outside.clone();
    lost.retain(|commit| holders.get(commit).is_none_or(Option::is_none));
    let dates = lost.iter().map(|it| Ok(repo.commit(it.as_str())?.authored));
    if let Some(oldest) = dates.collect::<Result<Vec<_>>>()?.into_iter().min() {
        let mut found = repo.holders(&lost, &tips, head, Some(oldest - CLOCK_SKEW))?;
        lost.retain(|commit| !found.contains_key(commit) && !holders.contains_key(commit));
        if !lost.is_empty() {
            found.extend(repo.holders(&lost, &tips, head, None)?);
        }
        holders.extend(lost.into_iter().map(|commit| (commit, None)));
        holders.extend(found.into_iter().map(|(commit, tip)| (commit, Some(tip))));
    }
    for commit in &outside {
        if let Some(Some(tip)) = holders.get(commit) {
            let branch = names.get(tip).and_then(|name| (*name).clone());
            homes.insert(commit.clone(), Home::Elsewhere { tip: tip.clone(), branch });
        }
    }
    if holders.len() > outside.len() + MOST_SPARE {
        holders.retain(|commit, _| outside.contains(commit));
    }
    if holders != known {
        // It only saves time, so a journal that cannot be written still gives an answer.
        let _ = journal.set_fact(Fact::FindingHolders, &holders);
    }
    Ok(homes)
}

/// Each branch's tip with its name, and then the detached HEADs of the person's work trees.
fn tips(cx: &Context) -> Result<Vec<(Oid, Option<String>)>> {
    let cache = cx.cache().and_then(|it| Ok(it.canonicalize()?)).ok();
    let worktrees = cx.repo.worktrees()?.into_iter();
    let theirs = worktrees.filter(|it| cache.as_ref().is_none_or(|own| !it.root.starts_with(own)));
    let branches = cx.repo.branches()?.into_iter().map(|it| (it.tip, Some(it.name)));
    Ok(branches.chain(theirs.filter_map(|it| Some((it.head?, None)))).collect())
}

/// Leaves out the findings of commits that only another branch or work tree holds.
pub fn drop_other_branches(cx: &Context, findings: &mut Vec<Stored>) -> Result<()> {
    if findings.iter().any(|it| it.seen.commit.is_some()) {
        let homes = of(cx, cx.repo.head()?.as_ref(), findings)?;
        findings.retain(|it| {
            let home = it.seen.commit.as_ref().and_then(|commit| homes.get(commit));
            !matches!(home, Some(Home::Elsewhere { .. }))
        });
    }
    Ok(())
}

/// Sets `branch` in the findings that come from another branch than the one checked out here.
pub fn name_branches(cx: &Context, findings: &mut [Stored]) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    let (homes, here) = (of(cx, cx.repo.head()?.as_ref(), findings)?, cx.repo.worktree_id());
    let in_other_work = |it: &Stored| it.seen.commit.is_none() && it.seen.worktree != here;
    let worktrees =
        if findings.iter().any(in_other_work) { cx.repo.worktrees()? } else { Vec::new() };
    for stored in findings {
        stored.finding.branch = match stored.seen.commit.as_ref().and_then(|it| homes.get(it)) {
            Some(Home::Elsewhere { branch, .. }) => branch.clone(),
            _ if in_other_work(stored) => {
                let worktree = worktrees.iter().find(|it| it.id == stored.seen.worktree);
                worktree.and_then(|it| it.branch.clone())
            }
            _ => None,
        };
    }
    Ok(())
}
