//! Debugging aids and parse errors in C.

use crate::lang::prelude::*;

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| {
        let Call { callee, .. } = node.as_call()?;
        let traps = listed("__builtin_debugtrap __debugbreak DebugBreak", callee);
        (traps || node.text() == "raise(SIGTRAP)").then_some(callee)
    },
    prints: "printf puts g_print",
    stream_prints: "fprintf",
    entry_points: &["int main(", "void main("],
    dump_values: &["__LINE__"],
    // One number and nothing else.
    is_bare_probe: |call, _| {
        let formats = [r#""%d\n""#, r#""%zu\n""#, r#""%p\n""#, r#""%ld\n""#, r#""%u\n""#];
        call.arguments().iter().any(|it| formats.contains(&it.text()))
    },
    text: &["string_content"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression", "argument_list"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec { is_grammar_gap, ..MistakeSpec::BASE };

/// A macro can explain any error but a plain statement without its `;`.
fn is_grammar_gap(ParseError { node, text, edit }: &ParseError) -> bool {
    let is_macro =
        |word: &str| word.len() > 2 && !word.contains(char::is_lowercase) || word.starts_with("__");
    let in_statement =
        node.kind() == ";" && node.parent().is(&["expression_statement", "return_statement"]);
    let opens_block =
        edit.line(node.line()).ends_with('{') || edit.line(node.line() + 1).starts_with('{');
    !in_statement || opens_block || words(text).any(is_macro) || text.contains('#')
}
