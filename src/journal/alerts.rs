//! What a person must know: one alert for each cause, until the cause is gone.

use std::path::Path;

use anyhow::Result;
use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::Fact;
use super::Journal;
use super::queue::{Lane, Order};
use super::values::Word;
use crate::clock::{self, Span, Timestamp};
use crate::git::WorktreeId;
use crate::{digest, files, secrets, text};

/// In the store: the number of open alerts and of P0s, for readers that cannot afford SQLite.
const COUNT_FILE: &str = "alert-count";
/// The most characters of a message or a fix that are kept.
const LONGEST_TEXT: usize = 8000;

/// Ordered by urgency: P0 is the least value.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema,
)]
pub enum Priority {
    /// Shown at once, and by every command and hook until it is resolved.
    #[serde(alias = "p0")]
    P0,
    /// Shown with its fix at the next status or hook.
    #[serde(alias = "p1")]
    P1,
    /// Only counted.
    #[serde(alias = "p2")]
    P2,
    /// Silent.
    #[serde(alias = "p3")]
    P3,
}

impl Priority {
    /// What an unresolved alert becomes, and after how long. Nothing rises to P0.
    fn next(self) -> Option<(Self, Span)> {
        match self {
            Self::P3 => Some((Self::P2, Span::minutes(30))),
            Self::P2 => Some((Self::P1, Span::hours(1))),
            Self::P1 | Self::P0 => None,
        }
    }

    /// The priority at `now` of an alert that has had this one since `since`, and since when.
    fn risen(self, since: Timestamp, now: Timestamp) -> (Self, Timestamp) {
        match self.next() {
            Some((next, wait)) if since + wait <= now => next.risen(since + wait, now),
            // After the clock is set back, the wait starts again and does not grow.
            _ => (self, since.min(now)),
        }
    }

    /// Whether it is spelled out and sent, not merely counted or listed.
    pub fn is_urgent(self) -> bool {
        self <= Self::P1
    }
}

impl std::str::FromStr for Priority {
    type Err = String;

    fn from_str(word: &str) -> Result<Self, String> {
        match word.trim().trim_start_matches(['P', 'p']) {
            "0" => Ok(Self::P0),
            "1" => Ok(Self::P1),
            "2" => Ok(Self::P2),
            "3" => Ok(Self::P3),
            _ => Err("a priority is P0, P1, P2 or P3".to_owned()),
        }
    }
}

impl std::fmt::Display for Priority {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{self:?}")
    }
}

#[derive(Clone, Debug)]
pub struct NewAlert {
    /// The same cause, such as `gate:main`, is one alert however often it is raised.
    pub cause: String,
    pub priority: Priority,
    pub message: String,
    pub fix: String,
    /// Whether its priority rises while it stays unresolved.
    pub rises: bool,
}

impl NewAlert {
    pub fn new(
        cause: impl Into<String>,
        priority: Priority,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            cause: cause.into(),
            priority,
            message: message.into(),
            fix: fix.into(),
            rises: true,
        }
    }

    /// Keeps the priority where it is, however long the alert stays open.
    pub fn steady(self) -> Self {
        Self { rises: false, ..self }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Alert {
    pub id: String,
    pub priority: Priority,
    pub message: String,
    pub fix: String,
    pub cause: String,
    pub count: u32,
    pub raised_at: Timestamp,
}

impl Alert {
    pub fn id_for(cause: &str) -> String {
        digest::short(6, [cause])
    }
}

/// Something to send, on the notify lane.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Notice {
    /// The alert of this cause, unless it is resolved first.
    Alert(String),
    /// One line for the owner. It goes where alerts go.
    Line(String),
    /// A line for other workers. It goes to `[notify.coordination]` and nowhere else.
    Coordination(String),
    /// An alert as it was, which is sent whatever its priority and even if it is resolved first.
    Snapshot(Alert),
    /// That an alert is resolved. It goes only to the channels that were sent the alert.
    Recovery { alert: Alert, channels: Vec<String> },
}

const COLUMNS: &str = "id, priority, message, fix, cause, count, raised_at";

fn alert(row: &Row<'_>) -> rusqlite::Result<Alert> {
    let (id, Word(priority), message, fix, cause, count, raised_at) = row.try_into()?;
    Ok(Alert { id, priority, message, fix, cause, count, raised_at })
}

fn storable(words: &str) -> String {
    text::shorten(&secrets::redact(words), LONGEST_TEXT).into_owned()
}

