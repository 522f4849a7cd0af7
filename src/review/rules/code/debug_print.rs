//! A print that was added to look at something and then forgotten.

use super::edit::Edit;
use super::gathered;
use super::prints::{Shape, is_alarm, is_brief, is_meant, is_report, shape_of};
use crate::finding::Severity;
use crate::lang::{Call, Node, PrintArgs, templates};
use crate::paths;
use crate::review::change::ChangedFile;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, split_identifier};

pub const RULE: Rule = Rule {
    id: "debug-print",
    summary: "A print that looks like a leftover from debugging",
    explanation: "Most new prints are meant, so this looks at what one says and where it stands. It \
        reports a throwaway marker (`here`, `asdf`) anywhere, and a dump, a bare value, a value under \
        its own name or a terse note in a file or function that does not otherwise print for its user \
        that way. In browser code and templates it reports nearly any `console.log`, and tags such as \
        `{@debug}`. Examples, the output of scripts and entry points, error handlers, code under a \
        verbosity flag and functions named for printing are left alone. Remove the print, or use the \
        project's logger.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Inspect(inspect),
        Step::Check(|change| Ok(change.reviewable().flat_map(in_markup).collect())),
    ],
};

/// Folders and files whose job is to write to a terminal.
const PRINTING_FOLDERS: &str = "bin cli cmd command commands script scripts tool tools example examples \
    demo demos sample samples bench benches benchmark benchmarks doc docs extra contrib hack task \
    tasks rake rakefile build setup main migrate migration migrations seed seeds stories logger log \
    logging console xtask ci github repl";

fn inspect(edit: &Edit) -> Vec<Hit> {
    let outputs = edit.introduced().filter_map(Node::as_output);
    let prints: Vec<Call> = outputs.filter(|call| call.is_print()).collect();
    if prints.is_empty() || is_sample(&edit.file.path) {
        return Vec::new();
    }
    let print_use = print_use(edit, &prints);
    let spec = &edit.language.debugging;
    let has_no_reader = (spec.is_unseen)(&edit.model);
    let judge = |call: &Call| {
        let args = PrintArgs::of(*call);
        let shape = shape_of(&args);
        let message = format!(
            "`{}` prints {}, like a leftover from debugging.",
            call.callee,
            shape.describe()
        );
        let is_unseen = has_no_reader
            && !is_alarm(&args)
            && (is_brief(&args)
                || !args.values.is_empty()
                || args.label.starts_with(char::is_lowercase));
        let suspect = (is_unseen || is_suspect(edit, *call, &args, print_use))
            && !(spec.is_consumed)(call.node);
        let meant = shape != Shape::Marker && is_meant(call.node);
        (suspect && !meant).then(|| edit.hit(call.node.line(), message))
    };
    gathered(prints.iter().filter_map(judge))
}

/// What printing is to a file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum PrintUse {
    /// It is a script or an entry point, and prints.
    Purpose,
    /// It prints messages here and there.
    Habit,
    /// It has not printed so far.
    Silent,
    /// It has not printed so far, and has a logger.
    Logs,
}

fn is_suspect(edit: &Edit, call: Call, args: &PrintArgs, print_use: PrintUse) -> bool {
    let (is_lower, is_edit) =
        (args.label.trim().starts_with(char::is_lowercase), edit.file.old.is_some());
    // A file that tells its user nothing has no messages to pass on, except for errors.
    let has_not_printed = matches!(print_use, PrintUse::Silent | PrintUse::Logs);
    let passes_on = !(is_edit && has_not_printed);
    let reports = args
        .values
        .iter()
        .any(|it| is_report(it) && (passes_on || is_alarm(args) || matches!(*it, "e" | "ex")));
    let is_note = is_brief(args) && !is_alarm(args) && !reports;
    let is_caption = args.label.trim_end().ends_with([':', '=']);
    let (spec, is_dump) = (&edit.language.debugging, call.is_dump(args));
    match shape_of(args) {
        Shape::Marker => true,
        Shape::Echo if spec.prints_are_results => {
            is_lower && is_edit && !args.label.contains('=') && args.label.contains(':')
        }
        shape if spec.prints_are_results => {
            shape == Shape::Bare && (spec.is_bare_probe)(call, args)
        }
        _ if is_out_of_line(edit, call.node) => true,
        _ if is_note && (is_caption || is_lower) && is_dump => true,
        shape if call.prints_among_messages() => {
            is_note && (shape == Shape::Echo && is_lower || is_dump)
        }
        Shape::Message
            if is_edit && print_use != PrintUse::Purpose && is_note && is_shouted(&args.label) =>
        {
            true
        }
        Shape::Message
            if is_note
                && is_edit
                && has_not_printed
                && !call.node.is_in_test()
                && breaks_silence(edit, call) =>
        {
            true
        }
        Shape::Bare | Shape::Echo | Shape::Terse
            if is_note && print_use == PrintUse::Habit && breaks_silence(edit, call) =>
        {
            true
        }
        Shape::Message => {
            let out_of_keeping =
                print_use == PrintUse::Logs || print_use == PrintUse::Silent && is_edit && is_lower;
            out_of_keeping
                && !call.callee.contains("err")
                && !args.values.is_empty()
                && !call.node.is_in_test()
        }
        shape if is_dump => !reports && (print_use != PrintUse::Habit || shape == Shape::Bare),
        Shape::Bare if (spec.is_bare_probe)(call, args) => true,
        Shape::Bare | Shape::Terse if spec.console_is_a_log => {
            print_use != PrintUse::Purpose && !reports
        }
        Shape::Echo => has_not_printed && (is_lower || !is_alarm(args)) || is_lower && is_edit,
        Shape::Bare | Shape::Terse => has_not_printed && !reports,
    }
}

