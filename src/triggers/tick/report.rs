//! What a tick did, as JSON and as its one line.

use anyhow::Result;
use serde::Serialize;

use crate::clock::{Span, Timestamp};
use crate::config::watch::Strength;
use crate::finding::Finding;
use crate::outcome::{self, Exit};
use crate::review::remarks::{self, Remark, Topic};
use crate::state::State;
use crate::triggers::cadence::Step;
use crate::triggers::watch::Checked;
use crate::ui::{DIM, Page, View, WARN, frame};
use crate::watch_status::WatchStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    NotDue,
    Idle,
    Reviewed,
    Deferred,
    Paused,
    Busy,
}

/// What a tick did. The times are those of the work tree that it was started in.
#[derive(Debug, Serialize)]
pub struct Ticked {
    pub action: Action,
    /// Only the new ones.
    pub(super) findings: Vec<Finding>,
    /// In seconds.
    interval: u64,
    pub(super) next_wake: Timestamp,
    strength: Strength,
    /// The risk paths that changed.
    risk: Vec<String>,
    remarks: Vec<String>,
    /// The risk paths and the remarks, as they are stored until someone sees them.
    #[serde(skip)]
    pub(super) stored: Vec<Remark>,
    /// The steps that failed.
    pub errors: Vec<String>,
}

impl Ticked {
    pub(super) fn new(action: Action, state: &State) -> Self {
        let (findings, risk, remarks, stored, errors) = Default::default();
        let (interval, next_wake, strength) = Default::default();
        let mut ticked =
            Self { action, findings, interval, next_wake, strength, risk, remarks, stored, errors };
        ticked.read_times(state);
        ticked
    }

    pub(super) fn read_times(&mut self, state: &State) {
        if let Some(status) = WatchStatus::read(state) {
            (self.interval, self.next_wake, self.strength) =
                (status.interval.as_secs(), status.next_wake, status.strength);
        }
    }

    pub fn exit(&self) -> Exit {
        if self.errors.is_empty() { Exit::Passed } else { Exit::Undecided }
    }

    /// One failing step does not stop the others.
    pub(super) fn attempt<T>(&mut self, step: &str, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(error) if crate::journal::is_damage(&error) => Err(error),
            Err(error) => {
                self.errors.push(format!("{step}: {}", outcome::in_one_line(&error)));
                Ok(None)
            }
            Ok(value) => Ok(Some(value)),
        }
    }

    pub(super) fn absorb(&mut self, checked: Checked, is_here: bool) {
        let action = match checked.step {
            Step::Review => Action::Reviewed,
            Step::Defer if is_here => Action::Deferred,
            Step::Defer | Step::Idle => Action::Idle,
        };
        self.action = self.action.max(action);
        self.findings.extend(checked.findings);
        self.say(checked.remarks);
    }

    pub(super) fn say(&mut self, remarks: Vec<Remark>) {
        for Remark { topic, text, .. } in &remarks {
            let list = if *topic == Topic::RiskPath { &mut self.risk } else { &mut self.remarks };
            list.push(text.clone());
        }
        self.stored.extend(remarks);
    }
}

impl View for Ticked {
    fn render(&self, page: &mut Page) {
        frame::findings(page, "new since the last check", &self.findings);
        if let Some(notice) = remarks::risk_notice(&self.risk) {
            page.styled(WARN, notice);
        }
        for remark in &self.remarks {
            page.styled(DIM, remark);
        }
        for error in &self.errors {
            page.styled(WARN, format!("jarvis: {error}"));
        }
        let next = self.next_wake.local().format("%H:%M:%S");
        let when = format!(
            "next check {next} ({}, strength {})",
            Span::seconds(self.interval),
            self.strength.name()
        );
        let line = match self.action {
            Action::Busy => "busy: another tick is running".to_owned(),
            Action::Paused => "paused; `jarvis resume` ends it".to_owned(),
            Action::NotDue => format!("not due · {when}"),
            Action::Idle => format!("nothing new · {when}"),
            Action::Deferred => format!("deferred while you edit · {when}"),
            Action::Reviewed => format!("reviewed · {when}"),
        };
        page.styled(DIM, format!("jarvis: {line}"));
    }
}
