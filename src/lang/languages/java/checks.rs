//! Tests, debugging aids and typical mistakes in Java.

use crate::lang::prelude::*;

const ANNOTATIONS: &[&str] = &["annotation", "marker_annotation"];

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.is(ANNOTATIONS) && node.annotation_among("@Test @ParameterizedTest").is_some()
    },
    skip_mark: |node| {
        node.is(ANNOTATIONS).then_some(())?;
        Some((node.annotation_among("@Disabled @Ignore")?, node.parent().parent()))
    },
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| node.call_among("Thread.dumpStack"),
    breakpoint_effect: "prints a stack trace whenever it is reached",
    prints: "System.out.println System.out.print System.out.printf \
        System.err.println System.err.print System.err.printf",
    is_consumed: |print| print.parent().kind() == "lambda_expression",
    is_handler: |node| node.kind() == "catch_clause",
    entry_points: &["void main("],
    text: &["string_fragment"],
    blanks: &["escape_sequence"],
    joins: &[
        "binary_expression",
        "argument_list",
        "multiline_string_fragment",
        "string_interpolation",
    ],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        let is_broad = |it: Node| listed("Exception Throwable RuntimeException", it.text());
        node.kind() == "catch_clause"
            && node.has_empty("body")
            && node.first().is_some_and(|caught| {
                !caught.field("name").is_some_and(Node::says_ignored)
                    && caught.child("catch_type").is_some_and(is_broad)
            })
    },
    built_type: |node| {
        (node.kind() == "object_creation_expression").then(|| node.field_text("type"))
    },
    suspect: |node| {
        node.compares(&["==", "!="], Node::is_string)
            .then(|| "Strings are compared by identity here. `equals` compares their text.".into())
    },
    is_grammar_gap: |error| {
        error.is_near(&[
            "case ",
            "import module",
            "instanceof",
            "super(",
            "this(",
            "@",
            "STR.",
            "_ ",
        ])
    },
    ..MistakeSpec::BASE
};
