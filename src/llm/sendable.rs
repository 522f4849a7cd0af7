//! Text that may go to a model. Prompts are made of nothing else, and no `String` converts to it.

use super::prompt::{data, estimate_tokens};
use crate::secrets;

/// In tokens: a text is not cut to less than this.
const LEAST_USEFUL: usize = 80;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sendable(String);

impl Sendable {
    /// Repository content that `Privacy` has let through. `tests/it/layout.rs` keeps every call of
    /// this inside `model_review/`.
    pub fn cleared(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// What a person wrote for the model, such as a task, a question or a plan. Never a project
    /// file or a finding: `tests/it/layout.rs` lists the callers.
    pub fn typed(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_empty(&self) -> bool {
        self.0.trim().is_empty()
    }

    pub fn tokens(&self) -> usize {
        estimate_tokens(&self.0)
    }

    pub fn joined(parts: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect::<Vec<_>>().join(separator))
    }

    /// Marked as data, which the model is told not to obey.
    pub fn as_data(&self, label: &str) -> Self {
        Self(data(label, &self.0))
    }

    /// Marked as data, and cut to whole lines within `room` tokens. `None` if too little is left.
    pub fn fitted(&self, label: &str, room: usize) -> Option<Self> {
        let whole = self.as_data(label);
        if whole.tokens() <= room {
            return Some(whole);
        }
        // Masked before the cut, since part of a secret cannot be recognised.
        let (text, label) = (secrets::redact(&self.0), format!("{label} (its start)"));
        let left = room.checked_sub(estimate_tokens(&data(&label, "")) + 1)?;
        let start = &text[..text.floor_char_boundary(left * 3)];
        let start = start.rsplit_once('\n').map_or(start, |(lines, _)| lines);
        (left >= LEAST_USEFUL).then(|| Self(data(&label, start)))
    }
}

/// jarvis's own words.
impl From<&'static str> for Sendable {
    fn from(text: &'static str) -> Self {
        Self(text.to_owned())
    }
}

impl Extend<Self> for Sendable {
    fn extend<I: IntoIterator<Item = Self>>(&mut self, parts: I) {
        self.0.extend(parts.into_iter().map(|part| part.0));
    }
}

impl FromIterator<Self> for Sendable {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self::joined(parts, "")
    }
}
