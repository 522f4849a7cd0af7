//! Names that the script of a component lost while its markup still uses them.

use std::collections::BTreeSet;

use super::edit::Edit;
use super::project::ChangedProject;
use crate::indexed::Indexed;
use crate::lang::project::Provided;
use crate::lang::{Clue, Model, Project, Unbound};
use crate::review::rules::Hit;

pub const UNREAD: &str = "the code in its markup could not be parsed";

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    let Some(markup) = &edit.language.markup else { return Vec::new() };
    if edit.model.has_errors() || edit.removed_words().is_empty() {
        return Vec::new();
    }
    let Some(old) = edit.old() else { return Vec::new() };
    let mut names: BTreeSet<&str> = old.exports().map(|it| it.name.as_str()).collect();
    names.extend(old.imported_names().map(|it| it.local.as_str()));
    names.retain(|name| {
        edit.removed_words().contains(name)
            && edit.model.root().spelt(name).next().is_none()
            && !markup.mixins.is_some_and(|sign| went_elsewhere(edit, name, sign))
    });
    if names.is_empty() {
        return Vec::new();
    }
    let code = (markup.as_script)(edit.model.text);
    let Some(whole) = Model::whole(edit.model.path, &code).filter(Model::is_sound) else {
        edit.change.gave_up("stale-reference", &edit.file.path, UNREAD);
        return Vec::new();
    };
    let project = ChangedProject::of(edit.change);
    let judge = |name: &str| {
        let line = whole.unbound_uses_of(name).next()?.line();
        let source = old.source_of(name);
        let lost = Unbound {
            name: name.to_owned(),
            lines: vec![line],
            clue: Some(Clue::Lost),
            qualifies: false,
            source,
        };
        match project.provides(&edit.file.path, &lost) {
            Ok(Provided::No) => {}
            Ok(_) => return None,
            Err(error) => {
                edit.change.cut_short(&edit.file.path, format!("{error:#}"));
                return None;
            }
        }
        let message =
            format!("`{name}` is still used here, but this change removes it from the script.");
        Some(edit.hit(line, message).about(name))
    };
    names.into_iter().filter_map(judge).collect()
}

fn went_elsewhere(edit: &Edit, name: &str, sign_of_mixins: &str) -> bool {
    let added = edit.change.once("", || {
        let lines = edit
            .change
            .reviewable()
            .flat_map(|file| file.added_lines().map(move |it| (file, it.1)));
        let (paths, lines): (Vec<_>, Vec<_>) =
            lines.map(|(file, line)| (file.path.clone(), line)).unzip();
        Ok((paths, Indexed::of_lines(lines)))
    });
    let is_added = |(paths, lines): &(Vec<String>, Indexed)| {
        lines
            .places(name)
            .any(|(before, _)| paths[lines.line_of(before.len()) - 1] != edit.file.path)
    };
    edit.model.indexed.contains(sign_of_mixins) || added.is_ok_and(|it| is_added(&it))
}
