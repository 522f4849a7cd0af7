//! Whether ticks are arriving, and how the watch stands.

use anyhow::Result;
use serde::Serialize;

use super::check::{Check, Condition};
use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::journal::Journal;
use crate::journal::installation::{Fault, Scheduler};
use crate::state::State;
use crate::ui::{BAD, GOOD, PLAIN, StyledLine, WARN};
use crate::watch_status::{self, Liveness, WatchStatus};

/// How often an installed timer ticks.
const TICK: Span = Span::minutes(1);
/// Two missed ticks, as for a stalled watch.
const SILENCE: Span = Span::minutes(3);

#[derive(Debug, Serialize)]
pub struct Heartbeat {
    /// Whether a tick has run in the last three minutes, from a timer or from `jarvis watch`.
    pub alive: bool,
    /// `None` if no timer is installed.
    pub scheduler: Option<Scheduler>,
    /// In seconds.
    pub interval: u64,
    pub last_tick: Option<Timestamp>,
    pub fault: Option<Fault>,
}

impl Heartbeat {
    pub fn read(cx: &Context) -> Result<Self> {
        // Looking must not set jarvis up where it never was.
        let timer =
            if Journal::exists(&cx.store()) { cx.journal()?.installed_timer()? } else { None };
        let last_tick = watch_status::last_tick(&cx.store());
        Ok(Self {
            alive: last_tick.is_some_and(|last| clock::now() - last <= SILENCE),
            scheduler: timer.as_ref().map(|timer| timer.scheduler),
            interval: TICK.as_secs(),
            last_tick,
            fault: timer.and_then(|timer| timer.fault(&cx.repo)),
        })
    }

    pub fn last_tick_in_words(&self) -> String {
        self.last_tick.map_or("no tick yet".into(), |at| format!("last tick {}", at.ago()))
    }

    pub fn check(&self) -> Check {
        let last = self.last_tick_in_words();
        let check = |status, detail: String| Check::new("timer", status, detail);
        match (&self.fault, self.scheduler, self.alive) {
            (Some(fault), ..) => check(Condition::Fail, fault.cause.clone()).with_fix(fault.fix),
            (None, Some(scheduler), true) => {
                check(Condition::Ok, format!("alive: {scheduler}, every {TICK}; {last}"))
            }
            (None, Some(scheduler), false) => {
                check(Condition::Warn, format!("installed with {scheduler}, and silent: {last}"))
                    .with_fix("jarvis doctor")
            }
            (None, None, true) => check(Condition::Ok, format!("not installed, but alive: {last}")),
            (None, None, false) => check(Condition::Warn, format!("not installed; {last}"))
                .with_fix("jarvis install-timer, or keep `jarvis watch` running"),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Watch {
    /// `None` where the watch has never run.
    pub state: Option<Liveness>,
    pub paused: bool,
    /// In seconds.
    pub interval: Option<u64>,
    pub next_wake: Option<Timestamp>,
}

impl Watch {
    pub fn read(state: &State, cx: Option<&Context>) -> Self {
        let status = WatchStatus::read(state);
        let pause = cx.and_then(|cx| cx.journal().ok()?.pause().ok()?);
        Self {
            state: Liveness::of(state, status.as_ref(), clock::now()),
            paused: pause.is_some_and(|pause| !pause.presenter),
            interval: status.as_ref().map(|it| it.interval.as_secs()),
            next_wake: status.map(|it| it.next_wake),
        }
    }

    pub fn line(&self) -> StyledLine {
        let next = self.next_wake.unwrap_or_default();
        match self.state {
            _ if self.paused => (WARN, "paused · `jarvis resume` ends it".to_owned()),
            None => (PLAIN, "not running · `jarvis install-timer` starts it".to_owned()),
            Some(Liveness::Watching) => {
                (GOOD, format!("watching · next check in {}", (next - clock::now()).roughly()))
            }
            Some(Liveness::Checking) => (GOOD, "checking".to_owned()),
            Some(Liveness::Stalled) => {
                (BAD, format!("stalled · a check was due {} · see `jarvis monitor`", next.ago()))
            }
            Some(Liveness::Stopped) => (WARN, "stopped".to_owned()),
        }
    }
}
