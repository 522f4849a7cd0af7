//! Runs the rules over a change, and turns what they hit into findings as the user wants them.

use super::change::Change;
use super::rules::{self, Hit, Rule};
use crate::config::Globs;
use crate::config::review::Level;
use crate::context::Context;
use crate::finding::{self, Finding, Report, Skipped, Source};
use crate::journal::findings::Standing;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Findings on these paths are raised one severity, before the threshold is applied.
    pub risk: Globs,
    /// Rules and linters that `SKIP` names. Those that exist are listed in the coverage.
    pub skip: Vec<String>,
    /// Runs these rules alone, and no linter.
    pub only: Option<Vec<String>>,
    /// Leaves out the linters, which may be slow.
    pub without_linters: bool,
}

/// The built-in review. Findings under the threshold and dismissed ones are left out.
pub fn review(cx: &Context, change: &Change, options: &Options) -> Report {
    let settings = &cx.config_or_default().review;
    let mut report = Report::default();
    for file in &change.files {
        match file.skipped {
            Some(reason) => report
                .coverage
                .skipped
                .push(Skipped { path: file.path.clone(), reason: reason.into() }),
            None => report.coverage.reviewed += 1,
        }
    }
    for rule in rules::all() {
        let level = settings.rules.get(rule.id).copied();
        if level == Some(Level::Off)
            || options.only.as_ref().is_some_and(|only| only.iter().all(|id| id != rule.id))
        {
            continue;
        }
        if options.skip.iter().any(|id| id == rule.id) {
            report.coverage.skipped_rules.push(rule.id.to_owned());
            continue;
        }
        match (rule.check)(change) {
            Ok(hits) => {
                report.findings.extend(hits.into_iter().map(|hit| finish(change, rule, level, hit)))
            }
            Err(error) => report.errors.push(format!("rule {}: {error:#}", rule.id)),
        }
    }
    for finding in report.findings.iter_mut().filter(|it| options.risk.matches(&it.path)) {
        finding.severity = finding.severity.raised();
    }
    report
        .findings
        .retain(|it| (it.blocking || it.severity >= settings.threshold) && !is_dismissed(cx, it));
    report.sort();
    report
}

fn is_dismissed(cx: &Context, finding: &Finding) -> bool {
    let known = cx.existing_journal().and_then(|journal| journal.finding(&finding.id).ok()?);
    known.is_some_and(|known| known.state == Standing::Dismissed)
}

fn finish(change: &Change, rule: &Rule, level: Option<Level>, mut hit: Hit) -> Finding {
    let text = change.after.text(&hit.path).ok().flatten().unwrap_or_default();
    let line = hit.line.and_then(|number| text.lines().nth(number.checked_sub(1)?));
    hit.related.truncate(5);
    Finding {
        id: Finding::id_for(rule.id, &hit.path, hit.anchor.as_deref().or(line).unwrap_or_default()),
        rule: rule.id.to_owned(),
        severity: hit.severity.unwrap_or(rule.severity),
        blocking: level.map_or(hit.blocks.unwrap_or(rule.blocks), |level| level == Level::Block),
        excerpt: line.map(finding::excerpt),
        message: crate::secrets::redact(&hit.message).into_owned(),
        path: hit.path,
        line: hit.line,
        related: hit.related,
        source: Source::Rule,
    }
}
