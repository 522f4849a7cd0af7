//! What the rules know about source code, read with tree-sitter.

pub mod definitions;
mod facts;
mod focus;
pub mod imports;
mod kinds;
pub mod known;
pub mod names;
pub mod signatures;
mod source;
pub mod words;

use definitions::Definition;
pub use facts::{Clue, Dependency, Parsed, Stretch, Unbound};
pub use kinds::Language;
pub use source::{Node, Source};

pub use super::change::paths::is_test as is_test_path;

/// The functions, types and constants of a file, in order. Empty for an unknown language.
pub fn defined_names(path: &str, text: &str) -> Vec<Definition> {
    let mut all = Source::around(path, text, &[]).map_or_else(Vec::new, |it| definitions::of(&it));
    all.retain(|it| !it.local);
    all
}
