//! What PHP defines.

use crate::lang::prelude::*;

pub const DEFINITIONS: DefinitionSpec = DefinitionSpec {
    functions: &[
        "function_definition",
        "method_declaration",
        "anonymous_function",
        "arrow_function",
        "property_hook",
    ],
    types: &["class_declaration", "interface_declaration", "trait_declaration", "enum_declaration"],
    values: &["enum_case"],
    other: |node| match node.kind() {
        "const_element" => Some((node.first()?, DefinitionKind::Value)),
        _ => None,
    },
    member_holders: &["anonymous_class"],
    constructors: "__construct",
    overrides: |node| {
        node.is_function()
            && (node.field_text("attributes").contains("Override")
                || node
                    .field_text("body")
                    .contains(&format!("parent::{}(", node.field_text("name"))))
    },
    signature: |function, _| {
        (!function.text().contains("func_get_arg")).then_some(())?;
        let parameters = function.field("parameters").filter(|it| !it.is_misread())?;
        Signature::of(function, parameters.children().map(takes))
    },
    entry_lists: &[
        "program",
        "declaration_list",
        "enum_declaration_list",
        "array_creation_expression",
        "switch_block",
    ],
    entry,
    local_variable,
    namespace: |node| {
        let top = node.ancestors().chain([node]).find(|it| !it.is_root() && it.parent().is_root());
        let is_namespace = |it: Node| it.kind() == "namespace_definition";
        let declaration =
            top.and_then(
                |top| if is_namespace(top) { Some(top) } else { top.earlier(is_namespace).0 },
            );
        declaration.map_or("", |it| it.field_text("name")).to_owned()
    },
    promises: |node| {
        let stands_alone = node.kind() == "class_declaration"
            && !*node.once(|| node.text().contains("__call"))
            && node.child("base_clause").or_else(|| node.child("abstract_modifier")).is_none()
            && node.body().is_some_and(|it| it.child("use_declaration").is_none());
        let clause = node.child("class_interface_clause");
        stands_alone.then(|| clause.into_iter().flat_map(Node::children).map(Node::text).collect())
    },
    // Laravel calls `scopeActive` as `active`.
    implied_names: |_, name| {
        let mut letters = name.strip_prefix("scope").unwrap_or_default().chars();
        letters
            .next()
            .map(|first| first.to_lowercase().chain(letters).collect())
            .into_iter()
            .collect()
    },
    ..DefinitionSpec::BASE
};

fn takes(parameter: Node<'_>) -> (&str, Takes) {
    let takes = match parameter.kind() {
        "variadic_parameter" => Takes::Anything,
        _ => Takes::Positional { required: parameter.field("default_value").is_none() },
    };
    (parameter.field_text("name").trim_start_matches(['&', '$']), takes)
}

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "array_element_initializer" if node.child("=>").is_some() => {
            let key = node.first().filter(|it| {
                it.is_string() || it.is(&["integer", "class_constant_access_expression"])
            })?;
            Some(Entry { name: key.text(), identity: key.text().replace('\'', "\"") })
        }
        "case_statement" => Entry::spelt(node.field("value")?),
        "method_declaration" | "enum_case" => Entry::definition(node, &[]),
        "function_definition" | "class_declaration" => {
            Entry::definition(node, &[node.kind(), &node.namespace()])
        }
        "namespace_use_declaration" => {
            Some(Entry { name: node.text(), identity: node.namespace() + node.text() })
        }
        _ => None,
    }
}

/// A file that is included, such as a page, reads the variables of the function that includes it.
fn local_variable(node: Node) -> Option<Node> {
    let is_statement =
        node.kind() == "assignment_expression" && node.parent().is_expression_statement();
    let name =
        is_statement.then(|| node.field("left"))?.filter(|it| it.kind() == "variable_name")?;
    let function = node.function()?;
    let passes_all_on = *function.once(|| {
        words(function.text())
            .any(|it| listed("include require include_once require_once get_defined_vars", it))
    });
    name.first().filter(|_| !passes_all_on)
}
