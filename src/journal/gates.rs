//! What each gate made of each tree, and where each branch stands with its gates and its deploy.

use std::fmt;

use anyhow::Result;
use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Journal;
use super::values::{Json, Word};
use crate::clock::Timestamp;
use crate::git::Oid;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Failed,
    /// It was not run, which is not a pass.
    Skipped,
    /// It could not judge, which is not a pass either.
    Error,
}

impl Outcome {
    pub fn of(passed: bool) -> Self {
        if passed { Self::Passed } else { Self::Failed }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::Error => "error",
            Self::Skipped => "skipped",
        }
    }
}

/// One gate on one tree.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct GateRun {
    pub at: Timestamp,
    pub tree: Oid,
    /// A digest of everything in the config that can sway the outcome.
    pub definition: String,
    pub name: String,
    pub outcome: Outcome,
    pub millis: u32,
    pub flaky: bool,
    pub log: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum GateState {
    /// Nothing is pending: the tip was there at installation, was merely pulled, or is on a low tier.
    Untested,
    Pending,
    Passed,
    /// The branch has no gates.
    Ungated,
    Failed,
    /// A gate was skipped, lacks approval or could not run.
    Undecided,
}

/// Where a branch's tip stands with its gates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BranchGate {
    pub branch: String,
    pub tip: Oid,
    pub state: GateState,
    /// What is wrong, such as `tests exited with 1`.
    pub detail: String,
    pub at: Timestamp,
    /// The last earlier tip that satisfied its gates, or the one from the time of installation.
    pub last_good: Option<Oid>,
    /// What the gates' `paths` are measured from. After a failure there is none, and all run.
    pub base: Option<Oid>,
    /// Whether this is the tip from the time of installation.
    pub is_baseline: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum DeployState {
    /// The tip from the time of installation, which is taken to be what runs.
    Baseline,
    /// For its gates, or for the worker.
    Waiting,
    Held,
    Running,
    Deployed,
    /// Nothing that `paths` names has changed.
    Unaffected,
    BuildFailed,
    /// The restart or the health check failed.
    Unhealthy,
    RolledBack,
}

/// Where a branch stands with its deploy.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BranchDeploy {
    pub branch: String,
    /// The tip that `state` is about.
    pub commit: Oid,
    pub state: DeployState,
    pub detail: String,
    pub at: Timestamp,
    /// The last commit that was deployed and healthy.
    pub last_good: Option<Oid>,
    /// Whether a deploy has begun since then, so that what runs may be something else.
    pub disturbed: bool,
}

macro_rules! display_as_word {
    ($($name:ty),*) => {$(
        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let word = serde_json::to_value(self).map_err(|_| fmt::Error)?;
                f.pad(&word.as_str().unwrap_or_default().replace('-', " "))
            }
        }
    )*};
}
display_as_word!(Outcome, GateState, DeployState);

const RUNS: &str = "SELECT at, tree, definition, name, outcome, millis, flaky, log FROM gate_runs";

fn gate_run(row: &Row<'_>) -> rusqlite::Result<GateRun> {
    let (at, tree, definition, name, Word(outcome), millis, flaky, log) = row.try_into()?;
    Ok(GateRun { at, tree, definition, name, outcome, millis, flaky, log })
}

fn record<T: DeserializeOwned>(row: &Row<'_>) -> rusqlite::Result<T> {
    Ok(row.get::<_, Json<T>>(0)?.0)
}

impl Journal {
    pub fn add_gate_run(&self, run: &GateRun) -> Result<()> {
        let GateRun { at, tree, definition, name, outcome, millis, flaky, log } = run;
        self.execute(
            "INSERT INTO gate_runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![at, tree, definition, name, Word(outcome), millis, flaky, log],
        )
        .map(drop)
    }

    /// Forgets older runs, whose trees would be tested again.
    pub fn prune_gate_runs(&self, before: Timestamp) -> Result<()> {
        self.execute("DELETE FROM gate_runs WHERE at < ?", [before]).map(drop)
    }

    /// Every run of one gate on one tree, newest first.
    pub fn gate_runs(&self, tree: &Oid, definition: &str) -> Result<Vec<GateRun>> {
        let query = format!("{RUNS} WHERE tree = ? AND definition = ? ORDER BY id DESC");
        self.rows(&query, params![tree, definition], gate_run)
    }

    /// The latest runs that reached a verdict, newest first.
    pub fn gate_times(&self, most: u32) -> Result<Vec<GateRun>> {
        let query =
            format!("{RUNS} WHERE outcome IN ('passed', 'failed') ORDER BY id DESC LIMIT ?");
        self.rows(&query, [most], gate_run)
    }

    pub fn branch_gate(&self, branch: &str) -> Result<Option<BranchGate>> {
        self.row("SELECT record FROM branch_gates WHERE branch = ?", [branch], record)
    }

    pub fn branch_gates(&self) -> Result<Vec<BranchGate>> {
        self.rows("SELECT record FROM branch_gates", [], record)
    }

    /// The branches whose tip has failed its gates. A merge that was refused is not among them.
    pub fn failing_branches(&self) -> Result<Vec<BranchGate>> {
        self.rows("SELECT record FROM branch_gates WHERE record ->> 'state' = 'failed'", [], record)
    }

    pub fn set_branch_gate(&self, gate: &BranchGate) -> Result<()> {
        self.execute("REPLACE INTO branch_gates VALUES (?, ?)", params![gate.branch, Json(gate)])
            .map(drop)
    }

    pub fn branch_deploy(&self, branch: &str) -> Result<Option<BranchDeploy>> {
        self.row("SELECT record FROM branch_deploys WHERE branch = ?", [branch], record)
    }

    pub fn branch_deploys(&self) -> Result<Vec<BranchDeploy>> {
        self.rows("SELECT record FROM branch_deploys", [], record)
    }

    pub fn set_branch_deploy(&self, deploy: &BranchDeploy) -> Result<()> {
        let values = params![deploy.branch, Json(deploy)];
        self.execute("REPLACE INTO branch_deploys VALUES (?, ?)", values).map(drop)
    }

    pub fn forget_branch_gates(&self, branch: &str) -> Result<()> {
        self.execute("DELETE FROM branch_gates WHERE branch = ?", [branch])?;
        self.execute("DELETE FROM branch_deploys WHERE branch = ?", [branch]).map(drop)
    }
}
