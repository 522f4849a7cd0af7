//! Rules that read text, data files, the tree and its history.

mod conflict_marker;
mod data;
mod duplicate_key;
mod large_file;
mod secret;
mod syntax;

use super::Rule;
use crate::review::change::Change;

pub const RULES: &[&Rule] = &[
    &secret::RULE,
    &conflict_marker::RULE,
    &syntax::RULE,
    &duplicate_key::RULE,
    &large_file::RULE,
];

/// What these rules want the tree searched for.
pub fn needles(_change: &Change) -> Vec<String> {
    Vec::new()
}
