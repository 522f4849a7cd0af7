//! What a review should have read and did not, and what each such gap may hide.

use std::collections::{BTreeSet, HashSet};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Change;
use crate::config::Globs;
use crate::finding::{Coverage, Finding, GaveUp, Skipped, WHOLE_CHANGE};
use crate::git::Uncaptured;

const NEED_SOUND_SYNTAX: &[&str] = &[
    "changed-signature",
    "duplicate-definition",
    "stale-reference",
    "suspect-code",
    "undefined-name",
    "unknown-member",
    "unused-variable",
];

/// These pass over data that does not parse, and leave it to `syntax` to say so.
pub const NEED_VALID_DATA: &[&str] = &["duplicate-key", "lockfile", "stale-key", "workflow"];

/// Whose findings a gap may hide, so that their absence proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hides {
    Everything,
    /// Those of the rules that need a whole text. The rules that stream or read only names did run.
    WholeText,
    /// Those of any file's rules that read beyond that file, since one of them asked for this one.
    Lookups,
    Rules(&'static [&'static str]),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Gap {
    pub path: String,
    pub reason: String,
    pub hides: Hides,
}

impl Gap {
    pub(super) fn new(path: &str, reason: impl Into<String>, hides: Hides) -> Self {
        Self { path: path.to_owned(), reason: reason.into(), hides }
    }
}

/// The gaps that rules meet while they run side by side.
#[derive(Default)]
pub(super) struct Gaps {
    gaps: Mutex<BTreeSet<Gap>>,
    gave_up: Mutex<BTreeSet<GaveUp>>,
}

impl Gaps {
    pub fn add(&self, path: &str, reason: impl Into<String>, hides: Hides) {
        self.all().insert(Gap::new(path, reason, hides));
    }

    fn all(&self) -> MutexGuard<'_, BTreeSet<Gap>> {
        self.gaps.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn gave_up(&self) -> MutexGuard<'_, BTreeSet<GaveUp>> {
        self.gave_up.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Change {
    /// Notes that a rule had a suspicion about a file, and no way to settle it. The file was read,
    /// so the review stays complete.
    pub fn gave_up(&self, rule: &str, path: &str, reason: impl Into<String>) {
        let (rule, path, reason) = (rule.to_owned(), path.to_owned(), reason.into());
        self.gaps.gave_up().insert(GaveUp { rule, path, reason });
    }

    /// Makes the review incomplete, because a rule met one of its limits.
    pub fn cut_short(&self, path: &str, reason: impl Into<String>) {
        self.gaps.add(path, reason, Hides::WholeText);
    }

    /// Like [`Change::cut_short`], where it is known whose findings may be missing.
    pub fn cut_short_for(&self, hides: Hides, path: &str, reason: impl Into<String>) {
        self.gaps.add(path, reason, hides);
    }

    /// Makes the review incomplete, because some rules skip code in which the parser met an error.
    pub fn parsed_in_part(&self, path: &str) {
        let reason = "code parsed only in part, so some rules did not run";
        self.gaps.add(path, reason, Hides::Rules(NEED_SOUND_SYNTAX));
    }

    /// Makes the review incomplete, because the rules that read keys skip data that does not parse.
    pub fn invalid_data(&self, path: &str, reason: String) {
        self.gaps.add(path, reason, Hides::Rules(NEED_VALID_DATA));
    }

    /// Every gap so far: in the changed files, in the snapshot, and those that rules have met.
    pub fn gaps(&self) -> Vec<Gap> {
        let of_files = self.files_of_any_size().filter_map(super::ChangedFile::gap);
        let unreadable = self
            .left_out_as(Uncaptured::Unreadable)
            .map(|path| Gap::new(path, "the file could not be opened", Hides::Everything));
        of_files.chain(unreadable).chain(self.gaps.all().iter().cloned()).collect()
    }

    pub(super) fn left_out_as(&self, why: Uncaptured) -> impl Iterator<Item = &str> {
        let all = self.diff_range.snapshot.iter().flat_map(|snapshot| &snapshot.left_out);
        all.filter(move |(_, it)| *it == why).map(|(path, _)| path.as_str())
    }

    /// What was read and what was not. Ask once the rules have run.
    pub fn coverage(&self, exclude: &Globs, findings: &[Finding]) -> Coverage {
        let mut coverage = Coverage::default();
        let mut gaps = self.gaps();
        gaps.retain(|gap| gap.path == WHOLE_CHANGE || !exclude.matches(&gap.path));
        // A finding that a file is broken already says that it could not be parsed.
        let broken = findings.iter().filter(|it| matches!(&*it.rule, "syntax" | "conflict-marker"));
        let broken: HashSet<&str> = broken.map(|it| it.path.as_str()).collect();
        gaps.retain(|gap| !(matches!(gap.hides, Hides::Rules(_)) && broken.contains(&*gap.path)));
        let mut unread = HashSet::new();
        for file in self.files_of_any_size() {
            match exclude.matches(&file.path).then_some("excluded").or(file.left_out) {
                Some(reason) => coverage.skipped.push(Skipped::left_out(&file.path, reason)),
                None if file.gap().is_some() => drop(unread.insert(file.path.as_str())),
                None => coverage.reviewed += 1,
            }
        }
        let nested = self.left_out_as(Uncaptured::Repository);
        coverage.skipped.extend(nested.map(|it| Skipped::left_out(it, "a repository of its own")));
        gaps.retain(|gap| gap.hides != Hides::Lookups || !unread.contains(gap.path.as_str()));
        coverage.skipped.extend(gaps.iter().map(|gap| Skipped::incomplete(&gap.path, &gap.reason)));
        let mut gave_up = self.gaps.gave_up().clone();
        for Gap { path, reason, hides } in gaps {
            let rules = if let Hides::Rules(rules) = hides { rules } else { &[] };
            let entry = |rule: &&str| GaveUp {
                rule: (*rule).to_owned(),
                path: path.clone(),
                reason: reason.clone(),
            };
            gave_up.extend(rules.iter().map(entry));
        }
        coverage.gave_up = gave_up.into_iter().filter(|it| !exclude.matches(&it.path)).collect();
        coverage
    }
}
