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
    // The lines that count, each with a digest of its text.
    let is_code =
        |line: &str| line.len() > 3 && !line.starts_with(edit.language.syntax.line_comment);
    let added =
        edit.file.hunks.iter().flat_map(|it| it.added.clone()).filter(|_| !starts.is_empty());
    let (numbers, digests): (Vec<usize>, Vec<u64>) =
        added.filter(|it| is_code(edit.line(*it))).map(|it| (it, digest(edit.line(it)))).unzip();
    let run = |(at, &line): (usize, &usize)| {
        let first = numbers.partition_point(|it| *it < line);
        let last_line = *numbers.get(first + LINES - 1)?;
        let is_run = last_line < line + LINES * 4
            && starts.get(at + LINES / 2).is_some_and(|it| *it <= last_line)
            && is_all_added(edit, line, last_line);
        is_run.then(|| LineRun { digest: digest(&digests[first..first + LINES]), line, last_line })
    };
    starts.iter().enumerate().filter_map(run).collect()
}

/// Two hunks may follow each other with no line between them.
fn is_all_added(edit: &super::edit::Edit, first: usize, last: usize) -> bool {
    let hunks = std::iter::successors(edit.hunk_of(first), |it| edit.hunk_of(it.added.end));
    hunks.take(LINES * 4).any(|it| it.added.contains(&last))
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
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
