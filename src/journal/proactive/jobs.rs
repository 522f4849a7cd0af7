//! How far each job's schedule has been followed, and how its last run ended.

use std::path::PathBuf;

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::clock::Timestamp;
use crate::journal::Journal;
use crate::journal::values::Json;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JobOutcome {
    Passed,
    Failed,
    Timeout,
    /// It could not be started.
    Error,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JobRun {
    pub result: JobOutcome,
    /// How it ended, such as `exited with 3`.
    pub detail: String,
    pub at: Timestamp,
    pub seconds: u64,
    pub log: PathBuf,
}

impl Journal {
    /// Until when a job's runs have been queued. `None` for a new job or a changed schedule.
    pub fn job_counted_until(&self, name: &str, schedule: &str) -> Result<Option<Timestamp>> {
        let query = "SELECT counted_until FROM jobs WHERE name = ? AND schedule = ?";
        self.row(query, [name, schedule], |row| row.get(0))
    }

    pub fn count_job_until(&self, name: &str, schedule: &str, until: Timestamp) -> Result<()> {
        let statement = "INSERT INTO jobs (name, schedule, counted_until) VALUES (?1, ?2, ?3)
            ON CONFLICT DO UPDATE SET schedule = ?2, counted_until = ?3";
        self.execute(statement, params![name, schedule, until]).map(drop)
    }

    pub fn last_job_run(&self, name: &str) -> Result<Option<JobRun>> {
        let query = "SELECT last_run FROM jobs WHERE name = ? AND last_run IS NOT NULL";
        self.row(query, [name], |row| Ok(row.get::<_, Json<JobRun>>(0)?.0))
    }

    pub fn save_job_run(&self, name: &str, run: &JobRun) -> Result<()> {
        let statement = "INSERT INTO jobs (name, last_run) VALUES (?1, ?2)
            ON CONFLICT DO UPDATE SET last_run = ?2";
        self.execute(statement, params![name, Json(run)]).map(drop)
    }

    /// The jobs whose schedules are being followed.
    pub fn followed_jobs(&self) -> Result<Vec<String>> {
        self.rows("SELECT name FROM jobs WHERE schedule IS NOT NULL", [], |row| row.get(0))
    }

    /// A job that comes back later has no runs to make up for the time that it was gone.
    pub fn stop_following_job(&self, name: &str) -> Result<()> {
        self.execute("UPDATE jobs SET schedule = NULL WHERE name = ?", [name]).map(drop)
    }
}
