//! `.jarvis/build-log.md`: a line for each thing done, by any number of writers at once.

use anyhow::{Result, bail};

use super::formats::{append, one_line, read_end, read_from, unique_mark};
use crate::state::State;
use crate::{clock, text};

const FILE: &str = "build-log.md";
const LONGEST_ENTRY: usize = 4000;
const TAIL_BYTES: u64 = 256 << 10;

/// What keeps a failure from happening again.
#[derive(Clone, Debug)]
pub enum Prevention {
    /// A gate, rule or test.
    By(String),
    /// Nothing does, for this reason.
    None(String),
}

/// Adds an entry, reads it back, and returns its marker.
pub fn add(state: &State, entry: &str) -> Result<String> {
    write(state, &text::shorten(&one_line(entry), LONGEST_ENTRY))
}

/// Adds the report of a failure, which cannot be written without its prevention.
pub fn add_failure(state: &State, failure: &str, prevention: &Prevention) -> Result<String> {
    let ending = match prevention {
        Prevention::By(mechanism) => format!("Prevented by: {}", one_line(mechanism)),
        Prevention::None(why) => format!("No mechanism prevents it: {}", one_line(why)),
    };
    let failure = one_line(failure);
    write(
        state,
        &format!("{}. {ending}", text::shorten(&failure, LONGEST_ENTRY).trim_end_matches('.')),
    )
}

fn write(state: &State, entry: &str) -> Result<String> {
    let (path, marker) = (state.path(FILE), unique_mark());
    let line = format!("- {} [{marker}] {entry}\n", clock::now().local().format("%F %T"));
    // An editor that saves the file meanwhile replaces it, and the entry goes with the old one.
    for _ in 0..3 {
        let before = append(&path, &line)?;
        let holds_it = |start| read_from(&path, start).is_ok_and(|text| text.contains(&line));
        if holds_it(before) || holds_it(0) {
            return Ok(marker);
        }
    }
    bail!("an entry added to {} was not there when read back", path.display())
}

/// The last `count` lines.
pub fn tail(state: &State, count: usize) -> Vec<String> {
    let end = read_end(&state.path(FILE), TAIL_BYTES).unwrap_or_default();
    let lines: Vec<&str> = end.lines().filter(|line| !line.trim().is_empty()).collect();
    lines[lines.len().saturating_sub(count)..].iter().map(|line| (*line).to_owned()).collect()
}
