//! The record of what happened.

use anyhow::Result;
use rusqlite::params;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Journal;
use super::values::{Json, Word};
use crate::clock::{self, Timestamp};
use crate::secrets;

/// The fields that every event has. A detail cannot take one of these names.
const OWN_FIELDS: [&str; 3] = ["type", "at", "status"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    Ok,
    #[value(alias = "warning")]
    Warn,
    Error,
}

/// The events that jarvis itself records. Journals and scripts hold their names, such as
/// `MERGE_GATE_PASS`, so a variant is never renamed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EventType {
    AgentTurn,
    AlertResolved,
    DocumentReview,
    FindingDismissed,
    GateFlaky,
    HookBypassed,
    JobFail,
    JobPass,
    LinesRefused,
    LoopEnd,
    LoopFence,
    LoopIteration,
    LoopStart,
    MergeGateFail,
    MergeGatePass,
    MergeGateUndecided,
    MergeGateUngated,
    ModelCall,
    ModelReview,
    PlanAdopted,
    PostMergeBuildFail,
    PostMergeRedeploy,
    ProactivePass,
    QuestionAnswered,
    Review,
    ServiceDown,
    ServiceFix,
    ServiceUp,
    Skip,
    TaskEnd,
    TaskReceived,
    TickFailed,
    WorkFailed,
}

impl EventType {
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The name of an [`EventType`], or whatever another program called its event.
    #[serde(rename = "type")]
    pub kind: String,
    pub at: Timestamp,
    pub status: Status,
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

impl Event {
    /// An event of this moment, with every secret in its details masked.
    pub fn new(kind: &str, status: Status, details: Value) -> Self {
        let mut details = match details {
            Value::Object(details) => details,
            Value::Null => Map::new(),
            other => Map::from_iter([("value".to_owned(), other)]),
        };
        details.retain(|name, _| !OWN_FIELDS.contains(&name.as_str()));
        details.values_mut().for_each(mask);
        Self { kind: kind.to_owned(), at: clock::now(), status, details }
    }

    /// `None` for an event of another program.
    pub fn own_type(&self) -> Option<EventType> {
        serde_json::from_value(self.kind.as_str().into()).ok()
    }

    /// A detail that is a string.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.details.get(name)?.as_str()
    }
}

fn mask(value: &mut Value) {
    match value {
        Value::String(text) => *text = secrets::redact(text).into_owned(),
        Value::Array(items) => items.iter_mut().for_each(mask),
        Value::Object(fields) => fields.values_mut().for_each(mask),
        _ => {}
    }
}

/// Which events to read. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Types, in which `*` stands for any characters.
    pub types: Vec<String>,
    pub status: Option<Status>,
    pub since: Option<Timestamp>,
    /// Text that the details contain, in any case.
    pub containing: Option<String>,
    /// Only this many, the newest.
    pub limit: Option<u32>,
}

impl Filter {
    pub fn latest(types: &[&str], limit: u32) -> Self {
        let types = types.iter().copied().map(str::to_owned).collect();
        Self { types, limit: Some(limit), ..Self::default() }
    }
}

impl Journal {
    /// Adds an event. `details` is a JSON object.
    pub fn record(&self, kind: EventType, status: Status, details: &Value) -> Result<()> {
        self.append(&Event::new(&kind.name(), status, details.clone()))
    }

    pub fn append(&self, event: &Event) -> Result<()> {
        self.atomically(|| {
            self.execute(
                "INSERT INTO events (at, type, status, details) VALUES (?, ?, ?, ?)",
                params![event.at, event.kind, Word(event.status), Json(&event.details)],
            )?;
            self.tally(event)
        })
    }

    /// The events that pass a filter, in the order in which they were added.
    pub fn events(&self, filter: &Filter) -> Result<Vec<Event>> {
        // Patterns are matched against the short list of types, so that the index serves them too.
        let of_type = if filter.types.is_empty() {
            "?1 IS NOT NULL"
        } else {
            "type IN (SELECT known.type FROM event_totals known, json_each(?1) wanted
                      WHERE known.type GLOB wanted.value)"
        };
        let query = format!(
            "SELECT type, at, status, details FROM events
             WHERE {of_type} AND (?2 IS NULL OR status = ?2) AND (?3 IS NULL OR at >= ?3)
                AND (?4 IS NULL OR instr(lower(details), lower(?4)))
             ORDER BY id DESC LIMIT ?5"
        );
        let Filter { types, status, since, containing, limit } = filter;
        let limit = limit.map_or(-1, i64::from);
        let values = params![Json(types), status.map(Word), since, containing, limit];
        let mut events = self.rows(&query, values, |row| {
            let (kind, at, Word(status), Json(details)) = row.try_into()?;
            Ok(Event { kind, at, status, details })
        })?;
        events.reverse();
        Ok(events)
    }
}
