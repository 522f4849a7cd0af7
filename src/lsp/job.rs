//! What the server has a child process do in one work tree: both ends of that call.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};

use super::listing::{self, Cause, LastReview, Listing};
use super::reviews::{self, Notes, Stage};
use crate::context::Context;
use crate::finding::{Finding, Source};
use crate::fix::Action;
use crate::outcome::in_one_line;
use crate::process::{self, Run};
use crate::review::dismissal;
use crate::review::fixes::{self, Request};
use crate::{text, ui};

/// Only against a hang: rules and linters keep to limits of their own.
const LONGEST: Duration = Duration::from_hours(1);

#[derive(Serialize, Deserialize)]
pub enum Job {
    List(Cause, LastReview),
    Review(Stage),
    Fix(Finding),
    Dismiss(Finding),
}

#[derive(Serialize, Deserialize)]
pub enum Answer {
    Listed(Listing),
    Reviewed(Notes),
    /// A fix of text, which is the editor's to make.
    Rewrite(Rewrite),
    Done,
    Failed(String),
}

#[derive(Serialize, Deserialize)]
pub struct Rewrite {
    pub id: String,
    pub path: String,
    /// The file as it is on disk.
    pub before: String,
    pub after: String,
    /// The diff of a model's fix, which a person has to see first.
    pub to_confirm: Option<String>,
}

impl Job {
    /// The stage that it belongs to, of which one runs at a time. An action belongs to none.
    pub fn stage(&self) -> Option<Stage> {
        match self {
            Self::List(..) => Some(Stage::Rules),
            Self::Review(stage) => Some(*stage),
            Self::Fix(_) | Self::Dismiss(_) => None,
        }
    }

    /// Has a child do it in `root`, and waits for that.
    pub fn run(&self, root: &Path, is_over: &(dyn Fn() -> bool + Sync)) -> Answer {
        let ask = || -> Result<Answer> {
            let run = Run::program(process::own_binary(), ["lsp", "--job"], root)
                .stdin(serde_json::to_vec(self)?);
            let done = run.timeout(LONGEST).cancel_when(is_over).finish()?;
            if !done.succeeded() {
                bail!("jarvis {}: {}", done.end, done.tail(3));
            }
            serde_json::from_str(&done.stdout).context(UPGRADED)
        };
        ask().unwrap_or_else(|error| Answer::Failed(in_one_line(&error)))
    }

    fn carry_out(self, cx: &Context) -> Result<Answer> {
        match self {
            Self::List(cause, last) => listing::list(cx, cause, last).map(Answer::Listed),
            Self::Review(stage) => reviews::run(cx, stage).map(Answer::Reviewed),
            Self::Fix(finding) => fix(cx, finding),
            Self::Dismiss(finding) => {
                dismissal::require_person()?;
                dismissal::dismiss_here(cx, &[finding], None).map(|()| Answer::Done)
            }
        }
    }
}

const UPGRADED: &str = "cannot read the message; if jarvis was upgraded, restart its server";

/// The child's end: a job on standard input, and its answer on standard output.
pub fn do_job(cx: Result<Context>) -> Result<()> {
    let job: Job = serde_json::from_reader(std::io::stdin().lock()).context(UPGRADED)?;
    let answer = cx.and_then(|cx| job.carry_out(&cx));
    let answer = answer.unwrap_or_else(|error| Answer::Failed(in_one_line(&error)));
    ui::print_verbatim(&serde_json::to_string(&answer)?);
    Ok(())
}

/// Whether a finding's fix changes the text of its file, and not its mode or the index.
pub fn changes_text(finding: &Finding) -> bool {
    finding.fix.as_ref().is_some_and(|it| matches!(it.action, Action::Edit { .. } | Action::Linter))
}

fn fix(cx: &Context, finding: Finding) -> Result<Answer> {
    let dry_run = changes_text(&finding);
    let mut outcome =
        fixes::fix(cx, &Request { ids: vec![finding.id.clone()], all: false, dry_run })?;
    if let Some([before, after]) = outcome.rewritten.remove(&finding.path) {
        let decoded = text::decode(&before).zip(text::decode(&after));
        let (before, after) = decoded.context("nothing was fixed: the file is not text")?;
        if before == after {
            bail!(
                "this fix changes only line ends or the encoding: run `jarvis fix {}`",
                finding.id
            );
        }
        let to_confirm = outcome.diff.filter(|_| finding.source == Source::Model);
        let Finding { id, path, .. } = finding;
        return Ok(Answer::Rewrite(Rewrite { id, path, before, after, to_confirm }));
    }
    if !dry_run && !outcome.fixed.is_empty() {
        return Ok(Answer::Done);
    }
    let left_alone = outcome.left_alone.into_iter().map(|it| format!("{}: {}", it.path, it.reason));
    let reason = left_alone.chain(outcome.errors).chain(outcome.remarks).next();
    bail!("nothing was fixed: {}", reason.as_deref().unwrap_or("the saved file needs no change"))
}
