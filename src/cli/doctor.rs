//! `jarvis doctor`.

use anyhow::Result;
use serde::{Serialize, Serializer};

use crate::context::Context;
use crate::monitor::check::{self, Check, Condition};
use crate::outcome::Exit;
use crate::setup::doctor;
use crate::ui::{Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {}

#[derive(Serialize)]
struct Diagnosis {
    healthy: bool,
    #[serde(serialize_with = "as_rows")]
    doctor: Vec<Check>,
}

/// A check in this command's JSON, whose keys and words differ from those of `health`.
#[derive(Serialize)]
struct Row<'a> {
    name: &'a str,
    status: &'static str,
    message: &'a str,
    fix: Option<&'a str>,
}

pub fn run(cx: &Context, ui: Ui, _args: Args) -> Result<Exit> {
    let doctor = doctor::examine(cx);
    let healthy = doctor.iter().all(|check| check.status != Condition::Fail);
    ui.show(&Diagnosis { healthy, doctor })?;
    Ok(if healthy { Exit::Passed } else { Exit::Failed })
}

fn word(status: Condition) -> &'static str {
    match status {
        Condition::Off | Condition::Ok => "ok",
        Condition::Warn => "warning",
        Condition::Fail => "fault",
    }
}

fn as_rows<S: Serializer>(checks: &[Check], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(checks.iter().map(|it| Row {
        name: &it.name,
        status: word(it.status),
        message: &it.detail,
        fix: it.fix.as_deref(),
    }))
}

impl View for Diagnosis {
    fn render(&self, page: &mut Page) {
        check::render(page, &self.doctor, word);
    }
}
