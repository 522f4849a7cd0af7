//! What C++ defines. A declaration without a body only promises a definition.

use crate::lang::prelude::*;

const CLASSES: &[&str] =
    &["class_specifier", "struct_specifier", "union_specifier", "enum_specifier"];
const WRAPPERS: &[&str] = &["pointer_declarator", "reference_declarator"];

pub const DEFINITIONS: DefinitionSpec = DefinitionSpec {
    functions: &["function_definition", "lambda_expression"],
    values: &["enumerator", "preproc_def", "preproc_function_def"],
    other: defined,
    member_holders: CLASSES,
    receiver_type: |node| {
        let name = declared(node)
            .filter(|it| it.parent().kind() == "qualified_identifier")
            .or_else(|| declared(node.ancestors().filter(|it| it.is_function()).last()?))?;
        let scope = name.parent().field("scope")?;
        Some(scope.field("name").unwrap_or(scope).text())
    },
    constructors: "",
    overrides: |node| {
        function_declarator(node).is_some_and(|it| it.child("virtual_specifier").is_some())
    },
    signature: |function, _| {
        let declarator = function_declarator(function)?;
        (!declarator.field_text("parameters").contains("...")).then_some(())?;
        Signature::read(declarator, |parameter| match parameter.text() {
            "void" => Takes::Nothing,
            _ => Takes::Positional { required: parameter.field("default_value").is_none() },
        })
    },
    entry_lists: &[
        "translation_unit",
        "declaration_list",
        "field_declaration_list",
        "compound_statement",
    ],
    entry,
    local_variable,
    namespace: |node| {
        let around = node.ancestors().filter(|it| it.kind() == "namespace_definition");
        let mut names: Vec<&str> = around.map(|it| it.field_text("name")).collect();
        names.reverse();
        names.join("::")
    },
    prototype: |name| {
        let declarator = Some(name.parent()).filter(|it| it.kind() == "function_declarator")?;
        let declaration = declarator.outermost(WRAPPERS).parent();
        (declaration.is(&["declaration", "field_declaration"]) && name.function().is_none())
            .then_some(declaration)
    },
    ..DefinitionSpec::BASE
};

fn defined(node: Node) -> Option<(Node, DefinitionKind)> {
    let is_function = || function_declarator(node).is_some();
    Some(match node.kind() {
        "function_definition" => {
            let name = declared(node).filter(|it| it.is(&["identifier", "field_identifier"]))?;
            // `TEST(Cart, Adds) { … }` is a use of a macro.
            let is_macro =
                node.field("type").is_none() && !name.text().contains(char::is_lowercase);
            (is_function() && !is_macro).then_some((name, DefinitionKind::Function))?
        }
        "type_definition" => (declared(node)?, DefinitionKind::Type),
        "alias_declaration" | "concept_definition" => (node.field("name")?, DefinitionKind::Type),
        // A pure virtual function has no other definition.
        "field_declaration" if is_function() => {
            (node.field("default_value").and(declared(node))?, DefinitionKind::Function)
        }
        "field_declaration" => (declared(node)?, DefinitionKind::Value),
        "declaration"
            if node.function().is_none()
                && !is_function()
                && !node.text().starts_with("extern ") =>
        {
            (declared(node)?, DefinitionKind::Value)
        }
        _ if node.is(CLASSES) => (node.body().and(node.field("name"))?, DefinitionKind::Type),
        _ => return None,
    })
}

/// From the outermost declarator of a node to the name at its heart.
fn declarators(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(node.field("declarator"), |it| match it.kind() {
        "reference_declarator" | "parenthesized_declarator" => it.first(),
        "qualified_identifier" | "template_function" => it.field("name"),
        _ => it.field("declarator"),
    })
}

pub fn declared(node: Node) -> Option<Node> {
    declarators(node).last()
}

fn function_declarator(node: Node) -> Option<Node> {
    declarators(node).find(|it| it.kind() == "function_declarator")
}

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "case_statement" => Entry::spelt(node.field("value")?),
        // Overloads differ somewhere in their declarators.
        "function_definition" if node.function().is_none() && !node.model().has_errors() => {
            Entry::definition(node, &[node.field_text("declarator")])
        }
        _ => None,
    }
}

/// Only of a plain type, since making and dropping an object may be the point.
fn local_variable(node: Node) -> Option<Node> {
    let is_plain = node.kind() == "declaration"
        && (node.field("type")?.is(&["primitive_type", "sized_type_specifier"])
            || listed("std::string QString", node.field_text("type")))
        && !node.text().starts_with("static ")
        && !node.text().contains("unused");
    is_plain.then(|| node.child("init_declarator")?.field("declarator"))?
}
