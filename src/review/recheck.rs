//! Closes the findings that are proved to be gone, by looking again at those whose files changed.

pub(super) mod alerts;
pub(super) mod homes;
mod memory;
mod reach;
pub mod showing;

use std::cell::{LazyCell, OnceCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use self::alerts::About;
use self::homes::Home;
use self::memory::{Comparison, Look, Memory, View};
use self::reach::Reach;
use self::showing::{Judge, Showing};
use super::bulk;
use super::change::{Mentions, Reads};
use super::diff_range::DiffRange;
use crate::config::dismissed;
use crate::context::Context;
use crate::digest;
use crate::finding::{Finding, Source};
use crate::git::WorkStatus;
use crate::journal::Fact;
use crate::journal::findings::{FindingState, Observation, Stored};

/// Brings the open findings up to date with the code. With none to watch it starts no process.
pub fn refresh(cx: &Context) -> Result<()> {
    if watched(cx)?.is_empty() {
        return Ok(());
    }
    let status = if cx.repo.is_bare() { WorkStatus::default() } else { cx.repo.status()? };
    refresh_with(cx, &status)
}

/// Like [`refresh`], for a caller that has already asked git for the status.
pub fn refresh_with(cx: &Context, status: &WorkStatus) -> Result<()> {
    refresh_some(cx, status, |_| true)
}

/// Like [`refresh_with`] for the `wanted` findings, while the others stay due.
pub fn refresh_some(
    cx: &Context,
    status: &WorkStatus,
    wanted: impl Fn(&Finding) -> bool,
) -> Result<()> {
    let watched = watched(cx)?;
    // The middle of a rebase shows neither the old code nor the new.
    if !watched.iter().any(|it| wanted(&it.finding)) || cx.repo.is_replaying() {
        return Ok(());
    }
    let (journal, settings) = (cx.journal()?, memory::settings(cx)?);
    let tips = cx.repo.branches()?.into_iter().map(|branch| branch.tip.to_string());
    let ids = watched.iter().map(|it| format!("{}{:?}", it.finding.id, it.seen.commit));
    let stamp = digest::of(tips.chain(ids).chain([cx.repo.work_stamp(status), settings.clone()]));
    let worktree = cx.repo.worktree_id();
    let stamp_key = Fact::FindingsChecked(&worktree);
    if journal.fact::<String>(stamp_key)?.as_ref() == Some(&stamp) {
        return Ok(());
    }
    let homes = homes::of(cx, status.head.as_ref(), &watched)?;
    let mut now = Memory::new(settings, status, &watched);
    let mut then = now.recall(cx)?;
    let mut last_looks = std::mem::take(&mut then.looks);
    let mut comparison = Comparison::new(&cx.repo, &then, &now);
    let (groups, mut plans) = (grouped(cx, watched)?, Vec::new());
    let mut put_off = BTreeSet::new();
    for (key, group) in &groups {
        let view = view(status, group[0].seen.commit.as_ref().and_then(|it| homes.get(it)));
        let last = last_looks.remove(key);
        let mut due = comparison.due(last.as_ref(), &view, group);
        put_off.extend(due.extract_if(.., |it| !wanted(&it.finding)).map(|it| &it.finding.id));
        let mentions = last.as_ref().filter(|_| !due.is_empty());
        let mentions = mentions.and_then(|last| comparison.mentions_since(last, &view));
        plans.push((view, last, due, mentions));
    }
    let due = plans.iter().flat_map(|(_, _, due, _)| due.iter().copied()).map(|it| &it.finding);
    let recheck = Recheck { cx, status, due: due.collect(), work: OnceCell::new() };
    let (mut looks, mut unsettled, mut failure) = (BTreeMap::new(), BTreeSet::new(), None);
    for ((key, group), (view, last, due, mentions)) in groups.iter().zip(plans) {
        let judged = group.iter().filter(|it| !put_off.contains(&it.finding.id));
        let judged = judged.map(|it| (it.finding.id.clone(), it.state)).collect();
        let mut look = Look { view, judged, reads: last.map(|it| it.reads).unwrap_or_default() };
        let closed = group.iter().filter(|it| it.state == FindingState::Fixed);
        unsettled.extend(closed.map(|it| it.finding.id.clone()));
        match recheck.judge(&due, mentions, &mut look, &mut unsettled) {
            Ok(()) => drop(looks.insert(key.clone(), look)),
            // One change that cannot be read does not keep the others' findings open.
            Err(error) => failure = Some(error),
        }
    }
    now.looks = looks;
    journal.atomically(|| {
        journal.set_fact(Fact::UnsettledFindings, &unsettled)?;
        now.save(cx)?;
        if failure.is_some() || !put_off.is_empty() || matches!(recheck.work.get(), Some(None)) {
            Ok(())
        } else {
            journal.set_fact(stamp_key, &stamp)
        }
    })?;
    failure.map_or(Ok(()), Err)
}

/// The open findings, and the fixed ones that an undone fix would open again.
pub fn watched(cx: &Context) -> Result<Vec<Stored>> {
    let Some(journal) = cx.existing_journal() else { return Ok(Vec::new()) };
    let mut watched = journal.findings(FindingState::Open)?;
    for id in journal.fact::<Vec<String>>(Fact::UnsettledFindings)?.unwrap_or_default() {
        watched.extend(journal.finding(&id)?.filter(|it| it.state == FindingState::Fixed));
    }
    Ok(watched)
}

/// The findings that this work tree can judge, by the change in which they were seen. Those in the
/// uncommitted work of a work tree that is gone are closed.
fn grouped(cx: &Context, watched: Vec<Stored>) -> Result<BTreeMap<String, Vec<Stored>>> {
    let here = cx.repo.worktree_id();
    let (ours, others): (Vec<Stored>, Vec<Stored>) =
        watched.into_iter().partition(|it| it.seen.commit.is_some() || it.seen.worktree == here);
    let worktrees = if others.is_empty() { Vec::new() } else { cx.repo.worktrees()? };
    for stored in others {
        if worktrees.iter().all(|worktree| worktree.id != stored.seen.worktree) {
            cx.journal()?.set_finding_state(&stored.finding.id, FindingState::Fixed)?;
        }
    }
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for stored in ours {
        let ends = [&stored.seen.base, &stored.seen.commit];
        let key = ends.map(|it| it.as_ref().map_or("", |id| id.as_str())).join("..");
        groups.entry(key).or_default().push(stored);
    }
    Ok(groups)
}

fn view(status: &WorkStatus, home: Option<&Home>) -> View {
    match home {
        Some(Home::Elsewhere { tip, .. }) => {
            View { tip: Some(tip.clone()), with_work: false, holds_commit: true }
        }
        // A commit that was amended or rebased away lives on, if anywhere, in the current branch.
        _ => View { tip: status.head.clone(), with_work: true, holds_commit: home.is_some() },
    }
}

struct Recheck<'a> {
    cx: &'a Context,
    status: &'a WorkStatus,
    /// All that are to be judged, of every change.
    due: Vec<&'a Finding>,
    /// `None` if the work has moved on since `status`.
    work: OnceCell<Option<DiffRange>>,
}

