//! Small named values that need no table of their own.

use anyhow::Result;
use rusqlite::params;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Journal;
use super::values::Json;

impl Journal {
    pub fn fact<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.row("SELECT value FROM facts WHERE key = ?", [key], |row| {
            Ok(row.get::<_, Json<T>>(0)?.0)
        })
    }

    pub fn set_fact(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.execute("REPLACE INTO facts VALUES (?, ?)", params![key, Json(value)]).map(drop)
    }

    pub fn clear_fact(&self, key: &str) -> Result<()> {
        self.execute("DELETE FROM facts WHERE key = ?", [key]).map(drop)
    }
}
