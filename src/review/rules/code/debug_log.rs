//! A log call that says nothing to anyone but its author.

use super::calls::Call;
use super::edit::Edit;
use super::prints::{Said, Shape, is_meant};
use super::{gathered, survey};
use crate::finding::Severity;
use crate::review::languages::is_test_path;
use crate::review::languages::words::{humps, listed};
use crate::review::rules::{Hit, Rule};

pub const RULE: Rule = Rule {
    id: "debug-log",
    summary: "A log call that looks like a leftover from debugging",
    explanation: "Finds a new log call whose text is a throwaway marker (`here`, `!!!`), at any level, \
        and a debug-level call that only dumps values in a file that had no debug logging. Log lines \
        with a real message are left alone. Remove the call, or say what the values mean.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check: |change| Ok(survey::hits(change, RULE.id)),
};

pub fn inspect(edit: &Edit) -> Vec<Hit> {
    if is_test_path(&edit.file.path) {
        return Vec::new();
    }
    let judge = |call: Call| {
        let level = level(call)?;
        let shape = Said::by(call).shape();
        let first_of_its_kind = || level == "debug" && !edit.file.old_text().contains(call.callee);
        let suspect = shape == Shape::Marker
            || matches!(shape, Shape::Echo | Shape::Bare)
                && edit.file.old.is_some()
                && first_of_its_kind();
        let message =
            format!("`{}` logs {}, like a leftover from debugging.", call.callee, shape.describe());
        (suspect && !is_meant(edit.language, call.node))
            .then(|| edit.hit(call.node.line(), message))
    };
    gathered(edit.introduced().filter_map(|it| Call::at(edit.language, it)).filter_map(judge))
}

fn level(call: Call) -> Option<String> {
    let name = call.name().trim_end_matches('!').to_lowercase();
    let level = name.trim_end_matches("ln").trim_end_matches('f');
    if !listed("debug info warn warning error print", level) {
        return None;
    }
    let is_logger = |word: &String| listed("log logger logging slog logrus tracing console", word);
    let is_macro =
        call.callee.ends_with('!') && level != "print" && call.node.kind() == "macro_invocation";
    (is_macro || humps(call.receiver()).last().is_some_and(is_logger)).then(|| level.to_owned())
}
