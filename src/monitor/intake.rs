//! Events from other programs: `events emit`, and the lines of a followed file.

use anyhow::Result;
use serde_json::Value;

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
