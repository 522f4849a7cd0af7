//! A log call that says nothing to anyone but its author.

use super::edit::Edit;
use super::gathered;
use super::prints::{Shape, is_alarm, is_brief, is_meant, is_report, shape_of};
use crate::finding::Severity;
use crate::lang::{Call, PrintArgs};
use crate::paths;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, split_identifier};

pub const RULE: Rule = Rule {
    id: "debug-log",
    summary: "A log call that looks like a leftover from debugging",
    explanation: "Finds a new log call whose text is a throwaway marker (`here`, `!!!`), at any level, \
        a debug-level call that only dumps values in a file that had no debug logging, and a call at a \
        louder level that gives only a variable, with or without its name, or Go's `%#v` of one. Log \
        lines with a real message are left alone. Remove the call, or say what the values mean.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    if paths::is_test(&edit.file.path) {
        return Vec::new();
    }
    let judge = |call: Call| {
        let level = level(call)?;
        let args = PrintArgs::of(call);
        let shape = shape_of(&args);
        let first_of_its_kind = || level == "debug" && !edit.file.old_text().contains(call.callee);
        let suspect = shape == Shape::Marker
            || level != "debug" && is_loud_probe(edit, call, &args, &level)
            || matches!(shape, Shape::Echo | Shape::Bare)
                && edit.file.old.is_some()
                && first_of_its_kind();
        let message =
            format!("`{}` logs {}, like a leftover from debugging.", call.callee, shape.describe());
        (suspect && !is_meant(call.node)).then(|| edit.hit(call.node.line(), message))
    };
    gathered(edit.introduced_calls().filter_map(judge))
}

/// A value logged where it is sure to be seen, in a function that was there before.
fn is_loud_probe(edit: &Edit, call: Call, args: &PrintArgs, level: &str) -> bool {
    let is_variable =
        |value: &&str| value.contains(char::is_lowercase) && !value.contains(['(', ' ', ':']);
    let raw_formats = edit.language.debugging.raw_formats;
    let is_probe = match shape_of(args) {
        _ if raw_formats.iter().any(|it| call.node.text().contains(it)) => is_brief(args),
        Shape::Echo => args.label.trim().starts_with(char::is_lowercase),
        Shape::Bare => listed("info print", level) && args.values.iter().all(is_variable),
        _ => false,
    };
    is_probe
        && !is_alarm(args)
        && !args.values.iter().any(|it| is_report(it))
        && call.node.function().is_some_and(|it| !edit.file.adds(it.line()))
        // One logger in place of another says nothing new.
        && !args.values.iter().all(|it| edit.removes(it.trim_matches(['$', '#', '{', '}'])))
}

fn level(call: Call) -> Option<String> {
    let name = call.name().trim_end_matches('!').to_lowercase();
    let level = name.trim_end_matches("ln").trim_end_matches('f');
    if !listed("debug info warn warning error print", level) {
        return None;
    }
    let is_logger = |word: &String| listed("log logger logging slog logrus tracing console", word);
    let is_macro = call.is_macro() && level != "print";
    (is_macro || split_identifier(call.receiver()).last().is_some_and(is_logger))
        .then(|| level.to_owned())
}
