//! What Kotlin defines.

use crate::lang::prelude::*;

pub const DEFINITIONS: DefinitionSpec = DefinitionSpec {
    functions: &[
        "function_declaration",
        "secondary_constructor",
        "anonymous_function",
        "lambda_literal",
        "anonymous_initializer",
        "getter",
        "setter",
    ],
    types: &["class_declaration", "object_declaration"],
    other: defined,
    member_holders: &["object_literal"],
    constructors: "",
    overrides: |node| has_modifier(node, "override") || has_modifier(node, "actual"),
    // These take their defaults from elsewhere, and an operator is not called by its name.
    is_wrapped: |node| ["override", "actual", "operator"].iter().any(|it| has_modifier(node, it)),
    signature: |function, _| {
        let list = function
            .child("function_value_parameters")
            .or_else(|| function.child("class_parameters"))?;
        let parameters = list.children().filter(|it| it.is(&["parameter", "class_parameter"]));
        Signature::of(function, parameters.map(takes))
    },
    entry_lists: &["source_file", "class_body", "enum_class_body", "when_expression"],
    entry,
    local_variable: |node| {
        let is_plain = node.kind() == "property_declaration"
            && node.is_statement()
            && node.child("property_delegate").is_none();
        is_plain.then(|| node.child("variable_declaration")?.first())?
    },
    namespace: |node| {
        let header = node.model().root().child("package_header");
        header.and_then(Node::first).map_or("", Node::text).replace('`', "")
    },
    is_extension: |node| {
        let name = node.field("name").or_else(|| node.child("variable_declaration"));
        name.is_some_and(|it| it.before().ends_with('.'))
    },
    // Java reaches a property through its accessors.
    implied_names: |node, name| {
        let mut letters = name.chars();
        let capital: String =
            letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        let is_property = node.is(&["property_declaration", "class_parameter"]);
        ["get", "set"].iter().filter(|_| is_property).map(|it| format!("{it}{capital}")).collect()
    },
    ..DefinitionSpec::BASE
};

fn defined(node: Node) -> Option<(Node, DefinitionKind)> {
    Some(match node.kind() {
        "property_declaration" => {
            (node.child("variable_declaration")?.child("identifier")?, DefinitionKind::Value)
        }
        "class_parameter" => (
            node.child("val").or_else(|| node.child("var")).and(node.child("identifier"))?,
            DefinitionKind::Value,
        ),
        "enum_entry" => (node.child("identifier")?, DefinitionKind::Value),
        "type_alias" => (node.field("type")?, DefinitionKind::Type),
        "primary_constructor" => (node.parent().field("name")?, DefinitionKind::Function),
        "secondary_constructor" => {
            (node.parent().parent().field("name")?, DefinitionKind::Function)
        }
        _ => return None,
    })
}

fn has_modifier(node: Node, modifier: &str) -> bool {
    node.child("modifiers").is_some_and(|all| all.children().any(|it| it.text() == modifier))
}

fn takes(parameter: Node<'_>) -> (&str, Takes) {
    let name = parameter.child("identifier").map_or("", Node::text);
    let is_repeated =
        has_modifier(parameter, "vararg") || parameter.before().trim_end().ends_with("vararg");
    let has_default =
        parameter.child("=").is_some() || parameter.after().trim_start().starts_with('=');
    (name, if is_repeated { Takes::Anything } else { Takes::Positional { required: !has_default } })
}

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "import" => Entry::spelt(node),
        "enum_entry" => Entry::definition(node, &[]),
        "when_entry"
            if node.parent().child("when_subject").is_some() && !node.model().has_errors() =>
        {
            Entry::spelt(node.field("condition")?).filter(|it| !it.name.contains('('))
        }
        // Overloads differ somewhere before their bodies.
        "function_declaration" if !node.model().has_errors() => {
            Entry::definition(node, &[node.text().strip_suffix(node.body()?.text())?])
        }
        _ => None,
    }
}
