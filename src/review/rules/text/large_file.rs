//! Files that will weigh on every clone.

use crate::finding::Severity;
use crate::paths;
use crate::review::change::ChangedFile;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "large-file",
    summary: "A file of over 1 MiB",
    explanation: "Finds a file that is new and over 1 MiB, or that has doubled to pass that size. \
        Git keeps it for good, even after it is deleted. Lockfiles and files in Git LFS are left \
        alone, and images and fonts get 5 MiB. Shrink it, ignore it or put it in Git LFS.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: false,
    steps: &[Step::Check(|change| Ok(change.files.iter().filter_map(oversize).collect()))],
};

const MIB: u64 = 1 << 20;
const ASSETS: &[&str] =
    &["png", "jpg", "jpeg", "gif", "webp", "svg", "ttf", "otf", "woff", "woff2"];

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
