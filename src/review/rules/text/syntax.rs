//! Files that parsed before the change and no longer do.

use super::conflict_marker::is_conflicted;
use super::data::{self, Failure, Format, template};
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, code};

pub const RULE: Rule = Rule {
    id: "syntax",
    summary: "A syntax error in code, JSON, YAML, TOML or XML",
    explanation: "Finds an error that the version before did not have. Comments in JSON, templates \
        and fixtures are not errors, except that npm and Composer manifests have to be strict JSON. \
        In code it takes unbalanced brackets, or an error away from syntax that the grammar may lack; \
        shell scripts are checked with `bash -n`.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Check(|change| {
            Ok(change.reviewable().flat_map(|file| errors(change, file)).collect())
        }),
        Step::Inspect(code::syntax::inspect),
    ],
};

fn errors(change: &Change, file: &ChangedFile) -> Vec<Hit> {
    if file.hunks.is_empty() || paths::is_fixture(&file.path) {
        return Vec::new();
    }
    match Format::of_edit(&file.path, file.old_text(), file.new_text()) {
        Some(format) => in_data(change, file, format).into_iter().collect(),
        None => Vec::new(),
    }
}

fn in_data(change: &Change, file: &ChangedFile, format: Format) -> Option<Hit> {
    let (path, text) = (&file.path, file.new_text());
    let (line, cause) = match format.parse(text).err()? {
        Failure::Invalid { line, cause } => (line.clamp(1, text.lines().count().max(1)), cause),
        Failure::TooDeep => {
            change.cut_short(path, format!("nested over {} deep", data::DEEPEST));
            return None;
        }
    };
    let was_broken = file.old.is_some() && format.parse(file.old_text()).is_err();
    let on_purpose = file.old.is_none()
        && paths::is_test(path)
        && ["invalid", "broken", "bad", "malformed", "error", "fail"]
            .iter()
            .any(|it| path.contains(it));
    if on_purpose || template::explains(format, path, text, line) {
        return None;
    }
    let reason =
        format!("not valid {} at line {line}, so its keys were not checked", format.name());
    change.invalid_data(path, reason);
    if was_broken || is_conflicted(text) {
        return None;
    }
    let hit = Hit::at(path, line, format!("This is not valid {}: {cause}.", format.name()));
    // A parser gives up where the damage shows, which may be well below the edit that caused it.
    let edit = file.hunks.iter().rev().map(|hunk| hunk.added.start).find(|start| *start < line);
    Some(match edit.filter(|_| !file.adds(line)) {
        Some(edit) => hit.see(path, Some(edit)),
        None => hit,
    })
}
