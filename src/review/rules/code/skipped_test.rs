//! A test that used to run and is now switched off.

use super::edit::Edit;
use super::gathered;
use crate::finding::Severity;
use crate::lang::{Edited, Mark, MarkKind};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "skipped-test",
    summary: "A test that ran before and is now skipped",
    explanation: "Finds an unconditional skip put on an existing test: `.skip` and `xit`, \
        `@pytest.mark.skip` and `@unittest.skip`, `#[ignore]`, `t.Skip`, `@Disabled` and `@Ignore`, \
        and `skip` in Ruby and Bats. A skip under a condition or with a comment, and a new test that starts out skipped, \
        are left alone. Restore the test, or dismiss the finding if the skip is meant to stay.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let report = |Mark { text: mark, node, test }| {
        let ran = (test.line()..=test.last_line()).filter(|line| !edit.file.adds(*line)).count();
        // A test of one line has no untouched line to show that it was there.
        let rest = test.text().strip_prefix(mark).filter(|_| test.line() == test.last_line());
        let was_there =
            ran * 2 > test.last_line() - test.line() || rest.is_some_and(|it| edit.removes(it));
        // A comment beside the mark says that it is meant.
        let is_explained =
            edit.line(node.line()).contains(&format!(" {} ", edit.language.syntax.line_comment));
        (was_there && !is_explained && test.is_in_test() && !edit.removes(mark)).then(|| {
            edit.hit(node.line(), format!("`{mark}` switches off a test that ran before."))
        })
    };
    let marks = edit.model.marks(MarkKind::Skip).filter(|it| edit.introduces(it.node.line()));
    gathered(marks.filter_map(report))
}
