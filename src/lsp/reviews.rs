//! The review of uncommitted work after a save, in stages, so that no rule waits for a linter.
//!
//! Like `jarvis review`, it only opens and closes findings: it logs no event, queues nothing and
//! asks no model. It marks nothing as shown, since an editor may have kept it out of sight.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::config::review::Linter;
use crate::context::Context;
use crate::finding::{Finding, Source};
use crate::journal::findings::{FindingState, Observation, Stored};
use crate::outcome::in_one_line;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Linters, Options};
use crate::review::{bulk, ledger};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stage {
    /// The rules, and whether the lines of the model's findings are still there.
    Rules,
    /// The linters that a commit waits for.
    Linters,
    /// The background linters. A save runs one only to learn whether its findings are fixed.
    SlowLinters,
}

impl Stage {
    fn of(finding: &Finding, config: &Config) -> Self {
        if finding.source != Source::Linter {
            Self::Rules
        } else if config.linters.get(&finding.rule).is_some_and(Linter::is_background) {
            Self::SlowLinters
        } else {
            Self::Linters
        }
    }

    /// `None` if it looks for nothing new.
    fn options(self, cx: &Context) -> Option<Options> {
        let options = Options { risk: cx.risk(), ..Options::default() };
        match self {
            Self::Rules => Some(Options { without_linters: true, hurried: true, ..options }),
            Self::Linters => {
                Some(Options { linters: Linters::Alone(quick_linters(cx)), ..options })
            }
            Self::SlowLinters => None,
        }
    }
}

/// What kept a review from being whole.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Notes {
    /// What the person can put right.
    pub warnings: BTreeSet<String>,
    /// What comes and goes as code is written, for the editor's log.
    pub log: BTreeSet<String>,
}

#[derive(Default)]
pub struct Reviewed {
    pub findings: Vec<Finding>,
    /// Names the content that was reviewed.
    pub key: String,
    /// Whether it ran and read everything, so that what it did not find is as good as fixed.
    pub is_whole: bool,
    pub notes: Notes,
}

/// Whether nothing new is looked for now, which is whenever the watch would not look.
pub fn is_held(cx: &Context) -> Result<bool> {
    Ok(cx.repo.is_replaying() || !cx.repo.merge_heads().is_empty() || is_paused(cx)?)
}

fn is_paused(cx: &Context) -> Result<bool> {
    let pause = cx.existing_journal().map(crate::journal::Journal::pause).transpose()?;
    Ok(pause.flatten().is_some_and(|it| !it.presenter))
}

/// The stages after the rules that have anything to do.
pub fn later_stages(cx: &Context) -> Result<BTreeSet<Stage>> {
    let watched = ledger::watched(cx)?;
    let stages = watched.iter().map(|it| Stage::of(&it.finding, cx.config_or_default()));
    let linters = (!quick_linters(cx).is_empty()).then_some(Stage::Linters);
    Ok(stages.chain(linters).filter(|it| *it != Stage::Rules).collect())
}

fn quick_linters(cx: &Context) -> Vec<String> {
    let linters = cx.config_or_default().linters.iter();
    linters.filter(|(_, it)| !it.is_background()).map(|(id, _)| id.clone()).collect()
}

/// One of the stages after the rules, whole.
pub fn run(cx: &Context, stage: Stage) -> Result<Notes> {
    let Reviewed { findings, mut notes, .. } = open_new(cx, stage)?;
    close_fixed(cx, stage, &findings.into_iter().map(|it| it.id).collect(), &mut notes);
    Ok(notes)
}

pub fn open_new(cx: &Context, stage: Stage) -> Result<Reviewed> {
    let mut notes = if stage == Stage::Rules { notes_on_settings(cx)? } else { Notes::default() };
    if cx.repo.is_replaying() {
        notes.log.insert("a rebase is under way: nothing is reviewed until it ends".to_owned());
        return Ok(Reviewed { notes, ..Reviewed::default() });
    }
    let status = cx.repo.status()?;
    // A mass of untracked files is left to the watch, which reads it once and not at each save.
    let bulk = status.files.iter().find(|it| it.is_bulk);
    notes.log.extend(
        bulk.map(|it| format!("a save does not review untracked data, such as {}", it.path)),
    );
    let work = DiffRange::work_with(&cx.repo, &status, |path| {
        stage == Stage::Linters && bulk::is_needed_by_a_linter(cx.config_or_default(), path)
    })?;
    let deltas = work.repo.deltas(&work.before(), &work.after)?;
    let key = work.key(&deltas);
    let is_held = is_held(cx)?;
    let Some(options) = stage.options(cx).filter(|_| !is_held) else {
        return Ok(Reviewed { key, notes, ..Reviewed::default() });
    };
    let report = engine::review(cx, &Change::of_deltas(&work, deltas)?, &options);
    let is_whole = report.is_complete() && report.coverage.gave_up.is_empty() && bulk.is_none();
    notes.log.extend(report.incomplete().map(|it| format!("not fully checked: {it}")));
    notes.log.extend(report.remarks);
    notes.warnings.extend(report.errors.iter().map(|it| format!("the review is incomplete: {it}")));
    let mut findings = report.findings;
    if let Err(error) = record(cx, stage, &mut findings, &ledger::observation(cx, &work, None)) {
        notes.warnings.insert(format!("the findings were not recorded: {}", in_one_line(&error)));
    }
    Ok(Reviewed { findings, key, is_whole, notes })
}

