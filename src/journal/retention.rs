//! Removing what is too old to keep. Totals, open findings and dismissals stay.

use anyhow::Result;
use rusqlite::params;

use super::Journal;
use crate::clock::Timestamp;

/// Events go this many at a time, so that no hook waits long for the write lock.
const BATCH: i64 = 10_000;

impl Journal {
    /// Removes the history from before `cutoff`, and all but the newest `most` events.
    pub fn prune(&self, cutoff: Timestamp, most: u32) -> Result<()> {
        self.prune_events(cutoff, most)?;
        self.atomically(|| {
            const EXPIRED: &str = "FROM findings WHERE state = 'fixed' AND closed_at < ?";
            let retire = format!(
                "INSERT INTO retired_findings SELECT rule, count(*) {EXPIRED} GROUP BY rule
                 ON CONFLICT DO UPDATE SET count = count + excluded.count"
            );
            for statement in [
                &retire,
                &format!("DELETE {EXPIRED}"),
                "DELETE FROM reviewed WHERE at < ?",
                "DELETE FROM warned WHERE at < ? AND finding NOT IN (SELECT id FROM findings)",
            ] {
                self.execute(statement, [cutoff])?;
            }
            Ok(())
        })
    }

    fn prune_events(&self, cutoff: Timestamp, most: u32) -> Result<()> {
        let find = |query: &str, value: i64| -> Result<i64> {
            Ok(self.row(query, [value], |row| row.get(0))?.unwrap_or(0))
        };
        let surplus = find("SELECT id FROM events ORDER BY id DESC LIMIT 1 OFFSET ?", most.into())?;
        let expired =
            find("SELECT id FROM events WHERE at < ? ORDER BY id DESC LIMIT 1", cutoff.0)?;
        let mut from = find("SELECT id FROM events WHERE id > ? ORDER BY id LIMIT 1", 0)?;
        while from <= surplus.max(expired) && from > 0 {
            self.execute(
                "DELETE FROM events WHERE id >= ? AND id < ? AND (id <= ? OR at < ?)",
                params![from, from + BATCH, surplus, cutoff],
            )?;
            from += BATCH;
        }
        Ok(())
    }
}
