//! Names in C#, which a file gets from whole namespaces, from supertypes and from its other parts.

use super::usings;
use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    variables: &["identifier"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Program,
    definers: "",
    templates: "xaml axaml",
    evidence: |name, _, old_text| {
        if usings::may_lack_one(name, old_text) { Evidence::Enough } else { Evidence::NeedsClue }
    },
    is_likely_typo: is_slip,
    is_provided: |project, path, unbound| {
        Ok(unbound.clue.is_none() && usings::is_given_to_all(project, path, &unbound.name)?)
    },
    needs_search: |_, _| true,
    is_defined_in: |project, _, unbound, others| {
        if unbound.clue.is_some() {
            Ok(!others.is_empty())
        } else {
            usings::is_not_needed(project, &unbound.name, others)
        }
    },
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if node.kind() == "implicit_parameter" {
        return Role::Binds;
    }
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
