//! From hits to findings: the user's settings, `jarvis:allow`, ids and excerpts.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use crate::config::Globs;
use crate::config::review::Level;
use crate::context::Context;
use crate::finding::{Finding, Report, Severity, Source, WHOLE_CHANGE};
use crate::journal::findings::FindingState;
use crate::review::change::{Change, Hides};
use crate::review::rules::Hit;
use crate::review::source_lines::{HEADER_LINES, excerpt, is_allowed};
use crate::secrets::redact;

/// The most findings that one rule has in one review, which bounds the journal.
const MOST: usize = 10_000;
const MOST_RELATED: usize = 5;

/// A rule or linter, with what its hits are unless they or the user say otherwise.
pub(super) struct Author<'a> {
    pub id: &'a str,
    pub severity: Severity,
    pub blocks: bool,
    pub source: Source,
}

pub(super) struct Findings<'a> {
    cx: &'a Context,
    change: &'a Change,
    risk: &'a Globs,
    threshold: Severity,
    /// How often each id has been asked for, so that equal lines get different ones.
    ids: HashMap<String, usize>,
    report: Report,
}

impl<'a> Findings<'a> {
    pub fn new(
        cx: &'a Context,
        change: &'a Change,
        risk: &'a Globs,
        threshold: Option<Severity>,
    ) -> Self {
        let threshold = threshold.unwrap_or(cx.config_or_default().review.threshold);
        Self { cx, change, risk, threshold, ids: HashMap::new(), report: Report::default() }
    }

    pub fn add(&mut self, author: &Author<'_>, hits: Result<Vec<Hit>>) {
        let mut hits = match hits {
            Ok(hits) => self.graded(author, hits),
            Err(error) => {
                let kind = if author.source == Source::Linter { "linter" } else { "rule" };
                let error = format!("{kind} {}: {error:#}", author.id);
                return self.report.errors.push(redact(&error).into_owned());
            }
        };
        // What blocks comes first, so that no limit hides it.
        hits.sort_by_cached_key(|it| (Reverse((it.blocks, it.severity)), it.path.clone(), it.line));
        hits.dedup_by(|a, b| (&a.path, a.line, &a.message) == (&b.path, b.line, &b.message));
        let start = self.report.findings.len();
        for same_file in hits.chunk_by(|a, b| a.path == b.path) {
            let around =
                |hit: &Hit| hit.line.map_or(1..=HEADER_LINES, |at| at.saturating_sub(1)..=at);
            let numbers: BTreeSet<usize> = same_file.iter().flat_map(around).collect();
            let lines = self.change.lines_at(&same_file[0].path, &numbers);
            // One long line may have thousands of hits.
            for same_line in same_file.chunk_by(|a, b| a.line == b.line) {
                let Hit { path, line, .. } = &same_line[0];
                if is_allowed(author.id, &lines, *line) {
                    continue;
                }
                let text = line.and_then(|number| lines.get(&number)).map(String::as_str);
                let excerpt = text.map(|text| excerpt(path, text));
                for hit in same_line {
                    if self.report.findings.len() - start == MOST {
                        let reason =
                            format!("{}: only the first {MOST} findings were kept", author.id);
                        return self.change.cut_short_for(Hides::Everything, WHOLE_CHANGE, reason);
                    }
                    let finding = self.finding(author, hit, text);
                    self.report
                        .findings
                        .extend(finding.map(|it| Finding { excerpt: excerpt.clone(), ..it }));
                }
            }
        }
    }

    pub fn remark(&mut self, remark: &str) {
        self.report.remarks.push(redact(remark).into_owned());
    }

    pub fn into_report(mut self) -> Report {
        self.report.sort();
        self.report
    }

    /// The hits that the user wants to hear of, with severity and blocking settled.
    fn graded(&self, author: &Author<'_>, mut hits: Vec<Hit>) -> Vec<Hit> {
        let settings = &self.cx.config_or_default().review;
        let level = settings.rules.get(author.id);
        let ignored = settings.ignore.get(author.id);
        hits.retain_mut(|hit| {
            let severity = hit.severity.unwrap_or(author.severity);
            let severity = if self.risk.matches(&hit.path) { severity.raised() } else { severity };
            let blocks = hit.blocks.unwrap_or(author.blocks);
            let blocks = level.map_or(blocks, |level| *level == Level::Block);
            (hit.severity, hit.blocks) = (Some(severity), Some(blocks));
            (blocks || severity >= self.threshold)
                && !settings.exclude.matches(&hit.path)
                && !ignored.is_some_and(|paths| paths.matches(&hit.path))
        });
        hits
    }

    /// `None` if it was dismissed.
    fn finding(&mut self, author: &Author<'_>, hit: &Hit, line: Option<&str>) -> Option<Finding> {
        let anchor = hit.anchor.as_deref().or(line).unwrap_or_default();
        let mut id = Finding::id_for(author.id, &hit.path, anchor);
        let times = *self.ids.entry(id.clone()).and_modify(|times| *times += 1).or_insert(1);
        if times > 1 {
            id = Finding::id_for(author.id, &hit.path, &format!("{anchor}\0{times}"));
        }
        let known = self.cx.existing_journal().and_then(|journal| journal.finding(&id).ok()?);
        let shared = self.cx.config_or_default().dismissed.get(&id);
        let is_dismissed = shared.is_some_and(|it| it.describes(author.id, &hit.path))
            || known.is_some_and(|known| known.state == FindingState::Dismissed);
        (!is_dismissed).then(|| Finding {
            id,
            rule: author.id.to_owned(),
            severity: hit.severity.unwrap_or(author.severity),
            blocking: hit.blocks.unwrap_or(author.blocks),
            path: hit.path.clone(),
            line: hit.line,
            message: redact(&hit.message).into_owned(),
            related: hit
                .related
                .iter()
                .filter(|it| (&it.path, it.line) != (&hit.path, hit.line))
                .take(MOST_RELATED)
                .cloned()
                .collect(),

            source: author.source,
            fix: hit.fix.clone(),
            ..Finding::default()
        })
    }
}
