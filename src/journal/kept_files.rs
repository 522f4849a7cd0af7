//! Copies of what people wrote in `.jarvis/`, which `git clean` may delete.

use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::params;

use super::Journal;
use crate::git::WorktreeId;

impl Journal {
    pub fn kept_files(&self, worktree: &WorktreeId) -> Result<Vec<(String, Vec<u8>)>> {
        let query = "SELECT name, content FROM kept_files WHERE worktree = ?";
        self.rows(query, [worktree], |row| row.try_into())
    }

    /// The size and time of each file when it was copied, by name.
    pub fn kept_stamps(&self, worktree: &WorktreeId) -> Result<BTreeMap<String, String>> {
        let query = "SELECT name, stamp FROM kept_files WHERE worktree = ?";
        Ok(self
            .rows(query, [worktree], |row| <(String, String)>::try_from(row))?
            .into_iter()
            .collect())
    }

    pub fn keep_file(
        &self,
        worktree: &WorktreeId,
        name: &str,
        stamp: &str,
        bytes: &[u8],
    ) -> Result<()> {
        let statement = "REPLACE INTO kept_files VALUES (?, ?, ?, ?)";
        self.execute(statement, params![worktree, name, stamp, bytes]).map(drop)
    }

    pub fn drop_kept_file(&self, worktree: &WorktreeId, name: &str) -> Result<()> {
        let statement = "DELETE FROM kept_files WHERE worktree = ? AND name = ?";
        self.execute(statement, params![worktree, name]).map(drop)
    }
}
