//! `jarvis fix`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::review::fixes::{self, Outcome, Request};
use crate::text::count;
use crate::ui::{self, DIM, Page, Ui, View};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// The findings to fix [default: every fix that is certain]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
    /// Treat every file as changed
    #[arg(long)]
    all: bool,
    /// Print the diff, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Put back what the last fix changed
    #[arg(long, conflicts_with_all = ["ids", "all", "dry_run"])]
    undo: bool,
    /// Hand the findings, by default all that are open in HEAD, to the agent's loop
    #[arg(long, conflicts_with_all = ["all", "dry_run", "undo"])]
    agent: bool,
    /// With --agent: leave the loop to a detached worker, and return at once
    #[arg(long, requires = "agent")]
    background: bool,
}

#[derive(Serialize)]
struct Done {
    #[serde(flatten)]
    outcome: Outcome,
    undone: bool,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let Args { ids, all, dry_run, undo, agent, background } = args;
    cx.repo.work_tree()?;
    if agent {
        return super::loops::fix_findings(cx, ui, &ids, background);
    }
    let request = Request { ids, all, dry_run };
    let outcome = if undo {
        fixes::undo(cx)
    } else if !dry_run && fixes::is_by_model(cx, &request.ids) {
        fix_once_seen(cx, ui, request)
    } else {
        fixes::fix(cx, &request)
    }?;
    let exit = match (outcome.left_alone.is_empty(), outcome.errors.is_empty()) {
        (true, true) => Exit::Passed,
        (false, _) => Exit::Failed,
        (true, false) => Exit::Undecided,
    };
    ui.show(&Done { outcome, undone: undo })?;
    Ok(exit)
}

/// Nothing has checked what a model wrote, so a person sees it first.
fn fix_once_seen(cx: &Context, ui: Ui, request: Request) -> Result<Outcome> {
    let dry_run = Request { dry_run: true, ..request };
    let mut preview = fixes::fix(cx, &dry_run)?;
    if preview.fixed.is_empty() {
        return Ok(preview);
    }
    if ui.yes || ui.is_interactive() {
        let mut page = Page::default();
        page.diff(preview.diff.as_deref().unwrap_or_default());
        ui::aside(&page);
        if ui.confirm("Apply this fix, which a model wrote?") {
            return fixes::fix(cx, &Request { dry_run: false, ..dry_run });
        }
        preview.diff = Some(String::new());
    }
    preview.remarks.push("nothing was changed; add --yes to apply the model's fix".to_owned());
    Ok(preview)
}

impl View for Done {
    fn render(&self, page: &mut Page) {
        let Outcome { fixed, left_alone, errors, diff, .. } = &self.outcome;
        page.diff(diff.as_deref().unwrap_or_default());
        let verb = match diff {
            Some(_) => "would fix",
            None if self.undone => "restored",
            None => "fixed",
        };
        self.outcome.describe(page, verb);
        if fixed.is_empty() && left_alone.is_empty() && errors.is_empty() {
            page.line(if self.undone { "no fix to undo" } else { "nothing to fix" });
        } else if !fixed.is_empty() && diff.is_none() && !self.undone {
            let files = count(fixed.len(), "file");
            page.styled(DIM, format!("{files} changed; `jarvis fix --undo` takes it back"));
        }
    }
}
