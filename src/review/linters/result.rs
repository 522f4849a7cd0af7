//! What one run of a linter comes to.

use serde::{Deserialize, Serialize};

use super::output::Output;

pub(super) const TAIL_LINES: usize = 20;

/// Why a linter gave no result.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Unable {
    pub cause: String,
    pub tail: Vec<String>,
    pub lacks_tool: bool,
}

pub(super) type Ran = Result<Output, Unable>;

impl Unable {
    pub fn because(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), tail: Vec::new(), lacks_tool: false }
    }

    pub fn in_one_line(&self) -> String {
        let last = self.tail.last().map(|line| format!(" ({})", line.trim())).unwrap_or_default();
        format!("{}{last}", self.cause)
    }
}
