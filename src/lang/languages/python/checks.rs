//! Tests, debugging aids and typical mistakes in Python.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| match node.kind() {
        "function_definition" => node.field_text("name").starts_with("test"),
        "class_definition" => node.field_text("name").starts_with("Test"),
        _ => false,
    },
    later_replaces_earlier: true,
    skip_calls: "pytest.skip self.skipTest skip",
    skip_mark: |node| {
        (node.kind() == "decorator").then_some(())?;
        Some((node.annotation_among("@pytest.mark.skip @unittest.skip @skip")?, node.parent()))
    },
    focus_mark: |node| {
        (node.kind() == "decorator").then_some(())?;
        Some(node.text()).filter(|it| matches!(*it, "@pytest.mark.only" | "@pytest.mark.focus"))
    },
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint,
    prints: "print pprint pprint.pprint ic",
    is_consumed: |print| print.parent().is(&["lambda", "list"]),
    is_handler: |node| node.kind() == "except_clause",
    entry_points: &["__main__"],
    dumps: "ic",
    dump_formats: &["=}", ".__dict__"],
    dump_values: &["type(", "dir(", "vars("],
    raw_formats: &["=}"],
    text: &["string_content"],
    interpolations: &["interpolation"],
    blanks: &["escape_sequence", "string_start", "string_end", "keyword_argument"],
    joins: &["binary_operator", "argument_list"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "except_clause"
            && matches!(
                node.field_text("value").split(' ').next(),
                Some("" | "Exception" | "BaseException")
            )
            && node.child("block").is_some_and(|it| matches!(it.text(), "pass" | "..."))
    },
    plain_string: |node| {
        (node.kind() == "string" && node.text().starts_with(['"', '\'']))
            .then_some(("{", "an `f` before it"))
    },
    // Under `with`, a test may be waiting for the constructor to fail.
    built_type: |node| {
        (node.kind() == "call" && !node.inside(&["with_statement"]))
            .then(|| node.field_text("function"))
    },
    suspect,
    refusal: super::refusals::first,
    is_grammar_gap: |error| {
        let text = &error.text;
        let is_generic = text.contains('[') && (has_word(text, "def") || has_word(text, "class"));
        is_generic
            || unpacks_unusually(text)
            || error.is_near(&[
                "t\"", "t'", "type ", "lazy ", "][", "{%", "{{", "match", "except ", "f\"", "f'",
            ])
    },
    dialects: &[],
    ..MistakeSpec::BASE
};

/// Outside a call, the grammar takes only a name after a star that unpacks. It also lacks unpacking
/// in a comprehension.
fn unpacks_unusually(text: &str) -> bool {
    places(text, "*").any(|(before, after)| {
        let before = before.trim_end_matches([' ', '*']);
        let unpacks = before.is_empty()
            || before.ends_with([',', '=', '[', '{', ':', '\n'])
            || words(before).last().is_some_and(|it| listed("return yield in", it));
        unpacks && (after.starts_with(['(', '[', '{', '"', '\'']) || after.starts_with("await "))
            || before.ends_with(['[', '{', '(']) && has_word(after, "for")
    })
}

fn breakpoint(node: Node<'_>) -> Option<&str> {
    let call = node.as_call()?;
    let is_defined_here = || node.model().indexed.contains(&format!("def {}", call.name()));
    let found = match call.name() {
        "breakpoint" => call.receiver().is_empty() && !is_defined_here(),
        "set_trace" => !call.receiver().starts_with("self") && !is_defined_here(),
        _ => matches!(call.callee, "IPython.embed" | "debugpy.breakpoint" | "pdb.pm"),
    };
    found.then_some(call.callee)
}

fn suspect(node: Node) -> Option<String> {
    if node.compares(&["is", "is not"], |it| it.is(&["string", "integer", "list"])) {
        return Some("`is` compares identity, which for a literal is a matter of chance.".into());
    }
    if node.kind() == "concatenated_string" && node.parent().is(&["list", "set", "tuple"]) {
        let is_word = |it: Node| {
            it.kind() == "string" && !it.text().contains([' ', '\\']) && it.text().len() < 60
        };
        let others = || node.parent().children().filter(|it| *it != node);
        // This one is no word itself.
        let odd_ones =
            node.parent().once(|| node.parent().children().filter(|it| !is_word(*it)).count());
        return (others().next().is_some() && *odd_ones == 1 && node.children().all(is_word))
            .then(|| "With no comma between them, these strings become one.".into());
    }
    let asserted = (node.kind() == "assert_statement").then(|| node.first())??;
    (asserted.kind() == "tuple" && asserted.first().is_some())
        .then(|| "This asserts a tuple, which is always true. Drop the parentheses.".into())
}
