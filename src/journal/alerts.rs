//! What a person must know: one alert for each cause, until the cause is gone.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Journal;
use super::queue::{Lane, Order};
use super::values::Word;
use crate::clock::{self, Timestamp};
use crate::git::WorktreeId;
use crate::{digest, files, secrets};

/// In the store: the number of open alerts and of P0s, for readers that cannot afford SQLite.
const COUNT_FILE: &str = "alert-count";

/// Ordered by urgency: P0 is the least value.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
pub enum Priority {
    P0,
    P1,
    P2,
    P3,
}

impl std::fmt::Display for Priority {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

#[derive(Clone, Debug)]
pub struct NewAlert {
    /// The same cause, such as `gate:main`, is one alert however often it is raised.
    pub cause: String,
    pub priority: Priority,
    pub message: String,
    pub fix: String,
    /// Whether its priority rises while it stays unresolved.
    pub rises: bool,
}

impl NewAlert {
    pub fn new(
        cause: impl Into<String>,
        priority: Priority,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            cause: cause.into(),
            priority,
            message: message.into(),
            fix: fix.into(),
            rises: true,
        }
    }

    /// Keeps the priority where it is, however long the alert stays open.
    pub fn steady(self) -> Self {
        Self { rises: false, ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alert {
    pub id: String,
    pub priority: Priority,
    pub message: String,
    pub fix: String,
    pub cause: String,
    pub count: u32,
    pub raised_at: Timestamp,
}

const COLUMNS: &str = "id, priority, message, fix, cause, count, raised_at";

fn alert(row: &Row<'_>) -> rusqlite::Result<Alert> {
    let (id, Word(priority), message, fix, cause, count, raised_at) = row.try_into()?;
    Ok(Alert { id, priority, message, fix, cause, count, raised_at })
}

impl Journal {
    /// Raises an alert, or counts it again if its cause has one open. Says whether it is new.
    pub fn raise(&self, new: &NewAlert) -> Result<bool> {
        let statement = "INSERT INTO alerts (id, cause, priority, message, fix, rises, raised_at)
            VALUES (?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (cause) DO UPDATE SET count = count + 1, message = excluded.message,
                fix = excluded.fix, priority = min(priority, excluded.priority)
            RETURNING count";
        let id = digest::short(6, [&new.cause]);
        let (message, fix) = (secrets::redact(&new.message), secrets::redact(&new.fix));
        let values =
            params![id, new.cause, Word(new.priority), message, fix, new.rises, clock::now()];
        self.atomically(|| {
            let is_new = self.row(statement, values, |row| row.get::<_, u32>(0))? == Some(1);
            if is_new && new.priority <= Priority::P1 {
                self.enqueue(&Order::new(Lane::Notify, &id, &WorktreeId::default(), &id)?)?;
            }
            self.publish_alert_count()?;
            Ok(is_new)
        })
    }

    /// Resolves the alert of a cause, and says whether there was one.
    pub fn resolve(&self, cause: &str) -> Result<bool> {
        let resolved = self.execute("DELETE FROM alerts WHERE cause = ?", [cause])? > 0;
        if resolved {
            self.publish_alert_count()?;
        }
        Ok(resolved)
    }

    /// The open alerts, most urgent first.
    pub fn alerts(&self) -> Result<Vec<Alert>> {
        self.rows(&format!("SELECT {COLUMNS} FROM alerts ORDER BY priority, raised_at"), [], alert)
    }

    /// The P1 alerts that no hook or status has shown yet. They count as shown from here on.
    pub fn take_unshown_alerts(&self) -> Result<Vec<Alert>> {
        let statement = "UPDATE alerts SET shown = 1 WHERE priority = 'P1' AND NOT shown RETURNING";
        self.rows(&format!("{statement} {COLUMNS}"), [], alert)
    }

    fn publish_alert_count(&self) -> Result<()> {
        let open = self.alerts()?;
        let count = |least| open.iter().filter(|alert| alert.priority <= least).count();
        let line = format!("{} {}\n", count(Priority::P2), count(Priority::P0));
        files::write_atomically(&self.store.join(COUNT_FILE), line.as_bytes())
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AlertCount {
    /// P0 to P2. A P3 is silent.
    pub audible: usize,
    pub p0: usize,
}

impl AlertCount {
    pub fn peek(store: &Path) -> Self {
        let line = std::fs::read_to_string(store.join(COUNT_FILE)).unwrap_or_default();
        let mut numbers = line.split_whitespace().map(|word| word.parse().unwrap_or(0));
        Self { audible: numbers.next().unwrap_or(0), p0: numbers.next().unwrap_or(0) }
    }
}
