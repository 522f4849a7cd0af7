//! Which changes have been reviewed, so that a commit or a rebase does not review them again.

use anyhow::Result;
use rusqlite::params;

use super::Journal;
use super::values::Json;
use crate::clock;

impl Journal {
    pub fn mark_reviewed(&self, key: &str, finding_ids: &[String]) -> Result<()> {
        let statement = "REPLACE INTO reviewed VALUES (?, ?, ?)";
        self.execute(statement, params![key, clock::now(), Json(finding_ids)]).map(drop)
    }

    /// The ids of what the review under `key` found. `None` if there was no such review.
    pub fn reviewed(&self, key: &str) -> Result<Option<Vec<String>>> {
        let query = "SELECT findings FROM reviewed WHERE key = ?";
        self.row(query, [key], |row| Ok(row.get::<_, Json<Vec<String>>>(0)?.0))
    }
}
