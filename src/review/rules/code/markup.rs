//! Names that the script of a Vue or Svelte file lost while its markup still uses them.

use std::collections::BTreeSet;

use super::edit::Edit;
use crate::review::change::{ChangedFile, paths};
use crate::review::languages::words::{has_word, places};
use crate::review::languages::{definitions, imports};
use crate::review::rules::Hit;

/// Markup binds names of its own with these.
const BINDERS: &[&str] = &[
    " as ",
    "{@const",
    "{#snippet",
    "{:then",
    "{:catch",
    " then ",
    "let:",
    "v-for",
    "v-slot",
    "slot-scope",
    " #",
];

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    if !edit.source.is_component() || edit.source.has_errors || edit.removed_words().is_empty() {
        return Vec::new();
    }
    let Some(old) = edit.old() else { return Vec::new() };
    let defined = definitions::of(old).into_iter().filter(|it| !it.local);
    let mut names: BTreeSet<String> = defined.map(|it| it.name).collect();
    // A Vue project may register or import components for all its files.
    let is_svelte = paths::extension(&edit.file.path) == "svelte";
    if is_svelte {
        names
            .extend(imports::of(old).iter().flat_map(|it| &it.names).map(|it| it.local.to_owned()));
    }
    names.retain(|name| {
        edit.removed_words().contains(name.as_str())
            && !edit.source.nodes().any(|it| it.text() == name)
            && (is_svelte || !went_elsewhere(edit, name))
    });
    let judge = |name: &String| {
        let lines = (1..).zip(edit.source.text.lines());
        let holding: Vec<(usize, &str)> = lines.filter(|(_, line)| has_word(line, name)).collect();
        if holding.iter().any(|(_, line)| binds(line, name)) {
            return None;
        }
        let (line, _) = holding.iter().find(|(_, line)| uses(line, name, is_svelte))?;
        let message =
            format!("`{name}` is still used here, but this change removes it from the script.");
        Some(edit.hit(*line, message).about(name))
    };
    names.iter().filter_map(judge).collect()
}

/// To a mixin, perhaps.
fn went_elsewhere(edit: &Edit, name: &str) -> bool {
    let others = edit.change.reviewable().filter(|it| it.path != edit.file.path);
    edit.source.text.contains("mixins")
        || others.flat_map(ChangedFile::added_lines).any(|(_, line)| has_word(line, name))
}

fn binds(line: &str, name: &str) -> bool {
    places(line, name).any(|(before, after)| {
        after.starts_with(" =>")
            || after.starts_with(") =>")
            || BINDERS.iter().any(|it| before.contains(it))
    })
}

/// As a tag, or at the start of an expression.
fn uses(line: &str, name: &str, is_svelte: bool) -> bool {
    let line = line.trim_start();
    let is_remark = ["<!--", "//", "*", "/*"].iter().any(|it| line.starts_with(it));
    !is_remark
        && places(line, name).any(|(before, after)| {
            let lead = before.trim_end_matches([' ', '!']);
            let opens = if is_svelte {
                before.ends_with('<') && name.starts_with(char::is_uppercase)
                    || ["{", "{#if", "{#each", "{@html", "=>"].iter().any(|it| lead.ends_with(it))
            } else {
                let attribute =
                    lead.strip_suffix("=\"").and_then(|it| it.split_whitespace().next_back());
                lead.ends_with("{{")
                    || attribute
                        .is_some_and(|it| it.starts_with(['@', ':']) || it.starts_with("v-"))
            };
            opens && !after.starts_with([':', '-'])
        })
}
