//! Findings as the goal of a loop: which can be handed over, and whether they are gone.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::evidence::{Check, EvidenceKind};
use crate::context::Context;
use crate::finding::{Finding, Source};
use crate::gate::runner::Outcome;
use crate::git::{Oid, WorkStatus};
use crate::journal::Fact;
use crate::journal::findings::{FindingState, Observation};
use crate::model_review::Privacy;
use crate::review::change::{Change, Reads};
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::recheck::showing::Judge;

/// The most findings in one loop.
pub const MOST: usize = 20;
/// What makes a rule or a linter look away.
const SILENCERS: [&str; 11] = [
    "jarvis:allow",
    "noqa",
    "type: ignore",
    "pylint: disable",
    "eslint-disable",
    "biome-ignore",
    "@ts-ignore",
    "nolint",
    "shellcheck disable",
    "rubocop:disable",
    "#[allow(",
];

/// A finding that has to go, with the change in which it was seen.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub finding: Finding,
    seen: Observation,
}

/// What became of the findings that were offered to a loop.
#[derive(Default)]
pub struct Selection {
    pub targets: Vec<Target>,
    /// The id of each other one, and why.
    pub left_out: Vec<(String, &'static str)>,
}

impl Selection {
    /// Takes those that a loop which starts at `base` can work on, and an agent may be told of.
    pub fn of(cx: &Context, findings: Vec<Finding>, base: &Oid) -> Result<Self> {
        let mut selection = Self::default();
        if findings.is_empty() {
            return Ok(selection);
        }
        let privacy = Privacy::of(cx)?;
        for finding in findings {
            let stored = cx.journal()?.finding(&finding.id)?;
            let is_dismissed = cx.config()?.dismisses(&finding)
                || stored.as_ref().is_some_and(|it| it.state == FindingState::Dismissed);
            // An audit's finding is of no change: every file was new to it.
            let of_audit =
                Observation { worktree: cx.repo.worktree_id(), base: None, commit: None };
            let target = Target { finding, seen: stored.map_or(of_audit, |it| it.seen) };
            let why = if !privacy.allows(&target.finding.path) {
                "it is in a private file"
            } else if is_dismissed {
                "it is dismissed"
            } else if selection.targets.len() >= MOST {
                "the loop has as many as it takes"
            } else if target.shown_in(cx, base)?.is_none() {
                "it is fixed, uncommitted or on another branch"
            } else {
                selection.targets.push(target);
                continue;
            };
            selection.left_out.push((target.finding.id, why));
        }
        Ok(selection)
    }
}

/// The known findings whose whole id stands in `text`.
pub fn named_in(cx: &Context, text: &str) -> Result<Vec<Finding>> {
    let (journal, mut named) = (cx.journal()?, Vec::<Finding>::new());
    let audited: Vec<Finding> = journal.fact(Fact::LastAudit)?.unwrap_or_default();
    let is_id = |word: &&str| word.len() == 8 && word.chars().all(|c| c.is_ascii_hexdigit());
    for id in text.split(|c: char| !c.is_alphanumeric()).filter(is_id).map(str::to_lowercase) {
        let stored = journal.finding(&id)?.map(|it| it.finding);
        let found = stored.or_else(|| audited.iter().find(|it| it.id == id).cloned());
        if named.iter().all(|it| it.id != id) {
            named.extend(found);
        }
    }
    Ok(named)
}

impl Target {
    /// The finding at its place in `commit`, by the proof that closes any finding.
    fn shown_in(&self, cx: &Context, commit: &Oid) -> Result<Option<Finding>> {
        let mut judge = Judge {
            mentions: None,
            cx,
            status: &WorkStatus::default(),
            findings: vec![&self.finding],
            seen: &self.seen,
            is_elsewhere: false,
            reads: Reads::default(),
            in_doubt: false,
        };
        let range = DiffRange::between(&cx.repo, None, commit.clone());
        Ok(judge.showing(&range)?.remove(&self.finding.id))
    }

    /// As when one debugger's call is swapped for another's.
    fn is_replaced(&self, cx: &Context, change: &Change) -> Result<bool> {
        let Finding { rule, path, source, .. } = &self.finding;
        if *source != Source::Rule {
            return Ok(false);
        }
        // A change is reviewed once, by the rules that come first.
        let change = Change::of(&change.diff_range)?;
        let options = Options { only: Some(vec![rule.clone()]), ..Options::default() };
        Ok(engine::review(cx, &change, &options).findings.iter().any(|it| it.path == *path))
    }

    /// Whether it is gone after `change`, which ends at `tip`. If not, the output has its grounds.
    ///
    /// A model's finding is often fixed beside the line that it quotes, so `is_resolved` is asked.
    pub(super) fn check(
        &self,
        cx: &Context,
        (change, tip): (&Change, &Oid),
        is_resolved: impl FnOnce(&str) -> Result<bool>,
    ) -> Result<Check> {
        let Finding { id, rule, path, source, .. } = &self.finding;
        let shown = self.shown_in(cx, tip)?;
        let privacy = Privacy::of_change(cx, change)?;
        let output = grounds(shown.as_ref().unwrap_or(&self.finding), &privacy);
        let silences = |line: &str| SILENCERS.iter().filter(|it| line.contains(**it)).count();
        let is_silenced = change.file(path).is_some_and(|file| {
            let added: usize = file.added_lines().map(|(_, line)| silences(line)).sum();
            added > file.removed_lines().map(|(_, line)| silences(line)).sum::<usize>()
        });
        let may_ask = *source == Source::Model && !change.files.is_empty() && !output.is_empty();
        let (is_gone, detail) = match shown {
            _ if is_silenced => (false, "the change silences a check in its file, which is no fix"),
            None if self.is_replaced(cx, change)? => {
                (false, "the change brings another finding of its rule into its file")
            }
            None => (true, "it is gone"),
            Some(_) if may_ask && is_resolved(&output)? => (true, "the model holds it resolved"),
            Some(_) => (false, "it is still reported, or cannot be shown to be gone"),
        };
        Ok(Check {
            result: Outcome::of(is_gone),
            detail: detail.to_owned(),
            output: if is_gone { String::new() } else { output },
            ..Check::not_run(EvidenceKind::Finding, id, rule)
        })
    }
}

/// Empty for a finding in a file that has become private.
fn grounds(finding: &Finding, privacy: &Privacy) -> String {
    let Finding { rule, severity, excerpt, related, .. } = finding;
    let describe = |said: &str| {
        let head = format!("{} [{}, {rule}] {said}", finding.place(), severity.name());
        let line = excerpt.iter().map(|it| format!("The line: {it}"));
        let others = related.iter().filter(|it| privacy.allows(&it.path));
        let lines =
            [head].into_iter().chain(line).chain(others.map(|it| format!("See also: {it}")));
        lines.collect::<Vec<_>>().join("\n")
    };
    privacy.finding(finding, describe).unwrap_or_default().as_str().to_owned()
}
