//! `jarvis index`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::journal::notes::IndexedNote;
use crate::notes::enrich::{self, Enriched};
use crate::notes::index::{self, Indexed};
use crate::outcome::Exit;
use crate::text::count;
use crate::ui::{DIM, Page, Ui, View, WARN};

/// The most broken links and unreadable notes that the text lists. `--json` has them all.
const MOST_LISTED: usize = 20;

#[derive(clap::Args, Clone, Copy)]
pub struct Args {
    /// Add the model's summaries and suggested fields to the index
    #[arg(long)]
    enrich: bool,
    /// With --enrich: the most notes to send in one run
    #[arg(long, value_name = "N", default_value_t = 50, requires = "enrich")]
    limit: usize,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    run: Indexed,
    #[serde(flatten)]
    enriched: Option<Enriched>,
    index: Vec<IndexedNote>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let run = index::run(cx)?;
    let enriched = args.enrich.then(|| enrich::run(cx, args.limit)).transpose()?;
    let index =
        if ui.json { cx.journal()?.indexed_notes(&cx.repo.worktree_id())? } else { Vec::new() };
    ui.show(&Shown { run, enriched, index })?;
    Ok(Exit::Passed)
}

impl View for Shown {
    fn render(&self, page: &mut Page) {
        let Indexed { summary, folders, changed, removed, broken_links, problems } = &self.run;
        for link in broken_links.iter().take(MOST_LISTED) {
            page.styled(WARN, format!("{}: [[{}]] does not exist", link.path, link.target));
        }
        for problem in problems.iter().take(MOST_LISTED) {
            page.styled(WARN, problem);
        }
        let coverage =
            summary.coverage.map(|it| format!(", {it}% with frontmatter")).unwrap_or_default();
        let (notes, broken) =
            (count(summary.notes, "note"), count(broken_links.len(), "broken link"));
        page.line(format!("{notes} ({changed} read, {removed} removed){coverage}, {broken}"));
        if let Some(Enriched { enriched, not_enriched }) = self.enriched {
            page.line(format!(
                "{enriched} enriched, {not_enriched} left; `jarvis index --json` has the summaries"
            ));
        }
        if folders.is_empty() {
            page.styled(
                DIM,
                "no PARA folder was found; name the folders to index in notes.folders",
            );
        }
    }
}
