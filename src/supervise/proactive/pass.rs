//! One pass, in order: quota, the record, tasks, health, own work, the log and the notice.

use anyhow::Result;
use serde::Serialize;

use super::attempt::{Terms, attempt};
use super::notice::{self, Held};
use super::quota::{self, Tier};
use super::status::Underway;
use super::{Health, agenda, backlog, build_log, claims, inbox};
use crate::clock;
use crate::config::Config;
use crate::config::proactive::Proactive;
use crate::context::Context;
use crate::journal::Fact;
use crate::journal::Journal;
use crate::journal::events::{EventType, Status};
use crate::journal::proactive::{Blocker, Hold, Item, ItemKind, Lifted};

/// What a pass did.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub tier: Tier,
    pub substantive: bool,
    /// How many passes in a row have done nothing.
    pub streak: u32,
    /// The items that it worked on.
    pub worked: Vec<String>,
    /// Why it took on no work of its own.
    pub skipped: Option<String>,
    /// What is unhealthy, and which fixes were tried.
    pub remarks: Vec<String>,
    pub held: Vec<Held>,
}

pub fn run(cx: &Context, settings: &Proactive, health: Health) -> Result<Summary> {
    let (underway, journal) = (Underway::begin(&cx.store())?, cx.journal()?);
    underway.say("checking the quota");
    let mut remarks = Vec::from_iter(quota::refresh(cx, settings)?);
    let terms = Terms { settings, tier: quota::assess(cx)?.tier, underway: &underway };

    underway.say("reading the inbox");
    lift_answered(journal)?;
    inbox::take_in(cx)?;
    inbox::join_continuations(journal, settings.continuation)?;
    inbox::deliver(cx)?;
    let mut worked = do_tasks(cx, terms)?;

    underway.say("checking health");
    let checked = health(cx, terms.tier > Tier::Minimal);
    remarks
        .extend(checked.unwrap_or_else(|error| vec![format!("health was not checked: {error:#}")]));
    if terms.tier > Tier::Minimal && journal.pause()?.is_none() {
        let is_begun = |item: &Item| item.kind != ItemKind::Task && item.loop_name.is_some();
        worked.extend(attempt_each(cx, journal.open_items()?.into_iter().filter(is_begun), terms)?);
    }

    underway.say("choosing own work");
    look_for_owner(cx)?;
    // The tasks may have used some of the quota.
    let tier = if worked.is_empty() { terms.tier } else { quota::assess(cx)?.tier };
    let skipped = if backlog::is_enabled(settings) {
        remarks.extend(agenda::refresh(cx)?);
        backlog::reason_to_skip(tier, journal.pause()?, journal.last_activity()?, clock::now())
    } else {
        Some("self-development is off".to_owned())
    };
    if skipped.is_none() {
        worked.extend(backlog::run(cx, Terms { tier, ..terms })?);
    }

    underway.say("writing the log");
    let (held, substantive) = (notice::held(journal)?, !worked.is_empty());
    let streak = notice::close_pass(journal, substantive, &held)?;
    let summary = Summary { tier, substantive, streak, worked, skipped, remarks, held };
    log(cx, &summary).map(|()| summary)
}

/// Frees the items whose loops no longer wait, by whichever command the owner answered them.
fn lift_answered(journal: &Journal) -> Result<()> {
    journal.atomically(|| {
        let loops = journal.loops()?;
        for mut item in journal.open_items()? {
            let mut own = loops.iter().filter(|it| Some(&it.name) == item.loop_name.as_ref());
            let is_answered = own.all(|it| it.question.is_none());
            if item.hold.take_if(|hold| hold.lifted == Lifted::Answer && is_answered).is_some() {
                journal.save_item(&item)?;
            }
        }
        Ok(())
    })
}

/// The watch may not have looked for many minutes, and hooks need not be installed.
fn look_for_owner(cx: &Context) -> Result<()> {
    for tree in super::every_work_tree(cx)? {
        let Ok(status) = tree.repo.status() else { continue };
        let committed = tree.repo.find_commit("HEAD")?.map(|commit| commit.authored);
        let signs = committed.into_iter().chain(tree.repo.last_edit(status.files.iter()));
        if let Some(latest) = signs.filter(|at| *at <= clock::now()).max() {
            cx.journal()?.note_activity(latest)?;
        }
    }
    Ok(())
}

/// Guests come first, because an answer takes seconds and a loop may take an hour.
fn do_tasks(cx: &Context, terms: Terms) -> Result<Vec<String>> {
    let tasks = cx.journal()?.open_items()?.into_iter().filter(|item| item.kind == ItemKind::Task);
    let (owners, mut guests): (Vec<_>, Vec<_>) = tasks.partition(Item::is_owners_task);
    if terms.tier < Tier::Medium && model_shares_quota(cx.config()?) {
        let why = "the quota is kept for the owner's tasks".to_owned();
        let hold = Hold { blocker: Blocker::Upstream, why, lifted: Lifted::Retry };
        for guest in guests.drain(..).filter(claims::is_workable) {
            claims::hold(cx, &guest.id, &hold, None)?;
        }
    }
    attempt_each(cx, guests.into_iter().chain(owners), terms)
}

fn model_shares_quota(config: &Config) -> bool {
    use crate::config::model::Program::{Claude, Codex};
    let model = config.model.as_ref().and_then(|model| model.backend.program());
    matches!(model, Some(Claude | Codex)) && model == config.agent.as_ref().map(|it| it.backend)
}

fn attempt_each(
    cx: &Context,
    items: impl Iterator<Item = Item>,
    terms: Terms,
) -> Result<Vec<String>> {
    let mut moved = Vec::new();
    for item in items.filter(claims::is_workable) {
        if attempt(cx, &item.id, terms)? {
            moved.push(item.id);
        }
    }
    Ok(moved)
}

/// The journal gets every pass. The build log is spared a no-op that repeats the last one.
fn log(cx: &Context, summary: &Summary) -> Result<()> {
    let journal = cx.journal()?;
    journal.record(EventType::ProactivePass, Status::Ok, &serde_json::to_value(summary)?)?;
    let line = summary.line();
    if summary.substantive
        || journal.fact::<String>(Fact::LastPass)?.is_none_or(|last| last != line)
    {
        build_log::add(cx.state()?, &line)?;
        journal.set_fact(Fact::LastPass, &line)?;
    }
    Ok(())
}

impl Summary {
    pub fn line(&self) -> String {
        let done = format!("worked on {}", self.worked.join(", "));
        let mut parts = vec![if self.substantive { done } else { "no-op".to_owned() }];
        parts.extend(self.skipped.iter().map(|why| format!("own work skipped, as {why}")));
        parts.extend(self.remarks.iter().cloned());
        parts.extend((!self.held.is_empty()).then(|| format!("{} held", self.held.len())));
        format!("Pass at quota {}: {}", self.tier, parts.join("; "))
    }
}
