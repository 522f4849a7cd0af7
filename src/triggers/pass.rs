//! What `check` and `tick --once` made of a change: one verdict, for a person and for a CI service.

use serde::Serialize;

use crate::config::PROJECT_FILE;
use crate::config::dismissed::Dismissals;
use crate::finding::{Report, Verdict};
use crate::gate::GateReport;
use crate::gate::messages::{self, Flagged, Kind};
use crate::outcome::Exit;
use crate::ui::formats::{Level, Notice};
use crate::ui::reviewed::Reviewed;
use crate::ui::{BAD, DIM, PLAIN, Page, View, WARN};

/// More of these would scroll the findings away.
const MOST_COMMITS: usize = 25;

#[derive(Serialize)]
pub struct Pass {
    /// Its verdict is that of the whole pass.
    #[serde(flatten)]
    pub review: Reviewed,
    pub gate: Option<GateReport>,
    #[serde(flatten)]
    pub range: RangeFacts,
}

/// What is known of a range of commits, beyond its files' content.
#[derive(Default, Serialize)]
pub struct RangeFacts {
    /// A remark, if the range changes the policy.
    #[serde(rename = "policy_changed", serialize_with = "is_some")]
    pub policy_change: Option<String>,
    pub commits: Vec<Flagged>,
    /// The shared dismissals that it adds.
    pub dismissed: Dismissals,
    /// The files in which it conflicts with its target.
    pub conflicts: Vec<String>,
}

#[expect(clippy::ref_option, reason = "serde passes a reference to the field")]
fn is_some<S: serde::Serializer>(it: &Option<String>, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bool(it.is_some())
}

impl Pass {
    pub fn new(subject: &str, report: Report, gate: Option<GateReport>, range: RangeFacts) -> Self {
        let summary = gate.as_ref().map(|gate| format!(" (gates: {})", gate.summary()));
        let mut review = Reviewed::new(subject.to_owned() + &summary.unwrap_or_default(), report);
        let others = [
            gate.as_ref().map_or(Exit::Passed, GateReport::exit),
            if range.commits.iter().any(|it| it.blocking) { Exit::Failed } else { Exit::Passed },
            if range.conflicts.is_empty() { Exit::Passed } else { Exit::Undecided },
        ];
        let others = others.into_iter().max().unwrap_or(Exit::Passed);
        let is_gated = gate.as_ref().is_some_and(|it| !it.gates.is_empty() && it.is_satisfied());
        if others > review.verdict.exit() {
            review.verdict = if others == Exit::Failed { Verdict::Block } else { Verdict::Error };
        } else if review.verdict.exit() == Exit::Passed && !range.commits.is_empty() {
            review.verdict = Verdict::Warn;
        } else if is_gated && others == Exit::Passed && review.report.is_empty() {
            review.verdict = Verdict::Pass;
        }
        Self { review, gate, range }
    }

    pub fn exit(&self) -> Exit {
        self.review.verdict.exit()
    }

    /// All that a CI service should show and that is no finding, the gates first.
    pub fn notices(&self) -> Vec<Notice> {
        let RangeFacts { policy_change, commits, dismissed, conflicts } = &self.range;
        let mut notices: Vec<Notice> = self.gate.iter().flat_map(GateReport::notices).collect();
        notices.extend(conflicts.iter().map(|path| Notice {
            path: Some(path.clone()),
            ..Notice::new(Level::Error, "merge", format!("{path} conflicts with the target."))
        }));
        notices.extend(commits.iter().map(
            |Flagged { commit, subject, blocking, message, .. }| {
                let level = if *blocking { Level::Error } else { Level::Warning };
                let message = format!("Commit {} ({subject}): {message}.", commit.short());
                Notice::new(level, messages::ID, message)
            },
        ));
        notices.extend(dismissed.iter().map(|(id, it)| Notice {
            path: Some(PROJECT_FILE.to_owned()),
            ..Notice::new(Level::Warning, "dismissal", format!("This change dismisses {id}: {it}"))
        }));
        notices.extend(policy_change.iter().map(|it| Notice::new(Level::Note, "", it.clone())));
        notices
    }

    /// All but the line with the verdict.
    pub fn render_details(&self, page: &mut Page) {
        if let Some(gate) = &self.gate {
            gate.render(page);
        }
        self.review.render_details(page);
        self.range.render(page);
    }
}

impl RangeFacts {
    pub fn render(&self, page: &mut Page) {
        for (id, dismissal) in &self.dismissed {
            page.parts(&[(WARN, "this change dismisses "), (PLAIN, &format!("{id} {dismissal}"))]);
        }
        let mut commits: Vec<&Flagged> = self.commits.iter().collect();
        commits.sort_by_key(|it| !it.blocking);
        for Flagged { commit, subject, blocking, message, .. } in commits.iter().take(MOST_COMMITS)
        {
            let name = format!("commit {} ", commit.short());
            page.parts(&[(if *blocking { BAD } else { WARN }, &name), (PLAIN, subject)]);
            page.line(format!("  {message}"));
        }
        if let more @ 1.. = commits.len().saturating_sub(MOST_COMMITS) {
            page.line(format!("and {more} more commits; --json lists them"));
        }
        if commits.iter().any(|it| it.kind == Kind::Fixup) {
            page.styled(DIM, "`git rebase -i --autosquash` folds and rewords commits");
        } else if commits.iter().any(|it| it.blocking) {
            page.styled(DIM, "`git commit --amend` and `git rebase -i` reword commits");
        }
    }
}

impl View for Pass {
    fn render(&self, page: &mut Page) {
        self.render_details(page);
        self.review.render_verdict(page);
    }
}
