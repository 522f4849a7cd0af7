//! The text forms that linters print by default.

use std::sync::LazyLock;

use regex::Regex;

use super::{Diagnostic, Locate, Output};
use crate::finding::{Place, Severity};
use crate::text::percent_decoded;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a fixed pattern is valid")
}

/// `path(line,column): message`, from tsc.
static BRACKETED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+?)\(([0-9]+)(?:,[0-9]+)*\): (.+)$"));
/// `line:column  level  message  rule` under a file's name, from eslint.
static ROW: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^ +([0-9]+):[0-9]+ +((?:error|warning) .+)$"));
/// `::level key=value,...::message`, for GitHub Actions, from biome and others.
static ANNOTATION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^::(error|warning|notice) (.+?)::(.+)$"));
/// Totals, headings and advice, which differ from run to run and say nothing of their own.
static FRAMING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u)^(?: |\t|[0-9]+ |\.\.\.|# |> |\$ |(?:help|note|info):|\[\*\] |no fixes available",
        r"|\* [a-z0-9]+: [0-9]+$|\*+ module |for more information|some errors have|errors +files|error: could not compile",
        r"|warning: build failed|all checks passed|success: no issues|[a-z]+ [0-9]+ files?\b)",
    ))
});
/// The count with which a tool ends its report.
static TOTAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\b[0-9]+ (?:error|warning|problem|issue|violation|offense|diagnostic)s?\b")
});
/// What may follow a total and is still the tool's own: a table of counts, or Cargo's progress.
static TRAILER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?-u)^ +[0-9]|^[ a-zA-Z-]{11}[dgh] [!-~]"));

pub(super) fn read(text: &str, locate: Locate<'_>, output: &mut Output) {
    let lines: Vec<&str> = text.lines().map(str::trim_end).collect();
    let (mut heading, mut has_ended) = (None, false);
    for (at, &line) in lines.iter().enumerate() {
        let known = output.diagnostics.len();
        let next = lines.get(at + 1).copied().unwrap_or_default();
        // golangci-lint quotes a line with no mark but the one under it.
        let is_quoted =
            next.trim() == "^" && !output.diagnostics.is_empty() && numbered(line).is_none();
        if line.is_empty() || is_source_line(line) || is_quoted || arrow(next).is_some() {
            continue;
        }
        if let Some(diagnostic) = annotation(line, locate) {
            output.diagnostics.push(diagnostic);
            continue;
        }
        let stated = if let Some((path, number)) = arrow(line) {
            let message = at.checked_sub(1).map_or("", |above| lines[above]).trim();
            // Under a diagnostic, rustc points at further places in the same way.
            if message.starts_with("note:") || message.starts_with("help:") {
                if let Some((last, path)) = output.diagnostics.last_mut().zip(locate(path)) {
                    last.related.push(Place { path, line: Some(number) });
                }
                continue;
            }
            Some((path, Some(number), message.to_owned()))
        } else if let Some((path, row)) = heading.zip(ROW.captures(line)) {
            // The columns are padded to the longest message of the file.
            Some((
                path,
                row[1].parse().ok(),
                row[2].split_whitespace().collect::<Vec<_>>().join(" "),
            ))
        } else if !line.starts_with(' ') && ROW.is_match(next) {
            heading = Some(line);
            continue;
        } else {
            None
        };
        let Some((path, line, message)) = stated else {
            read_line(line, has_ended, locate, output);
            has_ended = output.diagnostics.len() == known && (has_ended || TOTAL.is_match(line));
            continue;
        };
        has_ended = false;
        // eslint says so of a file that it is given and told to leave alone.
        if message.starts_with("warning File ignored") {
            continue;
        }
        if let Some(path) = locate(path) {
            output.diagnostics.push(Diagnostic::new(path, line, &message));
        } else {
            output.unplaced.push(format!("{}: {message}", Place { path: path.to_owned(), line }));
        }
    }
}

