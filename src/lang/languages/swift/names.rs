//! Names in Swift, which all the files of a module share.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| node.is(&["simple_identifier", "type_identifier"]),
    variables: &["simple_identifier"],
    labelled: &["value_argument_label", "parameter"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Program,
    definers: "",
    dynamic_members: &["@dynamicMemberLookup"],
    builtins: "error newValue oldValue Self Result Error Task Never Optional Duration Clock",
    evidence: |_, _, _| Evidence::NeedsClue,
    is_likely_typo: is_slip,
    needs_search: |_, unbound| unbound.clue.is_some(),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    let parent = node.parent();
    match (parent.kind(), node.role()) {
        _ if !node.is_name() => Role::Neither,
        _ if node.before().ends_with('.') => {
            if node.qualifier() == Some("self") {
                Role::Uses
            } else {
                Role::Neither
            }
        }
        ("value_argument_label" | "identifier" | "directive" | "call_suffix" | "attribute", _)
        | (_, "external_name")
        | ("function_declaration", "name") => Role::Neither,
        (_, "name" | "bound_identifier") | ("pattern" | "type_parameter", _) => Role::Binds,
        _ => Role::Uses,
    }
}
