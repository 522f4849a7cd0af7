//! How a change alters what a file offers: the definitions that it adds, removes and reshapes.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};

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
    let added =
        LazyCell::new(|| edit.file.added_lines().map(|it| it.1.trim()).collect::<HashSet<_>>());
    for (name, before) in by_name(old) {
        match new.get(name) {
            None if edit.removed_words().contains(name.trim_end_matches(['?', '!', '='])) => {
                // Beside a macro, a line that only moved may be read in two ways.
                let is_kept = |line: usize| {
                    edit.language.syntax.has_preprocessor()
                        && old.has_errors()
                        && added.contains(edit.old_line(line))
                };
                let own = before.iter().find(|(it, node)| {
                    !(node.is_inherited()
                        || it.kind == DefinitionKind::Value && is_kept(it.last_line))
                });
                parsed.removed.extend(own.map(|&(definition, _)| definition.clone()));
            }
            Some(after) => {
                parsed.changed_signatures.extend(changed_signatures(edit, &before, after));
            }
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

/// Among the functions of one name, in the order of the text.
fn changed_signatures(
    edit: &Edit,
    before: &[Defined],
    after: &[Defined],
) -> Vec<(Definition, Signature, Signature)> {
    let (mut before, mut found) = (by_owner(edit, before), Vec::new());
    for (owner, after) in by_owner(edit, after) {
        let (Some(Some(before)), Some(after)) = (before.remove(&owner), after) else { continue };
        // Among overloads, one that came takes the place of the one that went.
        if let Some(((_, old), ((definition, node), new))) =
            only_one_apart(&before, &after).zip(only_one_apart(&after, &before))
            && !node.is_wrapped()
            && new.breaks(old)
        {
            found.push((node.bytes().start, ((*definition).clone(), old.clone(), new.clone())));
        }
    }
    found.sort_by_key(|it| it.0);
    found.into_iter().map(|it| it.1).collect()
}

type Overloads<'a> = Vec<(Defined<'a>, Signature)>;

/// `None` for an owner of which some signature cannot be told.
fn by_owner<'a>(
    edit: &Edit,
    all: &[Defined<'a>],
) -> BTreeMap<Option<String>, Option<Overloads<'a>>> {
    let mut owners = BTreeMap::new();
    for function in all.iter().filter(|it| it.0.kind == DefinitionKind::Function) {
        let own = owners.entry(function.0.owner.clone()).or_insert(Some(Vec::new()));
        match (own.as_mut(), function.1.signature(&edit.file.path)) {
            (Some(own), Some(signature)) => own.push((*function, signature)),
            _ => *own = None,
        }
    }
    owners
}

fn only_one_apart<'o, 'a>(
    own: &'o Overloads<'a>,
    others: &Overloads,
) -> Option<&'o (Defined<'a>, Signature)> {
    let others: HashSet<&Signature> = others.iter().map(|it| &it.1).collect();
    let mut apart = own.iter().filter(|it| !others.contains(&it.1));
    apart.next().filter(|_| apart.next().is_none())
}
