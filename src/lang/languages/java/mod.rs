//! Java.

mod checks;
mod imports;
mod names;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "java",
    syntax: SyntaxSpec {
        separators: &[";", ","],
        comments: &["line_comment", "block_comment"],
        strings: &["string_literal"],
        blocks: &["block"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["true"],
        skippable_body: outline::braced_function,
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["ternary_expression"],
        operations: &["binary_expression", "assignment_expression"],
        assignments: &["assignment_expression"],
        literals: &["true", "false"],
        assertions: &["assert_statement"],
        returns: &["return_statement"],
        leaves: |node| node.kind() == "throw_statement",
        exits: &["System.exit(", "exit("],
        actions: &["expression_statement", "if_statement", "for_statement", "return_statement"],
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["method_declaration", "constructor_declaration", "lambda_expression"],
        types: &[
            "class_declaration",
            "interface_declaration",
            "enum_declaration",
            "record_declaration",
            "annotation_type_declaration",
        ],
        values: &["enum_constant"],
        other: |node| {
            let is_field = node.kind() == "variable_declarator"
                && node.parent().is(&["field_declaration", "constant_declaration"]);
            is_field.then(|| Some((node.field("name")?, DefinitionKind::Value)))?
        },
        overrides: |node| node.child("modifiers").is_some_and(|it| it.text().contains("@Override")),
        signature: |function, _| {
            Signature::read(function, |parameter| match parameter.kind() {
                "spread_parameter" => Takes::MorePositional,
                _ => Takes::usual(parameter),
            })
        },
        entry_lists: &["program", "class_body", "block", "switch_block"],
        entry,
        local_variable: |node| {
            (node.kind() == "local_variable_declaration")
                .then(|| node.field("declarator")?.field("name"))?
        },
        promises: |node| {
            let stands_alone = node.kind() == "class_declaration"
                && node.field("superclass").is_none()
                && !node.model().indexed.contains("lombok");
            // The compiler holds a method to its interface through `@Override`.
            stands_alone.then(Vec::new)
        },
        namespace: |node| {
            let declaration = node.model().root().child("package_declaration");
            declaration.and_then(|it| it.children().last()).map_or("", Node::text).to_owned()
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("method_invocation", "name")],
        constructions: &["object_creation_expression"],
        fields_are_apart: true,
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    tests: checks::TESTS,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec { other_quoted: &["character_literal"], ..TokenSpec::BASE },
    ..Spec::new("Java", |_, _| tree_sitter_java::LANGUAGE.into())
};

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "switch_block_statement_group" | "switch_rule" => Entry::spelt(node.first()?),
        "import_declaration" => Entry::spelt(node),
        // Overloads differ in their types.
        "method_declaration" | "class_declaration" => {
            let parameters = node.field("parameters").into_iter().flat_map(Node::children);
            let types = parameters.map(|it| it.field("type").unwrap_or(it).text());
            let header = node.descendants().take_while(|it| it.role() != "body");
            let dimensions = header.filter(|it| it.kind() == "dimensions").map(Node::text);
            let details = types.chain([node.field_text("type_parameters")]).chain(dimensions);
            Entry::definition(node, &details.collect::<Vec<_>>())
        }
        _ => None,
    }
}
