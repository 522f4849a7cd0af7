//! One pass over the changed code, shared by all rules. Each file is parsed, inspected and
//! dropped, so that memory does not grow with the size of the change.

use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, anyhow};

use super::INSPECTIONS;
use super::edit::Edit;
use crate::review::change::{Change, ChangedFile};
use crate::review::languages::{Language, Parsed};
use crate::review::rules::{Hit, Rule};

pub type Inspection = fn(&Edit) -> Result<Vec<Hit>>;

/// What one rule's inspection found in all the files.
pub fn hits(change: &Change, rule: &Rule) -> Result<Vec<Hit>> {
    let mut all = Vec::new();
    for (file, parsed) in files(change) {
        for (_, hits) in parsed.hits.iter().filter(|(id, _)| *id == rule.id) {
            all.extend_from_slice(
                hits.as_ref().map_err(|error| anyhow!("{}: {error}", file.path))?,
            );
        }
    }
    Ok(all)
}

/// The changed and deleted files of code, with what was learnt from each.
pub fn files(change: &Change) -> impl Iterator<Item = (&ChangedFile, &Parsed)> {
    static SURVEYING: Mutex<()> = Mutex::new(());
    let _only_one = SURVEYING.lock().unwrap_or_else(PoisonError::into_inner);
    let kept = |file| Some((file, &ChangedFile::latest(file)?.parsed));
    let mut waiting: Vec<_> = (change.files.iter().filter(|it| is_code(it)).filter_map(kept))
        .filter(|(_, parsed)| parsed.get().is_none())
        .collect();
    if !waiting.is_empty() {
        waiting.sort_by_key(|(file, _)| std::cmp::Reverse(file.new_text().len()));
        let (moved, next) = (removed_lines(change), AtomicUsize::new(0));
        let work = || {
            while let Some((file, parsed)) = waiting.get(next.fetch_add(1, Ordering::Relaxed)) {
                parsed.get_or_init(|| survey(change, file, &moved));
            }
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        std::thread::scope(|scope| {
            for _ in 1..cores.min(waiting.len()).min(8) {
                scope.spawn(work);
            }
            work();
        });
    }
    change.files.iter().filter_map(|file| Some((file, file.latest()?.parsed.get()?)))
}

impl ChangedFile {
    fn latest(&self) -> Option<&crate::review::change::Version> {
        self.new.as_ref().or(self.old.as_ref())
    }
}

fn is_code(file: &ChangedFile) -> bool {
    let text = if file.new.is_some() { file.new_text() } else { file.old_text() };
    file.skipped.is_none() && Language::of(&file.path, text).is_some()
}

/// Every line that the change removed, trimmed. One that comes back elsewhere was only moved.
fn removed_lines(change: &Change) -> HashSet<&str> {
    let mut removed = HashSet::new();
    for file in change.files.iter().filter(|file| is_code(file)) {
        let lines: Vec<&str> = file.old_text().lines().collect();
        let numbers = file.hunks.iter().flat_map(|hunk| hunk.removed.clone());
        removed.extend(numbers.filter_map(|number| Some(lines.get(number - 1)?.trim())));
    }
    removed
}

fn survey(change: &Change, file: &ChangedFile, moved: &HashSet<&str>) -> Parsed {
    let mut parsed = Parsed::default();
    let Some(edit) = Edit::of(change, file, moved) else { return parsed };
    for (rule, inspect) in INSPECTIONS {
        let hits = inspect(&edit).map_err(|error| format!("{error:#}"));
        if !hits.as_ref().is_ok_and(Vec::is_empty) {
            parsed.hits.push((rule.id, hits));
        }
    }
    parsed
}
