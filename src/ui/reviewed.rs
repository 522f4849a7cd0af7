//! A review's result, as every command that makes one prints it.

use serde::Serialize;

use super::{BAD, DIM, GOOD, PLAIN, Page, View, WARN, frame};
use crate::finding::{Report, SkipKind, Verdict};
use crate::text::count;

#[derive(Serialize)]
pub struct Reviewed {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    subject: String,
}

impl Reviewed {
    pub fn new(subject: String, mut report: Report) -> Self {
        report.cap();
        Self { verdict: report.verdict(), report, subject }
    }

    /// What was reviewed, and how much was found.
    pub fn totals(&self) -> String {
        let Report { findings, past_cap, coverage, .. } = &self.report;
        let (files, findings) =
            (count(coverage.reviewed, "file"), count(findings.len() + past_cap.len(), "finding"));
        format!("{}, {files} reviewed, {findings}", self.subject)
    }

    /// All but the line with the verdict.
    pub fn render_details(&self, page: &mut Page) {
        self.render_findings(page);
        self.render_skips(page, SkipKind::LeftOut);
        self.render_gaps(page);
    }

    pub fn render_findings(&self, page: &mut Page) {
        frame::all_findings(page, &self.subject, &self.report.findings);
        self.report.remarks.iter().for_each(|remark| page.line(remark));
    }

    fn render_skips(&self, page: &mut Page, kind: SkipKind) {
        const MOST_SKIPS: usize = 10;
        let (style, suffix) =
            if kind == SkipKind::LeftOut { (DIM, "") } else { (WARN, " (incomplete)") };
        let mut skips = self.report.coverage.skipped.iter().filter(|it| it.kind == kind);
        for skipped in skips.by_ref().take(MOST_SKIPS) {
            page.styled(style, format!("skipped {}: {}{suffix}", skipped.path, skipped.reason));
        }
        if let more @ 1.. = skips.count() {
            page.styled(style, format!("skipped {more} more{suffix}; --json lists them"));
        }
    }

    /// What should have been checked and was not.
    pub fn render_gaps(&self, page: &mut Page) {
        let Report { coverage, errors, .. } = &self.report;
        self.render_skips(page, SkipKind::Incomplete);
        if !coverage.skipped_rules.is_empty() {
            page.styled(
                WARN,
                format!("named in SKIP, so not checked: {}", coverage.skipped_rules.join(", ")),
            );
        }
        for error in errors {
            page.parts(&[(BAD, "error: "), (PLAIN, error)]);
        }
    }

    pub fn render_verdict(&self, page: &mut Page) {
        let coverage = &self.report.coverage;
        if self.verdict == Verdict::Skipped && coverage.reviewed == 0 {
            let why =
                if coverage.skipped.is_empty() { "no changes" } else { "every file was skipped" };
            return page.line(format!("nothing to review in {}: {why}", self.subject));
        }
        let style = match self.verdict {
            Verdict::Pass => GOOD,
            Verdict::Warn | Verdict::Skipped => WARN,
            Verdict::Block | Verdict::Error => BAD,
        };
        page.parts(&[(style, self.verdict.name()), (PLAIN, &format!(": {}", self.totals()))]);
    }
}

impl View for Reviewed {
    fn render(&self, page: &mut Page) {
        self.render_details(page);
        self.render_verdict(page);
    }
}
