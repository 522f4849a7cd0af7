//! The model's summaries and suggested fields. They go into the index, and never into the notes.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::journal::notes::Enrichment;
use crate::llm::{self, Model, Prompt};
use crate::outcome::problem;
use crate::{secrets, text};

const INSTRUCTIONS: &str = "Summarise this note in one sentence, and suggest frontmatter fields that it lacks, such as type, status or tags.";

#[derive(Deserialize, JsonSchema)]
struct Reply {
    #[schemars(length(max = 300))]
    summary: String,
    #[schemars(length(max = 6))]
    fields: Vec<Field>,
}

#[derive(Deserialize, JsonSchema)]
struct Field {
    key: String,
    value: String,
}

#[derive(Debug, Serialize)]
pub struct Enriched {
    pub enriched: usize,
    /// How many are left for a later run.
    pub not_enriched: usize,
}

/// Enriches up to `most` of the indexed notes that are new or changed. Each is kept as it is done.
pub fn run(cx: &Context, most: usize) -> Result<Enriched> {
    let model = Model::configured(cx).ok_or_else(|| {
        problem("--enrich needs a model", "set and approve [model]; see `jarvis trust`")
    })?;
    let (journal, worktree, excluded) =
        (cx.journal()?, cx.repo.worktree_id(), &cx.config()?.review.exclude);
    let mut notes = journal.indexed_notes(&worktree)?;
    notes.retain(|note| {
        note.enrichment.is_none() && note.facts.problem.is_none() && !excluded.matches(&note.path)
    });
    for note in notes.iter().take(most) {
        let whole = text::read_typed(&cx.repo.root().join(&note.path))?.unwrap_or_default();
        let start = text::shorten(&secrets::redact(&whole), model.room().max(500)).into_owned();
        let reply: Reply = model
            .structured(&Prompt::new("index", INSTRUCTIONS, llm::data(&note.path, &start)))
            .with_context(|| format!("cannot enrich {}", note.path))?;
        let lacking =
            reply.fields.into_iter().filter(|field| !note.frontmatter.contains_key(&field.key));
        let suggested = lacking.map(|field| (field.key, field.value.into())).collect();
        journal.enrich_note(
            &worktree,
            &note.path,
            &Enrichment { summary: reply.summary, suggested },
        )?;
    }
    Ok(Enriched { enriched: notes.len().min(most), not_enriched: notes.len().saturating_sub(most) })
}
