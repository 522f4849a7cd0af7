//! What Swift defines.

use crate::lang::prelude::*;

pub const DEFINITIONS: DefinitionSpec = DefinitionSpec {
    functions: &[
        "function_declaration",
        "init_declaration",
        "deinit_declaration",
        "lambda_literal",
        "computed_property",
        "willset_didset_block",
    ],
    // An extension is a `class_declaration` too. It has members and defines no name.
    types: &[
        "class_declaration",
        "protocol_declaration",
        "typealias_declaration",
        "associatedtype_declaration",
    ],
    callables: &["protocol_function_declaration"],
    other: |node| {
        let is_property = node.kind() == "pattern"
            && node.parent().is(&["property_declaration", "protocol_property_declaration"]);
        let name = if node.parent().kind() == "enum_entry" && node.role() == "name" {
            node
        } else {
            is_property.then(|| node.field("bound_identifier"))??
        };
        Some((name, DefinitionKind::Value))
    },
    constructors: "init",
    overrides: |node| {
        let declaration = if node.kind() == "pattern" { node.parent() } else { node };
        declaration.child("modifiers").is_some_and(|it| has_word(it.text(), "override"))
    },
    signature: |function, _| {
        let parameters = function.children().filter(|it| it.kind() == "parameter");
        Signature::of(function, parameters.map(takes))
    },
    entry_lists: &["source_file", "class_body", "enum_class_body", "dictionary_literal"],
    entry,
    local_variable: |node| {
        (node.kind() == "property_declaration" && node.is_statement())
            .then(|| node.field("name")?.field("bound_identifier"))?
    },
    ..DefinitionSpec::BASE
};

/// A parameter with a label has to be given by it.
fn takes(parameter: Node<'_>) -> (&str, Takes) {
    let label =
        parameter.field("external_name").or_else(|| parameter.field("name")).map_or("", Node::text);
    let required = parameter.following().next().is_none_or(|it| it.role() != "default_value");
    let takes = match label {
        _ if parameter.text().ends_with("...") || parameter.text().contains("repeat ") => {
            Takes::Anything
        }
        "_" => Takes::Positional { required },
        _ => Takes::Named { required },
    };
    (label.trim_matches('`'), takes)
}

fn entry(node: Node) -> Option<Entry> {
    // The grammar puts the branches of an `#if` side by side.
    let is_conditional = || node.parent().child("directive").is_some();
    let entry = match node.kind() {
        _ if node.role() == "key" => Entry::spelt(node).filter(|it| !it.name.contains('(')),
        "import_declaration" => Entry::spelt(node),
        // Overloads differ somewhere before their bodies.
        "function_declaration" => {
            let header = node.text().strip_suffix(node.body()?.text())?;
            Entry::definition(node, &[header])
        }
        _ => None,
    };
    entry.filter(|_| !is_conditional())
}
