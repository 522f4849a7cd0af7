//! Tests and typical mistakes in C++.

use super::super::c::SPEC as C;
use super::definitions::declared;
use crate::lang::prelude::*;

/// The macros of GoogleTest, Catch2, doctest and Boost.Test.
const DECLARATIONS: &str = "TEST TEST_F TEST_P TYPED_TEST TEST_CASE TEST_CASE_METHOD SCENARIO SECTION \
    SUBCASE BOOST_AUTO_TEST_CASE BOOST_FIXTURE_TEST_CASE";

pub const TESTS: TestSpec = TestSpec {
    declares: is_test,
    found_by_file_name: false,
    skip_calls: "",
    skip_mark,
    ..TestSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        let caught = node.field_text("parameters");
        node.kind() == "catch_clause"
            && node.has_empty("body")
            && (caught == "(...)" || caught.contains("std::exception"))
            // A destructor must not throw.
            && node.function().and_then(declared).is_none_or(|it| it.kind() != "destructor_name")
    },
    // Even a plain statement may lack its `;` only in the grammar's eyes.
    is_grammar_gap: |error| {
        error.edit.old_text().is_none()
            || error.is_near(&["<", "[", "{", "->*", ".*", "co_"])
            || (C.mistakes.is_grammar_gap)(error)
    },
    ..C.mistakes
};

fn is_test(node: Node) -> bool {
    node.call_among(DECLARATIONS).is_some()
        || node.is_function() && declared(node).is_some_and(|it| listed(DECLARATIONS, it.text()))
}

fn skip_mark(node: Node<'_>) -> Option<(&str, Node<'_>)> {
    if node.is_function() && is_test(node) {
        return node.field_text("declarator").contains("DISABLED_").then_some(("DISABLED_", node));
    }
    if is_test(node) {
        let marks = ["[.]", "[!hide]", "doctest::skip()", "doctest::skip(true)"];
        let mark = marks.into_iter().find(|it| node.text().contains(it))?;
        return Some((mark, node.as_statement().following().next()?));
    }
    let callee = node.call_among("GTEST_SKIP QSKIP SKIP")?;
    let body = node.outermost(&["binary_expression"]).as_statement().parent();
    let is_test_body = body.parent().is_function()
        || body.preceding().next().and_then(Node::first).is_some_and(is_test);
    is_test_body.then_some((callee, body))
}
