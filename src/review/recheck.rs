//! Closes the findings that the code no longer shows, by looking at their places again.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::change::Change;
use super::engine::{self, Options};
use super::extent::Extent;
use super::ledger::{alert_cause, history_cause};
use crate::context::Context;
use crate::digest;
use crate::finding::{self, Finding, Source};
use crate::git::{Delta, Oid, Side, Tree, WorkStatus};
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::findings::{Sighting, Standing, Stored};

/// Ids of closed findings that are still looked at: a fix not yet committed, a secret in history.
const UNSETTLED: &str = "findings.unsettled";

/// Brings the open findings up to date with the code. With none open it starts no process.
pub fn refresh(cx: &Context) -> Result<()> {
    if watched(cx)?.is_empty() {
        return Ok(());
    }
    let status = if cx.repo.is_bare() { WorkStatus::default() } else { cx.repo.status()? };
    refresh_with(cx, &status)
}

/// Like [`refresh`], for a caller that has already asked git for the status.
pub fn refresh_with(cx: &Context, status: &WorkStatus) -> Result<()> {
    let watched = watched(cx)?;
    // The middle of a rebase shows neither the old code nor the new.
    if watched.is_empty() || cx.repo.is_replaying() {
        return Ok(());
    }
    let (journal, here) = (cx.journal()?, cx.repo.worktree_id());
    let tips = cx.repo.branches()?.into_iter().map(|branch| branch.tip.to_string());
    let ids = watched.iter().map(|it| format!("{}{:?}", it.finding.id, it.seen.commit));
    let stamp = digest::of(tips.chain(ids).chain([cx.repo.work_stamp(status)]));
    let stamp_key = format!("findings.checked.{}", here.0);
    if journal.fact::<String>(&stamp_key)?.as_ref() == Some(&stamp) {
        return Ok(());
    }
    let mut groups: BTreeMap<_, Vec<Stored>> = BTreeMap::new();
    let worktrees = cx.repo.worktrees()?;
    for stored in watched {
        if stored.seen.commit.is_some() || stored.seen.worktree == here {
            groups
                .entry((stored.seen.base.clone(), stored.seen.commit.clone()))
                .or_default()
                .push(stored);
        } else if worktrees.iter().all(|worktree| worktree.id != stored.seen.worktree) {
            journal.set_standing(&stored.finding.id, Standing::Fixed)?;
        }
    }
    let recheck = Recheck { cx, status, work: OnceCell::new() };
    let mut unsettled = BTreeSet::new();
    for group in groups.values() {
        unsettled.extend(recheck.group(group)?);
    }
    journal.set_fact(UNSETTLED, &unsettled)?;
    journal.set_fact(&stamp_key, &stamp)
}

fn watched(cx: &Context) -> Result<Vec<Stored>> {
    let Some(journal) = cx.existing_journal() else { return Ok(Vec::new()) };
    let mut watched = journal.findings(Standing::Open)?;
    for id in journal.fact::<Vec<String>>(UNSETTLED)?.unwrap_or_default() {
        watched.extend(journal.finding(&id)?.filter(|it| it.state == Standing::Fixed));
    }
    Ok(watched)
}

/// The findings that some state of the code shows, by id, each at its place there.
type Showing = HashMap<String, Finding>;

struct Recheck<'a> {
    cx: &'a Context,
    status: &'a WorkStatus,
    work: OnceCell<Extent>,
}

