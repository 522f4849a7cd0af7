//! One check of one work tree: measure the uncommitted work, decide, review, and set the next time.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::baseline::{BASELINE, Baseline};
use super::cadence::{self, Step, Work};
use crate::clock::{self, Timestamp};
use crate::config::watch::Settings;
use crate::context::Context;
use crate::finding::Finding;
use crate::git::{Delta, WorkStatus};
use crate::journal::Fact;
use crate::model_review;
use crate::plan;
use crate::review::bulk::{self, Bulk, Reader};
use crate::review::change::{Change, ChangedFile};
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::remarks::{self, Remark, Topic};
use crate::review::{ledger, mirror};
use crate::text::count;
use crate::watch_status::{STATUS, STOPPED, WatchStatus};
use crate::{digest, journal, monitor};

#[derive(Clone, Copy)]
pub(super) struct Trigger {
    /// Whether to review without waiting for the files to settle.
    pub at_once: bool,
    /// Whether this tick has reviewed commits, which counts as activity.
    pub after_commits: bool,
}

/// What one check came to.
pub(super) struct Checked {
    pub step: Step,
    /// Those that were not open before.
    pub findings: Vec<Finding>,
    /// They are stored too, since under the timer nobody reads a tick's output.
    pub remarks: Vec<Remark>,
}

pub(super) fn is_due(cx: &Context, settings: &Settings) -> Result<bool> {
    let state = cx.state()?;
    Ok(WatchStatus::read(state).is_none_or(|status| status.is_due(clock::now()))
        || state.exists(STOPPED)
        || Baseline::read(state).settings != settings_key(settings))
}

fn settings_key(it: &Settings) -> String {
    let timing =
        format!("{} {} {} {} {}", it.strength.name(), it.active, it.idle, it.debounce, it.warmup);
    digest::short(8, [timing, it.paths.patterns().join("\n"), it.risk.patterns().join("\n")])
}

pub(super) fn check(
    cx: &Context,
    settings: &Settings,
    status: &WorkStatus,
    Trigger { at_once, after_commits }: Trigger,
) -> Result<Checked> {
    let (state, now) = (cx.state()?, clock::now());
    let mut shown = WatchStatus {
        checking: true,
        next_wake: now,
        interval: settings.active,
        strength: settings.strength,
        plan: plan::progress(state),
        tick: now,
    };
    shown.write(state)?;
    state.remove(STOPPED)?;

    let mut baseline = Baseline::read(state);
    let mut checked = Checked { step: Step::Idle, findings: Vec::new(), remarks: Vec::new() };
    let stamp = cx.repo.work_stamp(status);
    let same_settings = baseline.settings == settings_key(settings);
    let is_dirty = status.files.iter().any(|file| settings.paths.admits(&file.path));
    if !is_dirty {
        if !baseline.fingerprint.is_empty() {
            mirror::rearm(cx)?;
        }
        baseline = Baseline { boot: baseline.boot, ..Baseline::default() };
    } else if cx.repo.is_replaying() || !cx.repo.merge_heads().is_empty() {
        // Conflict markers are expected here, and the commit that ends it is reviewed.
        baseline.deferred = None;
    } else if baseline.stamp != stamp || baseline.deferred.is_some() || !same_settings {
        Look { cx, settings, status, now, at_once }.at_work(&stamp, &mut baseline, &mut checked)?;
        baseline.stamp = stamp;
    }
    ledger::refresh_with(cx, status)?;

    let pace =
        if after_commits && checked.step == Step::Idle { Step::Review } else { checked.step };
    shown.interval = cadence::interval(pace, is_dirty, baseline.boot, settings);
    shown.next_wake = cadence::next_wake(shown.interval, baseline.deferred, now);
    shown.checking = false;
    baseline.head = status.head.as_ref().map(ToString::to_string).unwrap_or_default();
    baseline.boot = baseline.boot.saturating_add(1);
    baseline.mirrored = mirror::has_fired(cx)?;
    baseline.settings = settings_key(settings);
    baseline.write(state)?;
    shown.write(state)?;
    Ok(checked)
}

