//! Folders and files that a workflow names. `missing-path` has the scripts that it lacks.

use anyhow::Result;

use super::super::data::Node;
use super::super::references::configured::FileKind;
use super::super::references::{is_built, is_literal};
use super::pipeline::{Fault, Pipeline, all_entries, fault, resembled, scalars};
use super::scripts::Script;
use crate::git::Mode;
use crate::indexed::Indexed;
use crate::paths;
use crate::review::change::Change;
use crate::vocabulary::Vocabulary;
use crate::words::{has_word, listed};

pub fn faults(change: &Change, pipeline: &Pipeline) -> Result<Vec<Fault>> {
    let mut found = Vec::new();
    for job in pipeline.jobs().filter(|job| !pipeline.works_elsewhere(job)) {
        for (key, value) in all_entries(job) {
            let is_place = matches!(key, "working-directory" | "cache-dependency-path")
                || key.ends_with("-version-file") && paths::extension(text(value)).is_empty();
            let path =
                paths::join("", text(value)).filter(|it| is_place && is_plain(text(value), it));
            if let Some(path) = path
                && !change.has(&path)?
                && !is_built(change, &paths::child(&path, "file"))?
                && !is_made(pipeline, key, &path)
            {
                found.push(fault(value.line, format!("`{key}` is {path}, which the tree lacks.")));
            }
        }
    }
    for filter in pipeline.root["on"].children().flat_map(|event| scalars(&event["paths"])) {
        found.extend(dead_filter(change, filter)?);
    }
    Ok(found)
}

fn text(node: &Node) -> &str {
    node.text().unwrap_or_default()
}

fn is_plain(written: &str, path: &str) -> bool {
    is_literal(path) && !written.starts_with('/') && !path.contains(['\n', ' '])
}

/// Whether another setting or a command names the path's first folder, and so may create it.
fn is_made(pipeline: &Pipeline, key: &str, path: &str) -> bool {
    let top = path.split('/').next().unwrap_or_default();
    let lines = pipeline.text.lines().filter(|line| !line.contains(key) && !line.contains("name:"));
    pipeline.text.once_for(key, || Indexed::of_lines(lines)).places(top).next().is_some()
}

/// A filter may name what is yet to come, so only one that nearly names a file counts.
fn dead_filter(change: &Change, filter: &Node) -> Result<Option<Fault>> {
    let written = text(filter);
    if let Some(rest) = written.strip_prefix("./") {
        return Ok(Some(fault(
            filter.line,
            format!("\"{written}\" never matches: write \"{rest}\"."),
        )));
    }
    let path = written.trim_end_matches("/**");
    if !is_literal(path) || path.contains(['!', '?', '[']) || change.has(path)? {
        return Ok(None);
    }
    Ok(resembled_beside(change, path)?.map(|near| {
        fault(filter.line, format!("\"{written}\" matches nothing: it is probably {near}."))
    }))
}

/// The name in a path's folder of which its own is a misspelling.
fn resembled_beside(change: &Change, path: &str) -> Result<Option<String>> {
    let (folder, name) = (paths::folder(path), paths::name(path));
    let names = change
        .once(folder, || Ok(Vocabulary::new(change.listing.folder(folder)?.keys().cloned(), 2)))?;
    Ok(resembled(name, names.candidates(name)).map(str::to_owned))
}

/// A script that is started by its path and is not executable, and a path that nearly names a file.
pub fn in_script(change: &Change, pipeline: &Pipeline, script: &Script) -> Result<Vec<Fault>> {
    let (mut found, Some(folder)) = (Vec::new(), &script.folder) else { return Ok(Vec::new()) };
    let lines = script
        .text
        .lines()
        .map(str::trim)
        .take_while(|it| !has_word(it, "cd") && !has_word(it, "pushd"));
    for line in lines.filter(|it| {
        !script.is_elsewhere && script.is_shell && !it.starts_with(['#']) && !it.starts_with("echo")
    }) {
        let words: Vec<&str> = line
            .split_whitespace()
            .map(|it| it.trim_matches(['"', '\'', ';', ',', '(', ')']))
            .collect();
        for (at, word) in
            words.iter().enumerate().filter(|(_, it)| it.contains('/') && !it.contains('='))
        {
            let Some(path) = paths::join(folder, word).filter(|it| is_plain(word, it)) else {
                continue;
            };
            let (names, name) = (change.listing.folder(paths::folder(&path))?, paths::name(&path));
            let line_number = pipeline.line_of(script.node, word);
            match names.get(name) {
                Some(Some(Mode::File))
                    if at == 0
                        && !pipeline.text.contains("chmod")
                        && !script.text.contains(&format!("\\\n{word}"))
                        && !script.text.contains(&format!("  {word}")) =>
                {
                    let message =
                        format!("This starts {path}, which is not executable: chmod +x {path}");
                    found.push(Fault { other: Some(path), ..fault(line_number, message) });
                }
                None if !paths::folder(&path).is_empty()
                    && pipeline.text.starts(0..pipeline.text.len(), name).take(2).count() == 1
                    && FileKind::Settings.inputs(line).is_empty()
                    && !words[..at].last().is_some_and(|it| listed("> >> -o --output", it))
                    && !is_built(change, &path)? =>
                {
                    found.extend(resembled_beside(change, &path)?.map(|it| {
                        fault(line_number, format!("The tree lacks {path}: it is probably {it}."))
                    }));
                }
                _ => {}
            }
        }
    }
    Ok(found)
}
