//! Whether a change calls for a linter, and which files the linter gets.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::config::Config;
use crate::config::review::Linter;
use crate::git::{Entry, Mode, Tree};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::words::has_word;

/// How many lines that mention a deleted file are followed.
const MOST_MENTIONS: usize = 20_000;
/// Files that are imported by the name of their folder.
const FOLDER_MODULES: [&str; 3] = ["__init__", "index", "mod"];

/// The changed paths that call for a linter: those that exist, then those that are gone.
pub fn triggers<'a>(config: &Config, change: &'a Change, linter: &Linter) -> Vec<&'a str> {
    // A generated file is not linted itself, but can break the code that a whole run checks.
    let counts = |file: &&ChangedFile| {
        file.new.is_some() && (file.skipped.is_none() || !linter.takes_files())
    };
    let present = change.files.iter().filter(counts).map(|file| file.path.as_str());
    let lost = change.files.iter().filter_map(ChangedFile::lost_path);
    present.chain(lost).filter(|path| is_linted(config, linter, path)).collect()
}

/// The files for `"$@"`: those that changed, and those that may rest on one that is gone.
pub(super) fn files(
    config: &Config,
    linter: &Linter,
    triggers: &[&str],
    now: &Tree,
) -> Result<Vec<String>> {
    let entries = now.entries()?;
    let (present, lost): (Vec<&str>, Vec<&str>) =
        triggers.iter().partition(|path| is_file(entries, path));
    let mut files: BTreeSet<String> = present.into_iter().map(str::to_owned).collect();
    if linter.takes_files() && !lost.is_empty() {
        let suits = |path: &String| {
            is_linted(config, linter, path)
                && is_file(entries, path)
                && !paths::is_vendored(path)
                && !paths::is_generated(path)
        };
        let names: Vec<&str> = lost.iter().map(|path| module_name(path)).collect();
        let mentions = now.grep(&names, &[], MOST_MENTIONS)?.into_iter();
        let mentions = mentions.filter(|it| names.iter().any(|name| has_word(&it.text, name)));
        files.extend(mentions.map(|it| it.path).filter(suits));
        // Many tools refuse an empty list, and others take it to mean every file.
        if files.is_empty() {
            let folders: BTreeSet<&str> = lost.iter().map(|path| paths::folder(path)).collect();
            let beside = entries.iter().filter(|it| folders.contains(paths::folder(&it.path)));
            files.extend(beside.map(|it| it.path.clone()).filter(suits));
        }
    }
    Ok(files.into_iter().collect())
}

pub(super) fn is_linted(config: &Config, linter: &Linter, path: &str) -> bool {
    linter.covers(path) && !config.review.exclude.matches(path)
}

pub(super) fn is_file(entries: &[Entry], path: &str) -> bool {
    let found = entries.binary_search_by(|entry| entry.path.as_str().cmp(path));
    found.is_ok_and(|at| matches!(entries[at].mode, Mode::File | Mode::Executable))
}

fn module_name(path: &str) -> &str {
    let name = paths::name(path);
    let stem = name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name);
    let folder = paths::name(paths::folder(path));
    if FOLDER_MODULES.contains(&stem) && !folder.is_empty() { folder } else { stem }
}
