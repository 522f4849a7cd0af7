//! A test marked to run alone, which silences all the others.

use super::calls::Call;
use super::edit::Edit;
use crate::finding::Severity;
use crate::review::languages::words::listed;
use crate::review::languages::{Language, Node, is_test_path};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "focused-test",
    summary: "A test marked to run alone",
    explanation: "Finds `.only`, `fit` and `fdescribe` in JavaScript, `fit`, `:focus` and \
        `focus: true` in Ruby, `FIt` and its kin in Go, and `mark.only` or `mark.focus` in Python. \
        With one of these the suite passes while its other tests never run. Remove the mark.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let report = |node: Node| {
        let mark = mark(edit, node)?;
        Some(
            edit.hit(node.line(), format!("`{mark}` focuses this test, so the others do not run.")),
        )
    };
    let mut hits: Vec<Hit> = edit.introduced().filter_map(report).collect();
    hits.dedup_by_key(|hit| hit.line);
    hits
}

fn mark<'a>(edit: &Edit, node: Node<'a>) -> Option<&'a str> {
    if node.kind() == "decorator" {
        return matches!(node.text(), "@pytest.mark.only" | "@pytest.mark.focus")
            .then(|| node.text());
    }
    let call = Call::at(edit.language, node)?;
    let titled = || {
        is_test_path(&edit.file.path)
            && call.arguments().first().is_some_and(|it| it.kind().contains("string"))
    };
    let focused = match edit.language {
        Language::JavaScript => {
            let mut parts = call.callee.split('.');
            parts.next().is_some_and(|it| listed("it test describe context suite specify Deno", it))
                && !call.callee.contains('(')
                && parts.any(|it| it == "only")
                || listed("fit fdescribe", call.callee) && titled()
        }
        Language::Ruby if listed("it describe context specify scenario feature", call.name()) => {
            let mut tags = call.arguments().into_iter().skip(1).map(Node::text);
            return tags.find(|tag| matches!(*tag, ":focus" | "focus: true" | ":focus => true"));
        }
        Language::Ruby => {
            listed("fit fdescribe fcontext fscenario", call.callee) && node.field("block").is_some()
        }
        Language::Go => {
            listed("FIt FDescribe FContext FWhen FEntry FDescribeTable FocusConvey", call.name())
                && titled()
        }
        _ => false,
    };
    focused.then_some(call.callee)
}
