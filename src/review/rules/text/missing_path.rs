//! Configured paths that point at nothing in the tree.

use std::cell::LazyCell;
use std::collections::HashSet;

use anyhow::Result;

use super::lists::{self, List};
use super::references::configured::{FileKind, Input, file_words, partial};
use super::references::{self, SameNamed, ends_with, is_built, readings, resolves, tail};
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::diff_range::Origin;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "missing-path",
    summary: "A configured path that points at nothing",
    explanation: "Finds a file that CI, a Dockerfile, a manifest, a script, a page, a document \
        or a Make, CMake, Meson, Gradle, .NET or Xcode project \
        needs and the tree lacks. It blocks when the file is on disk and only its `git add` was \
        forgotten, except for an included template or style sheet. Paths that are ignored, built, \
        tested for or written by the same file are left alone.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

/// A longer line is data.
const LONGEST_LINE: usize = 1000;
/// How many quoted words of one change are looked for on disk.
const MOST_LOOKUPS: usize = 500;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let namesakes = SameNamed::new(change);
    let (mut hits, mut lookups) = (in_lists(change, &namesakes)?, 0);
    for file in change.reviewable().filter(|it| !paths::is_fixture(&it.path)) {
        let kind = FileKind::of(&file.path, file.new_text());
        let text = Indexed::new(file.new_text());
        for (number, line) in file.fresh_lines().filter(|(_, line)| line.len() <= LONGEST_LINE) {
            let inputs = kind.map(|kind| kind.inputs(line)).unwrap_or_default();
            for input in &inputs {
                if let Some(path) = missing(change, &file.path, &text, input, &namesakes)? {
                    let message = format!("This needs {path}, which is not in the tree.");
                    let hit = Hit::absent(change, &file.path, number, &path, message);
                    // A package may supply a template of the same name.
                    let blocks = hit.blocks.filter(|_| partial(line).is_none());
                    hits.push(Hit { blocks, ..hit });
                }
            }
            if inputs.is_empty() && change.diff_range.origin == Origin::Staged {
                for word in quoted_paths(file, line) {
                    lookups += 1;
                    if lookups <= MOST_LOOKUPS {
                        let hit = forgotten(change, file, number, word);
                        let is_told = |hit: &Hit| {
                            hits.iter().any(|it| (&it.path, &it.anchor) == (&hit.path, &hit.anchor))
                        };
                        hits.extend(hit.filter(|it| !is_told(it)));
                    }
                }
            }
        }
    }
    if lookups > MOST_LOOKUPS {
        let reason =
            format!("only {MOST_LOOKUPS} quoted paths were looked for among unstaged files");
        change.cut_short(".", reason);
    }
    Ok(hits)
}

fn in_lists(change: &Change, namesakes: &SameNamed<'_>) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in lists::edited(change) {
        let Some(list) = List::read(change, &file.path)? else { continue };
        for item in list.missing(change, file, namesakes)? {
            let path = list.likeliest(item);
            let message = format!("This lists {path}, which is not in the tree.");
            hits.push(Hit::absent(change, &file.path, item.line, &path, message));
        }
    }
    Ok(hits)
}

/// The likeliest path of an input that is not there.
fn missing(
    change: &Change,
    from: &str,
    text: &Indexed,
    input: &Input<'_>,
    namesakes: &SameNamed<'_>,
) -> Result<Option<String>> {
    let target = match *input {
        Input::Beside(target) => {
            let Some(path) = paths::join(paths::folder(from), target) else { return Ok(None) };
            return Ok((!change.has(&path)? && !is_built(change, &path)?).then_some(path));
        }
        Input::Installed(target) if !holds_own_scripts(text, target, namesakes)? => {
            return Ok(None);
        }
        Input::Installed(target) => paths::name(target),
        Input::Somewhere(target) | Input::Served(target) => target,
    };
    if resolves(change, from, target)? || resolves(change, from, tail(target))? {
        return Ok(None);
    }
    let mut candidates: Vec<String> = readings(from, target).collect();
    if matches!(input, Input::Served(_)) {
        let roots = ["public", "static"].map(|root| format!("{root}/{}", tail(target)));
        candidates.extend(roots.iter().flat_map(|it| readings(from, it)));
    }
    if let Some(path) = candidates.iter().find(|path| change.unstaged(path)) {
        return Ok(Some(path.clone()));
    }
    for path in &candidates {
        if is_built(change, path)? {
            return Ok(None);
        }
    }
    if candidates.is_empty() || is_provided(text, target) || namesakes.has_source(target)? {
        return Ok(None);
    }
    let moves = ["cd ", "directory", "clone", "download", "repository:", "WORKDIR", "tar "];
    let starts_here = target.starts_with("./")
        && paths::extension(target) == "sh"
        && from.starts_with('.')
        && !moves.iter().any(|it| text.contains(it));
    let (same_name, target) = (namesakes.of(target)?, tail(target));
    // A folder that the tree does not have is somebody else's: a download, a package, a mount.
    let top = target.split_once('/').map(|(top, _)| top);
    let is_ours = top.map_or(Ok(true), |top| resolves(change, from, top))?;
    let is_elsewhere = match input {
        Input::Somewhere(_) if is_folder_somewhere(change, target)? => true,
        Input::Somewhere(_) => same_name.iter().any(|it| ends_with(it, target)),
        _ => !same_name.is_empty(),
    };
    Ok((!is_elsewhere && (is_ours || starts_here || from.ends_with("package.json")))
        .then(|| target.to_owned()))
}