struct Look<'a> {
    cx: &'a Context,
    settings: &'a Settings,
    status: &'a WorkStatus,
    now: Timestamp,
    at_once: bool,
}

impl Look<'_> {
    fn at_work(&self, stamp: &str, baseline: &mut Baseline, checked: &mut Checked) -> Result<()> {
        let Self { cx, settings, status, .. } = *self;
        let journal = cx.journal()?;
        let here = cx.repo.worktree_id();
        let fact = Fact::WatchReviewed(&here);
        let reviewed: BTreeSet<String> = journal.fact(fact)?.unwrap_or_default();
        let believed = fingerprint(&reviewed) == baseline.fingerprint;
        if !believed {
            bulk::forget(cx, Reader::Watch)?;
        }
        let bulk = Bulk::of(cx, Reader::Watch, status, |path| settings.paths.admits(path))?;
        // Files that are still being written are not copied, only to be put off.
        if !bulk.unread.is_empty() && self.puts_off(true, stamp, baseline, checked)? {
            return Ok(());
        }
        let config = cx.config_or_default();
        let diff_range = DiffRange::work_with(&cx.repo, status, |path| {
            bulk.unread.contains(path) || bulk::is_needed_by_a_linter(config, path)
        })?;
        let all = diff_range.repo.deltas(&diff_range.before(), &diff_range.after)?;
        let is_watched = |delta: &Delta| settings.paths.admits(delta.path());

        // Content is compared file by file, so that discarding or committing a part is no news.
        let mut keys = content_keys(status, &diff_range, &all);
        keys.retain(|(path, _)| settings.paths.admits(path));
        let unreviewed = keys.iter().filter(|(_, key)| !(believed && reviewed.contains(key)));
        let new_paths: BTreeSet<String> = unreviewed
            .map(|(path, _)| path)
            .chain(&bulk.unread)
            .map(|it| (*it).to_owned())
            .collect();
        let content: BTreeSet<String> = keys.into_iter().map(|(_, key)| key).collect();
        if self.puts_off(!new_paths.is_empty(), stamp, baseline, checked)? {
            return Ok(());
        }
        if checked.step == Step::Review || fingerprint(&content) != baseline.fingerprint {
            let change = Change::of_some(&diff_range, all, is_watched)?;
            let lines = |file: &ChangedFile| {
                file.hunks.iter().map(|it| it.added.len() + it.removed.len()).sum::<usize>()
            };
            baseline.lines = change.files.iter().map(lines).sum();
            baseline.risk =
                change.files.iter().filter(|it| settings.risk.matches(&it.path)).map(lines).sum();
            if checked.step == Step::Review {
                let risky = new_paths.into_iter().filter(|path| settings.risk.matches(path));
                checked.remarks.extend(risky.map(|path| Remark::new(cx, Topic::RiskPath, path)));
                self.review(&change, checked)?;
            }
        }
        baseline.deferred = None;
        baseline.fingerprint = fingerprint(&content);
        bulk.mark_read()?;
        journal.set_fact(fact, &content)
    }

    /// Decides what this check does, and says whether that is to wait.
    fn puts_off(
        &self,
        is_new: bool,
        stamp: &str,
        baseline: &mut Baseline,
        checked: &mut Checked,
    ) -> Result<bool> {
        let Self { cx, settings, status, now, at_once } = *self;
        let journal = cx.journal()?;
        let edited =
            cx.repo.last_edit(status.files.iter().filter(|it| settings.paths.admits(&it.path)));
        let work = Work {
            is_new,
            last_edit: edited
                .max(journal.last_prompt(&cx.repo.worktree_id())?)
                .filter(|_| !at_once),
            untouched: baseline.stamp == stamp,
            deferred_since: baseline.deferred,
        };
        if let Some(edited) = edited.filter(|_| is_new) {
            journal.note_activity(edited.min(now))?;
        }
        checked.step = cadence::decide(work, settings.debounce, now);
        if checked.step == Step::Defer {
            baseline.deferred.get_or_insert(now);
        }
        Ok(checked.step == Step::Defer)
    }

    fn review(&self, change: &Change, checked: &mut Checked) -> Result<()> {
        let cx = self.cx;
        let report = engine::review(
            cx,
            change,
            &Options { risk: self.settings.risk.clone(), hurried: true, ..Options::default() },
        );
        for error in &report.errors {
            let text = format!("jarvis: {error} (the review of uncommitted work is incomplete)");
            checked.remarks.push(Remark::new(cx, Topic::Note, text));
        }
        if let Some(line) = report.incomplete_line() {
            let text = format!("jarvis: uncommitted work was {line}");
            checked.remarks.push(Remark::new(cx, Topic::Note, text));
        }
        checked.findings = ledger::record(
            cx.journal()?,
            "tick",
            &report,
            &ledger::observation(cx, &change.diff_range, None),
        )?;
        let urgent: Vec<&Finding> =
            checked.findings.iter().filter(|it| ledger::interrupts_a_draft(it)).collect();
        if let Some(first) = urgent.first() {
            let summary = format!("{} in uncommitted work", count(urgent.len(), "finding"));
            monitor::notify_desktop(cx, &summary, &format!("{}: {}", first.place(), first.message));
        }
        let mirrored = mirror::remark(cx, change, None)?;
        checked.remarks.extend(mirrored.map(|line| Remark::new(cx, Topic::Mirror, line)));
        remarks::leave(cx.journal()?, &checked.remarks)?;
        model_review::queue_work(cx)
    }
}

