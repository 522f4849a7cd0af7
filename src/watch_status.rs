//! `.jarvis/status` and `.jarvis/stopped`: how the watch stands, readable without git or the journal.

use std::fmt;
use std::fs::{self, File};
use std::path::Path;
use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::clock::{self, Span, Timestamp};
use crate::config::watch::Strength;
use crate::state::State;

pub const STATUS: &str = "status";
pub const STOPPED: &str = "stopped";
/// In the store: its time of modification is that of the last tick.
const LAST_TICK: &str = "last-tick";
/// How long past its due time a check may be before the watch counts as stalled.
const GRACE: Span = Span::minutes(2);

/// A line of `key=value` fields. A missing or damaged one reads as zero, and unknown ones are ignored.
pub struct Fields<'a>(pub &'a str);

impl Fields<'_> {
    pub fn get<T: FromStr + Default>(&self, key: &str) -> T {
        let value =
            self.0.split_whitespace().find_map(|it| it.strip_prefix(key)?.strip_prefix('='));
        value.and_then(|value| value.parse().ok()).unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WatchStatus {
    /// Whether a tick is at work.
    pub checking: bool,
    pub next_wake: Timestamp,
    pub interval: Span,
    pub strength: Strength,
    /// Ticked and total items of the checklist.
    pub plan: Option<(usize, usize)>,
    /// When the watch last ran.
    pub tick: Timestamp,
}

impl WatchStatus {
    /// `None` where the watch has never run.
    pub fn read(state: &State) -> Option<Self> {
        state
            .exists(STATUS)
            .then(|| Self::parse(&state.read(STATUS).ok().flatten().unwrap_or_default()))
    }

    fn parse(line: &str) -> Self {
        let fields = Fields(line);
        let plan = |text: String| {
            let (done, all) = text.split_once('/')?;
            Some((done.parse().ok()?, all.parse().ok()?))
        };
        Self {
            checking: fields.get::<String>("state") == "checking",
            next_wake: Timestamp(fields.get("next_wake")),
            interval: Span::seconds(fields.get("interval")),
            strength: Strength::parse(&fields.get::<String>("strength")).unwrap_or_default(),
            plan: plan(fields.get("plan")),
            tick: Timestamp(fields.get("tick")),
        }
    }

    pub fn write(&self, state: &State) -> Result<()> {
        state.write(STATUS, &format!("{self}\n"))
    }

    /// A check is also due after a tick that died, and after the clock was set back.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.checking
            || self.next_wake <= now
            || self.next_wake > now + self.interval + Span::minutes(1)
    }
}

impl fmt::Display for WatchStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let state = if self.checking { "checking" } else { "watching" };
        let (interval, strength) = (self.interval.as_secs(), self.strength.name());
        write!(
            f,
            "state={state} next_wake={} interval={interval} strength={strength}",
            self.next_wake.0
        )?;
        if let Some((done, all)) = self.plan {
            write!(f, " plan={done}/{all}")?;
        }
        write!(f, " tick={}", self.tick.0)
    }
}

/// The one word for how the watch stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Liveness {
    Watching,
    Checking,
    Stalled,
    Stopped,
}

impl Liveness {
    /// `None` where the watch has never run.
    pub fn of(state: &State, status: Option<&WatchStatus>, now: Timestamp) -> Option<Self> {
        if state.exists(STOPPED) {
            return Some(Self::Stopped);
        }
        status.map(|status| match status {
            _ if now > status.next_wake + GRACE => Self::Stalled,
            WatchStatus { checking: true, .. } => Self::Checking,
            _ => Self::Watching,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Watching => "watching",
            Self::Checking => "checking",
            Self::Stalled => "stalled",
            Self::Stopped => "stopped",
        }
    }
}

/// When any tick last ran in this repository, even one with nothing due.
pub fn last_tick(store: &Path) -> Option<Timestamp> {
    fs::metadata(store.join(LAST_TICK)).and_then(|file| file.modified()).ok().map(Timestamp::from)
}

pub fn note_tick(store: &Path) {
    let now = UNIX_EPOCH + Duration::from(clock::now() - Timestamp(0));
    let file = File::options().create(true).append(true).open(store.join(LAST_TICK));
    let _ = file.and_then(|file| file.set_modified(now));
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn missing_fields_read_as_zero_and_unknown_ones_are_ignored() {
        let status = WatchStatus::parse("colour=red interval=240 next_wake=soon");
        assert_eq!(
            (status.interval.as_secs(), status.next_wake, status.plan),
            (240, Timestamp(0), None)
        );
    }

    #[test]
    fn a_clock_that_was_set_back_makes_a_check_due() {
        let status = WatchStatus::parse("next_wake=10240 interval=240");
        assert!(!status.is_due(Timestamp(10_000)));
        assert!(status.is_due(Timestamp(5_000)));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn whatever_is_read_can_be_written_and_read_again(
            line in "((state|next_wake|interval|plan|tick)=(checking|-?[0-9]{1,20}|[0-9]/[0-9]|\\PC{0,4}) ){0,6}"
        ) {
            let status = WatchStatus::parse(&line);
            status.is_due(Timestamp(1));
            prop_assert_eq!(WatchStatus::parse(&status.to_string()), status);
        }
    }
}
