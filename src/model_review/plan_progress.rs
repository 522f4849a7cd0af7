//! Asking the model how a change stands to the plan's checklist.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::claims::tidy;
use super::pieces::{Piece, Pieces};
use super::quote;
use super::reading::Reading;
use crate::digest;
use crate::llm::{self, Fault, Prompt, Sendable, estimate_tokens};
use crate::plan::Plan;
use crate::plan::assessment::{Assessment, Evidence, Judgement, Stage};

const INSTRUCTIONS: &str = "\
You compare a change with a plan's numbered checklist. In each diff, \"12 +|\" is an added line and \
\"-|\" a removed one. Give one entry for every item, ticked or not. A tick is only the author's claim.
advanced: whether the latest change works on this item
stage: complete if the code shown does all that the item asks, partial if some of it, else absent
missing: what is still to do, or empty
path, quote: a file and one exact line of it that shows the work, or empty";
const MOST_ROOM: usize = 24_000;
const MOST_TRIES: usize = 3;

#[derive(Deserialize, Serialize, JsonSchema)]
struct Reply {
    #[schemars(length(max = 100))]
    items: Vec<Entry>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Entry {
    number: usize,
    #[serde(default)]
    #[schemars(length(max = 200))]
    path: String,
    #[serde(default)]
    #[schemars(length(max = 160))]
    quote: String,
    #[serde(default)]
    #[schemars(length(max = 200))]
    missing: String,
    advanced: bool,
    stage: Stage,
}

pub struct ProgressQuestion<'a> {
    pub reading: &'a Reading<'a>,
    pub plan: &'a Plan,
    /// All the work since the plan was adopted, the change under review included.
    pub so_far: Option<&'a Pieces>,
}

impl ProgressQuestion<'_> {
    /// The assessment, and whether it is new. The same change and checklist are asked about once.
    pub fn run(&self) -> Result<(Assessment, bool)> {
        let journal = self.reading.cx.journal()?;
        if let Some(known) = journal.model_read(&self.key())? {
            return Ok((known, false));
        }
        let (mut room, mut tries) = (self.room(), 1);
        let (reply, saw_all) = loop {
            let (prompt, saw_all) = self.prompt(room)?;
            match self.reading.model.structured::<Reply>(&prompt) {
                Err(error) if llm::fault(&error) == Fault::Overflow && tries < MOST_TRIES => {
                    (room, tries) = (prompt.body.tokens() / 2, tries + 1);
                }
                other => break (other?, saw_all),
            }
        };
        let assessment = self.weigh(&reply, saw_all)?;
        journal.atomically(|| {
            assessment.save(self.reading.cx)?;
            journal.save_model_reads(&[(self.key(), &assessment)])
        })?;
        Ok((assessment, true))
    }

    /// `None` if nothing would be sent.
    pub fn preview(&self) -> Result<Option<String>> {
        if self.reading.cx.journal()?.model_read::<Assessment>(&self.key())?.is_some() {
            return Ok(None);
        }
        Ok(Some(self.reading.model.preview::<Reply>(&self.prompt(self.room())?.0)))
    }

    fn key(&self) -> String {
        let about = [
            self.plan.identity.clone(),
            self.plan.numbered().as_str().to_owned(),
            self.reading.model.identity(),
        ];
        digest::short(
            32,
            about.iter().chain(self.reading.pieces.all.iter().map(|piece| &piece.key)),
        )
    }

    fn room(&self) -> usize {
        let empty = self.reading.model.preview::<Reply>(&Prompt::new("plan", INSTRUCTIONS, ""));
        self.reading.model.room().saturating_sub(estimate_tokens(&empty) + 40).min(MOST_ROOM)
    }

    /// The prompt, and whether it holds all the work that was done for the plan.
    fn prompt(&self, room: usize) -> Result<(Prompt, bool)> {
        let Reading { change, privacy, pieces, .. } = self.reading;
        let mut body = self.plan.numbered().as_data("the checklist");
        let named = privacy.uses(&self.plan.names(), &change.after, |_, _| true)?;
        for (label, text, share) in [
            ("the plan", self.plan.text.clone(), room / 5),
            ("what earlier reviews saw", self.earlier_evidence()?, room / 8),
            ("lines that hold names from the checklist", named, room / 8),
        ] {
            body.extend(text.fitted(label, share).filter(|_| !text.is_empty()));
        }
        let mut saw_all = true;
        let is_earlier = |piece: &&Piece| pieces.all.iter().all(|it| it.key != piece.key);
        let earlier = self.so_far.map(|all| {
            ("Earlier work for the plan:\n", all, all.all.iter().filter(is_earlier).collect())
        });
        let latest: (_, &Pieces, Vec<&Piece>) =
            ("The latest change:\n", pieces, pieces.all.iter().collect());
        for (heading, source, wanted) in
            [latest].into_iter().chain(earlier).filter(|it| !it.2.is_empty())
        {
            let batch = Batch::fill(source, &wanted, room.saturating_sub(body.tokens()));
            saw_all &= batch.pieces.len() == wanted.len();
            body.extend([heading.into(), batch.render()]);
        }
        Ok((Prompt::new("plan", INSTRUCTIONS, body), saw_all))
    }

    fn earlier_evidence(&self) -> Result<Sendable> {
        let earlier = Assessment::load(self.reading.cx)?;
        let mut listed = Sendable::default();
        for (number, item) in (1..).zip(&self.plan.items) {
            if let Some(Judgement { stage, evidence: Some(it), .. }) = earlier.of(item)
                && self.holds(it)
            {
                let line = format!("{number}. {}: {}: {}\n", stage.name(), it.path, it.quote);
                listed.extend(self.reading.privacy.quoting(&it.path, line));
            }
        }
        Ok(listed)
    }

    fn holds(&self, evidence: &Evidence) -> bool {
        let Reading { change, privacy, .. } = self.reading;
        quote::locate(&change.after, privacy, &evidence.path, &evidence.quote, 0).is_some()
    }

    /// An item is complete only on the strength of a line that is really in the tree.
    fn weigh(&self, reply: &Reply, saw_all: bool) -> Result<Assessment> {
        let earlier = Assessment::load(self.reading.cx)?;
        let mut judgements = Vec::new();
        for (number, item) in (1..).zip(&self.plan.items) {
            let before =
                earlier.of(item).filter(|it| it.evidence.as_ref().is_some_and(|it| self.holds(it)));
            let entry = reply.items.iter().find(|entry| entry.number == number);
            // Work that did not fit the prompt has not been undone.
            let Some(entry) =
                entry.filter(|it| saw_all || before.is_none() || it.stage != Stage::Absent)
            else {
                judgements.extend(before.map(|it| Judgement { advanced: false, ..it.clone() }));
                continue;
            };
            let evidence = Evidence { path: tidy(&entry.path), quote: tidy(&entry.quote) };
            let evidence = Some(evidence).filter(|it| self.holds(it));
            let (stage, missing) = match entry.stage {
                Stage::Complete if evidence.is_none() => {
                    (Stage::Partial, "no line was quoted that shows it".to_owned())
                }
                stage => (stage, tidy(&entry.missing)),
            };
            judgements.push(Judgement {
                item: item.text.clone(),
                stage,
                advanced: entry.advanced,
                missing,
                evidence,
            });
        }
        Ok(Assessment { judgements, saw_all })
    }
}
