//! The SQLite journal that all work trees share. Each subject has a file here and one in `schema/`.

pub mod alert_terms;
pub mod alerts;
pub mod events;
mod facts;
pub mod findings;
pub mod gates;
pub mod installation;
mod kept_files;
pub mod loops;
pub mod model;
pub mod notes;
mod open;
pub mod presence;
pub mod proactive;
pub mod queue;
mod retention;
pub mod reviewed;
pub mod telemetry;
pub mod tips;
mod values;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode, Params, Row, Transaction, TransactionBehavior};

pub use facts::Fact;
pub use open::{FILES, is_damage, set_aside};

/// In the store: until when a tick has nothing to do.
pub const DUE_FILE: &str = "due";

/// Makes the next tick look at every step, whatever the last one expected.
pub fn wake(store: &Path) {
    let _ = std::fs::remove_file(store.join(DUE_FILE));
}

#[derive(Debug)]
pub struct Journal {
    sql: Connection,
    store: PathBuf,
}

impl Journal {
    /// Runs `work` as one write, which other processes see whole or not at all. It may be nested.
    pub fn atomically<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.sql.is_autocommit() {
            return work();
        }
        let transaction = Transaction::new_unchecked(&self.sql, TransactionBehavior::Immediate)
            .map_err(explain)?;
        let value = work()?;
        transaction.commit().map_err(explain)?;
        Ok(value)
    }

    /// Runs a statement, and returns how many rows it changed.
    fn execute(&self, statement: &str, values: impl Params) -> Result<usize> {
        self.sql.prepare_cached(statement)?.execute(values).map_err(explain)
    }

    fn rows<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        self.sql
            .prepare_cached(query)?
            .query_map(values, read)?
            .collect::<Result<_, _>>()
            .map_err(explain)
    }

    /// The first row, for a query that gives at most one.
    fn row<T>(
        &self,
        query: &str,
        values: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.rows(query, values, read)?.into_iter().next())
    }
}

/// Says what a person can do about the failures that are the machine's and not the journal's.
fn explain(error: rusqlite::Error) -> anyhow::Error {
    let (cause, remedy) = match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => {
            ("the disk is full", "free some space; no queued work is lost")
        }
        Some(ErrorCode::ReadOnly) => {
            ("it is read-only", "make jarvis/ in the git directory writable")
        }
        Some(ErrorCode::DatabaseBusy) => {
            ("another jarvis keeps it locked", "try again, or end that process")
        }
        Some(ErrorCode::SystemIoFailure) => {
            ("the disk refused the write", "check its free space and your quota")
        }
        _ => return error.into(),
    };
    crate::outcome::problem(format!("cannot write the journal: {cause}"), remedy)
}
