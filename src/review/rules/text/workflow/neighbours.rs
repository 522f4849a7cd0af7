//! What a workflow says about the other workflows, or against them.

use anyhow::Result;

use super::super::data::Node;
use super::pipeline::{Fault, Pipeline, fault, scalars};
use crate::paths;
use crate::review::change::Change;
use crate::review::change::ChangedFile;

/// Reads the others only for a line that is new.
pub fn faults(change: &Change, file: &ChangedFile, pipeline: &Pipeline) -> Result<Vec<Fault>> {
    let awaited = scalars(&pipeline.root["on"]["workflow_run"]["workflows"]);
    let awaited: Vec<&Node> = awaited.filter(|it| file.adds(it.line)).collect();
    let own = branches(pipeline);
    let stock = own.first().filter(|first| {
        file.adds(first.line)
            && own.iter().all(|it| it.text() == first.text())
            && matches!(first.text(), Some("main" | "master"))
    });
    if awaited.is_empty() && stock.is_none() {
        return Ok(Vec::new());
    }
    let folder = paths::folder(pipeline.path);
    let mut texts = Vec::new();
    for path in change.listing.folder(folder)?.keys().map(|name| paths::child(folder, name)) {
        texts.extend(change.text(&path)?.filter(|_| path != pipeline.path).map(|it| (path, it)));
    }
    let others: Vec<Pipeline> =
        texts.iter().filter_map(|(path, text)| Pipeline::of(path, text)).collect();
    let mut found = Vec::new();
    for (line, name) in awaited.iter().filter_map(|it| Some((it.line, it.text()?))) {
        let is_it = |other: &Pipeline| {
            other.root["name"].text().unwrap_or(other.path).eq_ignore_ascii_case(name)
        };
        // GitHub has workflows of its own, whose names are in no file.
        if !others.iter().any(is_it) && !name.contains(['*', '[']) && !name.starts_with("pages") {
            found.push(fault(line, format!("No other workflow has the name \"{name}\".")));
        }
    }
    // A workflow that is copied from a template keeps the template's branch.
    if let Some((line, name)) = stock.and_then(|it| Some((it.line, it.text()?))) {
        let theirs: Vec<&str> = others.iter().flat_map(branches).filter_map(Node::text).collect();
        let other = if name == "main" { "master" } else { "main" };
        if theirs.contains(&other) && !theirs.contains(&name) && !file.old_text().contains(other) {
            found.push(fault(
                line,
                format!("This runs on {name}, and the other workflows on {other}."),
            ));
        }
    }
    Ok(found)
}

fn branches<'a>(pipeline: &'a Pipeline) -> Vec<&'a Node> {
    ["push", "pull_request"]
        .iter()
        .flat_map(|it| scalars(&pipeline.root["on"][*it]["branches"]))
        .collect()
}
