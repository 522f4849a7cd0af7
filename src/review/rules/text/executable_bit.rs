//! Scripts that cannot be run because of their mode.

use anyhow::Result;

use crate::finding::Severity;
use crate::git::Mode;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::rules::{Hit, Rule};
use crate::text::shell_quote;

pub const RULE: Rule = Rule {
    id: "executable-bit",
    summary: "A script that lost its executable bit, or never got it",
    explanation: "Finds a file with a #! line that this change made non-executable, and a new one \
        that is not executable where the scripts beside it are, or that the change runs directly. \
        Libraries that are only sourced, and folders where no script is executable, are left alone.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check,
};

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for file in change.reviewable() {
        let text = file.new_text();
        let is_script = text.starts_with("#!/") || text.starts_with("#! /");
        if !is_script || file.new.as_ref().is_none_or(|it| it.entry.mode != Mode::File) {
            continue;
        }
        let concern = match &file.old {
            Some(old) if old.entry.mode == Mode::Executable => {
                "This script lost its executable bit"
            }
            None if is_meant_to_run(change, file)? => "This script is not executable",
            _ => continue,
        };
        let path = shell_quote(&file.path);
        hits.push(Hit::file(
            &file.path,
            format!("{concern}: chmod +x {path} && git add --chmod=+x {path}"),
        ));
    }
    Ok(hits)
}

fn is_meant_to_run(change: &Change, file: &ChangedFile) -> Result<bool> {
    let (path, extension) = (&file.path, paths::extension(&file.path));
    if paths::is_fixture(path) || !matches!(extension, "" | "sh" | "bash" | "py" | "rb" | "pl") {
        return Ok(false);
    }
    let siblings = change.listing.folder(paths::folder(path))?;
    let mut alike = siblings
        .iter()
        .filter(|(name, _)| paths::extension(name) == extension || extension.is_empty());
    let is_shell = matches!(extension, "" | "sh" | "bash");
    if is_shell && alike.any(|(_, mode)| *mode == Some(Mode::Executable)) {
        return Ok(true);
    }
    let call = format!("./{path}");
    let runs = |line: &str| {
        line.split_once(&call).is_some_and(|(before, _)| {
            let before = before.trim_end_matches([' ', '"']);
            before.trim().is_empty() || before.ends_with([':', '&', '-', ';'])
        })
    };
    let is_hook = paths::is_under(path, &[".githooks", "bin"]);
    Ok(is_hook
        || change
            .reviewable()
            .take(100)
            .any(|other| other.added_lines().any(|(_, line)| runs(line))))
}
