//! Which linters a change calls for, and what they say as findings.

use std::collections::HashMap;

use anyhow::anyhow;

use super::findings::{Author, Findings};
use crate::config::Config;
use crate::config::review::Linter;
use crate::context::Context;
use crate::finding::{Finding, Severity, Source};
use crate::review::change::Change;
use crate::review::linters::{self, Call, selection};
use crate::words::has_word;

/// The rules that do, by a guess, what most linters do.
const ALSO_LINTED: [&str; 3] = ["unused-import", "unused-variable", "undefined-name"];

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

/// Leaves out a rule's advice about a name where a preset has spoken of that name on that line.
pub fn drop_echoes(config: &Config, findings: &mut Vec<Finding>) {
    let is_preset = |id: &str| config.linters.get(id).is_some_and(|it| it.preset.is_some());
    let mut said: HashMap<(String, Option<usize>), String> = HashMap::new();
    for it in findings.iter().filter(|it| it.source == Source::Linter && is_preset(&it.rule)) {
        said.entry((it.path.clone(), it.line)).or_default().extend([&it.message, "\n"]);
    }
    findings.retain(|it| {
        let is_advice =
            !it.blocking && it.source == Source::Rule && ALSO_LINTED.contains(&&*it.rule);
        let name = it.message.split('`').nth(1).filter(|_| is_advice);
        !name.is_some_and(|name| {
            said.get(&(it.path.clone(), it.line)).is_some_and(|text| has_word(text, name))
        })
    });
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
