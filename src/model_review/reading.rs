//! One review: asking the model about the pieces that it has not read, and recalling the rest.

mod memory;

use std::cell::RefCell;

use anyhow::Result;

use self::memory::Recalled;
use super::Privacy;
use super::batch::Batch;
use super::claims::{INSTRUCTIONS, Reply};
use super::conventions::Conventions;
use super::earlier_findings::Earlier;
use super::pieces::{Piece, Pieces};
use super::related_code;
use crate::config::watch::Settings;
use crate::context::Context;
use crate::finding::{Finding, Skipped};
use crate::llm::{self, Fault, Model, Prompt, Sendable, estimate_tokens};
use crate::outcome::problem;
use crate::plan::Plan;
use crate::review::change::Change;

const WHOLE_PLAN: &str = "\nThis is all the work done for the plan, which looks complete. Look above \
    all for parts that do not fit together, and for what the plan asks that is not there.";
/// In tokens. Models read a longer diff less closely, whatever their window.
const MOST_DIFF: usize = 24_000;
const MOST_CONTEXT: usize = 12_000;
const LEAST_ROOM: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Change,
    /// The final review of a plan, which reads again what was read bit by bit.
    WholePlan,
}

pub struct Reading<'a> {
    pub cx: &'a Context,
    pub model: Model<'a>,
    pub change: &'a Change,
    pub known: &'a [Finding],
    pub earlier: &'a Earlier,
    pub settings: &'a Settings,
    pub privacy: &'a Privacy,
    pub plan: Option<&'a Plan>,
    pub pieces: &'a Pieces,
    pub trigger: Trigger,
}

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    /// The ids of open findings that the change fixes.
    pub fixed: Vec<String>,
    /// How many files were read whole, now or before.
    pub files_read: usize,
    pub unread: Vec<Skipped>,
    pub calls: u32,
    /// Claims whose path or quote is not in the tree.
    pub dropped: usize,
    /// What stopped the reading. What was read before it counts.
    pub failure: Option<anyhow::Error>,
}

impl<'a> Reading<'a> {
    pub fn run(&self) -> Result<Outcome> {
        let mut outcome = Outcome::default();
        let unread = self.unread()?;
        let (conventions, mut room) = (self.conventions(), self.room());
        let mut rest = &unread[..];
        // The error that made the batches smaller. It stands if they then hold nothing.
        let mut shrunk_by = None;
        while !rest.is_empty() && outcome.failure.is_none() && outcome.calls < self.most_calls() {
            let batch = self.batch(rest, room)?;
            if batch.pieces.is_empty() {
                outcome.failure = shrunk_by.take();
                rest = &rest[1..];
                continue;
            }
            let prompt = self.prompt(&batch, &conventions, room)?;
            outcome.calls += 1;
            match self.model.structured::<Reply>(&prompt) {
                Ok(reply) => {
                    outcome.dropped += self.remember(&batch, reply)?;
                    (rest, shrunk_by) = (&rest[batch.pieces.len()..], None);
                }
                Err(error) => match smaller(llm::fault(&error), &batch, &prompt) {
                    Some(less) => (room, shrunk_by) = (less, Some(error)),
                    None => outcome.failure = Some(error),
                },
            }
        }
        outcome.failure = outcome.failure.or(shrunk_by);
        let Recalled { findings, fixed, unread } = self.recall()?;
        let reason = match (&outcome.failure, rest) {
            (Some(error), _) if llm::fault(error) == Fault::Malformed => "its reply was malformed",
            (Some(_), _) => "the call failed",
            (None, []) => "a line is too long for the context window",
            (None, _) => "past model.review_calls",
        };
        let reason = format!("not read in full by the model: {reason}");
        let files_read = self.pieces.file_count() - unread.len();
        let skipped = |path: &str| Skipped::incomplete(path, &reason);
        let unread = unread.into_iter().map(skipped).collect();
        Ok(Outcome { findings, fixed, files_read, unread, ..outcome })
    }

    /// What [`Reading::run`] would send if every call went well.
    pub fn previews(&self) -> Result<Vec<String>> {
        let (unread, conventions, room) = (self.unread()?, self.conventions(), self.room());
        let (mut rest, mut previews) = (&unread[..], Vec::new());
        while !rest.is_empty() && previews.len() < self.most_calls() as usize {
            let batch = self.batch(rest, room)?;
            if !batch.pieces.is_empty() {
                let prompt = self.prompt(&batch, &conventions, room)?;
                previews.push(self.model.preview::<Reply>(&prompt));
            }
            rest = &rest[batch.pieces.len().max(1)..];
        }
        Ok(previews)
    }

    fn most_calls(&self) -> u32 {
        self.model.settings.review_calls.unwrap_or(12)
    }

    pub(super) fn instructions(&self) -> Sendable {
        let more = if self.trigger == Trigger::WholePlan { WHOLE_PLAN } else { "" };
        Sendable::from_iter([INSTRUCTIONS.into(), more.into()])
    }

    /// The tokens that are left for a prompt's body.
    fn room(&self) -> usize {
        let empty = self.model.preview::<Reply>(&Prompt::new("review", self.instructions(), ""));
        self.model.room().saturating_sub(estimate_tokens(&empty) + 10)
    }

    fn conventions(&self) -> Conventions<'a> {
        let Self { cx, privacy, plan, .. } = *self;
        let (tree, focus) = (&self.change.after, &self.settings.focus);
        Conventions { cx, tree, privacy, plan, focus, read: RefCell::default() }
    }

    /// The diff gets two thirds of the room, and all of it for a piece that needs that.
    fn batch(&self, rest: &[&'a Piece], room: usize) -> Result<Batch<'a>> {
        if self.room() < LEAST_ROOM {
            return Err(problem(
                "the model's context window is too small for a review",
                "raise model.context",
            ));
        }
        let batch = Batch::fill(self.pieces, rest, (room * 2 / 3).min(MOST_DIFF));
        Ok(if batch.pieces.is_empty() { Batch::fill(self.pieces, &rest[..1], room) } else { batch })
    }

    fn prompt(&self, batch: &Batch, conventions: &Conventions, room: usize) -> Result<Prompt> {
        let (diff, privacy) = (batch.render(), self.privacy);
        let left = room.saturating_sub(diff.tokens()).min(MOST_CONTEXT);
        let callers = related_code::callers(batch, &self.change.after, privacy)?;
        let facts = [
            (
                "already reported",
                related_code::known_findings(batch, self.known, privacy),
                left / 8,
            ),
            ("your earlier findings", self.earlier.listed(batch, privacy), left / 8),
            ("commit messages", related_code::commit_messages(self.change, privacy)?, left / 8),
            ("uses of the changed names elsewhere", callers, left / 4),
        ];
        let facts = facts.iter().filter(|(_, text, _)| !text.is_empty());
        let facts: Sendable =
            facts.filter_map(|(label, text, share)| text.fitted(label, *share)).collect();
        let documents = conventions.render(batch, left.saturating_sub(facts.tokens()));
        Ok(Prompt::new(
            "review",
            self.instructions(),
            Sendable::from_iter([documents, facts, diff]),
        ))
    }
}

/// The room to try next, if a smaller prompt could fix the fault.
fn smaller(fault: Fault, batch: &Batch, prompt: &Prompt) -> Option<usize> {
    let helps = fault == Fault::Overflow || (fault == Fault::CutShort && batch.pieces.len() > 1);
    Some(prompt.body.tokens() / 2).filter(|less| helps && *less >= LEAST_ROOM)
}
