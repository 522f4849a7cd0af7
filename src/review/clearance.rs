//! Which changes were reviewed whole with nothing that blocks, so that a push or a merge need not
//! review them again.

use anyhow::Result;

use super::diff_range::DiffRange;
use crate::context::Context;
use crate::digest;
use crate::finding::{Report, Verdict};
use crate::git::{Delta, Oid, Side};
use crate::journal::Journal;
use crate::journal::findings::{FindingState, Stored};

pub struct Clearances<'a> {
    journal: &'a Journal,
    /// A digest of all that a verdict depends on, other than the change.
    terms: String,
    /// A blocking finding that any review has opened overrules a clearance.
    blockers: Vec<Stored>,
}

impl<'a> Clearances<'a> {
    /// The clearances that hold under a context's config and today's dismissals.
    pub fn of(cx: &'a Context) -> Result<Self> {
        let (journal, config) = (cx.journal()?, cx.config_or_default());
        let settings =
            (&config.review, &config.rules, &config.linters, &config.checkout, &config.dismissed);
        let fixed = [env!("CARGO_PKG_VERSION").to_owned(), serde_json::to_string(&settings)?];
        let dismissed =
            journal.findings(FindingState::Dismissed)?.into_iter().map(|it| it.finding.id);
        let mut blockers = journal.findings(FindingState::Open)?;
        blockers.retain(|it| it.finding.blocking && it.seen.commit.is_some());
        Ok(Self { journal, terms: digest::of(fixed.into_iter().chain(dismissed)), blockers })
    }

    pub fn has(&self, diff_range: &DiffRange, deltas: &[Delta]) -> Result<bool> {
        let is_about_it = |it: &Stored| {
            it.seen.commit.clone().is_some_and(|commit| diff_range.after == Side::Tree(commit))
                || deltas.iter().any(|delta| delta.path() == it.finding.path)
        };
        let key = self.key(diff_range, &diff_range.key(deltas));
        Ok(!self.blockers.iter().any(is_about_it) && self.journal.reviewed(&key)?.is_some())
    }

    /// Clears a change if its review earns that. `change_key` is its [`DiffRange::key`].
    pub fn note(&self, diff_range: &DiffRange, change_key: &str, report: &Report) -> Result<()> {
        if report.verdict() == Verdict::Block || !report.is_complete() {
            return Ok(());
        }
        self.journal.mark_reviewed(&self.key(diff_range, change_key), &[])
    }

    /// For a review that left the background linters out. It clears nothing by itself.
    pub fn note_first_part(
        &self,
        range: &DiffRange,
        change_key: &str,
        report: &Report,
    ) -> Result<()> {
        self.note(range, &first_part(change_key), report)
    }

    /// Clears a change if the review by those linters earns that, and the first part did too.
    pub fn note_second_part(
        &self,
        range: &DiffRange,
        change_key: &str,
        report: &Report,
    ) -> Result<()> {
        match self.journal.reviewed(&self.key(range, &first_part(change_key)))? {
            Some(_) => self.note(range, change_key, report),
            None => Ok(()),
        }
    }

    fn key(&self, diff_range: &DiffRange, change_key: &str) -> String {
        let others = diff_range.merged.iter().map(Oid::as_str);
        format!("clear {}", digest::of([&self.terms, change_key].into_iter().chain(others)))
    }
}

fn first_part(change_key: &str) -> String {
    format!("first part of {change_key}")
}
