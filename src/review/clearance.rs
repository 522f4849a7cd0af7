//! Which changes were reviewed whole with nothing that blocks, so that a push or a merge need not
//! review them again.

use anyhow::Result;

use super::diff_range::DiffRange;
use crate::context::Context;
use crate::digest;
use crate::finding::{Report, Verdict};
use crate::git::Oid;
use crate::journal::Journal;
use crate::journal::findings::FindingState;

pub struct Clearances<'a> {
    journal: &'a Journal,
    /// A digest of all that a verdict depends on, other than the change.
    terms: String,
}

impl<'a> Clearances<'a> {
    /// The clearances that hold under a context's config and today's dismissals.
    pub fn of(cx: &'a Context) -> Result<Self> {
        let (journal, config) = (cx.journal()?, cx.config_or_default());
        let settings = (&config.review, &config.rules, &config.linters, &config.checkout);
        let fixed = [env!("CARGO_PKG_VERSION").to_owned(), serde_json::to_string(&settings)?];
        let dismissed =
            journal.findings(FindingState::Dismissed)?.into_iter().map(|it| it.finding.id);
        Ok(Self { journal, terms: digest::of(fixed.into_iter().chain(dismissed)) })
    }

    /// `change_key` is the extent's [`DiffRange::key`].
    pub fn has(&self, diff_range: &DiffRange, change_key: &str) -> Result<bool> {
        Ok(self.journal.reviewed(&self.key(diff_range, change_key))?.is_some())
    }

    /// Clears a change if its review earns that.
    pub fn note(&self, diff_range: &DiffRange, change_key: &str, report: &Report) -> Result<()> {
        if report.verdict() == Verdict::Block || !report.is_complete() {
            return Ok(());
        }
        self.journal.mark_reviewed(&self.key(diff_range, change_key), &[])
    }

    fn key(&self, diff_range: &DiffRange, change_key: &str) -> String {
        let others = diff_range.merged.iter().map(Oid::as_str);
        format!("clear {}", digest::of([&self.terms, change_key].into_iter().chain(others)))
    }
}
