//! `jarvis reviews`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::notes::queue::{self, Class, Pending};
use crate::outcome::Exit;
use crate::triggers::worker;
use crate::ui::{DIM, PLAIN, Page, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    /// Only those routed to this role
    #[arg(long)]
    role: Option<String>,
}

#[derive(Serialize)]
struct Listing {
    reviews: Vec<Pending>,
}

pub fn run(cx: &Context, ui: Ui, Args { role }: Args) -> Result<Exit> {
    crate::notes::check_routed(cx, role.as_deref())?;
    worker::review_pending_commits(cx)?;
    let mut reviews = queue::pending(cx, &cx.repo.status()?)?;
    reviews.retain(|document| role.as_ref().is_none_or(|role| *role == document.role));
    ui.show(&Listing { reviews })?;
    Ok(Exit::Passed)
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        if self.reviews.is_empty() {
            page.line("no document awaits review");
        }
        page.table(self.reviews.iter().map(|it| {
            let style = if it.class == Class::Escalate { WARN } else { PLAIN };
            let why = if it.faults.is_empty() { it.reason.clone() } else { it.faults.join("; ") };
            [
                (style, it.class.name().to_owned()),
                (PLAIN, it.role.clone()),
                (PLAIN, it.path.clone()),
                (DIM, why),
            ]
        }));
    }
}
