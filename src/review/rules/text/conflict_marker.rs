//! What git writes into a file that it could not merge.

use crate::finding::Severity;
use crate::review::change::{ChangedFile, paths};
use crate::review::rules::{Hit, Rule};

pub const RULE: Rule = Rule {
    id: "conflict-marker",
    summary: "A merge conflict that was not resolved",
    explanation: "Finds added lines that open or close a conflict, in generated files too. A row of \
        equals signs alone is a heading and is left alone, as are patches, fixtures and a conflict \
        quoted in a Markdown code block, which only warns. Finish the merge and remove the markers.",
    severity: Severity::High,
    blocks: true,
    trips_on_drafts: false,
    check: |change| Ok(change.files.iter().flat_map(markers).collect()),
};

fn markers(file: &ChangedFile) -> Vec<Hit> {
    let path = &file.path;
    if paths::is_fixture(path) || matches!(paths::extension(path), "diff" | "patch" | "snap") {
        return Vec::new();
    }
    let mut hits: Vec<Hit> = Vec::new();
    let mut open = false;
    for (number, line) in file.added_lines() {
        let (opens, closes) = (is_marker(line, "<<<<<<<"), is_marker(line, ">>>>>>>"));
        if let Some(hit) = hits.pop_if(|_| open && closes) {
            hits.push(hit.see(path, Some(number)));
        } else if opens || closes {
            let hit = Hit::at(path, number, "A conflict marker is left from a merge.");
            hits.push(Hit { blocks: Some(!is_quoted(file, number)), ..hit });
        }
        open = opens || (open && !closes);
    }
    hits
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// Whether a line is inside a fenced block of a document, where it may be an example.
fn is_quoted(file: &ChangedFile, line: usize) -> bool {
    let above = || file.new_text().lines().take(line);
    paths::is_prose(&file.path) && above().filter(|it| it.starts_with("```")).count() % 2 == 1
}

/// Whether a text holds a conflict, which explains whatever else is wrong with it.
pub(super) fn is_conflicted(text: &str) -> bool {
    text.starts_with("<<<<<<< ") || text.contains("\n<<<<<<< ")
}