fn annotation(line: &str, locate: Locate<'_>) -> Option<Diagnostic> {
    let (_, [level, properties, message]) = ANNOTATION.captures(line)?.extract();
    let property = |name: &str| {
        let value = properties.split(',').find_map(|it| it.strip_prefix(name)?.strip_prefix('='));
        value.map(percent_decoded)
    };
    let title = property("title").map(|it| format!(" [{it}]")).unwrap_or_default();
    let message = format!("{level}: {}{title}", percent_decoded(message));
    let number = property("line").and_then(|it| it.parse().ok());
    let diagnostic = Diagnostic::new(locate(&property("file")?)?, number, &message);
    Some(Diagnostic { severity: (level == "notice").then_some(Severity::Low), ..diagnostic })
}

/// A diagnostic that is one line, or else a line to keep as it is. Once a report `has_ended`, an
/// indented line belongs to no diagnostic, and comes from the next command of a script.
fn read_line(line: &str, has_ended: bool, locate: Locate<'_>, output: &mut Output) {
    // `go vet` puts its name before a type error.
    let bare = line.trim_start().trim_start_matches("vet: ");
    let bracketed = BRACKETED.captures(bare).and_then(|found| {
        let (_, [path, number, message]) = found.extract();
        Some((path, Some(number.parse().ok()?), message))
    });
    // Pyright and tsc put a dash between the place and the message.
    let numbered = numbered(bare)
        .map(|(path, number, rest)| (path, Some(number), rest.strip_prefix("- ").unwrap_or(rest)));
    let whole_file = bare
        .split_once(": ")
        .filter(|(_, message)| message.starts_with("error: ") || message.starts_with("warning: "));
    let readings = [bracketed, numbered, whole_file.map(|(path, message)| (path, None, message))];
    let mut readings = readings.into_iter().flatten().filter(|it| !it.2.trim().is_empty());
    let has_place = readings.clone().any(|(_, number, _)| number.is_some());
    let placed = readings
        .find_map(|(path, number, message)| Some(Diagnostic::new(locate(path)?, number, message)));
    match placed {
        Some(note) if output.diagnostics.last().is_some_and(|last| explains(&note, last)) => {}
        Some(diagnostic) => output.diagnostics.push(diagnostic),
        None if has_place && !line.starts_with([' ', '\t']) => {
            output.unplaced.push(line.to_owned());
        }
        None if TOTAL.is_match(line) => {}
        None if has_ended && line.starts_with([' ', '\t']) && !TRAILER.is_match(line) => {
            output.unread.push(line.to_owned());
        }
        None if FRAMING.is_match(line) => {}
        None => output.unread.push(line.to_owned()),
    }
}

/// mypy ends an error with `  [code]`, and adds notes that it may print only once in a run.
fn explains(note: &Diagnostic, error: &Diagnostic) -> bool {
    note.place == error.place
        && note.message.starts_with("note: ")
        && error.message.starts_with("error: ")
        && error.message.contains("  [")
}

/// A quoted line of code, as in `12 | text`, which may hold anything.
fn is_source_line(line: &str) -> bool {
    let rest = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
    [" |", " + ", " - "].iter().any(|mark| rest.starts_with(mark))
}

/// `--> path:line:column` under a message, from rustc and ruff.
fn arrow(line: &str) -> Option<(&str, usize)> {
    let (path, number, _) = numbered(line.trim_start().strip_prefix("--> ")?)?;
    Some((path, number))
}

/// Splits `path:line[:column][:] rest`.
fn numbered(line: &str) -> Option<(&str, usize, &str)> {
    line.match_indices(':').find_map(|(at, _)| {
        let (number, rest) = line[at + 1..].split_once([':', ' ']).unwrap_or((&line[at + 1..], ""));
        let rest = match rest.split_once([':', ' ']) {
            Some((column, rest)) if column.parse::<usize>().is_ok() => rest,
            _ => rest,
        };
        // The time of day has this form too.
        let path = Some(&line[..at]).filter(|it| it.contains(char::is_alphabetic))?;
        let is_time = path.ends_with(char::is_numeric) && path.contains([' ', '[']);
        Some((path, number.parse().ok()?, rest)).filter(|_| !is_time)
    })
}
