//! What the rules know about source code, read with tree-sitter.

pub mod definitions;
mod focus;
mod kinds;
mod source;

use std::ops::RangeInclusive;

use definitions::{Definition, Kind};
pub use kinds::{Language, is_test_path};
pub use source::{Node, Source};

use super::rules::Hit;

/// What has been learnt from one changed file.
#[derive(Default)]
pub struct Parsed {
    /// By rule id.
    pub hits: Vec<(&'static str, Result<Vec<Hit>, String>)>,
}

/// The name and the lines of the innermost named function around a line.
pub fn enclosing_function(
    path: &str,
    text: &str,
    line: usize,
) -> Option<(String, RangeInclusive<usize>)> {
    let source = Source::around(path, text, std::slice::from_ref(&(line..line + 1)))?;
    let function = definitions::of(&source)
        .into_iter()
        .rfind(|it| it.kind == Kind::Function && (it.line..=it.last_line).contains(&line))?;
    Some((function.name, function.line..=function.last_line))
}

/// The functions, types and constants of a file, in order. Empty for an unknown language.
pub fn defined_names(path: &str, text: &str) -> Vec<Definition> {
    let mut all = Source::around(path, text, &[]).map_or_else(Vec::new, |it| definitions::of(&it));
    all.retain(|it| !it.local);
    all
}
