//! Names in Ruby, where any file may define one for all the others.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| node.is(&["identifier", "constant"]),
    variables: &["identifier"],
    own_members: &["instance_variable"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Open,
    dynamic_members: &["def method_missing"],
    templates: "erb haml slim jbuilder builder",
    evidence: |_, _, _| Evidence::NeedsClue,
    needs_search: |_, unbound| unbound.clue.is_some(),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    if !node.is_name() {
        return Role::Neither;
    }
    let outer = node.outermost(&[
        "left_assignment_list",
        "destructured_left_assignment",
        "rest_assignment",
    ]);
    let parent = outer.parent();
    match (parent.kind(), outer.role()) {
        ("call", "method") if !matches!(parent.field_text("receiver"), "" | "self") => {
            Role::Neither
        }
        ("scope_resolution" | "method" | "singleton_method", "name") => Role::Neither,
        (_, "name" | "pattern")
        | ("assignment" | "operator_assignment", "left")
        | ("exception_variable" | "alias", _) => Role::Binds,
        (kind, _)
            if kind.ends_with("parameters")
                || kind.ends_with("_pattern")
                || kind == "destructured_parameter" =>
        {
            Role::Binds
        }
        _ => Role::Uses,
    }
}
