//! The model's earlier findings, which a new reading may repeat or declare fixed.

use anyhow::Result;

use super::Privacy;
use super::batch::Batch;
use crate::finding::{Finding, Source};
use crate::journal::Journal;
use crate::journal::findings::FindingState;
use crate::llm::Sendable;

pub struct Earlier {
    open: Vec<Finding>,
    dismissed: Vec<Finding>,
}

impl Earlier {
    pub fn load(journal: &Journal) -> Result<Self> {
        let those = |standing| -> Result<Vec<Finding>> {
            let all = journal.findings(standing)?.into_iter().map(|stored| stored.finding);
            Ok(all.filter(|finding| finding.source == Source::Model).collect())
        };
        Ok(Self { open: those(FindingState::Open)?, dismissed: those(FindingState::Dismissed)? })
    }

    pub fn all(&self) -> impl Iterator<Item = &Finding> {
        self.open.iter().chain(&self.dismissed)
    }

    pub fn is_open(&self, id: &str) -> bool {
        self.open.iter().any(|finding| finding.id == id)
    }

    pub fn is_dismissed(&self, id: &str) -> bool {
        self.dismissed.iter().any(|finding| finding.id == id)
    }

    /// The open findings whose line a batch shows. A guard added above a line fixes it and leaves
    /// it in place, so only the model can tell that such a finding is gone.
    pub fn in_view(&self, batch: &Batch) -> Vec<&Finding> {
        let is_shown = |it: &&Finding| {
            it.excerpt.as_ref().is_some_and(|line| batch.shows_text(&it.path, line))
        };
        self.open.iter().filter(is_shown).collect()
    }

    pub fn listed(&self, batch: &Batch, privacy: &Privacy) -> Sendable {
        let line = |it: &Finding| {
            let excerpt = it.excerpt.as_deref().unwrap_or_default();
            privacy.finding(it, |message| format!("{} {} `{excerpt}`: {message}", it.id, it.path))
        };
        Sendable::joined(self.in_view(batch).into_iter().filter_map(line), "\n")
    }
}
