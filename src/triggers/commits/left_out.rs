//! The linters that a commit does not wait for, and the review that runs them afterwards.

use anyhow::Result;

use crate::config::review::Level;
use crate::context::Context;
use crate::finding::Report;
use crate::gate::detect;
use crate::review::change::Change;
use crate::review::clearance::Clearances;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Linters, Options};
use crate::review::linters::selection;

/// The linters that a change calls for and pre-commit does not run.
#[derive(Default)]
pub struct LeftOut {
    /// Those that run once the commit is made.
    background: Vec<String>,
    /// Those that another hook manager runs, whose verdict jarvis never learns.
    elsewhere: Vec<String>,
}

impl LeftOut {
    pub fn of(cx: &Context, change: &Change) -> Self {
        let config = cx.config_or_default();
        let all = config.linters.iter().map(|(id, linter)| (id.as_str(), linter));
        let called = all.filter(|(_, it)| !selection::triggers(config, change, it).is_empty());
        let called = called.collect::<Vec<_>>();
        if called.is_empty() {
            return Self::default();
        }
        // In doubt, a tool runs twice.
        let elsewhere = detect::run_by_another_manager(cx, &called).unwrap_or_default();
        let later = called.iter().filter(|(id, it)| it.is_background() && !elsewhere.contains(id));
        Self {
            background: later.map(|(id, _)| (*id).to_owned()).collect(),
            elsewhere: elsewhere.into_iter().map(str::to_owned).collect(),
        }
    }

    /// What is left for pre-commit.
    pub fn the_rest(&self) -> Linters {
        Linters::Except([&self.background[..], &self.elsewhere].concat())
    }

    /// Records what is still to run, and clears the change only as far as pre-commit judged it.
    pub fn note(&self, cx: &Context, range: &DiffRange, key: &str, report: &Report) -> Result<()> {
        let config = cx.config_or_default();
        let blocks = |id: &String| match config.review.rules.get(id) {
            Some(level) => *level == Level::Block,
            None => config.linters.get(id).is_some_and(|linter| linter.block),
        };
        if !self.background.is_empty() {
            cx.journal()?.mark_reviewed(&pending(key), &self.background)?;
        }
        if self.elsewhere.iter().any(blocks) {
            Ok(())
        } else if self.background.is_empty() {
            Clearances::of(cx)?.note(range, key, report)
        } else {
            Clearances::of(cx)?.note_first_part(range, key, report)
        }
    }
}

fn pending(key: &str) -> String {
    format!("pending {key}")
}

/// The background linters that pre-commit left for this change.
pub fn still_to_run(cx: &Context, key: &str) -> Result<Vec<String>> {
    Ok(cx.journal()?.reviewed(&pending(key))?.unwrap_or_default())
}

pub fn run(cx: &Context, change: &Change, key: &str, ids: Vec<String>) -> Result<Report> {
    let options = Options { risk: cx.risk(), linters: Linters::Alone(ids), ..Options::default() };
    let report = engine::review(cx, change, &options);
    Clearances::of(cx)?.note_second_part(&change.diff_range, key, &report)?;
    Ok(report)
}

/// For when their findings are recorded.
pub fn mark_done(cx: &Context, key: &str) -> Result<()> {
    cx.journal()?.mark_reviewed(&pending(key), &[])
}
