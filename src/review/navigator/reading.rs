//! One review: asking the model about the pieces that it has not read, and recalling the rest.

use std::cell::RefCell;
use std::collections::BTreeSet;

use anyhow::Result;

use super::batch::Batch;
use super::claims::{self, Claim, INSTRUCTIONS, Reply};
use super::conventions::{Conventions, fitted};
use super::pieces::{Piece, Pieces};
use super::privacy::Privacy;
use super::{quote, surroundings};
use crate::config::watch::Settings;
use crate::context::Context;
use crate::digest;
use crate::finding::{Finding, Skipped, Source};
use crate::journal::findings::Standing;
use crate::llm::{self, Fault, Model, Prompt, estimate_tokens};
use crate::outcome::problem;
use crate::review::change::Change;
use crate::review::plan::Plan;

const WHOLE_PLAN: &str = "\nThis is all the work done for the plan, which looks complete. Look above \
    all for parts that do not fit together, and for what the plan asks that is not there.";
/// In tokens. Models read a longer diff less closely, whatever their window.
const MOST_DIFF: usize = 24_000;
const MOST_CONTEXT: usize = 12_000;
const LEAST_ROOM: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Change,
    /// The final review of a plan, which reads again what was read bit by bit.
    WholePlan,
}

pub struct Reading<'a> {
    pub cx: &'a Context,
    pub model: Model<'a>,
    pub change: &'a Change,
    pub known: &'a [Finding],
    pub settings: &'a Settings,
    pub privacy: &'a Privacy<'a>,
    pub plan: Option<&'a Plan>,
    pub pieces: &'a Pieces,
    pub occasion: Occasion,
}

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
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
                    outcome.dropped += self.remember(&batch, reply.findings)?;
                    (rest, shrunk_by) = (&rest[batch.pieces.len()..], None);
                }
                Err(error) => match smaller(llm::fault(&error), &batch, &prompt) {
                    Some(less) => (room, shrunk_by) = (less, Some(error)),
                    None => outcome.failure = Some(error),
                },
            }
        }
        outcome.failure = outcome.failure.or(shrunk_by);
        self.account(&mut outcome, !rest.is_empty())?;
        Ok(outcome)
    }

    /// What [`Reading::run`] would send if every call went well.
    pub fn previews(&self) -> Result<Vec<String>> {
        let (unread, conventions, room) = (self.unread()?, self.conventions(), self.room());
        let (mut rest, mut previews) = (&unread[..], Vec::new());
        while !rest.is_empty() && previews.len() < self.most_calls() as usize {
            let batch = self.batch(rest, room)?;
            if !batch.pieces.is_empty() {
                previews.push(self.model.preview::<Reply>(&self.prompt(
                    &batch,
                    &conventions,
                    room,
                )?));
            }
            rest = &rest[batch.pieces.len().max(1)..];
        }
        Ok(previews)
    }

    fn most_calls(&self) -> u32 {
        self.model.settings.review_calls.unwrap_or(12)
    }

    /// Another model or another plan may see the same lines differently.
    fn key(&self, piece: &Piece) -> String {
        let plan = self.plan.map_or("", |plan| &plan.identity);
        digest::short(32, [&piece.key, &self.model.identity(), plan, &self.instructions()])
    }

    fn recall(&self, piece: &Piece) -> Result<Option<Vec<Claim>>> {
        self.cx.journal()?.model_read(&self.key(piece))
    }

    fn unread(&self) -> Result<Vec<&'a Piece>> {
        let unread =
            |piece| self.recall(piece).map(|said| said.is_none().then_some(piece)).transpose();
        self.pieces.all.iter().filter_map(unread).collect()
    }

    fn instructions(&self) -> String {
        [INSTRUCTIONS, if self.occasion == Occasion::WholePlan { WHOLE_PLAN } else { "" }].concat()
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
        let diff = batch.render();
        let left = room.saturating_sub(estimate_tokens(&diff)).min(MOST_CONTEXT);
        let callers = surroundings::callers(batch, &self.change.after, self.privacy)?;
        let facts = [
            ("already reported", surroundings::known_findings(batch, self.known), left / 8),
            ("commit messages", surroundings::commit_messages(self.change)?, left / 8),
            ("uses of the changed names elsewhere", callers, left / 4),
        ];
        let facts = facts.iter().filter(|(_, text, _)| !text.is_empty());
        let facts: String =
            facts.filter_map(|(label, text, share)| fitted(label, text, *share)).collect();
        let documents = conventions.render(batch, left.saturating_sub(estimate_tokens(&facts)));
        Ok(Prompt::new("review", self.instructions(), [documents, facts, diff].concat()))
    }

    /// Files each claim that the tree bears out under its piece, and returns how many it does not.
    fn remember(&self, batch: &Batch, claims: Vec<Claim>) -> Result<usize> {
        let mut reads: Vec<(String, Vec<Claim>)> =
            batch.pieces.iter().map(|it| (self.key(it), Vec::new())).collect();
        let mut dropped = 0;
        for claim in claims {
            let message = claims::tidy(&claim.message);
            let Some(quoted) = self.locate(&claim).filter(|_| !message.is_empty()) else {
                dropped += 1;
                continue;
            };
            let line = *quoted.lines.start();
            let key = batch.nearest(&quoted.path, line).map(|piece| self.key(piece));
            if let Some((_, said)) = reads.iter_mut().find(|(it, _)| Some(it) == key.as_ref()) {
                said.push(Claim { path: quoted.path, line, message, ..claim });
            }
        }
        self.cx.journal()?.save_model_reads(&reads)?;
        Ok(dropped)
    }

    fn locate(&self, claim: &Claim) -> Option<quote::Quoted> {
        quote::locate(&self.change.after, self.privacy, &claim.path, &claim.quote, claim.line)
    }

    /// Gathers all that has been said of the change, and lists what is still unread.
    fn account(&self, outcome: &mut Outcome, stopped_early: bool) -> Result<()> {
        let (mut claims, mut unread) = (Vec::new(), BTreeSet::new());
        for piece in &self.pieces.all {
            match self.recall(piece)? {
                Some(said) => claims.extend(said),
                None => drop(unread.insert(self.pieces.path(piece))),
            }
        }
        let reason = match (&outcome.failure, stopped_early) {
            (Some(_), _) => "the call failed",
            (None, true) => "past model.review_calls",
            (None, false) => "a line is too long for the context window",
        };
        let skipped = |path: &&str| Skipped {
            path: (*path).to_owned(),
            reason: format!("not read in full by the model: {reason}"),
        };
        outcome.unread = unread.iter().map(skipped).collect();
        outcome.files_read = self.pieces.sheets.len() - unread.len();
        outcome.findings = self.findings(&claims)?;
        Ok(())
    }

    fn findings(&self, claims: &[Claim]) -> Result<Vec<Finding>> {
        let journal = self.cx.journal()?;
        let (open, dismissed) =
            (journal.findings(Standing::Open)?, journal.findings(Standing::Dismissed)?);
        let stored: Vec<&Finding> = open
            .iter()
            .chain(&dismissed)
            .map(|it| &it.finding)
            .filter(|it| it.source == Source::Model)
            .collect();
        let mut findings: Vec<Finding> = Vec::new();
        for claim in claims {
            let Some(quoted) = self.locate(claim) else { continue };
            let earlier: Vec<&Finding> = stored.iter().copied().chain(&findings).collect();
            let mut finding = claim.to_finding(&quoted, &earlier);
            if self.settings.risk.matches(&finding.path) {
                finding.severity = finding.severity.raised();
            }
            match findings.iter_mut().find(|it| it.id == finding.id) {
                Some(same) if same.severity < finding.severity => *same = finding,
                Some(_) => {}
                None => findings.push(finding),
            }
        }
        findings.retain(|finding| {
            finding.severity >= self.cx.config_or_default().review.threshold
                && dismissed.iter().all(|it| it.finding.id != finding.id)
                && !self.known.iter().any(|known| claims::repeats(finding, known))
        });
        Ok(findings)
    }
}

/// The room to try next, if a smaller prompt could mend the fault.
fn smaller(fault: Fault, batch: &Batch, prompt: &Prompt) -> Option<usize> {
    let helps = fault == Fault::Overflow || (fault == Fault::CutShort && batch.pieces.len() > 1);
    Some(estimate_tokens(&prompt.body) / 2).filter(|less| helps && *less >= LEAST_ROOM)
}
