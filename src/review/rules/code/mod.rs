//! Rules that read syntax trees.

use super::Rule;

pub const RULES: &[&Rule] = &[];
