//! The record of what happened.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use super::Journal;
use super::values::{Json, Word};
use crate::clock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Ok,
    Warn,
    Error,
}

impl Journal {
    /// Adds an event of a type such as `MERGE_GATE_PASS`. `details` is a JSON object.
    pub fn record(&self, kind: &str, status: Status, details: &serde_json::Value) -> Result<()> {
        let statement = "INSERT INTO events (at, type, status, details) VALUES (?, ?, ?, ?)";
        self.execute(statement, params![clock::now(), kind, Word(status), Json(details)]).map(drop)
    }
}
