//! The one finding for a linter that fails in a way that no diagnostic accounts for.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Job;
use super::comparison::{Comparison, is_in_path};
use super::output::Output;
use super::result::{TAIL_LINES, Unable};
use crate::config::PROJECT_FILE;
use crate::context::Context;
use crate::finding::CANNOT_RUN;
use crate::paths;
use crate::review::rules::Hit;
use crate::words::has_word;

/// How such a finding starts, by which a stored one is told from a diagnostic.
pub(super) const FAILED: &str = "The linter failed";

struct Line {
    text: String,
    is_diagnostic: bool,
    is_old: bool,
}

pub(super) struct Failure {
    exit: i32,
    lines: Vec<Line>,
    has_diagnostics: bool,
    /// Whether a parent failed too, in a run that can be compared with this one.
    failed_before: bool,
}

impl Failure {
    pub fn of(output: &Output) -> Option<Self> {
        let line = |(at, text): (usize, &String)| Line {
            text: text.clone(),
            is_diagnostic: at >= output.unread.len(),
            is_old: false,
        };
        output.failed.then(|| Self {
            exit: output.exit,
            lines: output.leftovers().enumerate().map(line).collect(),
            has_diagnostics: !output.diagnostics.is_empty(),
            failed_before: false,
        })
    }

    /// Marks the lines that a parent printed too. With `lacks_files` it had none to be given.
    pub fn strike_old(
        &mut self,
        with: &Comparison<'_>,
        before: &Output,
        lacks_files: bool,
    ) -> Result<()> {
        let entries = with.before.entries()?.iter().chain(with.now.entries()?);
        let names = entries.map(|entry| paths::name(&entry.path));
        let names: HashSet<&str> = names.filter(|it| it.contains(char::is_numeric)).collect();
        let mut printed: HashMap<String, usize> = HashMap::new();
        for line in before.leftovers() {
            *printed.entry(without_digits(&with.renamed(line), &names)).or_default() += 1;
        }
        // Silence is the same failure only as the same silence about the same files.
        let is_silent = self.lines.is_empty() && !self.has_diagnostics;
        let was_silent = printed.is_empty() && before.diagnostics.is_empty() && !lacks_files;
        self.failed_before |= before.failed && (!is_silent || was_silent);
        for line in &mut self.lines {
            let count = printed.get_mut(&without_digits(&line.text, &names));
            if let Some(count) = count.filter(|count| **count > 0) {
                *count -= 1;
                line.is_old = true;
            }
        }
        Ok(())
    }

    /// If diagnostics explain the exit code, only one that could not be placed is news.
    pub fn is_new(&self, is_explained: bool) -> bool {
        let mut new = self.lines.iter().filter(|line| !line.is_old);
        if is_explained {
            new.any(|line| line.is_diagnostic)
        } else {
            !self.failed_before || new.next().is_some()
        }
    }

    /// The lines that no parent printed, or all of them if only the exit code is new.
    fn new_lines(&self) -> Vec<&str> {
        let all_old = self.lines.iter().all(|line| line.is_old);
        self.lines.iter().filter(|it| all_old || !it.is_old).map(|it| it.text.as_str()).collect()
    }

    /// Whether this is still the failure that a finding quotes.
    pub fn is_quoted_in(&self, message: &str) -> bool {
        let key = |line: &str| without_digits(line, &HashSet::new());
        let quoted: HashSet<String> = message.lines().skip(1).map(key).collect();
        let lines = self.new_lines();
        quoted.is_empty() || lines.is_empty() || lines.iter().any(|it| quoted.contains(&key(it)))
    }

    pub fn hit(&self, cx: &Context, job: &Job<'_>) -> Hit {
        let new = self.new_lines();
        let all: Vec<&str> = self.lines.iter().map(|line| line.text.as_str()).collect();
        let end = |lines: &[&'_ str]| lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n");
        let last = &self.lines[self.lines.len().saturating_sub(TAIL_LINES)..];
        // The end of a long output may be all old, and would then hide what is new.
        let hides_news = last.iter().all(|line| line.is_old);
        let shown = end(if self.has_diagnostics || hides_news { &new } else { &all });
        let how =
            if self.exit == 0 { String::new() } else { format!(" with exit code {}", self.exit) };
        let message = match (shown.is_empty(), self.has_diagnostics) {
            (true, true) => format!("{FAILED}{how}, which it did not on the base."),
            (true, false) => format!("{FAILED}{how} and printed nothing."),
            (false, _) => format!("{FAILED}{how}. Its output ends:\n{shown}"),
        };
        let anchor = without_digits(&format!("{FAILED}\n{}", end(&new)), &HashSet::new());
        Hit::file(&place(cx, job, &new), message).about(anchor)
    }
}

pub(super) fn cannot_run(path: &str, unable: &Unable) -> Hit {
    let message = format!("{CANNOT_RUN}: {}.\n{}", unable.cause, unable.tail.join("\n"));
    Hit::file(path, message.trim_end()).about(CANNOT_RUN)
}

/// The file to put such a finding on: a changed one that `lines` name, or else the first.
pub(super) fn place(cx: &Context, job: &Job<'_>, lines: &[&str]) -> String {
    let ignored = cx.config_or_default().review.ignore.get(job.id);
    let mut files = job.files.iter().filter(|path| !ignored.is_some_and(|it| it.matches(path)));
    let is_named = |path: &&String| lines.iter().any(|line| has_word(line, paths::name(path)));
    // A failure that names only ignored files goes on one of them, and is ignored with it.
    let named = files.clone().find(is_named).or_else(|| job.files.iter().find(is_named));
    named.or_else(|| files.next()).map_or(PROJECT_FILE, String::as_str).to_owned()
}

/// A line without its numbers, but for those in the names of `files`.
fn without_digits(line: &str, files: &HashSet<&str>) -> String {
    let mut key = String::new();
    for word in line.split_inclusive(|c| !is_in_path(c)) {
        let bare = word.trim_end_matches(|c| !is_in_path(c)).trim_end_matches('.');
        let is_file = files.contains(paths::name(bare));
        key.extend(word.chars().filter(|c| !c.is_whitespace() && (is_file || !c.is_ascii_digit())));
    }
    key
}
