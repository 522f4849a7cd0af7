//! Findings, from when they are first seen until the code no longer shows them or they are dismissed.

use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Journal;
use super::alerts::NewAlert;
use super::values::{Json, Word};
use crate::clock::{self, Timestamp};
use crate::finding::Finding;
use crate::git::{Oid, WorktreeId};
use crate::secrets::redact;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FindingState {
    Open,
    Fixed,
    Dismissed,
}

/// The change in which a finding was seen, which is what has to be looked at again to close it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observation {
    #[serde(skip)]
    pub worktree: WorktreeId,
    /// The commit before the change. `None` before the first commit.
    pub base: Option<Oid>,
    /// `None` for staged or unsaved work.
    pub commit: Option<Oid>,
}

/// Where a finding has been put before the person.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shown {
    Never,
    /// While it was uncommitted work, so it is shown once more at its commit.
    Early,
    Finally,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    #[serde(flatten)]
    pub finding: Finding,
    pub state: FindingState,
    #[serde(flatten)]
    pub seen: Observation,
    pub shown: Shown,
    pub opened_at: Timestamp,
    pub closed_at: Option<Timestamp>,
}

const SELECT: &str =
    "SELECT finding, state, worktree, base, commit_id, shown, opened_at, closed_at FROM findings";

fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    let (Json(finding), Word(state), worktree, base, commit, Word(shown), opened_at, closed_at) =
        row.try_into()?;
    Ok(Stored {
        finding,
        state,
        seen: Observation { worktree, base, commit },
        shown,
        opened_at,
        closed_at,
    })
}

impl Journal {
    /// Opens or updates findings, and returns those that were not open before. Dismissed ones stay so.
    pub fn save_findings(&self, findings: &[Finding], seen: &Observation) -> Result<Vec<Finding>> {
        if findings.is_empty() {
            return Ok(Vec::new());
        }
        self.atomically(|| {
            let mut new = Vec::new();
            for finding in findings {
                let (shown, opened_at) = match self.finding(&finding.id)? {
                    Some(known) if known.state == FindingState::Dismissed => continue,
                    Some(known) if known.state == FindingState::Open => {
                        (known.shown, known.opened_at)
                    }
                    _ => {
                        new.push(finding.clone());
                        (Shown::Never, clock::now())
                    }
                };
                let Observation { worktree, base, commit } = seen;
                self.execute(
                    "REPLACE INTO findings VALUES (?, ?, ?, 'open', ?, ?, ?, ?, ?, NULL)",
                    params![
                        finding.id,
                        finding.rule,
                        Json(finding),
                        worktree,
                        base,
                        commit,
                        Word(shown),
                        opened_at
                    ],
                )?;
            }
            Ok(new)
        })
    }

    pub fn finding(&self, id: &str) -> Result<Option<Stored>> {
        self.row(&format!("{SELECT} WHERE id = ?"), [id], stored)
    }

    /// The findings in one state, oldest first.
    pub fn findings(&self, state: FindingState) -> Result<Vec<Stored>> {
        self.rows(
            &format!("{SELECT} WHERE state = ? ORDER BY opened_at, id"),
            [Word(state)],
            stored,
        )
    }

    /// The open findings that are still to be put before the person.
    pub fn unshown_findings(&self) -> Result<Vec<Stored>> {
        let unshown = "shown = 'never' OR (shown = 'early' AND commit_id IS NOT NULL)";
        self.rows(&format!("{SELECT} WHERE state = 'open' AND ({unshown})"), [], stored)
    }

    /// The findings whose id starts with `prefix`, in any state.
    pub fn findings_by_prefix(&self, prefix: &str) -> Result<Vec<Stored>> {
        self.rows(&format!("{SELECT} WHERE substr(id, 1, length(?1)) = ?1"), [prefix], stored)
    }

    pub fn set_finding_state(&self, id: &str, state: FindingState) -> Result<()> {
        let closed_at = (state != FindingState::Open).then(clock::now);
        let statement = "UPDATE findings SET state = ?, closed_at = ? WHERE id = ?";
        self.execute(statement, params![Word(state), closed_at, id]).map(drop)
    }

    pub fn mark_shown(&self, id: &str, shown: Shown) -> Result<()> {
        let statement = "UPDATE findings SET shown = ? WHERE id = ? AND shown != 'finally'";
        self.execute(statement, params![Word(shown), id]).map(drop)
    }

    /// Has an open alert name the findings that are left, without counting it again.
    pub fn reword(&self, NewAlert { cause, message, fix, .. }: &NewAlert) -> Result<()> {
        let statement = "UPDATE alerts SET message = ?, fix = ? WHERE cause = ?";
        self.execute(statement, params![redact(message), redact(fix), cause]).map(drop)
    }

    /// How many findings each rule has in each state.
    pub fn finding_counts(&self) -> Result<Vec<(String, FindingState, u32)>> {
        let query =
            "SELECT rule, state, sum(count) FROM (SELECT rule, state, 1 AS count FROM findings
            UNION ALL SELECT rule, 'fixed', count FROM retired_findings) GROUP BY 1, 2";
        self.rows(query, [], |row| {
            let (rule, Word(state), count) = row.try_into()?;
            Ok((rule, state, count))
        })
    }
}
