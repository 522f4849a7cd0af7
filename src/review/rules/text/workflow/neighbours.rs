//! What a workflow says about the other workflows, or against them.

use std::collections::HashMap;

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
    let all = change.once(folder, || Neighbours::in_folder(change, folder))?;
    let is_other =
        |paths: Option<&Vec<String>>| paths.into_iter().flatten().any(|it| it != pipeline.path);
    let mut found = Vec::new();
    for (line, name) in awaited.iter().filter_map(|it| Some((it.line, it.text()?))) {
        // GitHub has workflows of its own, whose names are in no file.
        if !is_other(all.by_name.get(&name.to_ascii_lowercase()))
            && !name.contains(['*', '['])
            && !name.starts_with("pages")
        {
            found.push(fault(line, format!("No other workflow has the name \"{name}\".")));
        }
    }
    // A workflow that is copied from a template keeps the template's branch.
    if let Some((line, name)) = stock.and_then(|it| Some((it.line, it.text()?))) {
        let is_theirs = |branch: &str| is_other(all.by_branch.get(branch));
        let other = if name == "main" { "master" } else { "main" };
        if is_theirs(other) && !is_theirs(name) && !file.old_text().contains(other) {
            found.push(fault(
                line,
                format!("This runs on {name}, and the other workflows on {other}."),
            ));
        }
    }
    Ok(found)
}

/// The paths of the workflows in a folder.
#[derive(Default)]
struct Neighbours {
    /// In lower case.
    by_name: HashMap<String, Vec<String>>,
    by_branch: HashMap<String, Vec<String>>,
}

impl Neighbours {
    fn in_folder(change: &Change, folder: &str) -> Result<Self> {
        let mut all = Self::default();
        for path in change.listing.folder(folder)?.keys().map(|name| paths::child(folder, name)) {
            let Some(text) = change.text(&path)? else { continue };
            let Some(pipeline) = Pipeline::of(&path, &text) else { continue };
            let name = pipeline.root["name"].text().unwrap_or(&path);
            all.by_name.entry(name.to_ascii_lowercase()).or_default().push(path.clone());
            for branch in branches(&pipeline).into_iter().filter_map(Node::text) {
                all.by_branch.entry(branch.to_owned()).or_default().push(path.clone());
            }
        }
        Ok(all)
    }
}

fn branches<'a>(pipeline: &'a Pipeline) -> Vec<&'a Node> {
    ["push", "pull_request"]
        .iter()
        .flat_map(|it| scalars(&pipeline.root["on"][*it]["branches"]))
        .collect()
}