fn is_folder_somewhere(change: &Change, target: &str) -> Result<bool> {
    let paths = change
        .once("", || Ok(Indexed::of_lines(change.after.entries()?.iter().map(|it| &it.path))))?;
    Ok(paths.contains(&format!("/{target}/")))
}

/// Whether the file itself makes, fetches or tests for a target.
fn is_provided(text: &Indexed, target: &str) -> bool {
    const SIGNS: &[&str] = &[
        "> ", ">\"", "-o ", "-O ", "--out", "curl ", "wget ", "cp ", "mv ", "ln ", "tee ",
        "touch ", "[ -", "test -", "clone ", "tar ", "unzip ",
    ];
    let name = paths::name(target);
    let is_markup = |line: &str| {
        line.trim_start().starts_with('<') || line.contains("</") || line.contains("/>")
    };
    let make_rule = format!("{name}:");
    let mut lines = text.lines_with(name).map(|it| it.1).filter(|line| !is_markup(line));
    *text.once_for(name, || {
        lines.any(|line| line.starts_with(&make_rule) || SIGNS.iter().any(|it| line.contains(it)))
    })
}

/// Whether the folder of an installed script is where this repository's own scripts are.
fn holds_own_scripts(text: &Indexed, target: &str, namesakes: &SameNamed<'_>) -> Result<bool> {
    let folder = paths::folder(target);
    if ["dirname", "BASH_SOURCE", "$0", "SCRIPT_DIR"].iter().any(|it| folder.contains(it)) {
        return Ok(true);
    }
    // The scripts of that folder that the text names, and those of them that the tree lacks.
    let named = text.try_once_for(folder, || {
        let words = text.lines_with(folder).flat_map(|(_, line)| file_words(line));
        let all: HashSet<String> =
            words.filter(|it| paths::folder(it) == folder).map(str::to_owned).collect();
        let mut lacking = Vec::new();
        for script in all.iter().filter(|_| all.len() > 1) {
            lacking.extend(namesakes.of(script)?.is_empty().then(|| script.clone()));
        }
        Ok((all, lacking))
    })?;
    let (all, lacking) = &*named;
    Ok(all.len() - usize::from(all.contains(target)) >= 2 && lacking.iter().all(|it| it == target))
}

/// Paths in strings, outside imports, which have a rule of their own.
fn quoted_paths<'a>(file: &ChangedFile, line: &'a str) -> impl Iterator<Item = &'a str> {
    let is_open =
        LazyCell::new(move || !references::is_comment(line) && !references::is_import(line));
    let is_prose = paths::is_prose(&file.path);
    let strings = line.split(['"', '\'']).skip(1).step_by(2).filter(move |_| !is_prose);
    strings.filter(move |it| {
        // A version or an address has dots too.
        !paths::extension(it).is_empty()
            && it.contains(char::is_alphabetic)
            && references::is_literal(it)
            && !it.starts_with('/')
            && *is_open
    })
}

/// Nothing shows whether the line reads the file or writes it, so this only warns.
fn forgotten(change: &Change, file: &ChangedFile, line: usize, word: &str) -> Option<Hit> {
    let path = readings(&file.path, word).find(|path| change.unstaged(path))?;
    let message = format!("This names {path}, which is not in the commit.");
    let hit = Hit::absent(change, &file.path, line, &path, message);
    Some(Hit { blocks: Some(false), ..hit }.graded(Severity::Medium))
}
