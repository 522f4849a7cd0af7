//! Collectors, health, alerts and notifiers: whether anything needs the developer.

pub mod attention;
pub mod caches;
pub mod check;
pub mod outages;
pub mod collect;
pub mod dashboard;
pub mod findings;
pub mod follow;
pub mod cached_state;
pub mod health;
pub mod intake;
mod notify;
mod collector_result;
mod paths;
pub mod heartbeat;
pub mod query;
pub mod recorded;
mod retention;
pub mod services;
pub mod setup;
mod system_checks;
pub mod topics;
pub mod work;

use std::time::Instant;

use anyhow::Result;

use collect::{Collected, Reuse};
pub use collector_result::CollectorResult;
pub use notify::{deliver, notify_desktop};

use crate::clock::{self, Timestamp};
use crate::context::Context;
use crate::digest;
use crate::git::WorkStatus;
use crate::journal::Fact;

/// The tick's probes, escalation and retention. Returns when it is next due.
pub fn on_tick(cx: &Context) -> Result<Option<Timestamp>> {
    let journal = cx.journal()?;
    let services = CollectorResult::from(services::recent(cx));
    queue_fixes(cx, services.known().map_or(&[], Vec::as_slice))?;
    let probes_due = services.known().and_then(|it| services::next_due(cx, it));
    // A file that cannot be followed is reported by the next collection.
    let lines_due = follow::catch_up(cx, 10).unwrap_or(false).then(clock::now);
    let rise_due = journal.escalate()?;
    let news = (
        &services,
        journal.alerts()?,
        journal.telemetry()?.total,
        crate::notes::index::summary(cx).ok(),
        recorded::ready(cx).ok(),
    );
    let news = digest::short(16, [serde_json::to_string(&news)?]);
    if journal.fact(Fact::Published)?.as_ref() != Some(&news) {
        if let Some(state) = Collected::amend(cx, services)? {
            dashboard::refresh(cx, &state);
        }
        journal.set_fact(Fact::Published, &news)?;
    }
    // A service that a restart or a fix has started goes on writing to that log.
    crate::logs::trim_to_size(cx);
    Ok([probes_due, lines_due, rise_due, retention::trim_if_due(cx)?].into_iter().flatten().min())
}

/// A pass fixes services when it begins, and may then be with an agent for hours.
fn queue_fixes(cx: &Context, probed: &[services::Probed]) -> Result<()> {
    let configured = &cx.config()?.services;
    let has_fix = |name| configured.get(name).is_some_and(|it| it.fix.is_some());
    let down = probed.iter().filter(|it| !it.up && has_fix(&it.name));
    let outages: Vec<String> = down.map(|it| format!("{} {}", it.name, it.since.0)).collect();
    if outages.is_empty() {
        return Ok(());
    }
    crate::supervise::proactive::fix_beside_pass(cx, &digest::short(12, outages))
}

/// Refreshes `.jarvis/state.json` and the dashboard. The tick calls it after a watch that was due.
pub fn after_watch(cx: &Context, status: &WorkStatus) -> Result<()> {
    collect_now(cx, Reuse::ProbesAnd(status)).map(drop)
}

/// Collects everything, stores it, and refreshes the dashboard if there is one.
pub fn collect_now(cx: &Context, reuse: Reuse<'_>) -> Result<Collected> {
    let state = Collected::gather(cx, reuse);
    state.save(cx)?;
    dashboard::refresh(cx, &state);
    Ok(state)
}

fn millis_since(start: Instant) -> u64 {
    u64::try_from(start.elapsed().as_millis()).unwrap_or(u64::MAX)
}
