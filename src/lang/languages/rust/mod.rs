//! Rust.

mod checks;
mod imports;
mod names;

use std::ops::Range;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "rs",
    syntax: SyntaxSpec {
        separators: &[";", ","],
        comments: &["line_comment", "block_comment"],
        strings: &["string_literal", "raw_string_literal"],
        blocks: &["block"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["boolean_literal"],
        skippable_body,
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_expression"],
        elses: &["else_clause"],
        operations: &["binary_expression", "assignment_expression"],
        leaves: |node| node.is_expression_statement() && node.child("return_expression").is_some(),
        actions: &["expression_statement", "let_declaration"],
        guards_next: |node| node.kind() == "attribute_item",
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["function_item", "closure_expression"],
        types: &["struct_item", "enum_item", "union_item", "trait_item", "type_item"],
        values: &["const_item", "static_item", "enum_variant"],
        callables: &["macro_definition", "function_signature_item"],
        member_holders: &["impl_item"],
        overrides: |node| node.parent().parent().field("trait").is_some(),
        signature: |function, _| Signature::read(function, takes),
        entry_lists: &["field_initializer_list", "source_file", "block", "declaration_list"],
        entry,
        local_variable: |node| (node.kind() == "let_declaration").then(|| node.field("pattern"))?,
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("call_expression", "function"), ("macro_invocation", "!")],
        macros: &["macro_invocation"],
        arguments: |call| match call.child("token_tree") {
            Some(tokens) => tokens.children().collect(),
            None => CallSpec::listed_arguments(call),
        },
        not_arguments: &["attribute_item"],
        member_separator: "::",
        fields_are_apart: true,
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    packages: Some(imports::PACKAGES),
    tests: checks::TESTS,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec {
        has_long_strings: true,
        has_lone_apostrophes: true,
        other_quoted: &["char_literal"],
        ..TokenSpec::BASE
    },
    ..Spec::new("Rust", |_, _| tree_sitter_rust::LANGUAGE.into())
};

fn skippable_body(lines: &[Line], at: usize, with_types: bool) -> Option<Range<usize>> {
    let header = outline::header(lines, at)?;
    let opens = with_types && lines[at].code.starts_with("impl")
        || header.starts_with(')')
        || outline::header_words(header).any(|word| word == "fn");
    opens.then(|| outline::indented(lines, at, at + 1, "}"))?
}

/// The attributes of an item, nearest first.
fn attributes(item: Node<'_>) -> impl Iterator<Item = &str> {
    item.preceding().take_while(|it| it.kind() == "attribute_item").map(Node::text)
}

fn takes(parameter: Node) -> Takes {
    match parameter.kind() {
        "self_parameter" => Takes::Receiver { explicit: true },
        _ if Takes::is_first(parameter, "self") => Takes::Receiver { explicit: true },
        "attribute_item" => Takes::Nothing,
        "variadic_parameter" => Takes::MorePositional,
        _ => Takes::by_spelling(parameter),
    }
}

/// What stands under an attribute may be compiled only on some systems.
fn entry(node: Node) -> Option<Entry> {
    match node.kind() {
        "field_initializer"
            if attributes(node).next().is_none() && node.child("attribute_item").is_none() =>
        {
            Entry::spelt(node.field("field")?)
        }
        "function_item" | "struct_item" | "enum_item" | "const_item"
            if !attributes(node).any(|it| it.contains("cfg") || it.contains("rustversion")) =>
        {
            Entry::definition(node, &[])
        }
        _ => None,
    }
}
