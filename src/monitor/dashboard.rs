//! Gathering what the dashboard shows, and keeping its file fresh.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::collect::Collected;
use super::topics::Topic;
use super::{paths, recorded};
use crate::clock::{self, Span};
use crate::context::Context;
use crate::journal::Journal;
use crate::journal::findings::FindingState;
use crate::plan::Plan;
use crate::review::ledger;
use crate::secrets;
use crate::ui::{self, dashboard::charts};

const FILE: &str = "dashboard.html";
const FINDINGS_SHOWN: usize = 50;
const MILESTONES_SHOWN: u32 = 10;
const ITEMS_SHOWN: usize = 5;
const GATE_RUNS_READ: u32 = 400;

/// The page, as HTML.
pub fn page(cx: &Context, state: &Collected) -> Result<String> {
    let history = cx.journal().and_then(|journal| history(cx, journal)).unwrap_or_default();
    let failures = state.failures();
    let line = |topic: Topic| topic.line(state).map(|(_, line)| line);
    ui::dashboard::render(json!({
        "project": paths::project_name(cx),
        "now": clock::now(),
        "state": state.scrubbed(cx)?,
        "unknown": failures.iter().map(|(part, _)| part).collect::<Vec<_>>(),
        "branch": line(Topic::Branch),
        "plan": checklist(cx),
        "history": history,
    }))
}

/// How far the plan is, and the items that come next.
fn checklist(cx: &Context) -> Option<serde_json::Value> {
    let items = Plan::load(cx).ok()??.items;
    let open: Vec<_> = items.iter().filter(|item| !item.ticked).collect();
    let next: Vec<_> = open.iter().take(ITEMS_SHOWN).map(|it| secrets::redact(&it.text)).collect();
    Some(json!({ "done": items.len() - open.len(), "total": items.len(), "next": next }))
}

fn history(cx: &Context, journal: &Journal) -> Result<serde_json::Value> {
    let mut open = ledger::listed(cx, journal.findings(FindingState::Open)?)?;
    open.truncate(FINDINGS_SHOWN);
    let now = clock::now();
    let (opened, fixed) = journal.finding_times(now - Span::hours(24 * (charts::DAYS + 1)))?;
    Ok(json!({
        "findings": open,
        "timeline": recorded::timeline(journal, MILESTONES_SHOWN)?,
        "gate_times": charts::gate_times(&journal.gate_times(GATE_RUNS_READ)?),
        "days": charts::findings_by_day(&opened, &fixed, now),
    }))
}

/// Writes the page that ticks keep fresh, and returns where it is.
pub fn write(cx: &Context, state: &Collected) -> Result<PathBuf> {
    cx.state()?.write(FILE, &page(cx, state)?)?;
    Ok(cx.state()?.path(FILE))
}

/// Rewrites the page, if `jarvis dashboard` has written one.
pub fn refresh(cx: &Context, state: &Collected) {
    if cx.state().is_ok_and(|folder| folder.exists(FILE))
        && let Err(error) = write(cx, state)
    {
        ui::warn_of("the dashboard was not refreshed", &error);
    }
}
