//! Names in C, where any header may declare one.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| {
        node.is(&["identifier", "type_identifier", "field_identifier", "statement_identifier"])
    },
    variables: &["identifier"],
    namespace: Namespace::Flat,
    templates: "cc cpp hpp",
    evidence: |_, _, _| Evidence::NeedsClue,
    // Libraries are full of short names, and of constants that differ in one letter.
    is_likely_typo: |name, known| {
        known.len() > 7
            && known.contains(char::is_lowercase)
            && known.matches('_').count() == name.matches('_').count()
    },
    needs_search: |_, unbound| unbound.clue.is_some(),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if !node.is(&["identifier", "type_identifier"]) {
        return Role::Neither;
    }
    match (node.parent().kind(), node.role()) {
        ("function_declarator", "declarator") if node.parent().parent().is_function() => {
            Role::Neither
        }
        // What is declared as static has to be defined in the same file.
        _ if node.prototype().is_some_and(|it| it.text().starts_with("static"))
            && !node.model().path.ends_with('h') =>
        {
            Role::Uses
        }
        (_, "declarator" | "name") | ("preproc_params" | "parenthesized_declarator", _) => {
            Role::Binds
        }
        ("preproc_defined", _) => Role::Neither,
        _ => Role::Uses,
    }
}
