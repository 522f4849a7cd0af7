//! The names that one file uses without binding them, through this change.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

use super::super::edit::Edit;
use super::super::markup::UNREAD;
use super::misspellings::misspelt;
use crate::lang::{Clue, Edited, Evidence, Model, Node, Unbound, is_slip};
use crate::vocabulary::Vocabulary;
use crate::words::{has_word, is_near_miss, is_word_char, near_miss};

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
    let spelt = LazyCell::new(|| {
        let texts = edit.model.nodes().filter(|it| it.line() == it.last_line()).map(Node::text);
        texts.map(|it| it.trim_matches(['"', '\''])).collect::<HashSet<_>>()
    });
    found.retain(|it| {
        let counts = match it.clue {
            Some(Clue::Near(_)) => true,
            None => markup.mixins.is_none(),
            Some(Clue::Lost | Clue::Misspelt(_)) => false,
        };
        counts && !spelt.contains(it.name.as_str())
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
            && model.indexed.has_word(name)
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
    let known = LazyCell::new(|| Known::of(model));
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
        if before.is_some_and(|old| old.unbound_uses_of(name).next().is_some()) {
            return None;
        }
        let clue = if let Some(old) = before.filter(|old| old.binds_anywhere(name)) {
            is_reported_here(old, name).then_some(())?;
            Some(Clue::Lost)
        } else {
            all_new.then_some(())?;
            known.near(edit, uses[0]).map(Clue::Near)
        };
        let counts_if = |unlisted| match (spec.evidence)(uses[0], unlisted, &edit.old_text) {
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
        || old.definitions_of(name).next().is_none() && !old.binds_globally(name)
}

/// The names of a file of which another may be a misspelling.
struct Known<'a> {
    bound: Vocabulary<&'a str>,
    /// The definition of a function may lie in what was not parsed.
    called: Vocabulary<&'a str>,
}

impl<'a> Known<'a> {
    fn of(model: &'a Model) -> Self {
        let unparsed = if model.complete { "" } else { model.text };
        let called = unparsed.split('(').filter_map(|it| it.rsplit(|c| !is_word_char(c)).next());
        Self { bound: Vocabulary::new(model.bound_names(), 1), called: Vocabulary::new(called, 1) }
    }

    fn near(&self, edit: &Edit, node: Node) -> Option<String> {
        let (spec, name) = (&edit.language.names, node.text());
        let mut all = self.bound.candidates(name);
        all.extend((spec.other_spellings)(node).split_whitespace());
        if node.after().starts_with('(') {
            let called = self.called.candidates(name).into_iter();
            all.extend(called.filter(|it| is_near_miss(name, it) && is_slip(name, it)));
        }
        let near = near_miss(name, all).filter(|_| !edit.old_text.has_word(name));
        near.filter(|known| (spec.is_likely_typo)(name, known)).map(str::to_owned)
    }
}