/// Each changed path that is not bulk, with what stands for its content.
fn content_keys<'a>(
    status: &'a WorkStatus,
    diff_range: &DiffRange,
    deltas: &'a [Delta],
) -> Vec<(&'a str, String)> {
    let mut by_path: HashMap<&str, String> =
        deltas.iter().map(|it| (it.path(), it.content_after())).collect();
    for file in &status.files {
        if file.is_bulk {
            by_path.remove(&*file.path);
        } else if file.size() > 0 && diff_range.snapshot.iter().any(|it| it.leaves_out(&file.path))
        {
            by_path.insert(&file.path, file.stamp().to_string());
        }
    }
    by_path.into_iter().map(|(path, content)| (path, digest::short(16, [path, &content]))).collect()
}

fn fingerprint(content: &BTreeSet<String>) -> String {
    digest::short(16, content)
}

/// Runs `act` for each work tree of the repository.
fn everywhere(cx: &Context, act: impl Fn(&Context) -> Result<()>) -> Result<()> {
    cx.repo.worktrees()?.iter().try_for_each(|worktree| act(&cx.at(&worktree.root)?))?;
    journal::wake(&cx.store());
    Ok(())
}

/// Writes `.jarvis/stopped`, which the next tick that works clears.
pub fn mark_stopped(cx: &Context) -> Result<()> {
    everywhere(cx, |cx| cx.state()?.write(STOPPED, &format!("at={}\n", clock::now().0)))
}

/// Clears `.jarvis/stopped`, and makes a check due.
pub fn mark_resumed(cx: &Context) -> Result<()> {
    everywhere(cx, |cx| {
        let state = cx.state()?;
        if let Some(status) = WatchStatus::read(state).filter(|_| state.exists(STOPPED)) {
            WatchStatus { next_wake: clock::now(), ..status }.write(state)?;
        }
        state.remove(STOPPED).map(drop)
    })
}

/// Forgets what the watch knows of this work tree, and returns the names of the files removed.
pub fn reset(cx: &Context, with_plan: bool) -> Result<Vec<&'static str>> {
    let plan = ["plan.md", "checklist.md"].into_iter().filter(|_| with_plan);
    let mut removed = Vec::new();
    for name in [BASELINE, STATUS, STOPPED, "args"].into_iter().chain(plan) {
        if cx.state()?.remove(name)? {
            removed.push(name);
        }
    }
    if with_plan {
        remarks::withdraw(cx, &Topic::OF_A_PLAN)?;
    }
    mirror::rearm(cx)?;
    cx.journal()?.set_pause(None)?;
    Ok(removed)
}
