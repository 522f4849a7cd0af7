//! `jarvis dismiss`.

use anyhow::Result;
use serde::Serialize;

use crate::config::PROJECT_FILE;
use crate::context::Context;
use crate::finding::Finding;
use crate::journal::findings::FindingState;
use crate::outcome::{Exit, problem};
use crate::review::dismissal;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    which: Which,
    /// Why, for the journal or for the team
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Write it into jarvis.toml, for the whole team and for CI; needs --reason
    #[arg(long)]
    shared: bool,
    /// Open a dismissed finding again
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Which {
    /// The id of a finding, or enough of its start to tell it apart
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Every open finding of this rule or linter
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Every open finding
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Dismissed {
    dismiss: Vec<Finding>,
    undone: bool,
    shared: bool,
}

pub fn run(cx: &Context, ui: Ui, Args { which, reason, shared, undo }: Args) -> Result<Exit> {
    if !undo {
        dismissal::require_person()?;
    }
    let reason = reason.map(|reason| crate::secrets::redact(reason.trim()).into_owned());
    let reason = reason.filter(|reason| !reason.is_empty());
    if shared && !undo && reason.is_none() {
        return Err(problem(
            "a shared dismissal needs a reason",
            "add --reason TEXT, for whoever reviews the change",
        ));
    }
    let findings = chosen(cx, &which, undo, shared)?;
    match reason.as_deref() {
        _ if undo => dismissal::undo(cx, &findings, shared)?,
        Some(reason) if shared => dismissal::share(cx, &findings, reason)?,
        reason => dismissal::dismiss_here(cx, &findings, reason)?,
    }
    ui.show(&Dismissed { dismiss: findings, undone: undo, shared })?;
    Ok(Exit::Passed)
}

fn chosen(cx: &Context, which: &Which, undo: bool, shared: bool) -> Result<Vec<Finding>> {
    if !which.all && which.rule.is_none() {
        return which.ids.iter().map(|id| dismissal::find(cx, id)).collect();
    }
    which.rule.iter().try_for_each(|rule| dismissal::require_rule(cx, rule))?;
    let mut findings = match (undo, shared) {
        (true, true) => dismissal::shared(cx)?,
        (true, false) => dismissal::in_state(cx, FindingState::Dismissed)?,
        (false, _) => dismissal::in_state(cx, FindingState::Open)?,
    };
    findings.retain(|it| which.rule.as_ref().is_none_or(|rule| *rule == it.rule));
    Ok(findings)
}

impl View for Dismissed {
    fn render(&self, page: &mut Page) {
        let verb = if self.undone { "reopened" } else { "dismissed" };
        for finding in &self.dismiss {
            page.line(format!("{verb} {}: {} at {}", finding.id, finding.rule, finding.place()));
        }
        if self.dismiss.is_empty() {
            page.line(format!("nothing was {verb}: there is no such finding"));
        } else if self.shared {
            page.line(format!("commit {PROJECT_FILE}, so that it counts in pushes, merges and CI"));
        }
    }
}
