//! A log call that says nothing to anyone but its author.

use std::collections::HashSet;

use super::edit::Edit;
use super::gathered;
use super::prints::{Shape, is_alarm, is_brief, is_meant, is_report, shape_of};
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::lang::{Call, Edited, PrintArgs};
use crate::paths;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, split_identifier};

pub const RULE: Rule = Rule {
    id: "debug-log",
    summary: "A log call that looks like a leftover from debugging",
    explanation: "Finds a new log call whose text is a throwaway marker (`here`, `!!!`), at any level; \
        a call above debug level that gives only a variable, with or without its name; and, in a \
        function that was there before, a debug-level dump or short note in a file that had no debug \
        logging. Log lines with a real message, and those in error handlers, are left alone. Remove \
        the call, or say what the values mean.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Level {
    Debug,
    Info,
    /// A warning or an error.
    Alarm,
}

struct Log<'a> {
    call: Call<'a>,
    level: Level,
    args: PrintArgs<'a>,
    /// Whether its tag was made up on the spot, where a logger takes a tag before the message.
    has_loose_tag: bool,
}

fn inspect(edit: &Edit) -> Vec<Hit> {
    if paths::is_test(&edit.file.path) {
        return Vec::new();
    }
    let logs: Vec<Log> = edit.introduced_calls().filter_map(Log::of).collect();
    let slipped_in = slipped_in(edit, &logs);
    let judge = |log: &Log| {
        let is_slipped_in = edit
            .hunk_of(log.call.node.line())
            .is_some_and(|it| slipped_in.contains(&it.added.start));
        let (call, shape) = (log.call, shape_of(&log.args));
        // A constant or a resource stands for a message.
        let is_worded = log.args.values.first().is_some_and(|it| names_message(it));
        let suspect = shape == Shape::Marker
            || !is_worded
                && match log.level {
                    Level::Debug => is_quiet_probe(edit, log, is_slipped_in),
                    Level::Info | Level::Alarm => is_loud_probe(edit, log, is_slipped_in),
                };
        let message =
            format!("`{}` logs {}, like a leftover from debugging.", call.callee, shape.describe());
        (suspect && (shape == Shape::Marker || !is_meant(call.node)))
            .then(|| edit.hit(call.node.line(), message))
    };
    gathered(logs.iter().filter_map(judge))
}

/// Debug logging that a file did without: a dump, or a short note slipped in between old lines.
fn is_quiet_probe(edit: &Edit, log: &Log, is_slipped_in: bool) -> bool {
    let (callee, args) = (log.call.callee, &log.args);

    let is_first_of_its_kind = edit.file.old.is_some() && edit.old_lines_starting(callee) == 0;
    let is_dump = matches!(shape_of(args), Shape::Echo | Shape::Bare);
    let is_note = is_brief(args) && !is_alarm(args);
    // A call that names its function follows the project's form for lasting lines.
    let shows_value = !args.values.is_empty() && !args.values.contains(&"__func__");
    let is_bare = shape_of(args) == Shape::Bare && !args.values.iter().any(|it| is_report(it));
    !is_reworded(edit, args)
        && (is_dump && (is_first_of_its_kind || log.has_loose_tag)
            || is_bare && is_in_old_function(edit, log.call)
            || is_note && is_slipped_in && (is_first_of_its_kind || shows_value))
}

fn names_message(value: &str) -> bool {
    let owner = split_identifier(value.split('.').next().unwrap_or_default());
    value.starts_with(char::is_uppercase)
        && (!value.contains(char::is_lowercase)
            || owner.last().is_some_and(|it| listed("strings messages resources constants r", it)))
}

/// By its name, since the change may have touched its first line too.
fn is_in_old_function(edit: &Edit, call: Call) -> bool {
    let mut functions = call.node.ancestors().filter(|it| it.is_function());
    functions.any(|it| {
        !edit.file.adds(it.line())
            || it.defines().is_some_and(|(name, _)| edit.removed_words().contains(name))
    })
}

