//! Tests and typical mistakes in PHP.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.kind() == "method_declaration" && node.field_text("name").starts_with("test")
            || node.kind() == "attribute" && node.text() == "Test"
            || is_pest_test(node)
    },
    skip_calls: "$this->markTestSkipped self::markTestSkipped static::markTestSkipped $this->markTestIncomplete self::markTestIncomplete",
    skip_mark: |node| {
        let call = pest_modifier(node, "skip todo")?;
        call.arguments().iter().all(|it| it.is_string()).then(|| (node.text(), call.node))
    },
    focus_mark: |node| pest_modifier(node, "only").map(|_| "->only()"),
    ..TestSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "catch_clause"
            && node.has_empty("body")
            && listed("Exception Throwable", node.field_text("type").trim_start_matches('\\'))
            && node.field("name").and_then(Node::first).is_some_and(|it| !it.says_ignored())
    },
    built_type: |node| {
        (node.kind() == "object_creation_expression").then(|| node.first().map(Node::text))?
    },
    // Templates of code, and the syntax of the newest versions.
    is_grammar_gap: |error| {
        error.edit.old_text().is_none() && error.node.missing_token().is_none()
            || error.is_near(&[
                "|>", "(set)", "clone", "(void)", "const ", "<?", "?>", "<<<", "{{", "#[", "get ",
                "set ", "\"", "&",
            ])
    },
    ..MistakeSpec::BASE
};

fn is_pest_test(node: Node) -> bool {
    node.call_among("it test describe").is_some() && node.as_call().is_some_and(Call::has_title)
}

/// The call of which this is the name, if that is among `names` and is chained to a test of Pest.
fn pest_modifier<'a>(name: Node<'a>, names: &str) -> Option<Call<'a>> {
    (name.role() == "name" && listed(names, name.text())).then_some(())?;
    let start = std::iter::successors(Some(name.parent()), |it| it.field("object")).last()?;
    name.parent().as_call().filter(|_| is_pest_test(start))
}
