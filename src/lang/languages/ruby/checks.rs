//! Tests, debugging aids and typical mistakes in Ruby.

use crate::lang::prelude::*;

const DECLARATIONS: &str = "it test specify example scenario describe context feature";

pub const TESTS: TestSpec = TestSpec {
    declares: |node| {
        node.kind() == "method" && node.field_text("name").starts_with("test")
            || node.call_among(DECLARATIONS).is_some_and(|_| has_block(node))
    },
    later_replaces_earlier: true,
    skipped_declarations: "xit xtest xdescribe xcontext xscenario",
    skip_mark: |node| {
        let is_bare = node.is_variable() && node.text() == "skip" && node.role().is_empty();
        is_bare.then(|| Some((node.text(), node.always_run_by()?)))?
    },
    focus_mark,
    bodies: &["do_block"],
    ..TestSpec::BASE
};

pub const DEBUGGING: DebugSpec = DebugSpec {
    breakpoint,
    prints: "puts p pp ap print $stderr.puts STDERR.puts",
    is_consumed: |print| print.parent().kind() == "lambda",
    is_handler: |node| node.kind() == "rescue",
    entry_points: &["ARGV"],
    dumps: "p pp ap",
    dump_formats: &[".inspect"],
    dump_values: &["__LINE__"],
    text: &["string_content"],
    interpolations: &["interpolation"],
    blanks: &["escape_sequence"],
    joins: &["argument_list"],
    ..DebugSpec::BASE
};

pub const MISTAKES: MistakeSpec = MistakeSpec {
    swallows_errors: |node| {
        node.kind() == "rescue"
            && matches!(node.field_text("exceptions"), "" | "Exception" | "StandardError")
            && node.body().is_none()
    },
    plain_string: |node| {
        (node.kind() == "string" && node.text().starts_with('\''))
            .then_some(("#{", "double quotes"))
    },
    is_grammar_gap: |error| {
        error.is_near(&["<%", " in ", "=>", "...", "**", "&)", "*)", "&&", "||", ":\n"])
    },
    ..MistakeSpec::BASE
};

fn has_block(call: Node) -> bool {
    call.field("block").is_some()
}

fn focus_mark(node: Node<'_>) -> Option<&str> {
    let call = node.as_call()?;
    if listed("it describe context specify scenario feature", call.name()) {
        let mut tags = call.arguments().into_iter().skip(1).map(Node::text);
        return tags.find(|tag| matches!(*tag, ":focus" | "focus: true" | ":focus => true"));
    }
    node.call_among("fit fdescribe fcontext fscenario").filter(|_| has_block(node))
}

fn breakpoint(node: Node<'_>) -> Option<&str> {
    const BODIES: &[&str] =
        &["program", "body_statement", "block_body", "then", "else", "begin", "do", "ensure"];
    if node.is_variable() && matches!(node.text(), "byebug" | "debugger") {
        let (name, text) = (node.text(), &node.model().indexed);
        let is_statement =
            node.role() == "body" || node.role().is_empty() && node.parent().is(BODIES);
        let is_own = text.contains(&format!("{name} = ")) || text.contains(&format!("def {name}"));
        return (is_statement && !is_own).then_some(name);
    }
    let call = node.as_call()?;
    (call.receiver() == "binding" && listed("pry irb break b remote_pry pry_remote", call.name()))
        .then_some(call.callee)
}
