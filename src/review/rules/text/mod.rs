//! Rules that read text, data files, the tree and its history.

use super::Rule;

pub const RULES: &[&Rule] = &[];
