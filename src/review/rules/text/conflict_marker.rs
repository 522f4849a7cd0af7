//! What git writes into a file that it could not merge.

use std::ops::ControlFlow;

use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "conflict-marker",
    summary: "A merge conflict that was not resolved",
    explanation: "Finds added lines that open or close a conflict, in generated and very \
        large files too. A row of equals signs alone is a heading and is left alone, as are patches, fixtures and a conflict \
        quoted in a Markdown code block, which only warns. Finish the merge and remove the markers.",
    severity: Severity::High,
    blocks: true,
    trips_on_drafts: false,
    steps: &[Step::Check(|change| {
        Ok(change.files_of_any_size().flat_map(|it| markers(change, it)).collect())
    })],
};

fn markers(change: &Change, file: &ChangedFile) -> Vec<Hit> {
    let path = &file.path;
    if paths::is_fixture(path) || matches!(paths::extension(path), "diff" | "patch" | "snap") {
        return Vec::new();
    }
    let mut hits: Vec<Hit> = Vec::new();
    let mut open = false;
    let marks = change.pick_added(file, |line| {
        let opens = is_marker(line, "<<<<<<<");
        (opens || is_marker(line, ">>>>>>>")).then_some(opens)
    });
    let is_document = !marks.is_empty() && paths::is_prose(path);
    let fences = if is_document { fences(change, path) } else { Vec::new() };
    for (number, opens) in marks {
        if let Some(hit) = hits.pop_if(|_| open && !opens) {
            hits.push(hit.see(path, Some(number)));
        } else {
            let hit = Hit::at(path, number, "A conflict marker is left from a merge.");
            // Inside a fenced block of a document, it may be an example.
            let is_quoted = fences.partition_point(|fence| *fence < number) % 2 == 1;
            hits.push(Hit { blocks: Some(!is_quoted), ..hit });
        }
        open = opens;
    }
    hits
}

fn is_marker(line: &str, marker: &str) -> bool {
    line.strip_prefix(marker).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
}

/// The lines that open or close a code block. Where they cannot be read, no marker is excused.
fn fences(change: &Change, path: &str) -> Vec<usize> {
    let mut fences = Vec::new();
    let read = change.each_line(path, &mut |number, line| {
        fences.extend(line.starts_with("```").then_some(number));
        ControlFlow::Continue(())
    });
    if read.is_ok() { fences } else { Vec::new() }
}

/// Whether a text holds a conflict, which explains whatever else is wrong with it.
pub(super) fn is_conflicted(text: &str) -> bool {
    text.starts_with("<<<<<<< ") || text.contains("\n<<<<<<< ")
}
