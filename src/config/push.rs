//! `[push]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Push {
    /// Have pre-push run `jarvis check` on every branch that is pushed.
    pub check: bool,
}
