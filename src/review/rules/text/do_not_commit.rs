//! Notes to oneself that a line was never meant to be committed.

use crate::finding::Severity;
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::places;

pub const RULE: Rule = Rule {
    id: "do-not-commit",
    summary: "A comment that asks not to be committed",
    explanation: "Finds a new comment such as \"do not commit\", \"nocommit\" or \"remove before \
        merging\". Documents, and comments that use the words about something else, are left alone.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(|change| Ok(notes(change)))],
};

/// Each has to be all that the comment says, or be in capitals.
const ALONE: &[&str] = &[
    "do not commit",
    "don't commit",
    "dont commit",
    "do not merge",
    "don't merge",
    "do not submit",
    "do not push",
    "remove me",
    "delete me",
    "revert me",
    "revert this",
    "testing only",
    "debug only",
    "just for testing",
    "just testing",
    "remove debug",
    "remove debugging",
    "remove test code",
];
const ANYWHERE: &[&str] = &[
    "nocommit",
    "donotcommit",
    "do_not_commit",
    "remove before commit",
    "remove before committing",
    "remove before merge",
    "remove before merging",
    "revert before merge",
    "revert before merging",
    "remove this before merge",
    "remove this before merging",
    "remove before push",
    "remove after testing",
];

fn notes(change: &Change) -> Vec<Hit> {
    let files = change.reviewable().filter(|it| {
        !paths::is_prose(&it.path) && !paths::is_fixture(&it.path) && !it.path.ends_with("ignore")
    });
    files
        .flat_map(|file| {
            let notes = file.fresh_lines().filter(|(_, line)| comment(line).is_some_and(is_note));
            notes.map(|(number, _)| {
                Hit::at(&file.path, number, "This note says that the code here is not to be kept.")
            })
        })
        .collect()
}

/// What follows the first comment sign that is outside quotes.
fn comment(line: &str) -> Option<&str> {
    let is_sign =
        |rest: &str| ["//", "#", "/*", "<!--", "-- "].iter().any(|it| rest.starts_with(it));
    let mut bytes = line.bytes().enumerate();
    let (start, _) = bytes
        .find(|(at, byte)| matches!(byte, b'/' | b'#' | b'<' | b'-') && is_sign(&line[*at..]))?;
    let is_quoted =
        ['"', '\'', '`'].iter().any(|quote| line[..start].matches(*quote).count() % 2 == 1);
    (!is_quoted).then(|| &line[start..])
}

fn is_note(comment: &str) -> bool {
    let lower = comment.to_ascii_lowercase();
    let edge = |c: char| !c.is_alphabetic();
    let gist = ["todo", "fixme", "xxx", "hack", "temp", "wip"]
        .iter()
        .fold(lower.trim_matches(edge), |rest, tag| {
            rest.trim_start_matches(tag).trim_start_matches(edge)
        });
    let is_shouted =
        |phrase: &str| phrase.starts_with("do") && comment.contains(&phrase.to_ascii_uppercase());
    let is_all = |phrase: &str| {
        gist.strip_prefix(phrase)
            .is_some_and(|rest| ["", " this", " code", " codes"].contains(&rest))
    };
    let unquoted = |at: usize| !lower[..at].ends_with(['"', '`', '\'', '-']);
    ALONE.iter().any(|it| {
        lower.contains(it) && lower.find(it).is_some_and(unquoted) && (is_all(it) || is_shouted(it))
    }) || ANYWHERE.iter().any(|it| {
        lower.contains(it) && places(&lower, it).any(|(before, _)| unquoted(before.len()))
    })
}