impl Recheck<'_> {
    /// Settles some findings of one change, and notes in `look` and `unsettled` how that went.
    fn judge(
        &self,
        due: &[&Stored],
        mentions: Option<Mentions>,
        look: &mut Look,
        unsettled: &mut BTreeSet<String>,
    ) -> Result<()> {
        let Some(Stored { seen, .. }) = due.first() else { return Ok(()) };
        let (cx, status, view) = (self.cx, self.status, &look.view);
        let findings = due.iter().map(|it| &it.finding).collect();
        let (is_elsewhere, reads) = (!view.with_work, Reads::default());
        let mut judge =
            Judge { cx, status, findings, seen, is_elsewhere, mentions, reads, in_doubt: false };
        let is_dirty = view.with_work && !status.files.is_empty();
        let committed = match view.tip.clone().filter(|_| seen.commit.is_some() || !is_dirty) {
            Some(tip) => judge.showing(&DiffRange::between(&cx.repo, None, tip))?,
            None => Showing::new(),
        };
        let mut current = match is_dirty.then(|| self.work()).transpose()? {
            Some(Some(work)) => judge.showing(work)?,
            Some(None) => {
                look.judged.retain(|id, _| due.iter().all(|it| it.finding.id != *id));
                return Ok(());
            }
            None => committed.clone(),
        };
        if seen.commit.is_none() && status.files.iter().any(|file| file.staged && file.unstaged) {
            current.extend(judge.showing(&DiffRange::staged(&cx.repo)?)?);
        }
        let journal = cx.journal()?;
        let settled = journal.atomically(|| self.settle(due, view, &current, &committed))?;
        if due.iter().any(|it| reach::of(&it.finding) == Reach::Lookups) {
            look.reads = judge.reads;
        }
        for stored in due {
            look.judged.remove(&stored.finding.id);
            unsettled.remove(&stored.finding.id);
        }
        for (id, state) in settled {
            unsettled.extend((state == FindingState::Fixed).then(|| id.clone()));
            look.judged.extend((!judge.in_doubt).then_some((id, state)));
        }
        Ok(())
    }

    /// Opens and closes findings, and returns those to go on looking at.
    fn settle(
        &self,
        due: &[&Stored],
        view: &View,
        current: &Showing,
        committed: &Showing,
    ) -> Result<Vec<(String, FindingState)>> {
        let (journal, mut watched) = (self.cx.journal()?, Vec::new());
        let (mut closed, mut forgotten, mut in_history) =
            (BTreeSet::new(), BTreeSet::new(), Vec::new());
        // Read only if it matters: for another branch, or for a finding that is dismissed here.
        let in_tip = LazyCell::new(|| {
            view.tip
                .as_ref()
                .map(|tip| dismissed::committed(&self.cx.repo, tip))
                .unwrap_or_default()
        });
        for Stored { finding, state, seen, .. } in due {
            let id = &finding.id;
            // A hook may have seen it again, or a person dismissed it, while we were looking.
            let untouched = |now: Stored| now.state == *state && now.seen.commit == seen.commit;
            if !journal.finding(id)?.is_some_and(untouched) {
                continue;
            }
            let is_in_tip =
                || in_tip.get(id).is_some_and(|it| it.describes(&finding.rule, &finding.path));
            let is_dismissed =
                self.cx.config_or_default().dismisses(finding) || (!view.with_work && is_in_tip());
            // A commit that holds a blocking finding still holds it while the fix is uncommitted.
            let shown = current.get(id).or(committed.get(id).filter(|it| it.blocking));
            if let Some(shown) = shown.filter(|_| !is_dismissed) {
                let is_replaced = seen.commit.is_some() && !view.holds_commit;
                let commit = if is_replaced { &view.tip } else { &seen.commit }.clone();
                journal.set_finding_state(id, FindingState::Open)?;
                let seen = Observation { commit, ..seen.clone() };
                journal.save_findings(std::slice::from_ref(shown), &seen)?;
                watched.push((id.clone(), FindingState::Open));
                continue;
            }
            if *state == FindingState::Open {
                journal.set_finding_state(id, FindingState::Fixed)?;
            }
            closed.insert(id.clone());
            let is_in_history = view.holds_commit && finding.rule == "secret" && !is_dismissed;
            if is_in_history {
                in_history.push(finding);
            } else {
                forgotten.insert(id.clone());
            }
            // A reset or an amend can undo the fix. A linter costs too much to keep asking.
            let may_block_again =
                view.holds_commit && finding.blocking && finding.source == Source::Rule;
            // A dismissal that is not yet committed is as easily undone.
            let may_return = is_dismissed && finding.source == Source::Rule && !is_in_tip();
            if is_in_history || may_block_again || may_return || committed.contains_key(id) {
                watched.push((id.clone(), FindingState::Fixed));
            }
        }
        let alerted = About::Blocking.settle(journal, &closed)?;
        About::History.settle(journal, &forgotten)?;
        in_history.retain(|it| alerted.contains(&it.id));
        if let Some(commit) = due.first().and_then(|it| it.seen.commit.as_ref()) {
            About::History.raise(journal, &in_history, commit)?;
        }
        Ok(watched)
    }

    fn work(&self) -> Result<Option<&DiffRange>> {
        if let Some(work) = self.work.get() {
            return Ok(work.as_ref());
        }
        let mut wanted: HashSet<&str> =
            showing::bulk_beside(self.status, self.due.iter().copied()).collect();
        for Finding { path, related, work, .. } in &self.due {
            let others =
                related.iter().map(|it| &it.path).chain(work.iter().flat_map(|it| &it.files));
            wanted.extend(others.chain([path]).map(String::as_str));
        }
        let (config, lints) =
            (self.cx.config_or_default(), self.due.iter().any(|it| it.source == Source::Linter));
        let work = DiffRange::work_with(&self.cx.repo, self.status, |path| {
            wanted.contains(path) || lints && bulk::is_needed_by_a_linter(config, path)
        })?;
        let is_current = !self.cx.repo.has_moved_since(self.status);
        Ok(self.work.get_or_init(|| is_current.then_some(work)).as_ref())
    }
}
