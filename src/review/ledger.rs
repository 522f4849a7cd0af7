//! The life of findings: recorded when seen, shown once, and closed when fixed or dismissed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde_json::json;

pub use super::recheck::homes::{drop_other_branches, name_branches};
pub use super::recheck::{refresh, refresh_some, refresh_with, watched};

use super::diff_range::DiffRange;
use super::recheck::alerts::About;
use super::rules;
use crate::context::Context;
use crate::finding::{Finding, Report, Severity, Verdict};
use crate::git::Oid;
use crate::journal::events::{EventType, Status};
use crate::journal::findings::{FindingState, Observation, Shown, Stored};
use crate::journal::{Fact, Journal};
use crate::outcome::problem;

/// Where a change was seen. `commit` is its last commit, if it has been committed.
pub fn observation(cx: &Context, diff_range: &DiffRange, commit: Option<&Oid>) -> Observation {
    Observation {
        worktree: cx.repo.worktree_id(),
        base: diff_range.base.clone(),
        commit: commit.cloned(),
    }
}

/// The finding whose id starts with what a person typed.
pub fn find(journal: &Journal, typed: &str) -> Result<Finding> {
    find_among(Vec::new(), journal, typed)
}

/// Looks in the journal, in the last audit and among `others`.
pub(super) fn find_among(others: Vec<Finding>, journal: &Journal, typed: &str) -> Result<Finding> {
    let start = typed.trim().to_lowercase();
    let audited: Vec<Finding> = journal.fact(Fact::LastAudit)?.unwrap_or_default();
    let stored = journal.findings_by_prefix(&start)?.into_iter().map(|it| it.finding);
    let known = others.into_iter().chain(audited).chain(stored);
    let known = known.filter(|it| !start.is_empty() && it.id.starts_with(&start));
    let mut matching: BTreeMap<String, Finding> = known.map(|it| (it.id.clone(), it)).collect();
    if matching.len() > 1 {
        let cause = format!("{} findings start with \"{typed}\"", matching.len());
        return Err(problem(cause, "type more of the id"));
    }
    matching.pop_first().map(|(_, finding)| finding).ok_or_else(|| {
        problem(
            format!("there is no finding \"{typed}\""),
            "`jarvis findings` lists the ids; for one that CI reported, run `jarvis check` first",
        )
    })
}

/// Journals a review, and returns the findings that were not open before.
pub fn record(
    journal: &Journal,
    trigger: &str,
    report: &Report,
    seen: &Observation,
) -> Result<Vec<Finding>> {
    journal.atomically(|| {
        log(journal, trigger, report, seen.commit.as_ref())?;
        save(journal, report, seen)
    })
}

/// Opens a review's findings, and returns those that were not open before.
///
/// That a linter could not check a commit rests on no file, so only a whole review closes it.
fn save(journal: &Journal, report: &Report, seen: &Observation) -> Result<Vec<Finding>> {
    if seen.commit.is_some() && report.is_complete() {
        for Stored { finding, seen: then, .. } in journal.findings(FindingState::Open)? {
            let is_same_change = (&then.base, &then.commit) == (&seen.base, &seen.commit);
            if is_same_change && finding.says_linter_could_not_run() {
                journal.set_finding_state(&finding.id, FindingState::Fixed)?;
                About::Blocking.settle(journal, &BTreeSet::from([finding.id]))?;
            }
        }
    }
    journal.save_findings(&report.findings, seen)
}

/// Journals that a review took place, without opening its findings.
pub fn log(journal: &Journal, trigger: &str, report: &Report, commit: Option<&Oid>) -> Result<()> {
    let verdict = report.verdict();
    let status = match verdict {
        Verdict::Pass | Verdict::Skipped => Status::Ok,
        Verdict::Warn | Verdict::Block => Status::Warn,
        Verdict::Error => Status::Error,
    };
    let brief = |it: &Finding| json!({ "id": it.id, "rule": it.rule, "blocking": it.blocking });
    let findings: Vec<_> = report.findings.iter().map(brief).collect();
    journal.atomically(|| {
        let details = json!({
            "trigger": trigger, "verdict": verdict, "commit": commit,
            "files": report.coverage.reviewed, "findings": findings,
            "incomplete": report.incomplete().count(),
        });
        journal.record(EventType::Review, status, &details)?;
        for id in &report.coverage.skipped_rules {
            journal.record(EventType::Skip, Status::Warn, &json!({ "kind": "rule", "id": id }))?;
        }
        Ok(())
    })
}

