//! A long block that the change adds twice.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::analysis;
use crate::finding::{Place, Severity};
use crate::lang::{Edited, Node};
use crate::review::change::Change;
use crate::review::change::LineRun;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "duplicate-block",
    summary: "A long block of code that the change adds twice",
    explanation: "Finds 20 or more lines of statements that the change adds in two places, the same \
        but for indentation, comments and blank lines. Tests, data tables and moved code are left alone, \
        as are files of the same name in different folders, which are usually meant as copies. Share \
        the code through one function.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: false,
    steps: &[Step::Gather(STRETCHES), Step::Check(|change| Ok(check(change)))],
};

const STRETCHES: analysis::Facts = analysis::Facts {
    name: "stretches",
    gather: |edit, parsed| parsed.line_runs = line_runs(edit),
};

const LINES: usize = 20;

/// A digest of each window of new statement lines.
fn line_runs(edit: &super::edit::Edit) -> Vec<LineRun> {
    if edit.file.hunks.iter().all(|hunk| hunk.added.len() < LINES) {
        return Vec::new();
    }
    let statements =
        edit.introduced().filter(|it| it.is_statement() && !it.is_comment() && !it.is_in_test());
    let mut starts: Vec<usize> = statements.map(Node::line).collect();
    starts.dedup();
    let mut found = Vec::new();
    for (at, &line) in starts.iter().enumerate() {
        let run = (line..).take_while(|it| edit.file.adds(*it)).take(LINES * 4);
        let is_code = |it: &usize| {
            edit.line(*it).len() > 3
                && !edit.line(*it).starts_with(edit.language.syntax.line_comment)
        };
        let window: Vec<usize> = run.filter(is_code).take(LINES).collect();
        let Some(&last_line) = window.get(LINES - 1) else { continue };
        if starts.get(at + LINES / 2).is_some_and(|it| *it <= last_line) {
            let mut hasher = DefaultHasher::new();
            window.iter().map(|it| edit.line(*it)).collect::<Vec<_>>().hash(&mut hasher);
            found.push(LineRun { digest: hasher.finish(), line, last_line });
        }
    }
    found
}

fn check(change: &Change) -> Vec<Hit> {
    let mut first: HashMap<u64, (&str, &LineRun)> = HashMap::new();
    let mut hits = Vec::new();
    for (file, parsed) in analysis::files(change) {
        let mut reported = false;
        for line_run in &parsed.line_runs {
            let (path, original) = match first.entry(line_run.digest) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(free) => *free.insert((&file.path, line_run)),
            };
            let apart = if path == file.path {
                original.last_line < line_run.line
            } else {
                path.rsplit('/').next() != file.path.rsplit('/').next()
            };
            if apart && !std::mem::replace(&mut reported, true) {
                let place = Place { path: path.to_owned(), line: Some(original.line) };
                let message = format!(
                    "At least {LINES} lines from here repeat those that this change adds at {place}."
                );
                hits.push(Hit {
                    related: vec![place],
                    ..Hit::at(&file.path, line_run.line, message)
                });
            }
        }
    }
    hits
}
