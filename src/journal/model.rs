//! What the model and the agent have spent, what the model has read, and which lines an agent wrote.

use std::collections::HashSet;

use anyhow::Result;
use rusqlite::params;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Journal;
use super::values::{Json, Word};
use crate::clock::{self, Span, Timestamp};
use crate::git::WorktreeId;

const KEPT: Span = Span::hours(24 * 90);
const AGENT_LINES_KEPT: Span = Span::hours(24 * 30);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Spender {
    Model,
    Agent,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Spent {
    pub calls: u32,
    pub tokens: u64,
    /// Of the calls whose backend names a cost.
    pub cost_usd: f64,
}

/// One call's row, to be corrected once its real size is known.
#[derive(Clone, Copy, Debug)]
pub struct Charge(i64);

/// The start of the local day that `now` is in.
pub fn start_of_day(now: Timestamp) -> Timestamp {
    use chrono::Timelike;
    now - Span::seconds(now.local().num_seconds_from_midnight().into())
}

impl Journal {
    /// Since local midnight.
    pub fn spent_today(&self, spender: Spender) -> Result<Spent> {
        let query = "SELECT count(*), coalesce(sum(tokens), 0), total(cost_usd) FROM model_usage
                     WHERE spender = ? AND at >= ? AND at < ?";
        let start = start_of_day(clock::now());
        let spent =
            self.row(query, params![Word(spender), start, start + Span::hours(25)], |row| {
                let (calls, tokens, cost_usd): (u32, i64, f64) = row.try_into()?;
                Ok(Spent { calls, tokens: tokens.unsigned_abs(), cost_usd })
            });
        Ok(spent?.unwrap_or_default())
    }

    pub fn charge(&self, spender: Spender, tokens: u32, cost_usd: f64) -> Result<Charge> {
        let now = clock::now();
        self.execute(
            "DELETE FROM model_usage WHERE spender = ? AND at < ?",
            params![Word(spender), now - KEPT],
        )?;
        self.execute(
            "INSERT INTO model_usage (at, spender, tokens, cost_usd) VALUES (?, ?, ?, ?)",
            params![now, Word(spender), tokens, cost_usd],
        )?;
        Ok(Charge(self.sql.last_insert_rowid()))
    }

    pub fn settle(&self, charge: Charge, tokens: u32, cost_usd: f64) -> Result<()> {
        let statement = "UPDATE model_usage SET tokens = ?, cost_usd = ? WHERE id = ?";
        self.execute(statement, params![tokens, cost_usd, charge.0]).map(drop)
    }

    /// Takes back the charge for a call that no model worked on.
    pub fn refund(&self, charge: Charge) -> Result<()> {
        self.execute("DELETE FROM model_usage WHERE id = ?", [charge.0]).map(drop)
    }

    /// What the model said of the text that `key` stands for. `None` if it has not read it.
    pub fn model_read<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.row("SELECT said FROM model_reads WHERE key = ?", [key], |row| {
            Ok(row.get::<_, Json<T>>(0)?.0)
        })
    }

    pub fn save_model_reads<T: Serialize>(&self, reads: &[(String, T)]) -> Result<()> {
        let now = clock::now();
        self.atomically(|| {
            self.execute("DELETE FROM model_reads WHERE at < ?", [now - KEPT])?;
            reads.iter().try_for_each(|(key, said)| {
                let statement = "REPLACE INTO model_reads VALUES (?, ?, ?)";
                self.execute(statement, params![key, now, Json(said)]).map(drop)
            })
        })
    }

    pub fn save_agent_lines(
        &self,
        worktree: &WorktreeId,
        path: &str,
        digests: &[String],
    ) -> Result<()> {
        let now = clock::now();
        self.atomically(|| {
            self.execute("DELETE FROM agent_lines WHERE at < ?", [now - AGENT_LINES_KEPT])?;
            digests.iter().try_for_each(|line| {
                let statement = "REPLACE INTO agent_lines VALUES (?, ?, ?, ?)";
                self.execute(statement, params![worktree, path, line, now]).map(drop)
            })
        })
    }

    pub fn agent_lines(&self, worktree: &WorktreeId, path: &str) -> Result<HashSet<String>> {
        let query = "SELECT line FROM agent_lines WHERE worktree = ? AND path = ?";
        Ok(self.rows(query, params![worktree, path], |row| row.get(0))?.into_iter().collect())
    }
}
