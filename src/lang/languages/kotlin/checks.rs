//! Tests and typical mistakes in Kotlin.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.kind() == "annotation" && node.annotation_among("@Test @ParameterizedTest").is_some()
    },
    found_by_file_name: false,
    skipped_declarations: "xit xtest xdescribe xcontext xshould",
    skip_calls: "",
    skip_mark: |node| {
        if node.kind() == "annotation" {
            return Some((
                node.annotation_among("@Disabled @Ignore @Ignored")?,
                node.parent().parent(),
            ));
        }
        kotest_title(node)?
            .starts_with("\"!")
            .then(|| ("\"!", node.outermost(&["call_expression"])))
    },
    focus_mark: |node| kotest_title(node)?.starts_with("\"f:").then_some("f:"),
    ..TestSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "catch_block"
            && node.child("block").is_some_and(|it| it.first().is_none())
            && node
                .child("user_type")
                .is_some_and(|it| listed("Exception Throwable RuntimeException", it.text()))
            && !node.child("identifier").is_some_and(Node::says_ignored)
    },
    ..MistakeSpec::BASE
};

/// Kotest reads marks from the start of a test's title.
fn kotest_title(node: Node<'_>) -> Option<&str> {
    let call = node.as_call()?;
    let title = if listed("test it should describe context feature scenario", call.callee) {
        call.arguments().first()?.text()
    } else {
        call.callee
    };
    (title.starts_with('"')
        && node.first()?.kind() != "navigation_expression"
        && node.model().indexed.contains("io.kotest"))
    .then_some(title)
}
