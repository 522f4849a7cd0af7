//! Tests, debugging aids and typical mistakes in Rust.

use std::ops::Range;

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        let path = || node.text().split(['(', ']']).next().unwrap_or_default();
        node.kind() == "attribute_item" && matches!(words(path()).last(), Some("test" | "rstest"))
    },
    is_test_item: |item| super::attributes(item).any(|it| it.contains("test")),
    inline_lines,
    found_by_file_name: false,
    skip_mark: |node| {
        (node.kind() == "attribute_item" && node.text().starts_with("#[ignore")).then_some(())?;
        Some(("#[ignore]", node.following().find(|it| it.kind() == "function_item")?))
    },
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint,
    breakpoint_effect: "prints to standard error in release builds too",
    prints: "println! print! eprintln! eprint!",
    is_consumed: |print| print.parent().kind() == "match_arm",
    is_handler: |node| {
        node.kind() == "macro_definition"
            || node.kind() == "match_arm" && node.field_text("pattern").starts_with("Err")
    },
    entry_points: &["fn main("],
    dump_formats: &["?}"],
    text: &["string_content"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "if_expression"
            && node.field_text("condition").starts_with("let Err(")
            && node.has_empty("consequence")
    },
    is_grammar_gap: |error| {
        error.is_near(&[
            "unsafe ", "safe ", "use<", "&raw", "gen ", "macro", "$", "~", "const ", "#[", "try ",
            "box ", "where", "dyn ", "raw", "async ", "..", "default ",
        ])
    },
    ..MistakeSpec::BASE
};

/// From the first test module or test to the end of the item that holds the last.
fn inline_lines(lines: &[&str]) -> Range<usize> {
    let opens = |pair: &[&str]| {
        let is_module = pair[0].trim() == "#[cfg(test)]" && pair[1].contains("mod ");
        is_module && pair[1].ends_with('{') || pair[0].trim_start().starts_with("#[test]")
    };
    let Some(start) = lines.windows(2).position(opens) else { return 0..0 };
    let last = lines.iter().rposition(|line| line.contains("test]")).unwrap_or(start).max(start);
    let end = lines[last..].iter().position(|line| *line == "}").map(|at| last + at + 1);
    start + 1..end.unwrap_or(lines.len()) + 1
}

fn breakpoint(node: Node<'_>) -> Option<&str> {
    // The arguments of a macro are bare tokens.
    if node.is_variable() && node.parent().kind() == "token_tree" {
        let rest = &node.model().text[node.bytes().start..];
        return (rest.starts_with("dbg!(") && !node.inside(&["macro_definition"]))
            .then_some("dbg!");
    }
    node.call_among("dbg! std::dbg!")
}
