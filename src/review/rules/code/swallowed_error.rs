//! A new handler that catches every error and does nothing.

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::lang::{Edited, Model, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "swallowed-error",
    summary: "A new handler that drops every error without a word",
    explanation: "Finds an empty `catch`, `except` or `rescue` that takes any error, an empty \
        `if err != nil` in Go, a Go branch that tests `err != nil` and then returns a nil error, and \
        an empty `if let Err(..)` in Rust. A handler for one narrow type, one with a comment, one whose \
        variable is `_` or `ignored`, and tests are left alone. Where two files of its folder have such a handler, \
        the finding is of low severity. Handle or log the error, or say in a \
        comment why it does not matter.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let is_explained = |node: Node| {
        let mark = edit.language.syntax.line_comment;
        node.descendants().any(Node::is_comment)
            || (node.line() - 1..=node.last_line() + 1).any(|line| edit.line(line).contains(mark))
    };
    let swallowing = edit.introduced().filter(|it| (edit.language.mistakes.swallows_errors)(*it));
    let message = "This handler takes any error and drops it, so a failure here leaves no trace.";
    let unexplained = swallowing.filter(|it| !is_explained(*it) && !it.is_in_test());
    let hits = gathered(unexplained.map(|it| edit.hit(it.line(), message)));
    let is_precedent = |it: Node| {
        (edit.language.mistakes.swallows_errors)(it) && !edit.adds(it.line()) && !is_explained(it)
    };
    let has_one = |path: &str, text: &str| {
        let lines: Vec<&str> = text.lines().collect();
        let is_bare = |node: Node| {
            let mut near =
                lines.iter().take(node.last_line() + 1).skip(node.line().saturating_sub(2));
            (edit.language.mistakes.swallows_errors)(node)
                && !near.any(|it| it.contains(edit.language.syntax.line_comment))
        };
        Model::whole(path, text).is_some_and(|it| it.nodes().any(is_bare))
    };
    if !hits.is_empty() && edit.is_habit(edit.whole().nodes().any(is_precedent), has_one) {
        return hits.into_iter().map(|it| it.graded(Severity::Low)).collect();
    }
    hits
}
