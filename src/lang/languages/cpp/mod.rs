//! C++, which shares its preprocessor and much of its grammar with C.

mod checks;
mod debugging;
mod definitions;
mod imports;
mod names;
mod respelling;

use super::c::SPEC as C;
use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "cpp cc cxx hpp hh hxx",
    adopts: |path, text| paths::extension(path) == "h" && text.lines().any(is_beyond_c),
    respell: respelling::without_macros,
    syntax: SyntaxSpec {
        strings: &["string_literal", "concatenated_string", "raw_string_literal"],
        parentheses: &["parenthesized_expression", "condition_clause"],
        ..C.syntax
    },
    flow: FlowSpec {
        leaves: |node| node.kind() == "throw_statement",
        exits: &["exit(", "std::exit("],
        // What stands in `if (init; test)` is not the test alone.
        part: |node, part| {
            node.field(part).filter(|it| part != "condition" || it.field("initializer").is_none())
        },
        ..C.flow
    },
    definitions: definitions::DEFINITIONS,
    calls: CallSpec { constructions: &["new_expression"], member_separator: "::", ..C.calls },
    names: names::NAMES,
    imports: C.imports,
    modules: imports::MODULES,
    tests: checks::TESTS,
    debugging: debugging::DEBUGGING,
    mistakes: checks::MISTAKES,
    tokens: C.tokens,
    ..Spec::new("C", |_, _| tree_sitter_cpp::LANGUAGE.into())
};

/// Whether a line of a header is C++. A header without one reads the same in both languages.
fn is_beyond_c(line: &str) -> bool {
    const OPENINGS: &str =
        "class namespace template using public private protected virtual constexpr";
    let line = line.trim();
    if let Some(header) = line.strip_prefix("#include <") {
        return !header.contains(".h>");
    }
    let code = line.split("//").next().unwrap_or_default();
    !code.starts_with(['*', '/', '#'])
        && (code.split([' ', '<', ':']).next().is_some_and(|it| listed(OPENINGS, it))
            || code.contains("::")
            || code.starts_with("enum class ")
            || code.contains("const ")
                && code.contains('&')
                && code.ends_with(");")
                && !code.contains('='))
}
