//! `[redeploy]`.

use std::path::{Path, PathBuf};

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
    /// A new or empty folder that jarvis keeps at the gated tree, and runs the steps in. Without it they run in the work tree.
    pub dir: Option<DeployDir>,
    /// Builds the service. If it fails, nothing is restarted.
    pub build: Option<Command>,
    /// Restarts the service and exits. What it leaves running is left alone.
    pub restart: Option<Command>,
    /// Exits 0 once the service is healthy. It is retried until `health_timeout`.
    pub health: Option<Command>,
    /// Runs after a failed restart or health check, with the last good commit in `JARVIS_LAST_GOOD`.
    pub rollback: Option<Command>,
    /// How long each of build, restart and rollback may take. 10m by default.
    pub timeout: Option<Span>,
    /// How long the service has to become healthy. 30s by default.
    pub health_timeout: Option<Span>,
}

/// A folder: absolute, from `~/`, or from the top of the work tree.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct DeployDir(String);

impl DeployDir {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn resolve(&self, work_tree: &Path) -> anyhow::Result<PathBuf> {
        let path = match self.0.strip_prefix("~/") {
            Some(rest) => crate::files::home()?.join(rest.trim_start_matches('/')),
            None => work_tree.join(&self.0),
        };
        // `..` is resolved, so that the path holds even if the work tree goes.
        let existing = |it: &Path| Some(it.canonicalize().ok()?.join(path.strip_prefix(it).ok()?));
        let resolved = path.ancestors().find_map(existing).unwrap_or_else(|| path.clone());
        Ok(resolved.components().collect())
    }
}

impl TryFrom<String> for DeployDir {
    type Error = &'static str;

    fn try_from(typed: String) -> Result<Self, Self::Error> {
        if typed.trim().is_empty() {
            Err("the folder's name is empty")
        } else if typed.trim() != typed || typed.contains(char::is_control) {
            Err("the folder's name has a control character, or a space at one end")
        } else if typed.starts_with('$') || (typed.starts_with('~') && !typed.starts_with("~/")) {
            Err("no shell reads the folder's name: start it with `~/`, or write it in full")
        } else {
            Ok(Self(typed))
        }
    }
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
