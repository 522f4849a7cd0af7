//! How a change alters what a file offers: the definitions that it adds, removes and reshapes.

use std::collections::BTreeMap;

use super::analysis::Facts;
use super::edit::Edit;
use crate::lang::{Definition, DefinitionKind, Model, Node, Signature};
use crate::review::change::Parsed;

type Defined<'a> = (&'a Definition, Node<'a>);

pub const FACTS: Facts = Facts { name: "interface", gather: compare };

fn compare(edit: &Edit, parsed: &mut Parsed) {
    if !edit.model.has_reliable_structure() {
        return;
    }
    let new = by_name(&edit.model);
    let all = new.values().flatten().map(|(definition, _)| *definition);
    parsed.added = all.filter(|it| edit.file.adds(it.line)).cloned().collect();
    let is_edited = |node: Node| {
        let header = node.line() + 1..=node.body().map_or(node.last_line(), Node::line);
        header.into_iter().any(|line| edit.file.adds(line))
    };
    let could_differ = !edit.removed_words().is_empty()
        || new.values().flatten().any(|(it, node)| {
            it.kind == DefinitionKind::Function && !edit.file.adds(it.line) && is_edited(*node)
        });
    let old = (could_differ && edit.reshapes()).then(|| edit.old()).flatten();
    let Some(old) = old.filter(|it| it.has_reliable_structure()) else { return };
    for (name, before) in by_name(old) {
        match new.get(name) {
            None if edit.removed_words().contains(name.trim_end_matches(['?', '!', '='])) => {
                // Beside a macro, a line that only moved may be read in two ways.
                let is_kept = |line: usize| {
                    edit.language.syntax.has_preprocessor()
                        && old.has_errors()
                        && edit.file.added_lines().any(|it| it.1.trim() == edit.old_line(line))
                };
                let own = before.iter().find(|(it, node)| {
                    !(node.is_inherited()
                        || it.kind == DefinitionKind::Value && is_kept(it.last_line))
                });
                parsed.removed.extend(own.map(|&(definition, _)| definition.clone()));
            }
            Some(after) => parsed.changed_signatures.extend(
                after.iter().filter_map(|it| changed_signatures(edit, &before, after, *it)),
            ),
            None => {}
        }
    }
}

fn by_name<'a>(model: &'a Model) -> BTreeMap<&'a str, Vec<Defined<'a>>> {
    let mut all: BTreeMap<&str, Vec<Defined>> = BTreeMap::new();
    for definition in model.exports() {
        all.entry(&definition.name).or_default().push((definition, model.node_of(definition)));
    }
    all
}

fn changed_signatures(
    edit: &Edit,
    before: &[Defined],
    after: &[Defined],
    (definition, node): Defined,
) -> Option<(Definition, Signature, Signature)> {
    let is_same =
        |it: &&Defined| it.0.kind == DefinitionKind::Function && it.0.owner == definition.owner;
    if definition.kind != DefinitionKind::Function || node.is_wrapped() {
        return None;
    }
    let signatures = |all: &[Defined]| -> Option<Vec<Signature>> {
        all.iter().filter(is_same).map(|it| it.1.signature(&edit.file.path)).collect()
    };
    let (new, before, after) =
        (node.signature(&edit.file.path)?, signatures(before)?, signatures(after)?);
    // Among overloads, one that came takes the place of the one that went.
    let [old] = before.iter().filter(|it| !after.contains(it)).collect::<Vec<_>>()[..] else {
        return None;
    };
    let is_the_one = after.iter().filter(|it| !before.contains(it)).eq([&new]);
    (is_the_one && new.breaks(old)).then(|| (definition.clone(), old.clone(), new))
}
