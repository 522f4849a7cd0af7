//! Which findings one state of the code still shows. What cannot be read counts as shown.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ops::ControlFlow;

use anyhow::Result;

use super::reach::{self, Reach};
use crate::context::Context;
use crate::finding::{Finding, Source};
use crate::git::{Delta, Oid, Side, WorkStatus};
use crate::journal::findings::Observation;
use crate::paths;
use crate::review::change::{Change, ChangedFile, Hides, Mentions, NEED_VALID_DATA, Reads};
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::source_lines;
use crate::review::{linters, rules};

/// The findings that some state of the code shows, by id, each at its place there.
pub type Showing = HashMap<String, Finding>;

/// Judges some findings that were seen in one change.
pub struct Judge<'a> {
    pub cx: &'a Context,
    pub status: &'a WorkStatus,
    pub findings: Vec<&'a Finding>,
    pub seen: &'a Observation,
    /// Whether they are judged on another branch, whose own rules this work tree may lack.
    pub is_elsewhere: bool,
    /// What saves the rules a search of the whole tree.
    pub mentions: Option<Mentions>,
    /// What the rules have read so far.
    pub reads: Reads,
    /// Whether something could not be read that another try might read.
    pub in_doubt: bool,
}

impl Judge<'_> {
    /// Which of the findings the right side of `now` shows.
    pub fn showing(&mut self, now: &DiffRange) -> Result<Showing> {
        let of = |source: Source| -> Vec<&Finding> {
            self.findings.iter().copied().filter(|it| it.source == source).collect()
        };
        let (by_rule, by_model) = (of(Source::Rule), of(Source::Model));
        let linted = linters::still_reported(self.cx, &of(Source::Linter), self.seen, now)?;
        let mut showing: Showing =
            linted.standing.into_iter().map(|it| (it.id.clone(), it)).collect();
        if by_rule.is_empty() && by_model.is_empty() && linted.unproven.is_empty() {
            return Ok(showing);
        }
        let (change, has_work) = self.since_base(now)?;
        let (found, mut unproven) = self.by_the_rules(&by_rule, &change);
        showing.extend(found);
        // The model is not asked again.
        unproven.extend(by_model.iter().filter(|it| !self.is_discarded(it, &change, has_work)));
        let unproven = unproven.into_iter().cloned().chain(linted.unproven);
        showing.extend(self.by_their_lines(unproven, &change));
        let lost = by_rule.into_iter().chain(by_model).filter(|it| !showing.contains_key(&it.id));
        let renamed = self.under_new_names(&lost.collect::<Vec<_>>(), now)?;
        showing.extend(self.by_their_lines(renamed, &change));
        Ok(showing)
    }

    /// Everything since the findings' base as one change, in the files that matter to them, and
    /// whether anything at all differs from that base.
    fn since_base(&mut self, now: &DiffRange) -> Result<(Change, bool)> {
        let base = self.existing(self.seen.base.as_ref())?;
        let diff_range = DiffRange { base, merged: Vec::new(), ..now.clone() };
        let mut paths = BTreeSet::new();
        for finding in &self.findings {
            paths.extend(finding.related.iter().map(|it| it.path.clone()));
            paths.extend(finding.work.iter().flat_map(|work| &work.files).cloned());
            paths.insert(finding.path.clone());
        }
        if let Some(commit) = self.existing(self.seen.commit.as_ref())? {
            let original = self.cx.repo.deltas(&diff_range.before(), &Side::Tree(commit))?;
            paths.extend(original.iter().map(|delta| delta.path().to_owned()));
        }
        if self.looks_around() {
            self.reads.files.extend(paths.iter().cloned());
        }
        paths.extend(bulk_beside(self.status, self.findings.iter().copied()).map(str::to_owned));
        // What uncommitted work removes elsewhere decides whether its lines count as moved.
        if self.looks_around() || self.seen.commit.is_none() {
            paths.extend(
                self.status.files.iter().filter(|it| !it.is_bulk).map(|it| it.path.clone()),
            );
        }
        let matters =
            |it: &Delta| it.old.iter().chain(&it.new).any(|entry| paths.contains(&entry.path));
        let deltas = diff_range.repo.deltas(&diff_range.before(), &diff_range.after)?;
        let has_work =
            !deltas.is_empty() || now.snapshot.iter().any(|it| it.on_disk("").next().is_some());
        let change = Change::of_some(&diff_range, deltas, matters)?;
        if let Some(mentions) = &self.mentions {
            change.known_mentions.get_or_init(|| mentions.clone());
        }
        Ok((change, has_work))
    }

    fn looks_around(&self) -> bool {
        self.findings.iter().any(|it| reach::of(it) == Reach::Lookups)
    }

    fn existing(&self, commit: Option<&Oid>) -> Result<Option<Oid>> {
        Ok(commit.map(|it| self.cx.repo.resolve(it.as_str())).transpose()?.flatten())
    }

    /// What the rules find now, and the findings that they did not find but may have missed.
    fn by_the_rules<'f>(
        &mut self,
        findings: &[&'f Finding],
        change: &Change,
    ) -> (Showing, Vec<&'f Finding>) {
        if findings.is_empty() {
            return (Showing::new(), Vec::new());
        }
        let mut only: BTreeSet<String> = findings.iter().map(|it| it.rule.clone()).collect();
        if NEED_VALID_DATA.iter().any(|rule| only.contains(*rule)) {
            only.insert("syntax".to_owned());
        }
        let (risk, only) = (self.cx.risk(), Some(Vec::from_iter(only)));
        let report = engine::review(self.cx, change, &Options { risk, only, ..Options::default() });
        if self.looks_around() {
            self.reads.extend(change.reads());
        }
        let gaps = change.gaps();
        self.in_doubt |= !report.errors.is_empty()
            || gaps.iter().any(|it| matches!(it.hides, Hides::Everything | Hides::Lookups));
        let mut showing: Showing =
            report.findings.into_iter().map(|it| (it.id.clone(), it)).collect();
        let mut unproven = Vec::new();
        for finding in findings.iter().copied().filter(|it| !self.is_turned_off(it)) {
            if showing.contains_key(&finding.id) {
                continue;
            }
            let is_binary = change.file(&finding.path).is_some_and(ChangedFile::is_binary);
            if !report.errors.is_empty() {
                showing.insert(finding.id.clone(), finding.clone());
            } else if gaps.iter().any(|gap| reach::hides(gap, finding))
                || is_binary && reach::needs_text(finding)
                || self.lacks_rule(finding)
            {
                unproven.push(finding);
            }
        }
        (showing, unproven)
    }

    fn is_turned_off(&self, Finding { rule, path, .. }: &Finding) -> bool {
        self.cx.config_or_default().review.turns_off(rule, path)
    }

    /// Whether a user's rule did not run here, for another reason than that it was deleted.
    fn lacks_rule(&self, finding: &Finding) -> bool {
        (self.is_elsewhere || self.cx.config().is_err())
            && rules::named(&finding.rule).is_none()
            && self.cx.config_or_default().rules.iter().all(|it| it.id != finding.rule)
    }

    /// Whether the uncommitted work that gave rise to a finding is gone, although an older line
    /// may read the same as the one that it quoted.
    fn is_discarded(&self, finding: &Finding, change: &Change, has_work: bool) -> bool {
        let changed = |path: &str| change.files_of_any_size().find(|it| it.path == path);
        let is_unread = || change.gaps().iter().any(|gap| gap.path == finding.path);
        let is_quoted =
            |line: &str| Some(source_lines::excerpt(&finding.path, line)) == finding.excerpt;
        if self.seen.commit.is_some() || is_unread() {
            return false;
        }
        match &finding.work {
            None => !has_work,
            Some(work) if work.added_the_line => changed(&finding.path)
                .is_none_or(|file| !file.added_lines().any(|(_, line)| is_quoted(line))),
            Some(work) => work.files.iter().all(|path| changed(path).is_none()),
        }
    }

    /// The findings whose quoted line is still in their file, or whose file cannot be read.
    fn by_their_lines(
        &mut self,
        findings: impl IntoIterator<Item = Finding>,
        change: &Change,
    ) -> Showing {
        let mut by_path: BTreeMap<String, Vec<Finding>> = BTreeMap::new();
        for finding in findings {
            by_path.entry(finding.path.clone()).or_default().push(finding);
        }
        let mut showing = Showing::new();
        for (path, findings) in by_path {
            let places = places_of(&findings, &path, change);
            self.in_doubt |= places.is_err();
            let still_there = |finding: Finding| match (&places, &finding.excerpt) {
                (Ok(None), _) => None,
                (Err(_), _) | (_, None) => Some(finding),
                (Ok(Some(places)), Some(excerpt)) => {
                    let (same, was) = (places.get(excerpt)?, finding.line.unwrap_or(0));
                    let around =
                        same.range(..was).next_back().into_iter().chain(same.range(was..).next());
                    let line = *around.min_by_key(|it| it.abs_diff(was))?;
                    Some(Finding { line: Some(line), ..finding })
                }
            };
            showing
                .extend(findings.into_iter().filter_map(still_there).map(|it| (it.id.clone(), it)));
        }
        showing
    }

    /// Renaming a file adds no line, so its findings follow it for as long as their lines are there.
    fn under_new_names(&self, lost: &[&Finding], now: &DiffRange) -> Result<Vec<Finding>> {
        let commit = self.seen.commit.as_ref().filter(|_| !lost.is_empty());
        let Some(commit) = self.existing(commit)? else { return Ok(Vec::new()) };
        let deltas = now.repo.deltas(&commit, &now.after)?;
        let pairs = deltas.iter().filter_map(|it| it.old.as_ref().zip(it.new.as_ref()));
        let mut renamed = Vec::new();
        for (old, new) in pairs.filter(|(old, new)| old.path != new.path) {
            let here =
                |it: &&Finding| it.excerpt.is_some() && [&old.path, &new.path].contains(&&it.path);
            let moved = |it: &Finding| Finding { path: new.path.clone(), ..it.clone() };
            renamed.extend(lost.iter().copied().filter(here).map(moved));
        }
        Ok(renamed)
    }
}

