//! `min_version`: the oldest jarvis that understands a config.

use schemars::JsonSchema;
use semver::Version;
use serde::{Deserialize, Serialize};

use crate::outcome::problem;

const RUNNING: &str = env!("CARGO_PKG_VERSION");

/// A version such as `1`, `1.2` or `1.2.3`.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(inline, description = "", with = "String")]
pub struct MinVersion(Version);

impl MinVersion {
    /// Fails if this jarvis is older. `file` is for the message.
    pub(super) fn check(&self, file: &str) -> anyhow::Result<()> {
        if RUNNING.parse::<Version>()?.cmp_precedence(&self.0).is_ge() {
            return Ok(());
        }
        let cause = format!("{file} needs jarvis {} or later, and this is {RUNNING}", self.0);
        Err(problem(cause, "upgrade jarvis, as `min_version` asks"))
    }
}

impl TryFrom<String> for MinVersion {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let number = typed.trim().trim_start_matches('v');
        let version = ["", ".0", ".0.0"].iter().find_map(|it| format!("{number}{it}").parse().ok());
        version.map(Self).ok_or_else(|| format!("\"{typed}\" is not a version such as \"1.2.3\""))
    }
}

impl From<MinVersion> for String {
    fn from(version: MinVersion) -> Self {
        version.0.to_string()
    }
}
