//! What `check` found, and how that reads.

use serde::Serialize;

use crate::finding::Finding;
use crate::gate::{GateReport, blockers};
use crate::git::Oid;
use crate::outcome::Exit;
use crate::text::{count, shell_quote};
use crate::triggers::pass::Pass;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, View, WARN};

#[derive(Serialize)]
pub struct Checked {
    #[serde(flatten)]
    pub pass: Pass,
    pub(super) from: String,
    pub(super) into: String,
    /// Where the target's tip was read, such as `origin/main`.
    pub(super) target: String,
    pub(super) base: Oid,
    pub(super) tip: Oid,
    /// How many commits the target lacks.
    pub(super) ahead: usize,
    pub(super) merges_cleanly: bool,
    /// The files whose uncommitted changes were left out.
    pub(super) uncommitted: Vec<String>,
    /// The blocking findings that only this clone has dismissed.
    pub(super) unshared: Vec<Finding>,
    /// How many of the commits are on the local branch of the target's name.
    #[serde(skip)]
    pub(super) landed_here: usize,
}

impl Checked {
    /// Whether the branch is ready, and why not.
    pub(super) fn render_answer(&self, page: &mut Page) {
        let Self { from, target, pass, .. } = self;
        let (report, range) = (&pass.review.report, &pass.range);
        let blocking = report.findings.iter().chain(&report.past_cap).filter(|it| it.blocking);
        let (blocking, worded) =
            (blocking.count(), range.commits.iter().filter(|it| it.blocking).count());
        let gate = pass.gate.as_ref().filter(|it| it.exit() != Exit::Passed);
        let reasons = [
            (blocking > 0).then(|| count(blocking, "blocking finding")),
            (worded > 0).then(|| format!("{} to reword", count(worded, "commit"))),
            (!self.merges_cleanly).then(|| count(range.conflicts.len(), "conflict")),
            gate.map(GateReport::summary),
            (!report.errors.is_empty()).then(|| "the review could not finish".to_owned()),
        ];
        let reasons: Vec<String> = reasons.into_iter().flatten().collect();
        for finding @ Finding { id, rule, .. } in &self.unshared {
            let place = finding.place();
            page.parts(&[
                (WARN, "dismissed only in this clone: "),
                (PLAIN, &format!("{id} {rule} at {place}")),
            ]);
            page.styled(
                DIM,
                format!("  `jarvis dismiss {id} --shared --reason TEXT` makes it count in CI"),
            );
        }
        let tolerated = pass.gate.as_ref().filter(|it| it.notices().next().is_some());
        let caveats = [
            (!range.commits.is_empty())
                .then(|| format!("has {}", count(range.commits.len(), "unfinished commit"))),
            tolerated.map(GateReport::summary),
            (!self.unshared.is_empty()).then(|| "CI will not know your dismissals".to_owned()),
            (!report.is_complete()).then(|| "was not fully reviewed".to_owned()),
        ];
        let caveats: Vec<String> = caveats.into_iter().flatten().collect();
        if !reasons.is_empty() {
            page.styled(BAD, format!("{from} is not ready for {target}: {}", reasons.join("; ")));
        } else if self.ahead == 0 {
            page.line(format!("{target} already has all of {from}"));
        } else if caveats.is_empty() {
            page.styled(GOOD, format!("{from} is ready for {target}"));
        } else {
            page.styled(WARN, format!("{from} is ready for {target}, but {}", caveats.join("; ")));
        }
    }
}

impl View for Checked {
    fn render(&self, page: &mut Page) {
        let Self { from, target, pass, uncommitted, .. } = self;
        let size = format!(" at {}: {}", self.base.short(), count(self.ahead, "commit"));
        page.parts(&[
            (DIM, "jarvis: "),
            (STRONG, &format!("{from} into {target}")),
            (PLAIN, &size),
        ]);
        if self.landed_here > 0 {
            let (landed, into) = (self.landed_here, &self.into);
            page.styled(
                DIM,
                format!(
                    "your own {into} has {landed} of them; --into heads/{into} leaves those out"
                ),
            );
        }
        pass.render_details(page);
        blockers::ways_out(page, &pass.review.report);
        if !self.merges_cleanly {
            page.styled(BAD, format!("it conflicts with {target}, so no gate ran:"));
            pass.range.conflicts.iter().for_each(|path| page.line(format!("  {path}")));
            let target = shell_quote(target);
            page.line(format!("resolve that with `git merge {target}` or `git rebase {target}`"));
        } else if self.ahead > 0 {
            page.line(format!("it merges cleanly into {target}"));
        }
        if let Some(first) = uncommitted.first() {
            let files = count(uncommitted.len(), "file");
            let which = if uncommitted.len() > 1 { "such as " } else { "" };
            page.styled(WARN, format!("uncommitted work was left out: {files} ({which}{first})"));
        }
        pass.review.render_verdict(page);
        self.render_answer(page);
    }
}
