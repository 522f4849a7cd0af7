//! `jarvis check`.

use anyhow::Result;

use super::formatted;
use crate::context::Context;
use crate::outcome::Exit;
use crate::review::ledger;
use crate::triggers::check;
use crate::triggers::once::Terms;
use crate::ui::Ui;
use crate::ui::formats::Format;

#[derive(clap::Args)]
pub struct Args {
    /// The branch or commit to check [default: HEAD]
    #[arg(value_name = "REV")]
    revision: Option<String>,
    /// The branch that it is meant for [default: the remote's default branch, or main]
    #[arg(long, value_name = "BRANCH")]
    into: Option<String>,
    /// Judge it by its own jarvis.toml, and not by the target's
    #[arg(long)]
    accept_policy: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Leave out the model
    #[arg(long)]
    no_model: bool,
    /// Run even the gates that have passed on this tree
    #[arg(long)]
    no_cache: bool,
}

impl Args {
    pub fn wants_json(&self) -> bool {
        self.format == Format::Json
    }
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let Args { revision, into, accept_policy, format, no_model, no_cache } = args;
    let terms = Terms { with_model: !no_model, accept_policy, no_cache, settings: Vec::new() };
    let checked = check::run(cx, revision.as_deref(), into.as_deref(), &terms)?;
    // A program that reads the JSON is no reason to keep a finding from the person.
    if !ui.json {
        let _ = ledger::mark_shown(cx.journal()?, &checked.pass.review.report.findings);
    }
    formatted::show_pass(ui, format, &checked, &checked.pass)
}
