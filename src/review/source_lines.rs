//! What a finding takes from the lines that it is about: its excerpt, and `jarvis:allow`.

use std::cell::OnceCell;
use std::collections::HashMap;

use crate::finding::{self, Finding};
use crate::paths;

/// How far down a file `jarvis:allow` counts for a finding about the whole file.
pub const HEADER_LINES: usize = 5;

/// Some lines of a file, by number.
pub type Lines = HashMap<usize, String>;

/// A line of a file as a finding shows it, which for an environment file is without the value.
pub fn excerpt(path: &str, line: &str) -> String {
    without_value(path, line).unwrap_or_else(|| finding::excerpt(line))
}

/// What may be shown of a setting in an environment file. `None` for any other line.
pub fn without_value(path: &str, line: &str) -> Option<String> {
    let (name, _) = line.split_once('=').filter(|_| paths::is_env_file(path))?;
    Some(finding::excerpt(name) + "=…")
}

/// Finds the lines of one file's findings in a later text of it.
pub struct Relocator<'a> {
    lines: Vec<&'a str>,
    excerpts: OnceCell<Vec<String>>,
}

impl<'a> Relocator<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { lines: crate::text::lines(text).collect(), excerpts: OnceCell::new() }
    }

    /// The nearest line that reads as the one that the finding quotes.
    pub fn find(&self, finding: &Finding) -> Option<usize> {
        let (was, quoted) = finding.line.zip(finding.excerpt.as_ref())?;
        let read = |line: &&str| excerpt(&finding.path, line);
        if self.lines.get(was.wrapping_sub(1)).is_some_and(|it| read(it) == *quoted) {
            return Some(was);
        }
        let all = self.excerpts.get_or_init(|| self.lines.iter().map(read).collect());
        let same = (1_usize..).zip(all).filter(|(_, it)| *it == quoted);
        same.map(|(number, _)| number).min_by_key(|it| it.abs_diff(was))
    }
}

/// A finding's line in a later text of its file, or its old one if that is gone.
pub fn line_in(text: &str, finding: &Finding) -> Option<usize> {
    Relocator::of(text).find(finding).or(finding.line)
}

/// Whether the line, or a comment of its own just above it, says `jarvis:allow RULE`.
pub fn is_allowed(rule: &str, lines: &Lines, line: Option<usize>) -> bool {
    let allows = |line: &str, alone: bool| {
        line.split_once("jarvis:allow").is_some_and(|(before, rest)| {
            let mut words = rest.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c));
            words.any(|it| it == rule) && !(alone && before.contains(char::is_alphanumeric))
        })
    };
    let Some(number) = line else {
        return (1..=HEADER_LINES).filter_map(|at| lines.get(&at)).any(|line| allows(line, true));
    };
    let at = |back: usize| number.checked_sub(back).and_then(|at| lines.get(&at));
    at(0).is_some_and(|line| allows(line, false)) || at(1).is_some_and(|line| allows(line, true))
}
