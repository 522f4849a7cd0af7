//! `[review]`, `[[rules]]` and `[linters.NAME]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UserRule {}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Linter {}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// The least severity that speaks unasked: low, medium (the default) or high.
    pub threshold: crate::finding::Severity,
    /// Paths that are not reviewed, and never sent to a model.
    pub exclude: super::Globs,
    /// Sets a rule, by its id, to off, warn or block.
    pub rules: std::collections::BTreeMap<String, Level>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Block,
}
