//! Gathering the state, and keeping it in `.jarvis/state.json`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::paths::{self, Scrubber};
use super::recorded::Recorded;
use super::services::{self, Probed};
use super::{CollectorResult, follow, retention, system_checks};
use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::files::Lock;
use crate::git::{Overview, WorkStatus};
use crate::state::State;
use crate::{notes, ui};

const FILE: &str = "state.json";
/// The inbox is not counted beyond this many entries.
const INBOX_LIMIT: usize = 100_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Collected {
    /// When any part was last collected.
    #[serde(rename = "collected_at")]
    pub at: Timestamp,
    /// When all of them were.
    pub complete_at: Timestamp,
    /// How long that took.
    pub took_ms: u64,
    pub services: CollectorResult<Vec<Probed>>,
    /// `None` unless a folder is configured.
    pub inbox: CollectorResult<Option<Inbox>>,
    /// `None` unless notes are configured.
    pub review_queue: CollectorResult<Option<ReviewQueue>>,
    /// `None` until notes are configured and indexed.
    pub note_index: CollectorResult<Option<notes::index::Summary>>,
    pub git: CollectorResult<Overview>,
    #[serde(flatten)]
    pub recorded: Recorded,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Inbox {
    pub count: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ReviewQueue {
    pub pending: usize,
    pub by_role: BTreeMap<String, usize>,
}

/// What a collection may take over from others.
#[derive(Clone, Copy)]
pub enum Reuse<'a> {
    Nothing,
    /// Probes that are not yet due again.
    Probes,
    /// Those, and the watch's `git status`.
    ProbesAnd(&'a WorkStatus),
}

impl Collected {
    /// Runs every collector, and raises and resolves the built-in alerts.
    pub fn gather(cx: &Context, reuse: Reuse<'_>) -> Self {
        let (started, now) = (Instant::now(), clock::now());
        let services = match reuse {
            Reuse::Probes | Reuse::ProbesAnd(_) if cx.journal().is_ok() => services::recent(cx),
            _ => services::probe(cx),
        };
        let known = if let Reuse::ProbesAnd(status) = reuse { Some(status) } else { None };
        let git = CollectorResult::from(cx.repo.overview(known));
        if cx.journal().is_ok()
            && let Err(error) = keep_house(cx, &git)
        {
            ui::warn_of("part of the collection was left out", &error);
        }
        Self {
            at: now,
            complete_at: now,
            services: services.into(),
            inbox: inbox(cx).into(),
            review_queue: review_queue(cx, known).into(),
            note_index: notes::index::summary(cx).into(),
            recorded: Recorded::read(cx, git.known()),
            git,
            took_ms: super::millis_since(started),
        }
    }

    /// The state as it was last written. `None` if there is none, or if it is damaged.
    pub fn load(state: &State) -> Option<Self> {
        serde_json::from_str(&state.read(FILE).ok()??).ok()
    }

    /// How old its oldest part is. `None` if it is dated in the future, which says nothing.
    pub fn age(&self) -> Option<Span> {
        let now = clock::now();
        (self.at <= now).then(|| now - self.at.min(self.complete_at))
    }

    pub fn save(&self, cx: &Context) -> Result<()> {
        let _alone = Lock::take(&cx.lock_file("state"))?;
        self.write(cx)
    }

    /// Brings the services and the journal's parts up to date in the stored state, if there is one.
    pub fn amend(cx: &Context, services: CollectorResult<Vec<Probed>>) -> Result<Option<Self>> {
        let _alone = Lock::take(&cx.lock_file("state"))?;
        let Some(stored) = Self::load(cx.state()?) else { return Ok(None) };
        let recorded = Recorded::read(cx, stored.git.known());
        let note_index = notes::index::summary(cx).into();
        let amended = Self { at: clock::now(), services, note_index, recorded, ..stored };
        amended.write(cx)?;
        Ok(Some(amended))
    }

    fn write(&self, cx: &Context) -> Result<()> {
        let mut fields = self.scrubbed(cx)?;
        if let Some(fields) = fields.as_object_mut() {
            fields.shift_insert(0, "schema".to_owned(), 1.into());
        }
        cx.state()?.write(FILE, &(serde_json::to_string_pretty(&fields)? + "\n"))
    }

    /// As JSON, without secrets or this machine's paths.
    pub fn scrubbed(&self, cx: &Context) -> Result<serde_json::Value> {
        let mut fields = serde_json::to_value(self)?;
        Scrubber::new(cx).value(&mut fields);
        Ok(fields)
    }

    /// The parts that could not be collected, each with its cause.
    pub fn failures(&self) -> Vec<(&'static str, &str)> {
        let Recorded { alerts, findings, gates, telemetry, queue, loops, agents, ready } =
            &self.recorded;
        let parts = [
            ("services", self.services.error()),
            ("inbox", self.inbox.error()),
            ("review_queue", self.review_queue.error()),
            ("note_index", self.note_index.error()),
            ("git", self.git.error()),
            ("alerts", alerts.error()),
            ("findings", findings.error()),
            ("gates", gates.error()),
            ("telemetry", telemetry.error()),
            ("queue", queue.error()),
            ("loops", loops.error()),
            ("agents", agents.error()),
            ("ready", ready.error()),
        ];
        parts.into_iter().filter_map(|(name, error)| Some((name, error?))).collect()
    }

    /// The failures in words, a line for each cause.
    pub fn gaps(&self) -> Vec<String> {
        let gap = |same: &[(&str, &str)]| {
            let names: Vec<&str> = same.iter().map(|(name, _)| *name).collect();
            format!("{}: {}", names.join(", "), same[0].1)
        };
        self.failures().chunk_by(|one, next| one.1 == next.1).map(gap).collect()
    }
}

/// Every chore is tried, whichever of them fails.
fn keep_house(cx: &Context, git: &CollectorResult<Overview>) -> Result<()> {
    let chores = [
        system_checks::watch_over(cx, git.error()),
        watch_over_notes(cx),
        follow::catch_up(cx, 2).map(drop),
        retention::trim_if_due(cx).map(drop),
        cx.journal()?.publish_alert_count(),
    ];
    chores.into_iter().collect()
}

/// A work tree whose branch has no `[notes]` does not clear the alerts of one that has.
fn watch_over_notes(cx: &Context) -> Result<()> {
    match (cx.config(), cx.shared_config()) {
        (Ok(own), Ok(shared)) if own.notes.is_some() == shared.notes.is_some() => {
            notes::index::watch_over(cx)
        }
        _ => Ok(()),
    }
}

fn review_queue(cx: &Context, status: Option<&WorkStatus>) -> Result<Option<ReviewQueue>> {
    let by_role = notes::queue::count_by_role(cx, status)?;
    Ok(by_role.map(|by_role| ReviewQueue { pending: by_role.values().sum(), by_role }))
}

fn inbox(cx: &Context) -> Result<Option<Inbox>> {
    let Some(named) = &cx.config()?.monitor.inbox else { return Ok(None) };
    let count = count_files(&paths::configured(cx, named)?)
        .with_context(|| format!("cannot read the inbox folder {named}"))?;
    Ok(Some(Inbox { count }))
}

/// The files in a folder and below it, without hidden ones. Links are counted and not followed.
fn count_files(top: &Path) -> std::io::Result<usize> {
    let (mut folders, mut files, mut seen) = (vec![top.to_owned()], 0, 0);
    while let Some(folder) = folders.pop() {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            seen += 1;
            if seen > INBOX_LIMIT {
                return Err(std::io::Error::other(format!("it has over {INBOX_LIMIT} entries")));
            }
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            if entry.file_type()?.is_dir() { folders.push(entry.path()) } else { files += 1 }
        }
    }
    Ok(files)
}
