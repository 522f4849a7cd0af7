//! Names that the script of a component lost while its markup still uses them.

use std::collections::BTreeSet;

use super::edit::Edit;
use crate::review::change::ChangedFile;
use crate::review::rules::Hit;
use crate::words::has_word;

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    let Some(markup) = &edit.language.markup else { return Vec::new() };
    if edit.model.has_errors() || edit.removed_words().is_empty() {
        return Vec::new();
    }
    let Some(old) = edit.old() else { return Vec::new() };
    let mut names: BTreeSet<&str> = old.exports().map(|it| it.name.as_str()).collect();
    // Where files can share names without importing them, a lost import shows nothing.
    if markup.mixins.is_none() {
        names.extend(old.imported_names().map(|it| it.local.as_str()));
    }
    names.retain(|name| {
        edit.removed_words().contains(name)
            && !edit.model.nodes().any(|it| it.text() == *name)
            && !markup.mixins.is_some_and(|sign| went_elsewhere(edit, name, sign))
    });
    let judge = |name: &str| {
        let lines = (1..).zip(edit.model.text.lines());
        let holding: Vec<(usize, &str)> = lines.filter(|(_, line)| has_word(line, name)).collect();
        if holding.iter().any(|(_, line)| (markup.binds)(line, name)) {
            return None;
        }
        let (line, _) = holding.iter().find(|(_, line)| (markup.uses)(line, name))?;
        let message =
            format!("`{name}` is still used here, but this change removes it from the script.");
        Some(edit.hit(*line, message).about(name))
    };
    names.into_iter().filter_map(judge).collect()
}

fn went_elsewhere(edit: &Edit, name: &str, sign_of_mixins: &str) -> bool {
    let others = edit.change.reviewable().filter(|it| it.path != edit.file.path);
    edit.model.text.contains(sign_of_mixins)
        || others.flat_map(ChangedFile::added_lines).any(|(_, line)| has_word(line, name))
}