impl Recheck<'_> {
    /// Settles the findings of one change, and returns the ids to go on looking at.
    fn group(&self, group: &[Stored]) -> Result<Vec<String>> {
        let (repo, journal, seen) = (&self.cx.repo, self.cx.journal()?, &group[0].seen);
        let holders =
            seen.commit.as_ref().map(|it| repo.tips_holding(it)).transpose()?.unwrap_or_default();
        let head = self.status.head.as_ref();
        // A commit that was amended or rebased away lives on, if anywhere, in the current branch.
        let tip =
            head.filter(|head| holders.is_empty() || holders.contains(head)).or(holders.first());
        let is_dirty = !self.status.files.is_empty();
        let committed = match tip.filter(|_| seen.commit.is_some() || !is_dirty) {
            Some(tip) => self.showing(group, &Extent::between(repo, None, tip.clone()))?,
            None => Showing::new(),
        };
        let mut current = if is_dirty && tip == head {
            self.showing(group, self.work()?)?
        } else {
            committed.clone()
        };
        if seen.commit.is_none()
            && self.status.files.iter().any(|file| file.staged && file.unstaged)
        {
            current.extend(self.showing(group, &Extent::staged(repo)?)?);
        }
        let commit = if holders.is_empty() && seen.commit.is_some() {
            tip.cloned()
        } else {
            seen.commit.clone()
        };
        let mut unsettled = Vec::new();
        for stored in group {
            let id = &stored.finding.id;
            // A commit that holds a blocking finding still holds it while the fix is uncommitted.
            let shows = current.get(id).or(committed.get(id).filter(|it| it.blocking));
            journal.atomically(|| {
                // A hook may have seen it again, or a person dismissed it, while we were looking.
                let untouched =
                    |now: &Stored| now.state == stored.state && now.seen.commit == seen.commit;
                if !journal.finding(id)?.as_ref().is_some_and(untouched) {
                    return Ok(());
                }
                if let Some(finding) = shows {
                    journal.set_standing(id, Standing::Open)?;
                    let seen = Sighting { commit: commit.clone(), ..stored.seen.clone() };
                    journal.save_findings(std::slice::from_ref(finding), &seen)?;
                } else if self.close(stored, !holders.is_empty())? || committed.contains_key(id) {
                    unsettled.push(id.clone());
                }
                Ok(())
            })?;
        }
        Ok(unsettled)
    }

    /// Closes a finding, and says whether it is a secret that history still holds.
    fn close(&self, stored: &Stored, in_history: bool) -> Result<bool> {
        let (journal, finding) = (self.cx.journal()?, &stored.finding);
        if stored.state == Standing::Open {
            journal.set_standing(&finding.id, Standing::Fixed)?;
        }
        let was_alerted = journal.resolve(&alert_cause(&finding.id))?;
        let Some(commit) =
            stored.seen.commit.as_ref().filter(|_| in_history && finding.rule == "secret")
        else {
            return journal.resolve(&history_cause(&finding.id)).map(|_| false);
        };
        if was_alerted {
            let message = format!(
                "a secret is gone from {} but is still in commit {}",
                finding.path,
                commit.short()
            );
            let fix = format!(
                "rotate it and run `jarvis dismiss {}`, or rewrite that commit",
                finding.id
            );
            journal.raise(
                &NewAlert::new(history_cause(&finding.id), Priority::P2, message, fix).steady(),
            )?;
        }
        Ok(true)
    }

    fn work(&self) -> Result<&Extent> {
        if let Some(work) = self.work.get() {
            return Ok(work);
        }
        let work = Extent::work(&self.cx.repo, self.status)?;
        Ok(self.work.get_or_init(|| work))
    }

    /// Which of a group's findings the right side of `now` shows.
    fn showing(&self, group: &[Stored], now: &Extent) -> Result<Showing> {
        let (by_rule, by_line): (Vec<&Finding>, Vec<&Finding>) =
            group.iter().map(|it| &it.finding).partition(|it| it.source == Source::Rule);
        let mut showing = Showing::new();
        let tree = Tree::new(&now.repo, now.after.clone());
        for finding in by_line {
            showing.extend(by_its_line(finding, &tree)?.map(|it| (it.id.clone(), it)));
        }
        if !by_rule.is_empty() {
            showing.extend(self.by_the_rules(&by_rule, &group[0].seen, now)?);
        }
        let lost = group.iter().filter(|it| !showing.contains_key(&it.finding.id));
        let renamed = after_renames(&lost.collect::<Vec<_>>(), now, &tree)?;
        showing.extend(renamed.into_iter().map(|it| (it.id.clone(), it)));
        Ok(showing)
    }

    /// Reviews everything since the finding's base as one change, in the files that matter to it.
    fn by_the_rules(
        &self,
        findings: &[&Finding],
        seen: &Sighting,
        now: &Extent,
    ) -> Result<Showing> {
        let repo = &self.cx.repo;
        let existing = |commit: &Option<Oid>| -> Result<Option<Oid>> {
            Ok(commit.as_ref().map(|it| repo.resolve(it.as_str())).transpose()?.flatten())
        };
        let extent = Extent { base: existing(&seen.base)?, merged: Vec::new(), ..now.clone() };
        let mut paths: BTreeSet<String> =
            self.status.files.iter().map(|it| it.path.clone()).collect();
        for finding in findings {
            paths.extend(
                finding.related.iter().map(|it| it.path.clone()).chain([finding.path.clone()]),
            );
        }
        if let Some(commit) = existing(&seen.commit)? {
            let original = repo.deltas(&extent.before(), &Side::Tree(commit))?;
            paths.extend(original.iter().map(|delta| delta.path().to_owned()));
        }
        let matters =
            |it: &Delta| it.old.iter().chain(&it.new).any(|entry| paths.contains(&entry.path));
        let deltas = extent.repo.deltas(&extent.before(), &extent.after)?;
        let change = Change::of_some(&extent, deltas, matters)?;
        let only = Some(findings.iter().map(|it| it.rule.clone()).collect());
        let risk = self.cx.risk();
        let report =
            engine::review(self.cx, &change, &Options { risk, only, ..Options::default() });
        // Not checked is not fixed.
        let unchecked =
            findings.iter().filter(|_| !report.errors.is_empty()).map(|it| (*it).clone());
        Ok(unchecked.chain(report.findings.iter().cloned()).map(|it| (it.id.clone(), it)).collect())
    }
}

