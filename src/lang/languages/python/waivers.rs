//! The comments that turn off a linter's check.

use std::collections::{BTreeSet, HashMap};

use super::notebooks;
use crate::lang::prelude::*;

/// Whether a comment turns off a check of ruff or flake8, on a line or in the whole file.
pub fn waives(model: &Model, code: &str, line: usize) -> bool {
    // What follows each `noqa`, by its line or by none.
    let all = model.once(|| {
        let mut all: HashMap<Option<usize>, BTreeSet<String>> = HashMap::new();
        for comment in notebooks::comments(model) {
            let Some((before, after)) = comment.text().split_once("noqa") else { continue };
            let is_for_file = ["flake8:", "ruff:"].iter().any(|it| before.trim_end().ends_with(it));
            all.entry((!is_for_file).then(|| comment.line())).or_default().insert(after.to_owned());
        }
        all
    });
    let mut codes = [None, Some(line)].into_iter().filter_map(|it| all.get(&it)).flatten();
    codes.any(|it| !it.starts_with(':') || has_word(it, code))
}

/// Whether a comment on or above a line turns off pylint's check for unknown names.
pub fn pylint_waives_names(model: &Model, line: usize) -> bool {
    let first = || notebooks::comments(model).find(|it| has_word(it.text(), "undefined-variable"));
    model.once(|| first().map(Node::line)).is_some_and(|it| it <= line)
}
