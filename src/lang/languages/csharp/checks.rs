//! Tests and typical mistakes in C#.

use crate::lang::prelude::*;

/// The attributes of xUnit, NUnit and MSTest.
const DECLARATIONS: &str = "Fact Theory Test TestCase TestMethod DataTestMethod";

pub const TESTS: TestSpec = TestSpec {
    declares: |node| node.kind() == "attribute" && listed(DECLARATIONS, node.field_text("name")),
    found_by_file_name: false,
    skip_calls: "Assert.Ignore Assert.Skip Assert.Inconclusive",
    skip_mark: |node| {
        (node.kind() == "attribute").then_some(())?;
        let mut arguments =
            node.child("attribute_argument_list").into_iter().flat_map(Node::children);
        let is_conditional = ["SkipUnless", "SkipWhen"].iter().any(|it| node.text().contains(it));
        let by_argument =
            arguments.find_map(|it| it.field("name").filter(|it| listed("Skip Ignore", it.text())));
        let mark = by_argument
            .or_else(|| node.field("name").filter(|it| listed("Ignore Explicit", it.text())))?;
        (!is_conditional).then(|| (mark.text(), node.parent().parent()))
    },
    ..TestSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        let is_broad = |caught: Node| {
            listed("Exception System.Exception", caught.field_text("type"))
                && !caught.field("name").is_some_and(Node::says_ignored)
        };
        node.kind() == "catch_clause"
            && node.has_empty("body")
            && node.child("catch_filter_clause").is_none()
            && node.child("catch_declaration").is_none_or(is_broad)
    },
    built_type: |node| {
        (node.kind() == "object_creation_expression").then(|| node.field_text("type"))
    },
    is_grammar_gap: |error| {
        let lacks_end = error.node.missing_token() == Some(";")
            && error.node.parent().is(&[
                "expression_statement",
                "return_statement",
                "local_declaration_statement",
            ]);
        // Or the grammar takes the next statement for more of this one.
        let runs_on = error.node.parent().kind() == "invocation_expression"
            && error.node.before().trim_end_matches([' ', '\t']).ends_with(")\n");
        !(lacks_end || runs_on)
            || error.edit.old_text().is_none()
            || error.is_near(&["#", "[", "?", "*", "ref ", "extension"])
    },
    ..MistakeSpec::BASE
};
