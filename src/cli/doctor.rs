//! `jarvis doctor`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::triggers::install::doctor::{self, Check, Health};
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct Report {
    healthy: bool,
    doctor: Vec<Check>,
}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    let doctor = doctor::examine(cx);
    let healthy = doctor.iter().all(|check| check.status != Health::Fault);
    ui.show(&Report { healthy, doctor })?;
    Ok(if healthy { Exit::Passed } else { Exit::Failed })
}

impl View for Report {
    fn render(&self, page: &mut Page) {
        for check in &self.doctor {
            let status = match check.status {
                Health::Ok => (GOOD, "ok       "),
                Health::Warning => (WARN, "warning  "),
                Health::Fault => (BAD, "fault    "),
            };
            page.parts(&[status, (STRONG, &format!("{:8}", check.name)), (PLAIN, &check.message)]);
            if let Some(fix) = &check.fix {
                page.parts(&[(DIM, &format!("{:17}fix: ", "")), (PLAIN, fix)]);
            }
        }
    }
}
