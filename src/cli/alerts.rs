//! `jarvis alerts`.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::clock;
use crate::context::Context;
use crate::journal::Journal;
use crate::journal::alerts::{Alert, NewAlert, Priority};
use crate::journal::events::{EventType, Status};
use crate::outcome::{Exit, problem};
use crate::ui::{BAD, DIM, PLAIN, Page, Ui, View, WARN};
use crate::{digest, secrets};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

impl Args {
    /// Whether the command lists the open alerts, P0s among them.
    pub fn lists(&self) -> bool {
        self.action.is_none()
    }
}

#[derive(clap::Subcommand)]
enum Action {
    /// Close alerts. One whose cause remains comes back at its next check
    Resolve {
        /// An alert's id, or the key it was raised with
        #[arg(value_name = "ID", required_unless_present = "all")]
        ids: Vec<String>,
        /// Close every alert
        #[arg(long, conflicts_with = "ids")]
        all: bool,
    },
    /// Raise an alert from a script
    Raise(Raise),
}

#[derive(clap::Args)]
struct Raise {
    /// What is wrong
    #[arg(required = true)]
    message: Vec<String>,
    /// P0 (most urgent) to P3
    #[arg(long, short, default_value = "P2", value_name = "P")]
    priority: Priority,
    /// What to do about it
    #[arg(long, value_name = "TEXT")]
    fix: Option<String>,
    /// Names the cause: alerts with one key are one alert. By default, the message is the key
    #[arg(long)]
    key: Option<String>,
    /// Keep the priority where it is, however long the alert stays open
    #[arg(long)]
    steady: bool,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let journal = cx.journal()?;
    match args.action {
        None => {
            // A journal that cannot be written still lists what it has.
            let _ = journal.escalate();
            ui.show(&Listing { alerts: journal.alerts()?.into_iter().map(Aged::from).collect() })?;
        }
        Some(Action::Resolve { ids, all }) => ui.show(&resolve(journal, &ids, all)?)?,
        Some(Action::Raise(what)) => ui.show(&raise(journal, what)?)?,
    }
    Ok(Exit::Passed)
}

fn script_cause(key: &str) -> String {
    format!("script:{}", digest::short(16, [key.trim()]))
}

fn raise(journal: &Journal, what: Raise) -> Result<Raised> {
    let message = what.message.join(" ").trim().to_owned();
    if message.is_empty() {
        return Err(problem("the alert has no message", "say what is wrong, in quotes"));
    }
    let cause = script_cause(what.key.as_deref().unwrap_or(&message));
    let fix = what.fix.unwrap_or_else(|| {
        format!("when it is dealt with: jarvis alerts resolve {}", Alert::id_for(&cause))
    });
    let new = NewAlert { cause, priority: what.priority, message, fix, rises: !what.steady };
    journal.atomically(|| {
        let is_new = journal.raise(&new)?;
        let alert = journal.alert(&new.cause)?.ok_or_else(|| anyhow::anyhow!("it was not kept"))?;
        Ok(Raised { alert, new: is_new })
    })
}

fn resolve(journal: &Journal, ids: &[String], all: bool) -> Result<Resolved> {
    let mut resolved = journal.alerts()?;
    let names = |alert: &Alert, id: &String| {
        alert.id.eq_ignore_ascii_case(id.trim()) || [id, &script_cause(id)].contains(&&alert.cause)
    };
    if let Some(id) = ids.iter().find(|id| !resolved.iter().any(|alert| names(alert, id))) {
        let cause = format!("no open alert has the id \"{}\"", secrets::redact(id));
        return Err(problem(cause, "`jarvis alerts` lists the open ones"));
    }
    resolved.retain(|alert| all || ids.iter().any(|id| names(alert, id)));
    journal.atomically(|| {
        resolved.iter().try_for_each(|alert| {
            journal.resolve(&alert.cause)?;
            let details = json!({ "id": alert.id, "message": alert.message });
            journal.record(EventType::AlertResolved, Status::Ok, &details)
        })
    })?;
    Ok(Resolved { resolved })
}

#[derive(Serialize)]
struct Aged {
    #[serde(flatten)]
    alert: Alert,
    /// In seconds.
    age: u64,
}

impl From<Alert> for Aged {
    fn from(alert: Alert) -> Self {
        Self { age: (clock::now() - alert.raised_at).as_secs(), alert }
    }
}

#[derive(Serialize)]
struct Listing {
    alerts: Vec<Aged>,
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        if self.alerts.is_empty() {
            page.line("No open alerts.");
        }
        for Aged { alert, age } in &self.alerts {
            let style = match alert.priority {
                Priority::P0 | Priority::P1 => BAD,
                Priority::P2 => WARN,
                Priority::P3 => DIM,
            };
            let age = format!(" {:>4}  ", clock::Span::seconds(*age).roughly());
            let repeats =
                if alert.count > 1 { format!(" ×{}", alert.count) } else { String::new() };
            let indent = " ".repeat(17);
            let hang = |text: &str| text.replace('\n', &format!("\n{indent}"));
            page.parts(&[
                (DIM, &format!("{}  ", alert.id)),
                (style, &alert.priority.to_string()),
                (DIM, &age),
                (PLAIN, &hang(&alert.message)),
                (DIM, &repeats),
            ]);
            if !alert.fix.is_empty() {
                page.parts(&[(DIM, &format!("{indent}fix: ")), (PLAIN, &hang(&alert.fix))]);
            }
        }
    }
}

#[derive(Serialize)]
struct Raised {
    #[serde(flatten)]
    alert: Alert,
    new: bool,
}

impl View for Raised {
    fn render(&self, page: &mut Page) {
        let Alert { id, priority, count, .. } = &self.alert;
        page.line(if self.new {
            format!("Raised {priority} alert {id}.")
        } else {
            format!("{priority} alert {id} is already open; it has been raised {count} times.")
        });
    }
}

#[derive(Serialize)]
struct Resolved {
    resolved: Vec<Alert>,
}

impl View for Resolved {
    fn render(&self, page: &mut Page) {
        if self.resolved.is_empty() {
            page.line("No open alerts.");
        }
        for alert in &self.resolved {
            let headline = alert.message.lines().next().unwrap_or_default();
            page.line(format!("Resolved {}: {headline}", alert.id));
        }
    }
}
