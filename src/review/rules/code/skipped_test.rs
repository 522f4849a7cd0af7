//! A test that used to run and is now switched off.

use super::calls::Call;
use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::review::languages::definitions::FUNCTIONS;
use crate::review::languages::words::listed;
use crate::review::languages::{Language, Node};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "skipped-test",
    summary: "A test that ran before and is now skipped",
    explanation: "Finds an unconditional skip put on an existing test: `.skip` and `xit`, \
        `@pytest.mark.skip` and `@unittest.skip`, `#[ignore]`, `t.Skip`, `@Disabled` and `@Ignore`, \
        and `skip` in Ruby and Bats. A skip under a condition, and a new test that starts out skipped, \
        are left alone. Restore the test, or dismiss the finding if the skip is meant to stay.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let report = |node: Node| {
        let (mark, test) = skip(edit, node)?;
        let ran = (test.line()..=test.last_line()).filter(|line| !edit.file.adds(*line)).count();
        // A test of one line has no untouched line to show that it was there.
        let rest = test.text().strip_prefix(mark).filter(|_| test.line() == test.last_line());
        let was_there =
            ran * 2 > test.last_line() - test.line() || rest.is_some_and(|it| edit.removes(it));
        (was_there && edit.in_test(test) && !edit.removes(mark)).then(|| {
            edit.hit(node.line(), format!("`{mark}` switches off a test that ran before."))
        })
    };
    gathered(edit.introduced().filter_map(report))
}

/// The mark and the test that it switches off.
fn skip<'a>(edit: &Edit, node: Node<'a>) -> Option<(&'a str, Node<'a>)> {
    let mark = node.text().split(['(', ' ']).next()?;
    match node.kind() {
        "decorator" if listed("@pytest.mark.skip @unittest.skip @skip", mark) => {
            Some((mark, node.parent()))
        }
        "annotation" | "marker_annotation" if listed("@Disabled @Ignore", mark) => {
            Some((mark, node.parent().parent()))
        }
        "attribute_item" if mark.starts_with("#[ignore") => {
            Some(("#[ignore]", node.following().find(|it| it.kind() == "function_item")?))
        }
        "identifier"
            if edit.language == Language::Ruby && mark == "skip" && node.role().is_empty() =>
        {
            Some((mark, unconditionally_in(node)?))
        }
        _ => {
            let call = Call::at(edit.language, node)?;
            let wrappers = "it.skip test.skip describe.skip context.skip suite.skip test.describe.skip \
                test.fixme xit xtest xdescribe xcontext xscenario XIt XDescribe PIt PDescribe";
            let statements = "t.Skip t.Skipf t.SkipNow pytest.skip self.skipTest this.skip skip";
            if listed(wrappers, call.callee) {
                let titled =
                    call.arguments().first().is_some_and(|it| it.kind().contains("string"));
                titled.then_some((call.callee, node))
            } else {
                listed(statements, call.callee).then_some((call.callee, unconditionally_in(node)?))
            }
        }
    }
}

/// The function or block that always runs this statement.
fn unconditionally_in(statement: Node) -> Option<Node> {
    let plain = [
        "expression_statement",
        "block",
        "statement_block",
        "statement_list",
        "body_statement",
        "compound_statement",
    ];
    let holder = statement.ancestors().find(|it| !it.is(&plain))?;
    (holder.is(FUNCTIONS) || holder.kind() == "do_block").then_some(holder)
}
