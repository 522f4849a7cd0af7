//! The `[[wikilinks]]` that a change cut off, by deleting or renaming what they name.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::Value;

use crate::data::wikilinks::{Names, key, targets};
use crate::review::change::{Change, ChangedFile};
use crate::{frontmatter, paths};

pub struct CutOff<'a> {
    pub path: String,
    pub line: usize,
    pub target: String,
    /// The file that it led to.
    pub file: &'a ChangedFile,
}

pub fn cut_off(change: &Change) -> Result<Vec<CutOff<'_>>> {
    let has_notes = change.has_notes.get() == Some(&true);
    let mut lost = HashMap::new();
    for file in change.files.iter().rev().filter(|_| has_notes) {
        lost.extend(names(file.lost_path()).into_keys().map(|name| (name, file)));
    }
    if lost.is_empty() {
        return Ok(Vec::new());
    }
    let mut kept = names(change.after.entries()?.iter().map(|it| it.path.as_str()));
    for file in change.reviewable().filter(|it| paths::is_markdown(&it.path)) {
        for it in aliases(file.new_text()) {
            kept.add(&it);
        }
    }
    let mut found = Vec::new();
    // Names have no case, so the shared search for exact words would miss some.
    for it in change.after.grep(&["[["], &[":(icase)*.md", "*.markdown", "*.mdx"], usize::MAX)? {
        for target in targets(it.text.trim()).into_iter().filter(|it| !kept.has(it)) {
            let Some(file) = lost.get(&key(&target)) else {
                continue;
            };
            // Only the whole text shows whether the line is code.
            let all = change
                .once(&it.path, || Ok(targets(&change.text(&it.path)?.unwrap_or_default())))?;
            if all.binary_search(&target).is_ok() {
                found.push(CutOff { path: it.path.clone(), line: it.line, target, file });
            }
        }
    }
    Ok(found)
}

fn names<'a>(paths: impl IntoIterator<Item = &'a str>) -> Names {
    let mut names = Names::default();
    for path in paths {
        names.add(path);
    }
    names
}

/// The other names that a note gives itself.
fn aliases(text: &str) -> Vec<String> {
    let keys = frontmatter::parse(text).ok().and_then(|(keys, _)| keys).unwrap_or_default();
    let names = match keys.get("aliases") {
        Some(Value::Array(several)) => several.iter().collect(),
        one => Vec::from_iter(one),
    };
    names.into_iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
