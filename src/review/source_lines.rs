//! What a finding takes from the lines that it is about: its excerpt, and `jarvis:allow`.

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

/// A finding's line in a later text of its file: the nearest that reads as the one that it quotes.
pub fn line_in(text: &str, finding: &Finding) -> Option<usize> {
    let (line, Some(quoted)) = (finding.line?, &finding.excerpt) else { return finding.line };
    let mut lines: Vec<(usize, &str)> = (1..).zip(text.lines()).collect();
    lines.sort_by_key(|(number, _)| number.abs_diff(line));
    let same = lines.into_iter().find(|(_, it)| excerpt(&finding.path, it) == *quoted);
    Some(same.map_or(line, |(number, _)| number))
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