/// In capitals, to be easy to see among other output.
fn is_shouted(label: &str) -> bool {
    label.trim().len() > 3 && label.trim().chars().all(|c| c.is_ascii_uppercase() || c == ' ')
}

/// Typed at the margin in the midst of indented code, to be easy to find again.
fn is_out_of_line(edit: &Edit, call: Node) -> bool {
    let at_margin = |it: Node| edit.model.text[..it.bytes().start].ends_with('\n');
    let statement = call.as_statement();
    at_margin(statement)
        && statement.function().is_some()
        && statement.following().next().is_some_and(|it| !at_margin(it))
}

/// The components of a documentation site are code like any other.
fn is_sample(path: &str) -> bool {
    let is_site = templates::is_component(path);
    split_identifier(path).iter().any(|word| {
        listed("example examples demo demos playground fixture fixtures testdata stories", word)
            || word == "docs" && !is_site
    })
}

/// By the file's place, and by the messages that it holds.
fn print_use(edit: &Edit, added: &[Call]) -> PrintUse {
    let (path, text, old) = (&edit.file.path, edit.model.text, edit.file.old_text());
    let spec = &edit.language.debugging;
    let path = path.replace("src/main/", "").to_lowercase();
    let placed = path.split(['/', '.']).any(|part| listed(PRINTING_FOLDERS, part))
        || text.starts_with("#!")
        || spec.entry_points.iter().any(|it| text.contains(it));
    let family =
        |call: &Call| call.callee.trim_end_matches(['!', 'f']).trim_end_matches("ln").to_owned();
    let mut families: Vec<String> = added.iter().map(family).collect();
    families.sort_unstable();
    families.dedup_by(|longer, shorter| longer.starts_with(&**shorter));
    let before: usize = families.iter().map(|it| edit.old_lines_starting(it)).sum();
    let messages =
        added.iter().filter(|it| shape_of(&PrintArgs::of(**it)) == Shape::Message).count();
    let loggers = "log. logger. LOGGER. LOG. logging. info!( debug!( warn!( Log. Logger. Timber. \
        log:: Log:: Logger:: logger-> os_log(";
    let few = if spec.console_is_a_log { 5 } else { 1 };
    if placed && (before + messages > 0 || edit.file.old.is_none()) {
        PrintUse::Purpose
    } else if before == 0 && loggers.split_whitespace().any(|it| old.contains(it)) {
        PrintUse::Logs
    } else if before + messages > few {
        PrintUse::Habit
    } else {
        PrintUse::Silent
    }
}

/// Put into a function that was there before and had printed nothing.
fn breaks_silence(edit: &Edit, call: Call) -> bool {
    let Some(function) = call.node.function() else { return false };
    let mut calls = function.descendants().filter_map(Node::as_output);
    !edit.file.adds(function.line())
        && !["print", "Print", "puts", "console.", "Console.", "cout"]
            .iter()
            .any(|it| edit.removes(it))
        && !*function.once(|| calls.any(|it| it.is_print() && !edit.file.adds(it.node.line())))
}

/// The probes in markup, which no grammar here reads.
fn in_markup(file: &ChangedFile) -> Vec<Hit> {
    let is_page = templates::is_page(&file.path);
    if !(is_page || templates::is_component(&file.path))
        || is_sample(&file.path)
        || paths::is_test(&file.path)
    {
        return Vec::new();
    }
    let lines: Vec<&str> = file.new_text().lines().collect();
    let judge = |(number, line): (usize, &str)| {
        let line = line.trim();
        let handles = || {
            let near = lines.iter().take(number).skip(number.saturating_sub(3));
            near.flat_map(|it| split_identifier(it))
                .any(|it| listed("catch err error fail debug pre code", &it))
        };
        let is_probe = templates::is_debug_tag(line)
            || is_page && templates::is_script_print(line) && !handles();
        is_probe.then(|| Hit::at(&file.path, number, "This looks like a leftover from debugging."))
    };
    gathered(file.fresh_lines().filter_map(judge))
}
