//! Which branch holds the commit of each finding, at a cost that follows the branches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use crate::context::Context;
use crate::git::Oid;
use crate::journal::Fact;
use crate::journal::findings::Stored;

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
    let known: BTreeMap<Oid, Oid> = journal.fact(Fact::FindingHolders)?.unwrap_or_default();
    let mut holders = known.clone();
    holders.retain(|_, tip| tips.contains_key(tip));
    for commit in &outside {
        if !holders.contains_key(commit)
            && let Some(tip) = holder(cx, commit, &tips)?
        {
            for held in repo.commits_between(head, [&tip])? {
                if outside.contains(&held) {
                    holders.entry(held).or_insert_with(|| tip.clone());
                }
            }
        }
        if let Some(tip) = holders.get(commit) {
            let branch = tips.get(tip).cloned().flatten();
            homes.insert(commit.clone(), Home::Elsewhere { tip: tip.clone(), branch });
        }
    }
    if holders != known {
        // It only saves time, so a journal that cannot be written still gives an answer.
        let _ = journal.set_fact(Fact::FindingHolders, &holders);
    }
    Ok(homes)
}

/// Each branch's tip with its name, and the detached HEADs of the person's work trees.
fn tips(cx: &Context) -> Result<BTreeMap<Oid, Option<String>>> {
    let cache = cx.cache().and_then(|it| Ok(it.canonicalize()?)).ok();
    let worktrees = cx.repo.worktrees()?.into_iter();
    let theirs = worktrees.filter(|it| cache.as_ref().is_none_or(|own| !it.root.starts_with(own)));
    let mut tips: BTreeMap<_, _> = theirs.filter_map(|it| Some((it.head?, None))).collect();
    tips.extend(cx.repo.branches()?.into_iter().rev().map(|it| (it.tip, Some(it.name))));
    Ok(tips)
}

fn holder(cx: &Context, commit: &Oid, tips: &BTreeMap<Oid, Option<String>>) -> Result<Option<Oid>> {
    if let Some(tip) = cx.repo.tips_holding(commit)?.into_iter().next() {
        return Ok(Some(tip));
    }
    for (tip, _) in tips.iter().filter(|(_, branch)| branch.is_none()) {
        if cx.repo.is_ancestor(commit, tip)? {
            return Ok(Some(tip.clone()));
        }
    }
    Ok(None)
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
