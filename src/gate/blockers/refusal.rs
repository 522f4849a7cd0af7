//! What a person reads when the review stands against a push or a merge.

use crate::finding::{Report, Verdict};
use crate::ui::{Page, frame};

/// Puts the findings on a page, with what to do about them. `subject` is "this merge" or the like.
pub fn render(page: &mut Page, subject: &str, report: &Report) {
    frame::findings(page, subject, &report.findings);
    frame::gaps(page, report);
    ways_out(page, report);
}

/// What a person can do about a review that blocks.
pub fn ways_out(page: &mut Page, report: &Report) {
    if report.verdict() == Verdict::Error {
        page.line("A blocking check could not run. Fix it, or name it in SKIP.");
    }
    if report.verdict() != Verdict::Block {
        return;
    }
    if report.findings.iter().any(|it| it.blocking && it.rule == "secret") {
        page.line("A secret stays in history until the commit that added it is rewritten.");
    }
    page.line("The ways out:");
    frame::ways_out(page, &report.findings);
}
