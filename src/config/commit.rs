//! `[commit]`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::review::Pattern;

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Commit {
    /// Whether pre-commit runs the formatters on the staged files. It needs approval.
    pub fix: bool,
    /// The form that every commit message has to have: conventional.
    pub convention: Option<Convention>,
    /// The types that a conventional message may have, in place of feat, fix and the usual others.
    pub types: Option<Vec<String>>,
    /// A regular expression that each message's subject, or else the whole message, has to match.
    #[schemars(with = "Option<String>")]
    pub pattern: Option<Pattern>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Convention {
    Conventional,
}

impl Commit {
    pub fn checks_messages(&self) -> bool {
        self.convention.is_some() || self.pattern.is_some()
    }

    pub fn types(&self) -> Vec<&str> {
        const USUAL: &str = "build chore ci docs feat fix perf refactor revert style test";
        match self.types.as_deref() {
            None | Some([]) => USUAL.split(' ').collect(),
            Some(own) => own.iter().map(String::as_str).collect(),
        }
    }
}
