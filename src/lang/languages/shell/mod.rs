//! POSIX shell and bash.

mod checks;
mod names;

use std::ops::Range;

use crate::lang::prelude::*;

pub const SPEC: Spec = Spec {
    extensions: "sh bash",
    interpreters: "sh bash dash ash",
    is_command_script: true,
    syntax: SyntaxSpec {
        line_comment: "#",
        errors: Errors::Local,
        comments: &["comment"],
        strings: &["string", "raw_string", "ansi_c_string", "translated_string"],
        blocks: &["compound_statement", "do_group"],
        parentheses: &["parenthesized_expression"],
        skippable_body,
        ..SyntaxSpec::BASE
    },
    flow: FlowSpec {
        ifs: &["if_statement"],
        ternaries: &["ternary_expression"],
        leaves: |node| {
            node.kind() == "command"
                && node.parent().kind() == "compound_statement"
                && listed("exit return", node.field_text("name"))
        },
        actions: &["command", "if_statement", "for_statement"],
        ..FlowSpec::BASE
    },
    definitions: DefinitionSpec {
        functions: &["function_definition"],
        entry_lists: &["program", "compound_statement"],
        // A function may define a helper, use it, and define it anew.
        entry: |node| {
            (node.is_function() && node.function().is_none())
                .then(|| Entry::definition(node, &[]))?
        },
        ..DefinitionSpec::BASE
    },
    calls: CallSpec {
        kinds: &[("command", "name")],
        has_prefixes: true,
        needs_parentheses: false,
        ..CallSpec::BASE
    },
    names: names::NAMES,
    debugging: checks::DEBUGGING,
    mistakes: checks::MISTAKES,
    ..Spec::new("Shell", |_, _| tree_sitter_bash::LANGUAGE.into())
};

/// All but the closing brace and the last simple command: the grammar wants one in the braces.
fn skippable_body(lines: &[Line], at: usize, _with_types: bool) -> Option<Range<usize>> {
    lines[at].code.ends_with("() {").then_some(())?;
    let is_outside = |it: &Line| it.indent <= lines[at].indent && !it.code.is_empty();
    let end = at + 1 + lines[at + 1..].iter().position(is_outside)?;
    let last = &lines[end - 1];
    let simple = last.code.starts_with(|c: char| c.is_ascii_alphabetic())
        && !matches!(last.code.split(' ').next(), Some("fi" | "done" | "esac"))
        && !lines[end.saturating_sub(2)].code.ends_with(['\\', '|', '&']);
    (lines[end].code == "}" && simple && end - 1 > at + 1).then(|| at + 1..end - 1)
}
