//! `jarvis health`.

use anyhow::Result;
use serde::Serialize;

use crate::clock::{self, Span};
use crate::context::Context;
use crate::monitor::checks::{Check, Condition};
use crate::monitor::chronic;
use crate::monitor::health::{self, Fixing, Report};
use crate::outcome::{Exit, problem};
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    /// Only these checks: a service's name, disk, hooks, timer or model
    #[arg(value_name = "CHECK")]
    checks: Vec<String>,
    /// Run the fix command of each service that is down, then probe again
    #[arg(long)]
    fix: bool,
    /// File a note on the named checks; it is shown with them until they recover
    #[arg(long, value_name = "TEXT", requires = "checks")]
    note: Option<String>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let fixing = if args.fix { Fixing::Always } else { Fixing::Never };
    let Args { checks, note, .. } = args;
    let mut report = health::examine(cx, &checks, fixing)?;
    if let Some(note) = note {
        if !report.health.iter().any(Check::is_unwell) {
            return Err(problem(
                format!("{} is well, so the note was not filed", checks.join(", ")),
                "a note goes on a check that warns or fails",
            ));
        }
        for check in report.health.iter_mut().filter(|check| check.is_unwell()) {
            chronic::file_note(cx.journal()?, check, &note)?;
        }
    }
    let healthy = report.health.iter().all(|check| check.status != Condition::Fail);
    ui.show(&Verdict { healthy, report })?;
    Ok(if healthy { Exit::Passed } else { Exit::Failed })
}

#[derive(Serialize)]
struct Verdict {
    healthy: bool,
    #[serde(flatten)]
    report: Report,
}

impl View for Verdict {
    fn render(&self, page: &mut Page) {
        for fix in &self.report.fixes {
            let style = if fix.succeeded { PLAIN } else { BAD };
            page.styled(style, format!("The fix for {} {}.", fix.service, fix.detail));
        }
        page.table(self.report.health.iter().flat_map(|check| {
            let (style, word) = match check.status {
                Condition::Off => (DIM, "off"),
                Condition::Ok => (GOOD, "ok"),
                Condition::Warn => (WARN, "warn"),
                Condition::Fail => (BAD, "FAIL"),
            };
            let first =
                [(style, word.into()), (STRONG, check.name.clone()), (PLAIN, check.detail.clone())];
            let further = |text| [(PLAIN, String::new()), (PLAIN, String::new()), (DIM, text)];
            std::iter::once(first).chain(background(check).map(further))
        }));
    }
}

fn background(check: &Check) -> impl Iterator<Item = String> {
    let chronic = check.since.filter(|since| clock::now() - *since >= Span::minutes(1));
    let since = chronic.map(|since| {
        let lasted = (clock::now() - since).roughly();
        format!("since {} ({lasted})", since.local().format("%Y-%m-%d %H:%M"))
    });
    let fix = check.fix.as_ref().map(|fix| format!("fix: {fix}"));
    since.into_iter().chain(check.filed.clone()).chain(fix)
}
