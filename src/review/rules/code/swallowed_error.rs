//! A new handler that catches every error and does nothing.

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::review::languages::words::listed;
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "swallowed-error",
    summary: "A new handler that drops every error without a word",
    explanation: "Finds an empty `catch`, `except` or `rescue` that takes any error, an empty \
        `if err != nil` in Go, a Go branch that tests `err != nil` and then returns a nil error, and \
        an empty `if let Err(..)` in Rust. A handler for one narrow type, one with a comment, one whose \
        variable is `_` or `ignored`, and tests are left alone. Handle or log the error, or say in a \
        comment why it does not matter.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let is_explained = |node: Node| {
        let mark = edit.language.line_comment();
        node.descendants().any(Node::is_comment)
            || (node.line() - 1..=node.last_line() + 1).any(|line| edit.line(line).contains(mark))
    };
    let swallowing = edit.introduced().filter(|it| swallows(edit.language, *it));
    let message = "This handler takes any error and drops it, so a failure here leaves no trace.";
    let unexplained = swallowing.filter(|it| !is_explained(*it) && !edit.in_test(*it));
    gathered(unexplained.map(|it| edit.hit(it.line(), message)))
}

fn swallows(language: Language, node: Node) -> bool {
    let is_empty = |field| node.field(field).is_some_and(|body| body.first().is_none());
    let is_meant =
        |name: &str| name.starts_with('_') || name.starts_with("ignore") || name == "expected";
    match (language, node.kind()) {
        (Language::JavaScript, "catch_clause") => {
            is_empty("body") && node.field("parameter").is_some_and(|it| !is_meant(it.text()))
        }
        (Language::Java, "catch_clause") => {
            is_empty("body")
                && node.first().is_some_and(|caught| {
                    !is_meant(caught.field_text("name"))
                        && caught.child("catch_type").is_some_and(|it| {
                            listed("Exception Throwable RuntimeException", it.text())
                        })
                })
        }
        (Language::Python, "except_clause") => {
            let caught = node.field_text("value").split(' ').next().unwrap_or_default();
            matches!(caught, "" | "Exception" | "BaseException")
                && node.child("block").is_some_and(|it| matches!(it.text(), "pass" | "..."))
        }
        (Language::Ruby, "rescue") => {
            matches!(node.field_text("exceptions"), "" | "Exception" | "StandardError")
                && node.field("body").is_none()
        }
        (Language::Go, "if_statement") if node.field_text("condition") == "err != nil" => {
            let body = node.field_text("consequence").trim_matches(['{', '}']).trim();
            let function = node.ancestors().find(|it| it.field("parameters").is_some());
            body.is_empty()
                || body == "return nil"
                    && function.is_some_and(|it| it.field_text("result") == "error")
        }
        (Language::Rust, "if_expression") => {
            node.field_text("condition").starts_with("let Err(") && is_empty("consequence")
        }
        _ => false,
    }
}
