//! `jarvis findings`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::finding::Report;
use crate::journal::findings::{FindingState, Stored};
use crate::outcome::Exit;
use crate::review::ledger;
use crate::ui::{self, DIM, PLAIN, Page, Ui, View, frame};

#[derive(clap::Args)]
pub struct Args {
    /// Also list those that were fixed or dismissed
    #[arg(long)]
    all: bool,
    /// Only those of this rule
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    findings: Vec<Stored>,
}

pub fn run(cx: &Context, ui: Ui, Args { all, rule }: Args) -> Result<Exit> {
    let journal = cx.journal()?;
    ledger::refresh(cx)
        .unwrap_or_else(|error| ui::warn_of("some of these may be fixed already", &error));
    let mut findings = journal.findings(FindingState::Open)?;
    if all {
        findings.extend(journal.findings(FindingState::Dismissed)?);
        findings.extend(journal.findings(FindingState::Fixed)?);
    }
    // The journal only closes what the team has dismissed, since the file may change again.
    for stored in findings.iter_mut().filter(|it| cx.config_or_default().dismisses(&it.finding)) {
        stored.state = FindingState::Dismissed;
    }
    findings.retain(|it| rule.as_ref().is_none_or(|rule| *rule == it.finding.rule));
    ledger::name_branches(cx, &mut findings)
        .unwrap_or_else(|error| ui::warn_of("some of these may be on other branches", &error));
    let listing = Listing { findings };
    // A program that reads the JSON is no reason to keep a finding from the person.
    if !ui.json {
        let _ = ledger::mark_shown(journal, &listing.open().findings);
    }
    ui.show(&listing)?;
    Ok(Exit::Passed)
}

impl Listing {
    fn open(&self) -> Report {
        let open = self.findings.iter().filter(|it| it.state == FindingState::Open);
        let mut report =
            Report { findings: open.map(|it| it.finding.clone()).collect(), ..Report::default() };
        report.sort();
        report
    }
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        let open = self.open().findings;
        frame::all_findings(page, "open", &open);
        if open.is_empty() {
            page.line("no open findings");
        }
        page.table(self.findings.iter().filter(|it| it.state != FindingState::Open).map(|it| {
            let state = if it.state == FindingState::Fixed { "fixed" } else { "dismissed" };
            let finding = &it.finding;
            let branch = finding.branch.as_ref().map(|name| format!(" on branch {name}"));
            [
                (DIM, finding.id.clone()),
                (PLAIN, state.to_owned()),
                (PLAIN, finding.rule.clone()),
                (PLAIN, finding.place().to_string() + &branch.unwrap_or_default()),
            ]
        }));
    }
}