/// A linter or the model is not asked again: its finding stands while the line that it quoted does.
fn by_its_line(finding: &Finding, tree: &Tree) -> Result<Option<Finding>> {
    let Some(text) = tree.text(&finding.path)? else { return Ok(None) };
    let Some(excerpt) = &finding.excerpt else { return Ok(Some(finding.clone())) };
    let same = (1..).zip(text.lines()).filter(|(_, line)| finding::excerpt(line) == *excerpt);
    let nearest = same
        .map(|(number, _)| number)
        .min_by_key(|it: &usize| it.abs_diff(finding.line.unwrap_or(0)));
    Ok(nearest.map(|line| Finding { line: Some(line), ..finding.clone() }))
}

/// Renaming a file adds no line, so its findings follow it for as long as their lines are there.
fn after_renames(lost: &[&Stored], now: &Extent, tree: &Tree) -> Result<Vec<Finding>> {
    let commit = lost.first().and_then(|it| it.seen.commit.as_ref());
    let Some(commit) = commit.map(|it| now.repo.resolve(it.as_str())).transpose()?.flatten() else {
        return Ok(Vec::new());
    };
    let deltas = now.repo.deltas(&commit, &now.after)?;
    let renames = deltas
        .iter()
        .filter_map(|it| it.old.as_ref().zip(it.new.as_ref()))
        .filter(|(old, new)| old.path != new.path);
    let mut found = Vec::new();
    for (old, new) in renames {
        let here =
            |it: &&Finding| it.excerpt.is_some() && [&old.path, &new.path].contains(&&it.path);
        for finding in lost.iter().map(|it| &it.finding).filter(here) {
            found
                .extend(by_its_line(&Finding { path: new.path.clone(), ..finding.clone() }, tree)?);
        }
    }
    Ok(found)
}