impl Journal {
    /// Raises an alert, or counts it again if its cause has one open. Says whether it is new.
    pub fn raise(&self, new: &NewAlert) -> Result<bool> {
        self.store_alert(new, true)
    }

    pub(super) fn store_alert(&self, new: &NewAlert, may_send: bool) -> Result<bool> {
        let statement =
            "INSERT INTO alerts (id, cause, priority, message, fix, rises, raised_at, ranked_at)
            VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?7)
            ON CONFLICT (cause) DO UPDATE SET count = count + 1, message = ?4, fix = ?5, rises = ?6";
        let NewAlert { cause, priority, rises, .. } = new;
        let (id, now) = (Alert::id_for(cause), clock::now());
        let (message, fix) = (storable(&new.message), storable(&new.fix));
        self.atomically(|| {
            let before = self.alert(cause)?.map(|open| open.priority);
            self.execute(statement, params![id, cause, Word(priority), message, fix, rises, now])?;
            if before.is_none_or(|before| *priority < before) {
                self.rank(cause, *priority, now, may_send)?;
            }
            Ok(before.is_none())
        })
    }

    /// Gives an alert a priority that it has not had, and sends it if that is an urgent one.
    fn rank(
        &self,
        cause: &str,
        priority: Priority,
        since: Timestamp,
        may_send: bool,
    ) -> Result<()> {
        let statement = "UPDATE alerts SET priority = ?, ranked_at = ? WHERE cause = ?";
        self.execute(statement, params![Word(priority), since, cause])?;
        if may_send && priority.is_urgent() {
            self.notify(&Notice::Alert(cause.to_owned()))?;
        }
        // The tick has to learn when this one rises.
        super::wake(&self.store);
        self.publish_alert_count()
    }

    /// Queues a notice for delivery.
    pub fn notify(&self, notice: &Notice) -> Result<()> {
        let line = |text| format!("notice {}", digest::short(12, [text]));
        let (key, notice) = match notice {
            Notice::Alert(cause) => (format!("alert {}", Alert::id_for(cause)), notice.clone()),
            Notice::Snapshot(alert) => (line(&alert.message), notice.clone()),
            Notice::Recovery { alert, channels } => {
                (format!("recovery {} {}", alert.id, digest::short(4, channels)), notice.clone())
            }
            Notice::Line(text) => (line(text), Notice::Line(storable(text))),
            Notice::Coordination(text) => (line(text), Notice::Coordination(storable(text))),
        };
        self.enqueue(&Order::new(Lane::Notify, &key, &WorktreeId::default(), &notice)?)
    }

    /// Resolves the alert of a cause, and says whether there was one.
    pub fn resolve(&self, cause: &str) -> Result<bool> {
        // Most calls find nothing, and should not wait for the write lock.
        if self.alert(cause)?.is_none() {
            return Ok(false);
        }
        self.atomically(|| {
            let Some(alert) = self.alert(cause)? else { return Ok(false) };
            self.execute("DELETE FROM alerts WHERE cause = ?", [cause])?;
            self.drop_terms(cause)?;
            let channels = self.channels_sent(cause)?;
            if !channels.is_empty() {
                self.clear_fact(Fact::AlertSentTo(cause))?;
                self.notify(&Notice::Recovery { alert, channels })?;
            }
            self.publish_alert_count()?;
            Ok(true)
        })
    }

    /// The channels that have been sent the open alert of a cause.
    pub fn channels_sent(&self, cause: &str) -> Result<Vec<String>> {
        Ok(self.fact(Fact::AlertSentTo(cause))?.unwrap_or_default())
    }

    /// Notes that a channel has been sent an alert, so that it is sent the recovery too.
    pub fn note_sent(&self, alert: Alert, channel: &str) -> Result<()> {
        self.atomically(|| {
            let mut channels = self.channels_sent(&alert.cause)?;
            if channels.iter().any(|it| it == channel) {
                return Ok(());
            }
            channels.push(channel.to_owned());
            if self.alert(&alert.cause)?.is_some() {
                self.set_fact(Fact::AlertSentTo(&alert.cause), &channels)
            } else {
                self.notify(&Notice::Recovery { alert, channels })
            }
        })
    }

    /// The open alert of a cause.
    pub fn alert(&self, cause: &str) -> Result<Option<Alert>> {
        self.row(&format!("SELECT {COLUMNS} FROM alerts WHERE cause = ?"), [cause], alert)
    }

    /// The open alerts, most urgent first.
    pub fn alerts(&self) -> Result<Vec<Alert>> {
        self.rows(&format!("SELECT {COLUMNS} FROM alerts ORDER BY priority, raised_at"), [], alert)
    }

    /// Lets the alerts rise or end whose time has come, and returns when the next one may.
    pub fn escalate(&self) -> Result<Option<Timestamp>> {
        let (now, by_terms) = (clock::now(), self.apply_terms()?);
        let moves = |(_, priority, since): &(String, Priority, Timestamp)| {
            priority.risen(*since, now) != (*priority, *since)
        };
        if self.rising()?.iter().any(moves) {
            // Read again under the lock, so that of two processes only one sends the alert.
            self.atomically(|| {
                self.rising()?.into_iter().filter(moves).try_for_each(|(cause, priority, since)| {
                    let (priority, since) = priority.risen(since, now);
                    self.rank(&cause, priority, since, true)
                })
            })?;
        }
        let rising = self.rising()?.into_iter();
        let rises = rising.filter_map(|(_, priority, since)| Some(since + priority.next()?.1));
        Ok(rises.chain(by_terms).min())
    }

    fn rising(&self) -> Result<Vec<(String, Priority, Timestamp)>> {
        let query = "SELECT cause, priority, ranked_at FROM alerts WHERE rises AND priority > 'P1'";
        self.rows(query, [], |row| {
            let (cause, Word(priority), since) = row.try_into()?;
            Ok((cause, priority, since))
        })
    }

    /// The P1 alerts that no hook or status has shown yet. They count as shown from here on.
    pub fn take_unshown_alerts(&self) -> Result<Vec<Alert>> {
        const UNSHOWN: &str = "WHERE priority = 'P1' AND NOT shown";
        self.escalate()?;
        if self.row(&format!("SELECT 1 FROM alerts {UNSHOWN} LIMIT 1"), [], |_| Ok(()))?.is_none() {
            return Ok(Vec::new());
        }
        self.rows(&format!("UPDATE alerts SET shown = 1 {UNSHOWN} RETURNING {COLUMNS}"), [], alert)
    }

    /// Notes that the P1s among `alerts` have been spelled out, so that no hook repeats them.
    pub fn mark_alerts_shown(&self, alerts: &[Alert]) -> Result<()> {
        let statement = "UPDATE alerts SET shown = 1 WHERE cause = ? AND NOT shown";
        let mut spelled_out = alerts.iter().filter(|alert| alert.priority == Priority::P1);
        spelled_out.try_for_each(|alert| self.execute(statement, [&alert.cause]).map(drop))
    }

    /// Brings the count file up to date. Under the write lock, the last writer has the last word.
    pub fn publish_alert_count(&self) -> Result<()> {
        self.atomically(|| {
            let query = "SELECT count(*) FILTER (WHERE priority <= 'P2') || ' ' ||
                count(*) FILTER (WHERE priority = 'P0') || char(10) FROM alerts";
            let line: String = self.row(query, [], |row| row.get(0))?.unwrap_or_default();
            let path = self.store.join(COUNT_FILE);
            if std::fs::read_to_string(&path).is_ok_and(|published| published == line) {
                return Ok(());
            }
            files::write_atomically(&path, line.as_bytes())
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct AlertCount {
    /// P0 to P2. A P3 is silent.
    pub audible: usize,
    pub p0: usize,
}

impl AlertCount {
    pub fn peek(store: &Path) -> Self {
        if !Journal::exists(store) {
            return Self::default();
        }
        let line = std::fs::read_to_string(store.join(COUNT_FILE)).unwrap_or_default();
        let mut numbers = line.split_whitespace().map(|word| word.parse().unwrap_or(0));
        Self { audible: numbers.next().unwrap_or(0), p0: numbers.next().unwrap_or(0) }
    }
}

#[cfg(test)]
mod tests {
    use super::Priority::{P0, P1, P2, P3};
    use super::*;

    #[test]
    fn priorities_rise_by_the_clock_and_stop_at_p1() {
        for (raised, seconds, expected) in [
            (P3, 1799, P3),
            (P3, 1800, P2),
            (P3, 5399, P2),
            (P3, 5400, P1),
            (P2, 3599, P2),
            (P2, 3600, P1),
            (P1, 9_000_000, P1),
            (P0, 9_000_000, P0),
        ] {
            assert_eq!(raised.risen(Timestamp(0), Timestamp(seconds)).0, expected, "{seconds}");
        }
    }

    #[test]
    fn a_clock_set_back_restarts_the_wait() {
        assert_eq!(P3.risen(Timestamp(9000), Timestamp(10)), (P3, Timestamp(10)));
    }
}
