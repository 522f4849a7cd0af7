//! `jarvis process`.

use anyhow::Result;

use crate::context::Context;
use crate::notes::{self, process::Tally};
use crate::outcome::Exit;
use crate::triggers::worker;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    /// Say what would become of each document, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Only those routed to this role
    #[arg(long)]
    role: Option<String>,
}

pub fn run(cx: &Context, ui: Ui, Args { dry_run, role }: Args) -> Result<Exit> {
    notes::check_role(cx, "process")?;
    notes::check_routed(cx, role.as_deref())?;
    worker::review_pending_commits(cx)?;
    let tally = notes::process::run(cx, role.as_deref(), dry_run)?;
    ui.show(&tally)?;
    Ok(if tally.errors == 0 { Exit::Passed } else { Exit::Undecided })
}

impl View for Tally {
    fn render(&self, page: &mut Page) {
        page.table(self.documents.iter().map(|it| {
            let style = match it.status {
                "error" => BAD,
                "needs-attention" => WARN,
                _ => GOOD,
            };
            [(style, it.status.to_owned()), (PLAIN, it.path.clone()), (DIM, it.notes.clone())]
        }));
        let Self { processed, auto_approved, role_reviewed, escalated, errors, .. } = self;
        page.line(format!(
            "{}processed {processed}: auto_approved {auto_approved}, role_reviewed {role_reviewed}, escalated {escalated}; errors {errors}",
            if self.dry_run { "dry run; would have " } else { "" }
        ));
    }
}
