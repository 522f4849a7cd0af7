//! Work that was there before the loop, and is gone: not moved, not rewritten and not named.

use std::collections::HashSet;

use super::edit::Edit;
use super::{Rule, Violation, task_names};
use crate::paths;
use crate::text::count;

/// A file that stays has lost its work if this many lines are gone and none took their place.
const MANY_LINES: usize = 100;

/// The lines that the change has added anywhere.
pub struct AddedLines(HashSet<String>);

impl AddedLines {
    pub fn of(edits: &[Edit]) -> Self {
        Self(edits.iter().flat_map(|edit| edit.added().map(|line| edit.new.code(line))).collect())
    }

    pub fn violation(&self, edit: &Edit, task: &str) -> Option<Violation> {
        let path = edit.old_path.filter(|path| !is_named(task, path))?;
        let says_something = |code: &String| code.contains(char::is_alphanumeric);
        let all = (1..=edit.old.text.lines().count()).map(|line| edit.old.code(line));
        let size = all.filter(says_something).count();
        let removed = edit.removed().map(|line| edit.old.code(line)).filter(says_something);
        let lost = removed.filter(|code| !self.0.contains(code)).count();
        if edit.deleted {
            let moved = size > 0 && lost * 4 <= size;
            return (!moved).then(|| Violation::of_file(Rule::Deletion, edit, ""));
        }
        let written = edit.added().map(|line| edit.new.code(line)).filter(says_something).count();
        let net = lost.saturating_sub(written);
        let emptied = net > 0 && net == size || net >= 10 && net * 5 >= size * 4;
        (emptied || net >= MANY_LINES).then(|| {
            let found = format!("{path} lost {} of {size}", count(net, "line"));
            Violation::new(Rule::Deletion, Some(&edit.path), found, &net.to_string())
        })
    }
}

/// A task names a file by its path, or by its bare name or folder in a sentence about removing.
fn is_named(task: &str, path: &str) -> bool {
    let stem = paths::name(path).split('.').next().unwrap_or_default().to_lowercase();
    let folder = path.rsplit('/').nth(1).unwrap_or_default().to_lowercase();
    let sentences = task.lines().flat_map(|line| line.split(". "));
    sentences.into_iter().any(|sentence| {
        let lower = sentence.to_lowercase();
        let words: Vec<&str> = lower.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let has = |any: &[&str]| words.iter().any(|word| !word.is_empty() && any.contains(word));
        let removes = has(&["delete", "remove", "drop", "retire"]);
        let forbids =
            has(&["keep", "leave"]) && !removes || has(&["not", "never", "don"]) && removes;
        let whole_folder = has(&[&folder]) && has(&["folder", "directory", "package", "module"]);
        !forbids && (task_names(sentence, path) || removes && (has(&[&stem]) || whole_folder))
    })
}
