//! Rules that read text, data files, the tree and its history.

mod broken_link;
mod case_collision;
mod companion;
mod conflict_marker;
mod data;
mod do_not_commit;
mod duplicate_key;
mod executable_bit;
mod large_file;
mod lockfile;
mod malformed_url;
mod missing_path;
mod references;
mod secret;
mod stale_key;
mod stale_path;
mod stray_file;
mod syntax;
mod twin;
mod typo;
mod whitespace;
mod workflow;

use super::Rule;
use crate::review::change::Change;

/// Rules start in this order, so the one that always waits for git comes first.
pub const RULES: &[&Rule] = &[
    &companion::RULE,
    &syntax::RULE,
    &secret::RULE,
    &conflict_marker::RULE,
    &lockfile::RULE,
    &missing_path::RULE,
    &broken_link::RULE,
    &stale_path::RULE,
    &stale_key::RULE,
    &twin::RULE,
    &duplicate_key::RULE,
    &workflow::RULE,
    &malformed_url::RULE,
    &do_not_commit::RULE,
    &typo::RULE,
    &whitespace::RULE,
    &stray_file::RULE,
    &large_file::RULE,
    &executable_bit::RULE,
    &case_collision::RULE,
];

/// What these rules want the tree searched for.
pub fn needles(change: &Change) -> Vec<String> {
    let sources = [stale_path::needles, stale_key::needles, twin::needles, broken_link::needles];
    sources.iter().flat_map(|needles| needles(change)).collect()
}
