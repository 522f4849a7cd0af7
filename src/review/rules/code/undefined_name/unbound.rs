//! The names that one file uses without binding them, through this change.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::super::edit::Edit;
use super::super::markup::UNREAD;
use super::misspellings::misspelt;
use crate::lang::{Clue, Edited, Evidence, Model, Node, Unbound, is_slip};
use crate::words::{has_word, is_word_char, near_miss};

pub fn unbound(edit: &Edit) -> Vec<Unbound> {
    let model = &edit.model;
    if edit.file.hunks.is_empty() {
        return Vec::new();
    }
    if !model.has_reliable_statements() {
        return Vec::new();
    }
    let mut found = confirmed(model, suspects(edit));
    found.extend(in_markup(edit));
    found
}

/// The new names in the markup of a component. Those that its script lost are `stale-reference`'s.
fn in_markup(edit: &Edit) -> Vec<Unbound> {
    let Some(markup) = &edit.language.markup else { return Vec::new() };
    let code = (markup.as_script)(edit.model.text);
    let Some(whole) = Model::whole(edit.model.path, &code).filter(Model::is_sound) else {
        edit.change.gave_up(super::RULE.id, &edit.file.path, UNREAD);
        return Vec::new();
    };
    let mut found = find(edit, &whole);
    found.retain(|it| {
        let counts = match it.clue {
            Some(Clue::Near(_)) => true,
            None => markup.mixins.is_none(),
            Some(Clue::Lost | Clue::Misspelt(_)) => false,
        };
        counts && edit.model.nodes().all(|node| node.text().trim_matches(['"', '\'']) != it.name)
    });
    confirmed(&whole, found)
}

/// The suspects that the language's own parser finds unbound too, where there is one.
fn confirmed(model: &Model, mut found: Vec<Unbound>) -> Vec<Unbound> {
    // A member is in no scope, so the parser has no word on it.
    let is_member = |it: &Unbound| matches!(it.clue, Some(Clue::Misspelt(_)));
    if !found.iter().all(is_member)
        && let Some(opinion) = model.second_opinion().filter(|it| it.fault.is_none())
    {
        found.retain(|it| is_member(it) || opinion.unbound.contains(&it.name));
    }
    found
}

fn suspects(edit: &Edit) -> Vec<Unbound> {
    let model = &edit.model;
    let found = find(edit, model);
    let is_lost = |name: &str| {
        edit.removed_words().contains(name)
            && !model.binds_anywhere(name)
            && has_word(model.text, name)
    };
    // What the file knew throughout may be used in the functions that were not parsed.
    let lost_global = || {
        !edit.removed_words().is_empty()
            && edit.reshapes()
            && edit.old().is_some_and(|old| old.global_names().any(is_lost))
    };
    let needs_proof = !found.is_empty() && edit.language.names.functions_bind_globals;
    if !model.complete && (needs_proof || lost_global()) {
        return find(edit, edit.whole());
    }
    found
}

fn find(edit: &Edit, model: &Model) -> Vec<Unbound> {
    let spec = &edit.language.names;
    let mut by_name: BTreeMap<&str, Vec<Node>> = BTreeMap::new();
    for name in model.unbound_references().filter(|it| !(spec.is_external)(*it)) {
        by_name.entry(name.text()).or_default().push(name);
    }
    let has_unlisted_names = LazyCell::new(|| (spec.has_unlisted_names)(model));
    let judge = |(name, uses): (&str, Vec<Node>)| {
        let was_removed = edit.removed_words().contains(name);
        let all_new = uses.iter().all(|it| edit.file.adds(it.line()));
        if !(all_new || was_removed) || spec.is_builtin(name) && !removes_import_of(edit, name) {
            return None;
        }
        let before = was_removed.then(|| edit.old()).flatten();
        let source = before.and_then(|old| old.source_of(name));
        let needs_import = source.as_deref().is_some_and(|it| (spec.needs_import)(uses[0], it));
        if spec.is_builtin(name) && !needs_import || (spec.is_excused)(uses[0]) {
            return None;
        }
        if before.is_some_and(|old| old.unbound_references().any(|it| it.text() == name)) {
            return None;
        }
        let clue = if let Some(old) = before.filter(|old| old.binds_anywhere(name)) {
            is_reported_here(old, name).then_some(())?;
            Some(Clue::Lost)
        } else {
            all_new.then_some(())?;
            near(edit, uses[0]).map(|it| Clue::Near(it.to_owned()))
        };
        let counts_if = |unlisted| match (spec.evidence)(uses[0], unlisted, edit.file.old_text()) {
            Evidence::Enough => true,
            Evidence::NeedsClue => clue.is_some(),
            Evidence::Worthless => false,
        };
        let counts = counts_if(*has_unlisted_names);
        if !counts && counts_if(false) {
            edit.change.gave_up(super::RULE.id, model.path, spec.why_unlisted);
        }
        let qualifies = model.text[uses[0].bytes().end..].starts_with('.');
        let mut lines: Vec<usize> = uses.iter().map(|it| it.line()).collect();
        lines.dedup();
        counts.then(|| Unbound { name: name.to_owned(), lines, clue, qualifies, source })
    };
    let mut found: Vec<Unbound> = by_name.into_iter().filter_map(judge).collect();
    for other in misspelt(edit, model) {
        if found.iter().all(|it| it.name != other.name) {
            found.push(other);
        }
    }
    found
}

/// By the lines, so that an edit to any use of a built-in name does not cost a parse.
fn removes_import_of(edit: &Edit, name: &str) -> bool {
    let imports = |line: &str| {
        line.trim().trim_end_matches(',') == name
            || has_word(line, name) && (edit.language.modules.is_import_line)(line)
    };
    edit.removed_words().contains(name) && edit.file.removed_lines().any(|(_, it)| imports(it))
}

/// Where any file may define a name, `stale-reference` follows a removed definition.
fn is_reported_here(old: &Model, name: &str) -> bool {
    !old.language.names.namespace.is_global()
        || old.definitions().iter().all(|it| it.name != name) && !old.binds_globally(name)
}

fn near<'a>(edit: &Edit, name: Node<'a>) -> Option<&'a str> {
    let spec = &edit.language.names;
    let others = (spec.other_spellings)(name).split_whitespace();
    // The definition of a function may lie in what was not parsed.
    let (model, is_called) = (name.model(), name.after().starts_with('('));
    let calls = model.text.split('(').filter(|_| is_called && !model.complete);
    let called = calls
        .filter_map(|it| it.rsplit(|c| !is_word_char(c)).next())
        .filter(|it| it.len().abs_diff(name.text().len()) < 2 && is_slip(name.text(), it));
    near_miss(name.text(), model.bound_names().chain(others).chain(called))
        .filter(|_| !has_word(edit.file.old_text(), name.text()))
        .filter(|known| (spec.is_likely_typo)(name.text(), known))
}
