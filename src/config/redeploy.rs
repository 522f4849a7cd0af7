//! `[redeploy]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Globs;
use super::gates::{Branches, Command};
use crate::clock::Span;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Redeploy {
    /// The protected branches. main, master and development by default.
    pub branches: Option<Branches>,
    /// Deploy only when one of these paths changed since the last deploy.
    pub paths: Globs,
    /// Builds in the work tree. If it fails, nothing is restarted.
    pub build: Option<Command>,
    /// Restarts the service and exits. What it leaves running is left alone.
    pub restart: Option<Command>,
    /// Exits 0 once the service is well. It is retried until `health_timeout`.
    pub health: Option<Command>,
    /// Runs after a failed restart or health check, with the last good commit in `JARVIS_LAST_GOOD`.
    pub rollback: Option<Command>,
    /// How long each of build, restart and rollback may take. 10m by default.
    pub timeout: Option<Span>,
    /// How long the service has to become healthy. 30s by default.
    pub health_timeout: Option<Span>,
}

impl super::Config {
    /// Whether a branch is protected, which the default ones are with no `[redeploy]` too.
    pub fn protects(&self, branch: &str) -> bool {
        match self.redeploy.as_ref().and_then(|redeploy| redeploy.branches.as_ref()) {
            Some(branches) => branches.matches(branch),
            None => ["main", "master", "development"].contains(&branch),
        }
    }
}
