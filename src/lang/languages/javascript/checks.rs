//! Tests, debugging aids and typical mistakes in JavaScript.

use crate::lang::prelude::*;

pub const TESTS: TestSpec = TestSpec {
    declares: |node| node.call_among("it test describe specify").is_some(),
    skipped_declarations: "it.skip test.skip describe.skip context.skip suite.skip \
        test.describe.skip test.fixme xit xtest xdescribe xcontext xscenario",
    skip_calls: "this.skip skip",
    skip_mark: |node| {
        (node.kind() == "decorator")
            .then(|| Some((node.annotation_among("@skip")?, node.parent())))?
    },
    focus_mark,
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint: |node| match node.kind() {
        "debugger_statement" => Some("debugger"),
        _ => node.call_among("cy.pause cy.debug page.pause"),
    },
    prints: "console.log window.console.log console.dir console.table console.trace $inspect",
    console_is_a_log: true,
    is_unseen: |model| *model.once(|| is_for_browser(model)),
    is_consumed: |print| {
        let (parent, watchers) =
            (print.parent(), "$effect useEffect watch watchEffect onMount onMounted");
        parent.kind() == "arrow_function"
            && !listed(watchers, parent.parent().parent().field_text("function"))
    },
    is_handler: |node| {
        node.kind() == "catch_clause"
            || node.kind() == "arguments"
                && node
                    .parent()
                    .field("function")
                    .is_some_and(|it| it.field_text("property") == "catch")
    },
    entry_points: &["process.argv"],
    dumps: "$inspect",
    dump_values: &["typeof "],
    text: &["string_fragment"],
    interpolations: &["template_substitution"],
    blanks: &["escape_sequence"],
    joins: &["binary_expression"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "catch_clause"
            && node.has_empty("body")
            && node.field("parameter").is_some_and(|it| !it.says_ignored())
    },
    plain_string: |node| (node.kind() == "string").then_some(("${", "backticks")),
    built_type: |node| (node.kind() == "new_expression").then(|| node.field_text("constructor")),
    suspect: |node| {
        node.compares(&["==", "===", "!=", "!=="], |it| it.text() == "NaN").then(|| {
            "Nothing equals `NaN`, so this comparison always gives the same answer.".into()
        })
    },
    refusal: |edit| {
        let mut introduced = edit.model().nodes_on(|line| edit.introduces(line));
        introduced.find_map(|node| Some((node.line(), refused(node)?.to_owned())))
    },
    is_grammar_gap: is_preprocessed,
    dialects: &[],
    ..MistakeSpec::BASE
};

/// The parser has the last word on JavaScript itself. This is for text that is not JavaScript yet:
/// a template, or a preprocessor's input.
fn is_preprocessed(error: &ParseError) -> bool {
    let text = error.node.model().text;
    let is_directive = |line: &str| {
        ["#if", "#include", "#define", ".pragma ", ".import "].iter().any(|it| line.starts_with(it))
    };
    let is_placeholder = |(before, _): (&str, &str)| !before.ends_with('=');
    ["---\n", "---\r"].iter().any(|it| text.starts_with(it))
        || ["<%", "{%", "<?php", "<?="].iter().any(|it| error.text.contains(it))
        || places(&error.text, "{{").any(is_placeholder)
        || error.text.lines().any(is_directive)
}

fn focus_mark(node: Node<'_>) -> Option<&str> {
    let call = node.as_call()?;
    let mut parts = call.callee.split('.');
    let is_only =
        parts.next().is_some_and(|it| listed("it test describe context suite specify Deno", it))
            && !call.callee.contains('(')
            && parts.any(|it| it == "only");
    let is_prefixed = matches!(call.callee, "fit" | "fdescribe")
        && paths::is_test(node.model().path)
        && call.has_title();
    (is_only || is_prefixed).then_some(call.callee)
}

fn is_for_browser(model: &Model) -> bool {
    const SIGNS: &[&str] = &[
        "document.querySelector",
        "document.getElement",
        ".addEventListener(",
        "$state(",
        "from \"vue\"",
        "from 'vue'",
        "from \"svelte",
        "from 'svelte",
    ];
    let Model { path, text, .. } = model;
    !text.contains("process.argv")
        && !paths::is_test(path)
        && (model.language.markup.is_some()
            || listed("jsx tsx", paths::extension(path))
            || path.contains(".svelte.")
            || SIGNS.iter().any(|it| text.contains(it)))
}

/// What the grammar lets through and every engine refuses.
fn refused(node: Node) -> Option<&'static str> {
    match node.kind() {
        "await_expression" if node.function()?.child("async").is_none() => {
            Some("`await` stands in a function that is not `async`.")
        }
        "jsx_element" => {
            let name = |tag| node.field(tag).map(|it| it.field_text("name"));
            (name("open_tag") != name("close_tag")).then_some("This tag is closed by another name.")
        }
        "variable_declarator" if node.field("value").is_none() && node.function().is_some() => {
            node.parent().child("const").map(|_| "A `const` has no value.")
        }
        _ => None,
    }
}
