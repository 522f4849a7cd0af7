//! The model's review of a change. It runs in the background, never edits and never blocks.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::session::{Conclusion, Session};
use crate::clock::Span;
use crate::config::model::Backend;
use crate::context::Context;
use crate::finding::{Finding, Report};
use crate::git::Oid;
use crate::journal::queue::{Lane, Order, Progress, Queued};
use crate::llm::{self, Fault, Model};
use crate::plan::Plan;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::ledger;
use crate::review::remarks::{self, Topic};
use crate::{outcome, text, ui};

#[derive(Serialize, Deserialize)]
struct QueuedReview {
    /// `None` for the uncommitted work, as it is when the model gets to it.
    commit: Option<Oid>,
}

/// Queues the review of a commit, if a model is configured.
pub fn queue_commit(cx: &Context, commit: &Oid) -> Result<()> {
    queue(cx, &format!("model review of {}", commit.short()), Some(commit.clone()))
}

/// Queues the review of this work tree's uncommitted work, if a model is configured.
pub fn queue_work(cx: &Context) -> Result<()> {
    queue(
        cx,
        format!("model review of uncommitted work {}", cx.repo.worktree_id().0).trim_end(),
        None,
    )
}

fn queue(cx: &Context, key: &str, commit: Option<Oid>) -> Result<()> {
    let Some(model) = Model::configured(cx) else { return Ok(()) };
    let journal = cx.journal()?;
    // Replacing an item that is failing would end its back-off, and its count towards an alert.
    if journal.queued(Lane::Model, key)?.is_some_and(|item| item.held.is_some()) {
        return Ok(());
    }
    let order = Order::new(Lane::Model, key, &cx.repo.worktree_id(), &QueuedReview { commit })?;
    let url = model.settings.url.as_deref();
    let runs_here = url.map_or(model.settings.backend == Backend::Ollama, |url| {
        ["//127.", "//localhost", "//[::1]"].iter().any(|host| url.contains(host))
    });
    journal.enqueue(&if runs_here { order.heavy() } else { order })
}

/// The handler of the model lane. It saves its findings, and has `notify` tell of new ones.
pub fn work(cx: &Context, item: &Queued, notify: impl Fn(&str, &str)) -> Result<Progress> {
    // A broken config keeps the review pending; a model that was taken out of it does not.
    cx.config()?;
    let QueuedReview { commit } = item.payload()?;
    let (Some(model), Some(diff_range)) =
        (Model::configured(cx), diff_range_of(cx, item, commit.as_ref())?)
    else {
        return Ok(Progress::Done);
    };
    let change = Change::of(&diff_range)?;
    let known =
        engine::review(cx, &change, &Options { without_linters: true, ..Options::default() });
    let session = Session::new(cx, model, &change, &known.findings, commit.is_none())?;
    let Conclusion { report, mut news, failure, .. } = session.run()?;
    let seen = ledger::observation(cx, &diff_range, commit.as_ref());
    let mut new = cx.journal()?.save_findings(&report.findings, &seen)?;
    new.retain(|finding| commit.is_some() || ledger::interrupts_a_draft(finding));
    if let Some(first) = new.first() {
        notify(
            &text::count(new.len(), "model finding"),
            &format!("{}: {}", first.place(), first.message),
        );
    }
    // The plan may have been closed or replaced while the model read.
    if Plan::load(cx)?.map(|plan| plan.identity).as_deref() != session.plan_identity() {
        news.retain(|remark| !Topic::OF_A_PLAN.contains(&remark.topic));
    }
    remarks::leave(cx.journal()?, &news)?;
    let Some(error) = failure else { return Ok(Progress::Done) };
    match llm::fault(&error) {
        Fault::Capped(retry) => Ok(Progress::Held { why: format!("{error:#}"), retry }),
        Fault::Busy(Some(asked)) if asked > llm::LONGEST_WAIT => {
            let retry = Span::seconds(asked.as_secs()).min(Span::hours(24));
            Ok(Progress::Held { why: format!("{error:#}"), retry })
        }
        _ => Err(error),
    }
}

/// `None` if there is nothing left to review: the commit or the work tree is gone.
fn diff_range_of(cx: &Context, item: &Queued, commit: Option<&Oid>) -> Result<Option<DiffRange>> {
    let repo = &cx.repo;
    match commit {
        Some(id) => repo
            .find_commit(id.as_str())?
            .map(|commit| DiffRange::commit(repo, &commit))
            .transpose(),
        None if item.worktree != repo.worktree_id() || repo.is_replaying() => Ok(None),
        None => DiffRange::work(repo, &repo.status()?).map(Some),
    }
}

/// Reviews a change now, without repeating `known`. Empty with no model; a failure is in `errors`.
pub fn review(cx: &Context, change: &Change, known: &[Finding]) -> Report {
    let Some(model) = Model::configured(cx) else { return Report::default() };
    match Session::new(cx, model, change, known, false).and_then(|session| session.run()) {
        Ok(conclusion) => conclusion.report,
        Err(error) => Report { errors: vec![outcome::in_one_line(&error)], ..Report::default() },
    }
}

/// Exactly what [`review`] would send, one text for each call.
pub fn prompts(cx: &Context, change: &Change, known: &[Finding]) -> Result<Vec<String>> {
    cx.config()?;
    let Some(model) = Model::configured(cx) else {
        ui::note("nothing would be sent: no [model] is configured and approved");
        return Ok(Vec::new());
    };
    let previews = Session::new(cx, model, change, known, false)?.previews()?;
    if previews.is_empty() {
        ui::note("nothing would be sent: the change holds nothing that the model has yet to read");
    }
    Ok(previews)
}
