//! Names in C++, where any header may declare one.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    is_name: |node| {
        node.is(&["identifier", "type_identifier", "field_identifier", "namespace_identifier"])
    },
    variables: &["identifier"],
    has_implicit_receiver: true,
    colon_declares: false,
    namespace: Namespace::Program,
    definers: "define Q_PROPERTY",
    evidence: |_, _, _| Evidence::NeedsClue,
    is_likely_typo: is_slip,
    needs_search: |_, unbound| unbound.clue.is_some(),
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    let parent = node.parent();
    match (parent.kind(), node.role()) {
        _ if !node.is_name() || node.kind() == "namespace_identifier" => Role::Neither,
        ("field_expression", "field") if parent.field_text("argument") == "this" => Role::Uses,
        ("field_expression", "field") | ("qualified_identifier" | "preproc_defined", _) => {
            Role::Neither
        }
        ("function_declarator", "declarator") if node.prototype().is_some() => Role::Binds,
        ("function_declarator", "declarator")
            if node
                .function()
                .is_some_and(|it| it.defines().is_some_and(|it| it.0 == node.text())) =>
        {
            Role::Neither
        }
        ("template_function" | "template_type", "name")
            if parent.parent().kind() == "qualified_identifier" =>
        {
            Role::Neither
        }
        ("template_function" | "template_type", "name") => Role::Uses,
        (_, "declarator" | "name")
        | ("lambda_capture_initializer", "left")
        | (
            "preproc_params"
            | "parenthesized_declarator"
            | "reference_declarator"
            | "variadic_declarator"
            | "structured_binding_declarator"
            | "type_parameter_declaration",
            _,
        ) => Role::Binds,
        _ if node.kind() == "field_identifier" => Role::Neither,
        _ => Role::Uses,
    }
}
