//! The model's summaries and suggested fields. They go into the index, and never into the notes.

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::Context;
use crate::journal::notes::Enrichment;
use crate::llm::{Model, Prompt};
use crate::model_review::Privacy;
use crate::outcome::problem;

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

fn ask(model: Model, privacy: &Privacy, path: &str) -> Result<Reply> {
    let start = privacy.document(path)?.fitted(path, (model.room() / 3).max(200));
    let start = start.context("its name leaves no room in the model's context window")?;
    model.structured(&Prompt::new("index", INSTRUCTIONS, start))
}

/// Enriches up to `most` of the indexed notes that are new or changed. Each is kept as it is done.
pub fn run(cx: &Context, most: usize) -> Result<Enriched> {
    let model = Model::configured(cx).ok_or_else(|| {
        problem("--enrich needs a model", "set and approve [model]; see `jarvis trust`")
    })?;
    let (journal, worktree, privacy) =
        (cx.journal()?, cx.repo.worktree_id(), Privacy::of_work(cx)?);
    let mut notes = journal.indexed_notes(&worktree)?;
    notes.retain(|note| {
        note.enrichment.is_none() && note.facts.problem.is_none() && privacy.allows(&note.path)
    });
    for note in notes.iter().take(most) {
        let reply = ask(model, &privacy, &note.path)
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
