//! How a change alters what a file offers: the definitions that it adds, removes and reshapes.

use std::collections::BTreeMap;

use super::edit::Edit;
use super::survey::Facts;
use crate::review::change::paths;
use crate::review::languages::definitions::{self, Definition, Kind};
use crate::review::languages::signatures::Signature;
use crate::review::languages::{Language, Node, Parsed, Source};

type ByName<'a> = BTreeMap<String, Vec<(Definition, Node<'a>)>>;

pub const FACTS: Facts = Facts { name: "interface", gather: compare };

fn compare(edit: &Edit, parsed: &mut Parsed) {
    if !edit.is_readable() {
        return;
    }
    let new = by_name(&edit.source);
    let all = new.values().flatten().map(|(definition, _)| definition);
    parsed.added = all.filter(|it| edit.file.adds(it.line)).cloned().collect();
    let is_edited = |node: Node| {
        let header = node.line() + 1..=node.field("body").map_or(node.last_line(), Node::line);
        header.into_iter().any(|line| edit.file.adds(line))
    };
    let could_differ = !edit.removed_words().is_empty()
        || new.values().flatten().any(|(it, node)| {
            it.kind == Kind::Function && !edit.file.adds(it.line) && is_edited(*node)
        });
    let old = (could_differ && edit.reshapes()).then(|| edit.old()).flatten();
    let Some(old) = old.filter(|it| !it.has_errors || edit.language == Language::C) else { return };
    for (name, before) in by_name(old) {
        match new.get(&name) {
            None if edit.removed_words().contains(name.trim_end_matches(['?', '!', '='])) => {
                let own = before.iter().find(|(_, node)| !is_inherited(*node));
                parsed.removed.extend(own.map(|(definition, _)| definition.clone()));
            }
            Some(after) => parsed
                .reshaped
                .extend(after.iter().filter_map(|it| reshaped(edit, &before, after, it))),
            None => {}
        }
    }
}

fn by_name<'a>(source: &'a Source) -> ByName<'a> {
    let mut all = ByName::new();
    for node in source.nodes() {
        if let Some(definition) =
            definitions::describe(source.language, node).filter(|it| !it.local)
        {
            all.entry(definition.name.clone()).or_default().push((definition, node));
        }
    }
    all
}

/// Whether something else gives the name too, so that removing this definition is harmless.
fn is_inherited(node: Node) -> bool {
    node.field("body").is_some_and(|it| it.text().contains("super"))
        || node.child("modifiers").is_some_and(|it| it.text().contains("@Override"))
        || node.child("override_modifier").is_some()
        || node.parent().parent().field("trait").is_some()
}

fn reshaped(
    edit: &Edit,
    before: &[(Definition, Node)],
    after: &[(Definition, Node)],
    (definition, node): &(Definition, Node),
) -> Option<(Definition, Signature, Signature)> {
    let is_same =
        |it: &&(Definition, Node)| it.0.kind == Kind::Function && it.0.owner == definition.owner;
    let [(_, old)] = before.iter().filter(is_same).collect::<Vec<_>>()[..] else { return None };
    // A decorator may supply arguments, and an overload may take the old ones.
    let decorated = node.parent().kind() == "decorated_definition"
        && node.preceding().any(|it| !matches!(it.text(), "@staticmethod" | "@classmethod"));
    if definition.kind != Kind::Function || decorated || after.iter().filter(is_same).count() > 1 {
        return None;
    }
    let typed = paths::extension(&edit.file.path).contains("ts");
    let (old, new) =
        (Signature::of(edit.language, *old, typed)?, Signature::of(edit.language, *node, typed)?);
    new.breaks(&old, edit.language).then(|| (definition.clone(), old, new))
}
