//! Names in Python.

use crate::lang::prelude::*;

pub const NAMES: NameSpec = NameSpec {
    role,
    variables: &["identifier"],
    labelled: &["keyword_argument"],
    functions_bind_globals: true,
    dynamic_members: &["def __getattr__"],
    templates: "html jinja j2",
    templates_use_dots: true,
    builtins: include_str!("builtins.txt"),
    is_excused: |name| {
        name.ancestors().any(|it| it.kind() == "try_statement" && it.text().contains("NameError"))
    },
    has_unlisted_names: |model| {
        ["globals()", "exec(", "builtins", "# noqa: F821"].iter().any(|it| model.text.contains(it))
            || model.imports().iter().any(|it| it.wildcard)
    },
    ..NameSpec::BASE
};

fn role(node: Node) -> Role {
    const PATTERNS: &[&str] = &[
        "pattern_list",
        "tuple_pattern",
        "list_pattern",
        "list_splat_pattern",
        "tuple",
        "list",
        "dictionary_splat_pattern",
        "parenthesized_expression",
        "list_splat",
    ];
    if !node.is_variable() {
        return Role::Neither;
    }
    let outer = node.outermost(PATTERNS);
    let declares_type = |it: Node| {
        it.role() == "type_parameters"
            || it.role() == "left" && it.parent().kind() == "type_alias_statement"
    };
    match (outer.parent().kind(), outer.role()) {
        ("attribute", "attribute") | ("keyword_argument", "name") => Role::Neither,
        ("dotted_name" | "aliased_import", _) if !node.inside(&["case_pattern"]) => Role::Neither,
        ("global_statement" | "nonlocal_statement", _) => Role::BindsInFile,
        (_, "name")
        | ("assignment" | "for_statement" | "for_in_clause", "left")
        | ("parameters" | "lambda_parameters" | "typed_parameter" | "as_pattern_target", _) => {
            Role::Binds
        }
        _ if node.ancestors().any(|it| it.kind() == "case_pattern" || declares_type(it)) => {
            Role::Binds
        }
        _ => Role::Uses,
    }
}
