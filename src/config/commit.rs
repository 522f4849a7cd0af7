//! `[commit]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commit {
    /// Whether pre-commit runs the formatters on the staged files. It needs approval.
    pub fix: bool,
}
