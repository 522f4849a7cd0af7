//! A test marked to run alone, which silences all the others.

use super::edit::Edit;
use crate::finding::Severity;
use crate::lang::{Edited, Mark, MarkKind};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "focused-test",
    summary: "A test marked to run alone",
    explanation: "Finds `.only`, `fit` and `fdescribe` in JavaScript, `fit`, `:focus` and \
        `focus: true` in Ruby, `FIt` and the like in Go, and `mark.only` or `mark.focus` in Python. \
        With one of these the suite passes while its other tests never run. Remove the mark.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let report = |Mark { text, node, .. }| {
        edit.hit(node.line(), format!("`{text}` focuses this test, so the others do not run."))
    };
    let marks = edit.model.marks(MarkKind::Focus).filter(|it| edit.introduces(it.node.line()));
    let mut hits: Vec<Hit> = marks.map(report).collect();
    hits.dedup_by_key(|hit| hit.line);
    hits
}
