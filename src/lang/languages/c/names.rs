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
    // A macro may define what it is given.
    is_excused: |name| {
        let macro_name = name
            .ancestors()
            .take(3)
            .find_map(|it| it.field("function").or_else(|| it.field("name")));
        macro_name.is_some_and(|it| it != name && !it.text().contains(char::is_lowercase))
            && name.function().is_none()
    },
    is_likely_typo: is_slip,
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