/// Where the hunks start that came between old lines, with nothing but log calls.
fn slipped_in(edit: &Edit, all: &[Log]) -> HashSet<usize> {
    let logged: HashSet<usize> =
        all.iter().flat_map(|it| it.call.node.line()..=it.call.node.last_line()).collect();
    let hunks = edit.file.hunks.iter().filter(|it| {
        it.removed.clone().all(|line| edit.old_line(line).is_empty())
            && it.added.clone().all(|line| logged.contains(&line) || edit.line(line).is_empty())
    });
    hunks.filter(|it| !it.added.is_empty()).map(|it| it.added.start).collect()
}

/// A value logged where it is sure to be seen.
fn is_loud_probe(edit: &Edit, log: &Log, is_slipped_in: bool) -> bool {
    let (call, args) = (log.call, &log.args);
    // A call that is given nothing works out a value, and one that is given some may word a message.
    let is_data = |value: &&str| {
        value.contains(char::is_lowercase) && !value.replace("()", "").contains(['(', ' ', ':'])
    };
    let raw_formats = edit.language.debugging.raw_formats;
    let is_probe = match shape_of(args) {
        _ if raw_formats.iter().any(|it| call.node.text().contains(it)) => is_brief(args),
        Shape::Echo => {
            log.level == Level::Alarm
                || args
                    .label
                    .trim_start_matches(|c: char| !c.is_alphabetic())
                    .starts_with(char::is_lowercase)
        }
        Shape::Bare | Shape::Terse if is_slipped_in || log.has_loose_tag => true,
        Shape::Bare => log.level == Level::Info && args.values.iter().all(is_data),
        _ => false,
    };
    is_probe
        && !is_alarm(args)
        && !args.values.iter().any(|it| is_report(it))
        && (log.has_loose_tag || is_in_old_function(edit, call))
        && !is_reworded(edit, args)
}

/// One logger or one wording in place of another says nothing new.
fn is_reworded(edit: &Edit, args: &PrintArgs) -> bool {
    let parts = args.values.iter().map(|it| it.trim_matches(['$', '#', '{', '}']));
    let mut parts = parts.chain(args.values.is_empty().then(|| args.label.trim()));
    let is_output = |line: &str| {
        split_identifier(line).iter().any(|it| {
            ["log", "print", "console", "debug", "info", "warn", "puts", "write"]
                .iter()
                .any(|word| it.contains(word))
        })
    };
    let removed = edit.file.removed_lines().map(|it| it.1).filter(|it| is_output(it));
    let removed = edit.model.once(|| Indexed::of_lines(removed));
    parts.all(|part| removed.lines_with(part).next().is_some())
}

impl<'a> Log<'a> {
    fn of(call: Call<'a>) -> Option<Self> {
        // Most calls end here, before anything is allocated.
        let may_log = ["og", "OG", "onsole", "racing", "imber", "ebug", "!"];
        may_log.iter().any(|it| call.callee.contains(it)).then_some(())?;
        let (name, receiver) = (split_identifier(call.name()), split_identifier(call.receiver()));
        let last = name.last()?;
        let level = match last.strip_suffix("ln").or(last.strip_suffix('f')).unwrap_or(last) {
            "debug" | "d" => Level::Debug,
            "info" | "information" | "i" | "print" => Level::Info,
            "warn" | "warning" | "error" | "w" | "e" => Level::Alarm,
            _ => return None,
        };
        let loggers = "log logger logging slog logrus tracing console spdlog timber";
        let is_log = name.len() > 1 && name[0] == "log"
            || name.len() == 1 && receiver.last().is_some_and(|it| listed(loggers, it))
            || name.len() == 1 && call.is_macro() && !last.starts_with("print")
            || call.callee == "debug";
        is_log.then_some(())?;
        let mut arguments = call.arguments();
        let is_tagged = last.len() == 1 && arguments.len() == 2 && receiver == ["log"];
        let tag = is_tagged.then(|| arguments.remove(0).text());
        let is_loose =
            |tag: &str| tag.strip_prefix('"').is_some_and(|it| it.starts_with(char::is_lowercase));
        // A context says nothing by itself.
        arguments.retain(|it| it.text() != "ctx");
        Some(Self {
            call,
            level,
            args: PrintArgs::among(arguments),
            has_loose_tag: tag.is_some_and(is_loose),
        })
    }
}
