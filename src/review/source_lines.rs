//! What a finding takes from the lines that it is about: its excerpt, and `jarvis:allow`.

use std::collections::HashMap;

use crate::{finding, paths};

/// How far down a file `jarvis:allow` counts for a finding about the whole file.
pub const HEADER_LINES: usize = 5;

/// Some lines of a file, by number.
pub type Lines = HashMap<usize, String>;

/// A line of a file as a finding shows it, which for an environment file is without the value.
pub fn excerpt(path: &str, line: &str) -> String {
    match line.split_once('=') {
        Some((name, _)) if paths::is_env_file(path) => finding::excerpt(name) + "=…",
        _ => finding::excerpt(line),
    }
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
