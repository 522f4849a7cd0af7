//! C#.

mod checks;
mod debugging;
mod definitions;
mod imports;
mod names;
mod usings;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "cs",
    syntax: SyntaxSpec {
        separators: &[";", ","],
        comments: &["comment"],
        strings: &[
            "string_literal",
            "verbatim_string_literal",
            "raw_string_literal",
            "interpolated_string_expression",
        ],
        blocks: &["block"],
        expression_statements: &["expression_statement"],
        parentheses: &["parenthesized_expression"],
        truths: &["boolean_literal"],
        skippable_body: |lines, at, _| {
            let header = outline::header(lines, at)?;
            let is_type =
                outline::header_words(header).any(|it| listed("class record struct interface", it));
            // The header of a type may run over several lines.
            let is_member =
                listed("public private protected internal", outline::header_words(header).next()?);
            (is_member && !is_type && header.contains(')'))
                .then(|| outline::indented(lines, at, at + 1, "}"))?
        },
        lexical_fault: Some(|text| brackets::fault(text, &QUOTING)),
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["conditional_expression"],
        operations: &["binary_expression", "assignment_expression"],
        assignments: &["assignment_expression"],
        literals: &["boolean_literal"],
        returns: &["return_statement"],
        leaves: |node| node.kind() == "throw_statement",
        exits: &["Environment.Exit("],
        actions: &["expression_statement", "if_statement", "foreach_statement", "return_statement"],
        // In `new Cart { Total = Total }` the two are of different objects.
        self_assignment_acts: true,
        ..FlowSpec::BASE
    },
    definitions: definitions::DEFINITIONS,
    calls: CallSpec {
        kinds: &[("invocation_expression", "function")],
        constructions: &["object_creation_expression"],
        keywords: Keywords::ForAny,
        argument_wrappers: &["argument"],
        ..CallSpec::BASE
    },
    names: names::NAMES,
    imports: imports::IMPORTS,
    modules: imports::MODULES,
    tests: checks::TESTS,
    debugging: debugging::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: TokenSpec { other_quoted: &["character_literal"], ..TokenSpec::BASE },
    ..Spec::new("C#", |_, _| tree_sitter_c_sharp::LANGUAGE.into())
};

const QUOTING: Quoting = Quoting { comments_nest: false, has_directives: true, piece };

fn piece(before: &str, rest: &str) -> Option<Piece> {
    if !rest.starts_with('"') {
        return rest.starts_with('\'').then(|| Piece::Quoted(Quoted::plain("'")));
    }
    let prefix = &before[before.trim_end_matches(['@', '$']).len()..];
    let (is_verbatim, has_values) = (prefix.contains('@'), prefix.contains('$'));
    let quotes = brackets::run_of('"', rest);
    if quotes >= 3 && !is_verbatim {
        return Some(Piece::Quoted(Quoted::raw(quotes, &rest[..quotes])));
    }
    let form = if is_verbatim {
        Quoted { literals: &["\"\"", "{{"], ..Quoted::raw(1, "\"") }
    } else {
        Quoted { literals: &["{{"], ..Quoted::plain("\"") }
    };
    Some(Piece::Quoted(Quoted { value: has_values.then_some("{"), ..form }))
}
