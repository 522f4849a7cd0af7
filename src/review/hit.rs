//! What a rule or a linter found, before it becomes a finding.

use crate::finding::{Place, Severity};
use crate::fix::Fix;

/// What a rule found. The engine adds the id and the excerpt, and applies the user's settings.
#[derive(Clone, Debug, Default)]
pub struct Hit {
    pub path: String,
    /// `None` for a whole file.
    pub line: Option<usize>,
    pub message: String,
    pub related: Vec<Place>,
    /// What the id is made from, such as a name. The text of the line if `None`.
    pub anchor: Option<String>,
    /// In place of the rule's own.
    pub severity: Option<Severity>,
    /// In place of the rule's own default.
    pub blocks: Option<bool>,
    pub fix: Option<Fix>,
}

impl Hit {
    pub fn at(path: &str, line: usize, message: impl Into<String>) -> Self {
        Self { line: Some(line), ..Self::file(path, message) }
    }

    pub fn file(path: &str, message: impl Into<String>) -> Self {
        Self { path: path.to_owned(), message: message.into(), ..Self::default() }
    }

    /// Makes the id from `anchor`, so that it outlives edits to the line.
    pub fn about(self, anchor: impl Into<String>) -> Self {
        Self { anchor: Some(anchor.into()), ..self }
    }

    pub fn graded(self, severity: Severity) -> Self {
        Self { severity: Some(severity), ..self }
    }

    pub fn fixed_by(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }

    pub fn see(mut self, path: &str, line: Option<usize>) -> Self {
        self.related.push(Place { path: path.to_owned(), line });
        self
    }
}
