//! What a linter printed, as diagnostics on files of the tree and the lines that are left over.

mod formatter;
mod locate;
mod plain;
mod sarif;

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

pub(super) use self::locate::Locator;
use crate::config::review::Linter;
use crate::finding::{Place, Severity};
use crate::secrets::redact;
use crate::text;

const LONGEST_MESSAGE: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Diagnostic {
    pub place: Place,
    pub message: String,
    pub severity: Option<Severity>,
    pub related: Vec<Place>,
}

/// The result of a linter that ran to its end. Nothing in it holds a whole secret.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Output {
    pub exit: i32,
    /// By its exit code, or by a SARIF result or error that belongs to no file.
    pub failed: bool,
    pub diagnostics: Vec<Diagnostic>,
    /// Diagnostics that name no file of the tree.
    pub unplaced: Vec<String>,
    /// With no diagnostics, all of the output. Else what is neither part of one nor a summary.
    pub unread: Vec<String>,
}

/// Turns a path as a linter printed it into one of the tree.
type Locate<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Diagnostic {
    fn new(path: String, line: Option<usize>, message: &str) -> Self {
        // A secret is masked before the cut, which could leave too little of it to recognise.
        let message = text::shorten(&redact(message.trim()), LONGEST_MESSAGE).replace('\n', " ");
        // Some tools give line 0 for the whole file, and a formatter gives its first edit.
        let is_about_file = message.ends_with("File would be reformatted");
        let place = Place { path, line: line.filter(|line| *line > 0 && !is_about_file) };
        Self { place, message, severity: None, related: Vec::new() }
    }

    /// Whether the tool could not parse or compile the code, and so left other checks undone.
    pub fn stops_the_tool(&self) -> bool {
        const MARKS: [&str; 13] = [
            "(typecheck)",
            "could not import",
            "[syntax]",
            "invalid-syntax",
            "SyntaxError",
            "Parsing error",
            "error[E",
            "error: expected",
            "error: unexpected",
            "error: unknown start",
            "error: mismatched closing",
            "unclosed delimiter",
            "' expected.",
        ];
        MARKS.iter().any(|mark| self.message.contains(mark))
    }
}

impl Output {
    /// `formatter` is the linter, if it is one.
    pub fn read(
        exit: i32,
        streams: [&str; 2],
        formatter: Option<&Linter>,
        locate: Locate<'_>,
    ) -> Self {
        let mut output = Self { exit, failed: exit != 0, ..Self::default() };
        let texts = streams.map(|stream| {
            let stream = anstream::adapter::strip_str(stream).to_string();
            sarif::read(stream.trim_start_matches('\u{feff}'), locate, &mut output)
        });
        let from_sarif = output.unplaced.len();
        for text in &texts {
            let rest =
                formatter.map(|it| formatter::read(it, text, locate, &mut output.diagnostics));
            plain::read(rest.as_ref().unwrap_or(text), locate, &mut output);
        }
        if let Some(linter) = formatter {
            output.diagnostics.iter_mut().for_each(|it| formatter::reword(linter, it));
        }
        if output.diagnostics.is_empty() {
            output.unplaced.truncate(from_sarif);
            output.unread = texts.into();
        }
        output.unplaced = masked(&output.unplaced);
        output.unread = masked(&output.unread);
        output
    }

    /// Adds the result for a further batch of files.
    pub fn absorb(&mut self, other: Self) {
        if other.failed {
            // What the batches that passed printed is no part of the failure.
            if !self.failed {
                (self.unplaced, self.unread) = (Vec::new(), Vec::new());
            }
            (self.exit, self.failed) = (other.exit, true);
        }
        if other.failed || !self.failed {
            self.unplaced.extend(other.unplaced);
            self.unread.extend(other.unread);
        }
        self.diagnostics.extend(other.diagnostics);
        let mut seen = HashSet::new();
        self.diagnostics.retain(|it| seen.insert((it.place.to_string(), it.message.clone())));
    }

    /// Every line that did not become a diagnostic.
    pub fn leftovers(&self) -> impl Iterator<Item = &String> {
        self.unread.iter().chain(&self.unplaced)
    }
}

/// Masked as one text, since a private key spans lines. Blank lines are left out.
pub(super) fn masked(parts: &[String]) -> Vec<String> {
    let text = parts.join("\n");
    let text = redact(&text);
    let lines = text.lines().map(str::trim_end).filter(|line| !line.is_empty());
    lines.map(|line| text::shorten(line, LONGEST_MESSAGE).into_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_output_crashes_the_reader(
            text in r#"(--> |[:{}(), \n]|é|a|7|error|\{"runs":\[\{"results":\[|\]\}){0,30}"#
        ) {
            Output::read(1, [&text, &text], None, &|path| Some(path.to_owned()));
        }
    }
}