/// Whether a finding belongs to a stage whose review has not just `found` it again.
fn is_in_doubt(cx: &Context, finding: &Finding, stage: Stage, found: &BTreeSet<String>) -> bool {
    Stage::of(finding, cx.config_or_default()) == stage && !found.contains(&finding.id)
}

/// Whether [`close_fixed`] has anything to look at.
pub fn has_doubts(cx: &Context, stage: Stage, found: &BTreeSet<String>) -> Result<bool> {
    Ok(ledger::watched(cx)?.iter().any(|it| is_in_doubt(cx, &it.finding, stage, found)))
}

pub fn close_fixed(cx: &Context, stage: Stage, found: &BTreeSet<String>, notes: &mut Notes) {
    let wanted = |it: &Finding| is_in_doubt(cx, it, stage, found);
    if let Err(error) = cx.repo.status().and_then(|it| ledger::refresh_some(cx, &it, wanted)) {
        notes.log.insert(format!("some findings may be fixed already: {}", in_one_line(&error)));
    }
}

fn notes_on_settings(cx: &Context) -> Result<Notes> {
    let mut notes = Notes::default();
    notes.warnings.extend(cx.config().err().map(|error| in_one_line(&error)));
    let withheld = cx.config_or_default().withheld.iter();
    notes.warnings.extend(withheld.filter_map(|it| it.name.strip_prefix("linters.")).map(|id| {
        format!("the linter {id} is not approved and does not run; `jarvis trust` approves it")
    }));
    if is_paused(cx)? {
        let paused = "the watch is paused, so saves are not reviewed; `jarvis resume` ends that";
        notes.warnings.insert(paused.to_owned());
    }
    Ok(notes)
}

/// Opens the findings. Rules alone start no journal: an editor opens all sorts of repositories.
fn record(
    cx: &Context,
    stage: Stage,
    findings: &mut Vec<Finding>,
    seen: &Observation,
) -> Result<()> {
    if findings.is_empty() || (stage == Stage::Rules && cx.existing_journal().is_none()) {
        return Ok(());
    }
    let journal = cx.journal()?;
    let is_ours = |it: &Stored| it.seen.commit.is_none() && it.seen.worktree == seen.worktree;
    journal.atomically(|| {
        let open = journal.findings(FindingState::Open)?.into_iter().filter(is_ours);
        let others = open.map(|it| it.finding);
        let others = others.filter(|it| Stage::of(it, cx.config_or_default()) != stage).collect();
        let echoes = echoes(cx.config_or_default(), findings, others);
        findings.retain(|it| !echoes.contains(&it.id));
        let mut news = Vec::new();
        for finding in findings.iter() {
            // One that a commit or another work tree holds stays theirs, to be closed by their code.
            let known = journal.finding(&finding.id)?.filter(|it| it.state == FindingState::Open);
            let differs = |it: &Stored| it.finding != *finding || it.seen.base != seen.base;
            news.extend(
                known.is_none_or(|it| is_ours(&it) && differs(&it)).then(|| finding.clone()),
            );
        }
        for id in &echoes {
            if journal.finding(id)?.is_some_and(|it| it.state == FindingState::Open && is_ours(&it))
            {
                journal.set_finding_state(id, FindingState::Fixed)?;
            }
        }
        journal.save_findings(&news, seen).map(drop)
    })
}

/// The ids of the findings that one review of rules and linters together would have left out.
fn echoes(config: &Config, fresh: &[Finding], mut stored: Vec<Finding>) -> BTreeSet<String> {
    if config.linters.is_empty() {
        return BTreeSet::new();
    }
    // Their lines may have moved since the other stage ran.
    for earlier in &mut stored {
        let same = fresh.iter().find(|it| it.path == earlier.path && it.excerpt == earlier.excerpt);
        earlier.line = same.and_then(|it| it.line);
    }
    stored.retain(|it| it.line.is_some());
    let mut all = [fresh, &stored].concat();
    let mut ids: BTreeSet<String> = all.iter().map(|it| it.id.clone()).collect();
    engine::drop_echoes(config, &mut all);
    for kept in &all {
        ids.remove(&kept.id);
    }
    ids
}
