//! Tests and typical mistakes in Swift.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.kind() == "function_declaration" && node.field_text("name").starts_with("test")
            || node.kind() == "attribute" && node.annotation_among("@Test").is_some()
    },
    found_by_file_name: false,
    skipped_declarations: "xit xdescribe xcontext",
    skip_calls: "",
    skip_mark,
    focus_mark: |node| {
        node.call_among("fit fdescribe fcontext")
            .filter(|_| node.is_in_test() && node.as_call().is_some_and(Call::has_title))
    },
    ..TestSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "catch_block"
            && node.child("statements").is_none()
            && matches!(node.field_text("error"), "" | "let error")
            && node.child("where_clause").is_none()
    },
    ..MistakeSpec::BASE
};

fn skip_mark(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    if node.kind() == "attribute" {
        node.annotation_among("@Test @Suite")?;
        let is_off = node.text().contains(".disabled(") && !node.text().contains("if:");
        return is_off.then(|| (".disabled", node.parent().parent()));
    }
    let callee = node.call_among("XCTSkip")?;
    let test = node.parent().parent().parent().parent();
    (test.kind() == "function_declaration").then_some((callee, test))
}
