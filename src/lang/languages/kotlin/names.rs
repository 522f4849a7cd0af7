//! Names in Kotlin, which a file also gets from its package, its supertypes and any receiver in scope.

use super::imports::{declares, folders_of, imported_from, is_generated, package_of};
use crate::git::Match;
use crate::lang::prelude::*;

/// How many files of one package are read for one name.
const MOST_READ: usize = 400;

pub const NAMES: NameSpec = NameSpec {
    role,
    variables: &["identifier"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Package,
    builtins: include_str!("builtins.txt"),
    is_excused: |name| {
        listed(super::super::java::SPEC.names.builtins, name.text())
            || name.text().starts_with('`')
            || name.model().has_errors()
                && (name.is_unplaced() || declares(&name.model().indexed, name.text()))
    },
    evidence,
    is_likely_typo: is_slip,
    is_provided,
    needs_search: |_, _| true,
    is_defined_in,
    defining_file: |path, name| paths::join(paths::folder(path), &format!("{name}.kt")),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if !node.is_name() {
        return Role::Neither;
    }
    let parent = node.parent();
    let is_first = parent.child("identifier") == Some(node);
    match parent.kind() {
        "qualified_identifier" | "import" | "labeled_expression" | "this_expression" => {
            Role::Neither
        }
        _ if matches!(node.role(), "label" | "name") => Role::Neither,
        "value_argument" if parent.child("=").is_some() && parent.first() == Some(node) => {
            Role::Neither
        }
        "variable_declaration"
        | "parameter"
        | "class_parameter"
        | "type_parameter"
        | "catch_block"
        | "setter"
        | "companion_object"
            if is_first =>
        {
            Role::Binds
        }
        "navigation_expression" | "user_type" if parent.first() != Some(node) => {
            if parent.first().is_some_and(|it| it.text() == "this") {
                Role::Uses
            } else {
                Role::Neither
            }
        }
        _ => Role::Uses,
    }
}

fn is_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

fn evidence(name: Node, has_wildcard: bool, old_text: &Indexed) -> Evidence {
    let model = name.model();

    if let Some(package) = imported_from(old_text, name.text()) {
        let is_replaced = model
            .wildcards()
            .any(|it| it.module == package || !old_text.contains(&format!("{}.*", it.module)));
        // A receiver or a supertype may have the member too.
        let may_be_member = !is_type(name.text()) && !name.after().starts_with('(')
            || package.contains(char::is_uppercase) && !is_type(name.text());
        let is_default = package == name.namespace()
            || package.starts_with("kotlin")
                && package.matches('.').count() < 2
                && !is_type(name.text());
        return if is_replaced || may_be_member || is_default {
            Evidence::Worthless
        } else {
            Evidence::NeedsClue
        };
    }
    if old_text.has_word(name.text()) || paths::extension(model.path) == "kts" {
        Evidence::Worthless
    } else if is_type(name.text())
        && !has_wildcard
        && !is_generated(name.text())
        && !may_be_inherited(name)
    {
        Evidence::Enough
    } else {
        Evidence::NeedsClue
    }
}

/// A supertype's nested classes need no import, and show in the methods that it has overridden.
fn may_be_inherited(name: Node) -> bool {
    let model = name.model();
    let overrides = |it: Node| it.is_inherited() && it.body().is_some_and(|body| !body.holds(name));
    name.ancestors().any(overrides)
        || model
            .indexed
            .lines_with(name.text())
            .any(|(_, it)| has_word(it, "override") && has_word(it, name.text()))
}

/// Whether the file's package has the name.
fn is_provided(project: &dyn Project, path: &str, unbound: &Unbound) -> Result<bool> {
    let mut folders = folders_of(project, path, &package_of(&*project.text(path)?))?;
    folders.insert(0, paths::folder(path).to_owned());
    folders.dedup();
    let own_files = folders
        .iter()
        .flat_map(|it| with_endings(&paths::child(it, &unbound.name), &[".kt", ".java"]));
    if project.existing(own_files.collect())?.is_some() {
        return Ok(true);
    }
    for folder in &folders {
        for file in
            project.folder(folder)?.keys().filter(|it| super::SPEC.covers(it)).take(MOST_READ)
        {
            if declares(&*project.text(&paths::child(folder, file))?, &unbound.name) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Without a clue, a name counts only if the project shows that it has to be imported.
fn is_defined_in(
    project: &dyn Project,
    path: &str,
    unbound: &Unbound,
    others: &[&Match],
) -> Result<bool> {
    if matches!(unbound.clue, Some(Clue::Near(_))) {
        return Ok(!others.is_empty());
    }
    let (name, package) = (&unbound.name, package_of(&*project.text(path)?));
    let mut needs_import = unbound.clue.is_some();
    for found in others.iter().filter(|it| super::SPEC.covers(&it.path)) {
        let line = Indexed::new(&found.text);
        if let Some(from) = imported_from(&line, name) {
            if from == package {
                return Ok(true);
            }
            // A nested class may be inherited.
            needs_import |= !from.contains(char::is_uppercase);
        } else if declares(&line, name) {
            let is_nested = found.text.starts_with([' ', '\t']);
            if is_nested && unbound.clue.is_none()
                || package_of(&*project.text(&found.path)?) == package
            {
                return Ok(true);
            }
            needs_import |= !is_nested && !found.text.starts_with("private");
        }
    }
    Ok(!needs_import || unbound.clue.is_none() && listed(INHERITED, name))
}

/// Common names of classes that a library's supertype may hold.
const INHERITED: &str = "Result Callback Listener Builder Factory State Entry Key Adapter Request Response Status Type Event Node Config";
