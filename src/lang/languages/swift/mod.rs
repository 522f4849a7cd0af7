//! Swift.

mod checks;
mod debugging;
mod definitions;
mod imports;
mod names;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "swift",
    syntax: SyntaxSpec {
        comments: &["comment", "multiline_comment"],
        strings: &["line_string_literal", "multi_line_string_literal", "raw_string_literal"],
        blocks: &["statements"],
        truths: &["boolean_literal"],
        skippable_body: |lines, at, _| {
            let header = outline::header(lines, at)?;
            let opens = outline::header_words(header).any(|it| listed("func init", it))
                && !header.starts_with("//");
            opens.then(|| outline::indented(lines, at, at + 1, "}"))?
        },
        lexical_fault: Some(|text| brackets::fault(text, &QUOTING)),
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["ternary_expression"],
        operations: &[
            "equality_expression",
            "comparison_expression",
            "conjunction_expression",
            "disjunction_expression",
        ],
        leaves: |node| {
            node.kind() == "control_transfer_statement" && node.text().starts_with("return ")
        },
        actions: &["call_expression", "assignment", "if_statement", "for_statement"],
        part,
        ..FlowSpec::BASE
    },
    definitions: definitions::DEFINITIONS,
    calls: CallSpec {
        kinds: &[("call_expression", "")],
        arguments: |call| {
            let list = call.child("call_suffix").and_then(|it| it.child("value_arguments"));
            list.into_iter().flat_map(Node::children).collect()
        },
        keywords: Keywords::ForAny,
        argument_wrappers: &["value_argument"],
        // `update(_:)` names a function and does not call it.
        spreads: |arguments| arguments.iter().any(|it| it.field("value").is_none()),
        trailing_closures: |call| {
            let outer = Some(call.parent())
                .filter(|it| it.kind() == "call_expression" && it.first() == Some(call));
            let suffixes =
                [Some(call), outer].into_iter().flatten().filter_map(|it| it.child("call_suffix"));
            suffixes.flat_map(Node::children).filter(|it| it.kind() == "lambda_literal").count()
        },
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    packages: Some(imports::PACKAGES),
    tests: checks::TESTS,
    debugging: debugging::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec { optional_signs: &[";"], ..TokenSpec::BASE },
    ..Spec::new("Swift", |_, _| tree_sitter_swift::LANGUAGE.into())
};

fn part<'a>(node: Node<'a>, part: &str) -> Option<Node<'a>> {
    let is_else = |it: &Node| it.kind() == "else";
    match part {
        // A list of conditions and bindings is no single test.
        "condition" => {
            node.field(part).filter(|_| node.parts().filter(|it| it.role() == part).count() == 1)
        }
        "consequence" => node.field("if_true").or_else(|| {
            node.children().take_while(|it| !is_else(it)).find(|it| it.kind() == "statements")
        }),
        _ => {
            node.field("if_false").or_else(|| node.children().skip_while(|it| !is_else(it)).nth(1))
        }
    }
}

/// Each branch of an `#if` is whole, so directives need no reading.
const QUOTING: Quoting = Quoting { comments_nest: true, has_directives: false, piece };

fn piece(before: &str, rest: &str) -> Option<Piece> {
    let quote = |text: &str| if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" };
    let quoted = match rest.as_bytes().first()? {
        b'"' => Quoted {
            value: Some("\\("),
            spans_lines: quote(rest).len() > 1,
            ..Quoted::plain(quote(rest))
        },
        b'#' => {
            let (marks, text) = rest.split_at(brackets::run_of('#', rest));
            let sign = match text.as_bytes().first()? {
                b'"' if text.starts_with("\"\"\"#") => "\"",
                b'"' => quote(text),
                b'/' => "/",
                _ => return None,
            };
            Quoted::raw(marks.len() + sign.len(), &format!("{sign}{marks}"))
        }
        b'`' => {
            return rest[1..brackets::line_length(rest)]
                .find('`')
                .map(|end| Piece::Opaque(end + 2));
        }
        // A regular expression stands where a value is due.
        b'/' if !rest[1..].starts_with(['/', '*', ' ', ')', '='])
            && rest[1..brackets::line_length(rest)].contains('/')
            && (before.ends_with(['(', '[', ' ', '\t', '\n'])) =>
        {
            Quoted::plain("/")
        }
        _ => return None,
    };
    Some(Piece::Quoted(quoted))
}
