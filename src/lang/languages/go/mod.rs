//! Go.

mod checks;
mod imports;
mod names;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "go",
    syntax: SyntaxSpec {
        comments: &["comment"],
        strings: &["interpreted_string_literal", "raw_string_literal"],
        blocks: &["block", "statement_list"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["true"],
        skippable_body: |lines, at, _| {
            outline::header(lines, at)
                .filter(|it| it.starts_with("func ") || it.starts_with(") "))?;
            outline::indented(lines, at, at + 1, "}")
        },
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        operations: &["binary_expression", "assignment_statement"],
        returns: &["return_statement"],
        exits: &["os.Exit(", "exit("],
        actions: &[
            "expression_statement",
            "if_statement",
            "for_statement",
            "return_statement",
            "short_var_declaration",
        ],
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["function_declaration", "method_declaration", "func_literal"],
        types: &["type_spec", "type_alias"],
        values: &["field_declaration", "const_spec", "var_spec"],
        callables: &["method_elem"],
        receiver_type: |node| {
            let mut receiver = node.field("receiver")?.descendants();
            receiver.find(|it| it.kind() == "type_identifier").map(Node::text)
        },
        signature: |function, _| {
            Signature::read(function, |parameter| match parameter.kind() {
                "variadic_parameter_declaration" => Takes::MorePositional,
                _ => Takes::usual(parameter),
            })
        },
        entry_lists: &[
            "literal_value",
            "source_file",
            "import_spec_list",
            "expression_switch_statement",
        ],
        entry,
        local_variable: |node| {
            (node.kind() == "short_var_declaration").then(|| node.field("left")?.first())?
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec { kinds: &[("call_expression", "function")], ..CallSpec::BASE },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    packages: Some(imports::PACKAGES),
    tests: checks::TESTS,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec {
        build_constraint: Some("//go:build"),
        other_quoted: &["rune_literal"],
        ..TokenSpec::BASE
    },
    ..Spec::new("Go", |_, _| tree_sitter_go::LANGUAGE.into())
};

fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "keyed_element" => Entry::key(node),
        "expression_case" => Entry::spelt(node.field("value")?),
        "import_spec" | "import_declaration" => Entry::spelt(node),
        "function_declaration" | "method_declaration" => {
            let receivers = node.field("receiver").into_iter().flat_map(Node::children);
            let types: Vec<&str> =
                receivers.map(|it| it.field("type").unwrap_or(it).text()).collect();
            Entry::definition(node, &types).filter(|it| it.name != "init")
        }
        _ => None,
    }
}
