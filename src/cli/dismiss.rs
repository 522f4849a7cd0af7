//! `jarvis dismiss`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::finding::Finding;
use crate::journal::findings::FindingState;
use crate::outcome::Exit;
use crate::review::ledger;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// The id of a finding, or enough of its start to tell it apart
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Why, for the journal
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Open a dismissed finding again
    #[arg(long, conflicts_with = "reason")]
    undo: bool,
}

#[derive(Serialize)]
struct Dismissed {
    dismiss: Vec<Finding>,
    undone: bool,
}

pub fn run(cx: &Context, ui: Ui, Args { ids, reason, undo }: Args) -> Result<Exit> {
    let journal = cx.journal()?;
    let findings = ids.iter().map(|id| ledger::find(journal, id)).collect::<Result<Vec<_>>>()?;
    let reason = reason.map(|reason| crate::secrets::redact(&reason).into_owned());
    for finding in &findings {
        if undo {
            journal.set_finding_state(&finding.id, FindingState::Open)?;
        } else {
            ledger::dismiss(journal, finding, reason.as_deref())?;
        }
    }
    ui.show(&Dismissed { dismiss: findings, undone: undo })?;
    Ok(Exit::Passed)
}

impl View for Dismissed {
    fn render(&self, page: &mut Page) {
        let verb = if self.undone { "reopened" } else { "dismissed" };
        for finding in &self.dismiss {
            page.line(format!("{verb} {}: {} at {}", finding.id, finding.rule, finding.place()));
        }
    }
}
