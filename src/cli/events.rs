//! `jarvis events`.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::clock::{self, Span};
use crate::context::Context;
use crate::git::Oid;
use crate::journal::events::{Event, Filter, Status};
use crate::monitor::{follow, intake};
use crate::outcome::{Exit, problem};
use crate::text::shorten;
use crate::ui::{self, BAD, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// Only these types; `*` stands for any characters, as in 'MERGE_*'
    #[arg(long = "type", short, value_name = "TYPE", value_delimiter = ',')]
    types: Vec<String>,
    /// Only events with this status
    #[arg(long, ignore_case = true)]
    status: Option<Status>,
    /// Only events of this last period, such as 2h or 7d
    #[arg(long, value_name = "DURATION")]
    since: Option<Span>,
    /// Only events whose details contain TEXT
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only the newest N; 0 for all. 50 by default, and 1000 with --json
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add an event to the journal
    Emit(Emit),
}

#[derive(clap::Args)]
struct Emit {
    /// Such as `BACKUP_DONE`
    #[arg(value_name = "TYPE")]
    kind: String,
    /// Details. A value that is valid JSON keeps its type
    #[arg(value_name = "KEY=VALUE")]
    pairs: Vec<String>,
    /// How it went. Errors count towards the error rate
    #[arg(long, ignore_case = true, default_value = "ok")]
    status: Status,
    /// Details, as one JSON object
    #[arg(long, value_name = "JSON")]
    data: Option<String>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    if let Some(Action::Emit(emit)) = args.action {
        let event = intake::event(&emit.kind, emit.status, emit.details()?.into())?;
        cx.journal()?.append(&event)?;
        ui.show(&Emitted { event })?;
        return Ok(Exit::Passed);
    }
    if let Err(error) = follow::catch_up(cx, usize::MAX) {
        ui::warn_of("the followed file was not read", &error);
    }
    let limit = args.limit.unwrap_or(if ui.json { 1000 } else { 50 });
    let filter = Filter {
        types: args.types.iter().map(|it| intake::type_name(it)).collect(),
        status: args.status,
        since: args.since.map(|period| clock::now() - period),
        containing: args.grep,
        limit: (limit > 0).then(|| limit.saturating_add(1)),
    };
    let mut events = cx.journal()?.events(&filter)?;
    let more = limit > 0 && events.len() > limit as usize;
    if more {
        events.remove(0);
    }
    ui.show(&Listing { events, more })?;
    Ok(Exit::Passed)
}

impl Emit {
    fn details(&self) -> Result<Map<String, Value>> {
        let mut details: Map<_, _> = serde_json::from_str(self.data.as_deref().unwrap_or("{}"))
            .map_err(|error| {
                problem(
                    format!("--data is not a JSON object: {error}"),
                    "write it like --data '{\"files\": 3}'",
                )
            })?;
        for pair in &self.pairs {
            let Some((key, value)) = pair.split_once('=').filter(|(key, _)| !key.is_empty()) else {
                return Err(problem(
                    format!("\"{pair}\" is not a detail"),
                    "write details as KEY=VALUE, such as message=\"disk is slow\"",
                ));
            };
            // `1.10` and a commit such as `12e3456` would not come back as they were typed.
            let typed = value.parse::<Value>().ok();
            let exact = typed.filter(|it| it.as_number().is_none_or(|n| n.to_string() == value));
            details.insert(key.to_owned(), exact.unwrap_or_else(|| value.into()));
        }
        if let Some(own) = ["type", "at", "status"].iter().find(|it| details.contains_key(**it)) {
            return Err(problem(
                format!("every event has a field \"{own}\", so a detail cannot"),
                "give the detail another name; --status sets the status",
            ));
        }
        Ok(details)
    }
}

#[derive(Serialize)]
struct Emitted {
    event: Event,
}

impl View for Emitted {
    fn render(&self, page: &mut Page) {
        page.line(format!("Recorded {}.", self.event.kind));
    }
}

#[derive(Serialize)]
struct Listing {
    /// Oldest first.
    events: Vec<Event>,
    /// Whether the limit left older ones out.
    more: bool,
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        if self.events.is_empty() {
            page.line("No events.");
        } else if self.more {
            page.styled(DIM, "Older events are left out; --limit 0 lists them all.");
        }
        page.table(self.events.iter().map(|event| {
            let (style, status) = match event.status {
                Status::Ok => (GOOD, "OK"),
                Status::Warn => (WARN, "WARN"),
                Status::Error => (BAD, "ERROR"),
            };
            [
                (DIM, event.at.local().format("%Y-%m-%d %H:%M:%S").to_string()),
                (style, status.to_owned()),
                (STRONG, event.kind.clone()),
                (PLAIN, summary(&event.details)),
            ]
        }));
    }
}

fn summary(details: &Map<String, Value>) -> String {
    let said = details.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| {
        let brief = |text: &str| text.parse::<Oid>().map_or(text.into(), |id| id.short().into());
        let text = value.as_str().map_or_else(|| value.to_string(), brief);
        format!("{key}={}", shorten(&text, 60))
    });
    said.collect::<Vec<_>>().join(" ")
}