/// Set for a command whose output goes to an agent, and so shows the person nothing.
pub const FOR_AN_AGENT: &str = "JARVIS_FOR_AGENT";

/// Notes that the person has seen findings. Those in uncommitted work come up again at its commit.
pub fn mark_shown(journal: &Journal, findings: &[Finding]) -> Result<()> {
    if findings.is_empty() || std::env::var_os(FOR_AN_AGENT).is_some() {
        return Ok(());
    }
    journal.atomically(|| {
        for finding in findings {
            let committed =
                journal.finding(&finding.id)?.is_some_and(|it| it.seen.commit.is_some());
            journal
                .mark_shown(&finding.id, if committed { Shown::Finally } else { Shown::Early })?;
        }
        Ok(())
    })
}

/// What the background found and nobody has seen. It counts as seen from here on.
pub fn take_unshown(cx: &Context) -> Result<Vec<Finding>> {
    take_unshown_where(cx, refresh, |_, _| true)
}

/// Like [`take_unshown`], for a caller that has just called [`refresh`].
pub fn take_unshown_as_they_are(cx: &Context) -> Result<Vec<Finding>> {
    take_unshown_where(cx, |_| Ok(()), |_, _| true)
}

/// Like [`take_unshown`], without the findings that half-written code is bound to have.
pub fn take_unshown_but_drafts(cx: &Context) -> Result<Vec<Finding>> {
    take_unshown_where(cx, refresh, |finding, seen| {
        seen.commit.is_some() || !trips_on_drafts(finding)
    })
}

fn take_unshown_where(
    cx: &Context,
    refresh: fn(&Context) -> Result<()>,
    wanted: impl Fn(&Finding, &Observation) -> bool,
) -> Result<Vec<Finding>> {
    let (journal, here) = (cx.journal()?, cx.repo.worktree_id());
    let unshown = || -> Result<Vec<Stored>> {
        let all = journal.unshown_findings()?.into_iter();
        let ours = all.filter(|it| it.seen.commit.is_some() || it.seen.worktree == here);
        Ok(ours.filter(|it| wanted(&it.finding, &it.seen)).collect())
    };
    if unshown()?.is_empty() {
        return Ok(Vec::new());
    }
    refresh(cx)?;
    let findings = listed(cx, unshown()?)?;
    mark_shown(journal, &findings)?;
    Ok(findings)
}

/// Stored findings as a list shows them: the most important first, and with their branches.
pub fn listed(cx: &Context, mut stored: Vec<Stored>) -> Result<Vec<Finding>> {
    name_branches(cx, &mut stored)?;
    let findings = stored.into_iter().map(|it| it.finding).collect();
    let mut report = Report { findings, ..Report::default() };
    report.sort();
    Ok(report.findings)
}

/// Whether half-written code is bound to have such findings.
pub fn trips_on_drafts(finding: &Finding) -> bool {
    rules::named(&finding.rule).is_some_and(|rule| rule.trips_on_drafts)
}

/// Whether a finding in uncommitted work is worth a notification.
pub fn interrupts_a_draft(finding: &Finding) -> bool {
    finding.severity == Severity::High && !trips_on_drafts(finding)
}

/// Raises one P1 for the blocking ones among the findings that got into a commit.
pub fn raise_for(journal: &Journal, findings: &[Finding], commit: &Oid) -> Result<()> {
    let blocking: Vec<&Finding> = findings.iter().filter(|finding| finding.blocking).collect();
    About::Blocking.raise(journal, &blocking, commit)
}

/// Records a dismissal, ends the finding's alerts, and leaves it in `state`.
pub(super) fn dismiss(
    journal: &Journal,
    finding: &Finding,
    reason: Option<&str>,
    state: FindingState,
) -> Result<()> {
    journal.atomically(|| {
        journal.set_finding_state(&finding.id, state)?;
        let ids = BTreeSet::from([finding.id.clone()]);
        About::Blocking.settle(journal, &ids)?;
        About::History.settle(journal, &ids)?;
        let details = json!({ "id": finding.id, "rule": finding.rule, "reason": reason });
        journal.record(EventType::FindingDismissed, Status::Ok, &details)
    })
}
