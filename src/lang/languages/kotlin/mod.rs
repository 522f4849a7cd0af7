//! Kotlin, which shares its packages and classes with Java.

mod checks;
mod debugging;
mod definitions;
mod imports;
mod names;
mod respelling;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "kt kts",
    respell: respelling::readable,
    syntax: SyntaxSpec {
        comments: &["line_comment", "block_comment"],
        strings: &["string_literal", "multiline_string_literal"],
        blocks: &["block", "lambda_literal"],
        parentheses: &["parenthesized_expression"],
        skippable_body: |lines, at, _| {
            let header = outline::header(lines, at)?;
            let has = |word| outline::header_words(header).any(|it| it == word);
            (has("fun") && !has("interface") && !header.starts_with(['/', '*']))
                .then(|| outline::indented(lines, at, at + 1, "}"))?
        },
        bodies: &["function_body"],
        lexical_fault: Some(|text| brackets::fault(text, &QUOTING)),
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_expression"],
        operations: &["binary_expression"],
        returns: &["return_expression"],
        exits: &[],
        actions: &["call_expression", "assignment", "if_expression", "for_statement"],
        part: |node, part| match part {
            "condition" => node.field(part).filter(|_| node.kind() != "when_entry"),
            "consequence" => node.field("condition")?.following().next(),
            _ => node.field("condition")?.following().nth(1),
        },
        ..FlowSpec::BASE
    },
    definitions: definitions::DEFINITIONS,
    calls: CallSpec {
        kinds: &[("call_expression", ""), ("constructor_invocation", "")],
        arguments: |call| {
            call.child("value_arguments").into_iter().flat_map(Node::children).collect()
        },
        keywords: Keywords::ForAny,
        argument_wrappers: &["value_argument"],
        spreads: |arguments| arguments.iter().any(|it| it.text().starts_with('*')),
        trailing_closures: |call| {
            let outer = Some(call.parent()).filter(|it| it.first() == Some(call));
            usize::from(
                [Some(call), outer]
                    .into_iter()
                    .flatten()
                    .any(|it| it.child("annotated_lambda").is_some()),
            )
        },
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    tests: checks::TESTS,
    debugging: debugging::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec {
        optional_signs: &[";"],
        other_quoted: &["character_literal"],
        ..TokenSpec::BASE
    },
    ..Spec::new("Java", |_, _| tree_sitter_kotlin_ng::LANGUAGE.into())
};

const QUOTING: Quoting = Quoting { comments_nest: true, has_directives: false, piece };

fn piece(before: &str, rest: &str) -> Option<Piece> {
    // After `$$`, one dollar starts no value.
    let value = Some(if before.ends_with("$$") { "$${" } else { "${" });
    let quoted = match rest.as_bytes().first()? {
        // Quotes just before the closing three belong to the text.
        b'"' if rest.starts_with("\"\"\"") => Quoted { value, ..Quoted::raw(3, "\"\"\"") },
        b'"' if before.ends_with("\"\"\"") => return Some(Piece::Opaque(1)),
        b'"' => Quoted { value, ..Quoted::plain("\"") },
        b'\'' => Quoted::plain("'"),
        b'`' => Quoted { has_escapes: false, ..Quoted::plain("`") },
        b'#' if before.is_empty() => return Some(Piece::Opaque(brackets::line_length(rest))),
        _ => return None,
    };
    Some(Piece::Quoted(quoted))
}
