//! Files that hold their code in blocks among markup, which can use the code's names.

use std::ops::Range;

use super::Language;

/// No grammar here reads the markup, so these find the code in its text.
pub struct Markup {
    /// The bytes of each block of code, in order.
    pub(super) scripts: fn(&str) -> Vec<Range<usize>>,
    /// The file with the code of its markup moved into its script, all on the same lines.
    pub as_script: fn(&str) -> String,
    /// The sign that a file takes names from others without importing them, if any can.
    pub mixins: Option<&'static str>,
    /// The name of the tag that is a breakpoint, and how it starts.
    pub breakpoint: Option<(&'static str, &'static str)>,
}

/// All the code of a file: its text, or the scripts among its markup.
pub(super) fn code_in(language: Language, text: &str) -> Vec<Range<usize>> {
    match &language.markup {
        Some(markup) => (markup.scripts)(text),
        None => std::iter::once(0..text.len()).collect(),
    }
}
