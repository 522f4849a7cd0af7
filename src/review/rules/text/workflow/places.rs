//! Folders and files that a workflow names as settings. `missing-path` has those in its commands.

use anyhow::Result;

use super::super::data::Node;
use super::super::references::{is_built, is_literal};
use super::pipeline::{Fault, Pipeline, all_entries, fault, resembled, scalars};
use crate::paths;
use crate::review::change::Change;
use crate::words::places;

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
    lines.flat_map(|line| places(line, top)).next().is_some()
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
    let siblings = change.listing.folder(paths::folder(path))?;
    let near = resembled(paths::name(path), siblings.keys().map(String::as_str));
    Ok(near.map(|near| {
        fault(filter.line, format!("\"{written}\" matches nothing: it is probably {near}."))
    }))
}
