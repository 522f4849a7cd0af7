//! How a finding can be fixed, and how its edits apply to the bytes of a file.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::indexed::Indexed;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fix {
    /// What it does, as in "remove the import".
    pub description: String,
    /// Whether plain `jarvis fix` applies it. The others have to be named by id.
    pub automatic: bool,
    /// A digest of the lines that a model's edit replaces, by which they are found again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum Action {
    /// In the finding's file.
    Edit {
        edits: Vec<Replacement>,
    },
    MakeExecutable,
    /// `git add` of a file or a folder.
    Add {
        path: String,
    },
    /// The `fix` command of the linter that made the finding.
    Linter,
}

/// It never holds the text that it replaces, which could be a secret.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Replacement {
    pub start: Position,
    /// Just past what is replaced.
    pub end: Position,
    pub text: String,
}

/// Both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Fix {
    pub fn certain(description: impl Into<String>, action: Action) -> Self {
        Self { description: description.into(), automatic: true, replaces: None, action }
    }

    /// `None` if there are no edits.
    pub fn by_edits(
        description: impl Into<String>,
        edits: impl IntoIterator<Item = Replacement>,
    ) -> Option<Self> {
        let edits: Vec<Replacement> = edits.into_iter().collect();
        (!edits.is_empty()).then(|| Self::certain(description, Action::Edit { edits }))
    }

    /// Puts `new` in the place of the lines `old`, which start at line `first`. It is on request.
    pub fn of_lines(description: &str, first: usize, old: &[&str], new: &str) -> Self {
        let column = old.last().map_or(0, |it| it.chars().count()) + 1;
        let end = Position { line: first + old.len().saturating_sub(1), column };
        let start = Position { line: first, column: 1 };
        let edits = vec![Replacement { start, end, text: new.to_owned() }];
        let fix = Self::certain(description, Action::Edit { edits });
        Self { replaces: Some(crate::digest::short(16, old)), ..fix.on_request() }
    }

    /// A fix [`Fix::of_lines`] for a later text, if its lines are where they were or in one other place.
    pub fn moved_to(&self, text: &str) -> Option<Self> {
        let Action::Edit { edits } = &self.action else { return None };
        let Replacement { start, end, text: new } = edits.first()?;
        let lines: Vec<&str> = text.lines().collect();
        let runs = (1..).zip(lines.windows(end.line.checked_sub(start.line)? + 1));
        let moved = runs.map(|(first, old)| Self::of_lines(&self.description, first, old, new));
        let mut found: Vec<Self> = moved.filter(|it| it.replaces == self.replaces).collect();
        if found.len() > 1 {
            found.retain(|it| it == self);
        }
        found.pop()
    }

    /// For a fix that is probably right, which a person has to ask for.
    pub fn on_request(self) -> Self {
        Self { automatic: false, ..self }
    }

    /// What a person types to have it applied to a finding.
    pub fn command(&self, id: &str) -> String {
        if self.automatic { "jarvis fix".to_owned() } else { format!("jarvis fix {id}") }
    }
}

impl Replacement {
    /// Replaces some bytes of one line.
    pub fn in_line(
        number: usize,
        line: &str,
        bytes: Range<usize>,
        text: impl Into<String>,
    ) -> Self {
        let at = |byte: usize| Position { line: number, column: line[..byte].chars().count() + 1 };
        Self { start: at(bytes.start), end: at(bytes.end), text: text.into() }
    }

    /// Replaces some bytes of a whole text.
    pub fn in_text(whole: &Indexed, bytes: Range<usize>, text: impl Into<String>) -> Self {
        let at =
            |byte: usize| Position { line: whole.line_of(byte), column: whole.column_of(byte) };
        Self { start: at(bytes.start), end: at(bytes.end), text: text.into() }
    }
}

/// Applies edits to text as it is on disk, keeping its byte-order mark and its line ends.
///
/// `None` if an edit lies outside the text, or two of them contradict each other.
pub fn apply<'a>(text: &str, edits: impl IntoIterator<Item = &'a Replacement>) -> Option<String> {
    let first = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1);
    let starts: Vec<usize> = std::iter::once(first).chain(breaks).collect();
    let offset = |Position { line, column }| {
        let start = *starts.get(line.checked_sub(1)?)?;
        let line = text[start..].lines().next().unwrap_or_default();
        let mut columns = line.char_indices().map(|(at, _)| at).chain([line.len()]);
        Some(start + columns.nth(column.checked_sub(1)?)?)
    };
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let locate = |edit: &Replacement| {
        Some((offset(edit.start)?..offset(edit.end)?, edit.text.replace('\n', line_end)))
    };
    splice(text, edits.into_iter().map(locate).collect::<Option<_>>()?)
}

/// Like [`apply`], with byte ranges. Equal edits count once, and a deletion takes in what it covers.
pub fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> Option<String> {
    edits.sort_by_key(|(bytes, _)| (bytes.start, std::cmp::Reverse(bytes.end)));
    edits.dedup();
    let (mut result, mut done, mut was_deletion) = (String::new(), 0, false);
    for (bytes, new) in edits {
        if bytes.start >= done {
            result.push_str(text.get(done..bytes.start)?);
            result.push_str(&new);
            was_deletion = new.is_empty();
        } else if !(was_deletion && (new.is_empty() || bytes.end <= done)) {
            return None;
        }
        done = done.max(bytes.end);
    }
    Some(result + text.get(done..)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_keep_the_mark_and_the_line_ends_of_a_file() {
        let seen = "é teh\nimport x\nend";
        let edits = [
            Replacement::in_line(1, "é teh", 3..6, "the"),
            Replacement::in_text(&Indexed::new(seen), 7..16, ""),
            Replacement::in_text(&Indexed::new(seen), 19..19, "\n"),
        ];
        assert_eq!(apply(seen, &edits).unwrap(), "é the\nend\n");
        let on_disk = "\u{feff}é teh\r\nimport x\r\nend";
        assert_eq!(apply(on_disk, &edits).unwrap(), "\u{feff}é the\r\nend\r\n");
        assert_eq!(apply("é teh", &edits), None);
    }

    #[test]
    fn deletions_may_overlap_and_replacements_may_not() {
        let spliced = |edits: &[(Range<usize>, &str)]| {
            splice(
                "abcdef",
                edits.iter().map(|(at, new)| (at.clone(), (*new).to_owned())).collect(),
            )
        };
        assert_eq!(spliced(&[(1..4, ""), (2..5, ""), (2..3, "x")]).unwrap(), "af");
        assert_eq!(spliced(&[(1..2, "x"), (1..2, "x")]).unwrap(), "axcdef");
        assert_eq!(spliced(&[(1..3, "x"), (2..4, "y")]), None);
    }
}