/// The bulk in the folders of findings that look around. Their rules may take a neighbour that is
/// no part of the change for an old file.
pub fn bulk_beside<'a, 'f>(
    status: &'a WorkStatus,
    findings: impl Iterator<Item = &'f Finding>,
) -> impl Iterator<Item = &'a str> {
    let bulk = || status.files.iter().filter(|it| it.is_bulk).map(|it| it.path.as_str());
    let findings = findings.filter(|it| reach::of(it) == Reach::Lookups);
    let own: HashSet<&str> = findings.map(|it| it.path.as_str()).collect();
    let folders: HashSet<&str> = bulk().filter(|it| own.contains(it)).map(paths::folder).collect();
    bulk().filter(move |it| folders.contains(paths::folder(it)))
}

/// The lines at which each of the findings' excerpts stands. `None` if the file is gone.
fn places_of(
    findings: &[Finding],
    path: &str,
    change: &Change,
) -> Result<Option<HashMap<String, BTreeSet<usize>>>> {
    let quoted = findings.iter().filter_map(|it| it.excerpt.clone());
    let mut places: HashMap<_, _> = quoted.map(|it| (it, BTreeSet::new())).collect();
    let exists = change.each_line(path, &mut |number, line| {
        if let Some(same) = places.get_mut(&source_lines::excerpt(path, line)) {
            same.insert(number);
        }
        if places.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(exists.then_some(places))
}
