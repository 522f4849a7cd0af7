//! Printing a review, or a whole pass, in the format that was asked for.

use anyhow::Result;

use crate::finding::Report;
use crate::outcome::Exit;
use crate::review::rules;
use crate::triggers::pass::Pass;
use crate::ui::formats::{self, Format, Notice};
use crate::ui::{self, Page, Ui, View, job_summary};

/// A review in a format that is meant for another program and is not jarvis's own JSON.
pub fn document(format: Format, report: &Report, notices: &[Notice]) -> Option<String> {
    let describe = |id: &str| rules::named(id).map(|rule| (rule.summary, rule.explanation));
    match format {
        Format::Sarif => Some(formats::sarif(report, notices, describe)),
        Format::Github => Some(formats::github(report, notices)),
        Format::Gitlab => Some(formats::gitlab(report, notices)),
        Format::Text | Format::Json => None,
    }
}

/// `view` is the command's own account of `pass`. Beside a document it goes to the log.
pub fn show_pass(ui: Ui, format: Format, view: &impl View, pass: &Pass) -> Result<Exit> {
    let notices = pass.notices();
    if let Some(document) = document(format, &pass.review.report, &notices) {
        let mut page = Page::default();
        view.render(&mut page);
        ui::aside(&page);
        ui::print_verbatim(&document);
    } else {
        ui.show(view)?;
    }
    let gates = pass.gate.iter().flat_map(crate::gate::GateReport::rows);
    job_summary::write(&pass.review, &gates.collect::<Vec<_>>(), &notices)
        .unwrap_or_else(|error| ui::warn_of("the job summary was not written", &error));
    Ok(pass.exit())
}
