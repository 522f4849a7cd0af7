//! Files that will weigh on every clone.

use anyhow::Result;

use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "large-file",
    summary: "A file of over 1 MiB",
    explanation: "Finds a file that is new and over 1 MiB, or that has doubled to pass that size. \
        Git keeps it for good, even after it is deleted. Lockfiles and files in Git LFS are left \
        alone, and images and fonts get 5 MiB. A binary beside others of its kind has low severity. \
        Shrink it, ignore it or put it in Git LFS.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: false,
    steps: &[Step::Check(check)],
};

const MIB: u64 = 1 << 20;
const ASSETS: &[&str] =
    &["png", "jpg", "jpeg", "gif", "webp", "svg", "ttf", "otf", "woff", "woff2"];

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for (file, hit) in change.files_of_any_size().filter_map(|file| Some((file, oversize(file)?))) {
        let is_usual = hit.severity < Some(Severity::High) && joins_its_like(change, file)?;
        hits.push(if is_usual { hit.graded(Severity::Low) } else { hit });
    }
    Ok(hits)
}

/// Whether a binary file goes into a folder that the project already keeps such files in.
fn joins_its_like(change: &Change, file: &ChangedFile) -> Result<bool> {
    let (folder, extension) = (paths::folder(&file.path), paths::extension(&file.path));
    let is_old_one = |name: &String| {
        let path = paths::child(folder, name);
        paths::extension(name) == extension
            && change.file(&path).is_none()
            && !change.adds_file(&path)
    };
    Ok(file.is_binary()
        && !extension.is_empty()
        && change.listing.folder(folder)?.keys().any(is_old_one))
}

fn oversize(file: &ChangedFile) -> Option<Hit> {
    let size = file.new.as_ref()?.size;
    let before = file.old.as_ref().map_or(0, |old| old.size);
    let limit = if ASSETS.contains(&paths::extension(&file.path)) { 5 * MIB } else { MIB };
    if size <= limit || size < 2 * before || paths::is_lockfile(&file.path) {
        return None;
    }
    let (whole, tenths) = (size / MIB, size % MIB * 10 / MIB);
    let message =
        format!("This file is {whole}.{tenths} MiB, and every clone will carry it for good.");
    let severity = if size > 50 * MIB { Severity::High } else { Severity::Medium };
    Some(Hit::file(&file.path, message).graded(severity))
}
