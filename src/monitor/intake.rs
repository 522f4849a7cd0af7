//! Events from other programs: `events emit`, and the lines of a followed file.

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::{Map, Value};

use crate::clock::Timestamp;
use crate::journal::events::{Event, Status};
use crate::outcome::problem;

const LONGEST_TYPE: usize = 64;
/// The most bytes of JSON in one event.
const LARGEST_EVENT: usize = 64 << 10;

/// A type as the journal spells it: `deploy-done` is `DEPLOY_DONE`.
pub fn type_name(typed: &str) -> String {
    typed.trim().to_ascii_uppercase().replace(['-', '.', ' ', ':', '/'], "_")
}

/// An event that another program reports, checked and spelled as jarvis's own are.
pub fn event(kind: &str, status: Status, details: Value) -> Result<Event> {
    let kind = type_name(kind);
    let is_word = kind.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if !is_word || !(1..=LONGEST_TYPE).contains(&kind.len()) {
        return Err(problem(
            format!("\"{}\" is not an event type", crate::text::shorten(&kind, LONGEST_TYPE)),
            format!("use 1 to {LONGEST_TYPE} letters, digits and underscores, as in BACKUP_DONE"),
        ));
    }
    if details.to_string().len() > LARGEST_EVENT {
        return Err(problem("the event is over 64 KiB", "keep large output in a file and name it"));
    }
    Ok(Event::new(&kind, status, details))
}

/// The event on a line of JSONL. `None` for a blank line.
pub fn from_line(line: &[u8]) -> Result<Option<Event>> {
    ensure!(!line.contains(&0), "it is UTF-16 or binary; write the file as UTF-8");
    let line = crate::text::decode(line).unwrap_or_default();
    if line.trim().is_empty() {
        return Ok(None);
    }
    let mut fields: Map<String, Value> = serde_json::from_str(line.trim())
        .map_err(|error| anyhow!("it is not a JSON object (column {})", error.column()))?;
    let kind = fields.get("type").and_then(Value::as_str).context("it has no \"type\"")?.to_owned();
    let at = fields.get("at").map(time).transpose()?;
    let status = match fields.shift_remove("status") {
        None | Some(Value::Null) => Status::Ok,
        Some(reported) => reported.as_str().and_then(status).unwrap_or_else(|| {
            // What is not understood is not a success.
            fields.insert("reported_status".to_owned(), reported);
            Status::Warn
        }),
    };
    let event = event(&kind, status, fields.into())?;
    // A time in the future would never expire.
    Ok(Some(Event { at: at.map_or(event.at, |at| at.min(event.at)), ..event }))
}

fn status(word: &str) -> Option<Status> {
    match word.trim().to_lowercase().as_str() {
        "ok" | "success" | "pass" | "passed" | "info" => Some(Status::Ok),
        "warn" | "warning" => Some(Status::Warn),
        "error" | "fail" | "failed" | "failure" => Some(Status::Error),
        _ => None,
    }
}

fn time(value: &Value) -> Result<Timestamp> {
    Timestamp::from_json(value).context("its \"at\" is neither epoch seconds nor an RFC 3339 time")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_line_keeps_its_time_status_and_details() {
        let line = br#"{"type":"backup.done","at":"1970-01-01T01:00:00Z","status":"failed","n":3}"#;
        let event = from_line(line).unwrap().unwrap();
        assert_eq!((&*event.kind, event.at.0, event.status), ("BACKUP_DONE", 3600, Status::Error));
        assert_eq!(Value::from(event.details), serde_json::json!({ "n": 3 }));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn any_line_gives_a_plain_type_or_a_refusal(kind in "\\PC{0,8}", junk: Vec<u8>) {
            let _ = from_line(&junk);
            let line = serde_json::json!({ "type": kind }).to_string();
            if let Ok(event) = from_line(line.as_bytes()) {
                let kind = event.unwrap().kind;
                prop_assert!(kind.bytes().all(|b| matches!(b, b'A'..=b'Z' | b'0'..=b'9' | b'_')));
            }
        }
    }
}
