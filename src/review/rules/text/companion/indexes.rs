//! A new file that is missing from the one place that names all of its siblings.

use anyhow::Result;

use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;
use crate::words::{has_word, listed};

/// What lists the files beside it.
const BESIDE: &str = "index.js index.ts __init__.py mod.rs index.rst";
/// What lists files at any depth below it.
const ABOVE: &str = "mkdocs.yml SUMMARY.md sidebars.js sidebars.ts Makefile.am Makefile";
const FEWEST_SIBLINGS: usize = 4;
/// A change that adds more files brings in a whole part, with its own order.
const MOST_NEW_FILES: usize = 10;

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let is_new = |it: &&ChangedFile| it.old.is_none() && !paths::is_test(&it.path);
    let added: Vec<&ChangedFile> = change.reviewable().filter(is_new).collect();
    let mut hits = Vec::new();
    for file in added.iter().filter(|_| added.len() <= MOST_NEW_FILES) {
        let (path, name) = (&file.path, paths::name(&file.path));
        let names_it = |other: &ChangedFile| {
            other.path != *path && other.added_lines().any(|(_, line)| line.contains(stem(name)))
        };
        if !(paths::is_code(path) || paths::is_prose(path))
            || is_apart(name)
            || change.files.iter().any(names_it)
        {
            continue;
        }
        if let Some((index, count)) = index_without(change, path)? {
            let message =
                format!("{index} names all {count} files beside this one, and not this one.");
            hits.push(Hit::file(path, message).about(&index).see(&index, None));
        }
    }
    Ok(hits)
}

fn stem(name: &str) -> &str {
    name.split('.').next().unwrap_or_default()
}

fn is_apart(name: &str) -> bool {
    listed("index mod README main lib", stem(name))
        || name.starts_with(['_', '.'])
        || name.matches('.').count() > 1
}

fn index_without(change: &Change, path: &str) -> Result<Option<(String, usize)>> {
    let (folder, names) = (paths::folder(path), change.listing.folder(paths::folder(path))?);
    let is_sibling = |name: &&String| {
        paths::extension(name) == paths::extension(path)
            && !is_apart(name)
            && !paths::is_test(name)
            && change.file(&paths::child(folder, name)).is_none_or(|it| it.old.is_some())
    };
    let siblings: Vec<&str> = names.keys().filter(is_sibling).map(|it| stem(it)).collect();
    for above in paths::ancestors(path).filter(|_| siblings.len() >= FEWEST_SIBLINGS) {
        let is_index =
            |name: &&String| listed(ABOVE, name) || above == folder && listed(BESIDE, name);
        for name in change.listing.folder(above)?.keys().filter(is_index) {
            let index = paths::child(above, name);
            let text = change.text(&index)?.unwrap_or_default();
            if siblings.iter().all(|it| has_word(&text, it))
                && !has_word(&text, stem(paths::name(path)))
            {
                return Ok(Some((index, siblings.len())));
            }
        }
    }
    Ok(None)
}
