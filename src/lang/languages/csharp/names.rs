//! Names in C#, which a file gets from whole namespaces, from supertypes and from its other parts.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    variables: &["identifier"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Program,
    definers: "",
    templates: "xaml axaml",
    evidence: |_, _, _| Evidence::NeedsClue,
    is_likely_typo: is_slip,
    needs_search: |_, unbound| unbound.clue.is_some(),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if !node.is_name() {
        return Role::Neither;
    }
    let outer = node.outermost(&["generic_name"]);
    let parent = outer.parent();
    match (parent.kind(), outer.role()) {
        ("member_access_expression", "name")
            if parent.text().starts_with("this.") && parent.field_text("expression") == "this" =>
        {
            Role::Uses
        }
        (
            "member_access_expression"
            | "member_binding_expression"
            | "argument"
            | "attribute_argument"
            | "attribute",
            "name",
        )
        | (
            "qualified_name"
            | "using_directive"
            | "subpattern"
            | "with_initializer"
            | "anonymous_object_creation_expression",
            _,
        ) => Role::Neither,
        ("assignment_expression", "left") if parent.parent().kind() == "initializer_expression" => {
            Role::Neither
        }
        (_, "name" | "parameters")
        | ("foreach_statement", "left")
        | ("let_clause" | "join_clause" | "query_expression", _) => Role::Binds,
        _ => Role::Uses,
    }
}
