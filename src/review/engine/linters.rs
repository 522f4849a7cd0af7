//! Which linters a change calls for, and what they say as findings.

use anyhow::anyhow;

use super::findings::{Author, Findings};
use crate::config::Config;
use crate::config::review::Linter;
use crate::context::Context;
use crate::finding::{Severity, Source};
use crate::review::change::Change;
use crate::review::linters::{self, Call, selection};

/// Runs each linter that covers the change and is `wanted`.
pub(super) fn check(
    cx: &Context,
    change: &Change,
    wanted: &mut dyn FnMut(&str) -> bool,
    findings: &mut Findings<'_>,
) {
    let config = cx.config_or_default();
    note_unapproved(config, change, wanted);
    let mut calls = Vec::new();
    for (id, linter) in &config.linters {
        let triggers = selection::triggers(config, change, linter);
        if !triggers.is_empty() && wanted(id) {
            calls.push(Call { id, linter, triggers });
        }
    }
    for (Call { id, linter, .. }, linted) in
        calls.iter().zip(linters::lint(cx, &change.diff_range, &calls))
    {
        let author =
            Author { id, severity: Severity::Medium, blocks: linter.block, source: Source::Linter };
        findings.add(&author, Ok(linted.hits));
        if let Some(error) = linted.error {
            findings.add(&author, Err(anyhow!(error)));
        }
        for remark in &linted.remarks {
            findings.remark(remark);
        }
    }
}

/// Makes the review incomplete for each linter that would have run, had it been approved.
fn note_unapproved(config: &Config, change: &Change, wanted: &mut dyn FnMut(&str) -> bool) {
    for entry in &config.withheld {
        let id = entry.name.strip_prefix("linters.");
        let Some(id) = id.filter(|id| !config.linters.contains_key(*id)) else { continue };
        let covered = match toml::from_str::<Linter>(&entry.content) {
            Ok(linter) => selection::triggers(config, change, &linter).first().copied(),
            Err(_) => change.files.first().map(|file| file.path.as_str()),
        };
        if let Some(path) = covered.filter(|_| wanted(id)) {
            let reason = format!(
                "the linter {id} is not approved and did not run; `jarvis trust` approves it"
            );
            change.cut_short(path, reason);
        }
    }
}
