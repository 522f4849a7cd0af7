//! Files that parsed before the change and no longer do.

use std::collections::HashSet;

use super::conflict_marker::is_conflicted;
use super::data::{self, Failure, Format, template};
use super::lists::{self, Kind};
use super::resources::android;
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, code};

pub const RULE: Rule = Rule {
    id: "syntax",
    summary: "A syntax error in code, data, resources or a build file",
    explanation: "Finds an error that the version before did not have: in code, JSON, YAML, TOML, \
        XML, CMake, Meson, solutions, Xcode projects, .strings files and Android's strings. \
        Comments in JSON, templates \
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
        Step::Check(|change| Ok(lists::edited(change).filter_map(in_list).collect())),
        Step::Inspect(code::syntax::inspect),
    ],
};

fn errors(change: &Change, file: &ChangedFile) -> Vec<Hit> {
    if file.hunks.is_empty() || paths::is_fixture(&file.path) {
        return Vec::new();
    }
    match Format::of_edit(&file.path, file.old_text(), file.new_text()) {
        Some(format) => {
            in_data(change, file, format).into_iter().chain(in_android_values(file)).collect()
        }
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
    if is_on_purpose(file) || template::explains(format, path, text, line) {
        return None;
    }
    let reason =
        format!("not valid {} at line {line}, so its keys were not checked", format.name());
    change.invalid_data(path, reason);
    if was_broken || is_conflicted(text) {
        return None;
    }
    Some(invalid(file, line, format.name(), &cause))
}

fn in_list(file: &ChangedFile) -> Option<Hit> {
    let (path, text) = (&file.path, file.new_text());
    let kind = Kind::of(path).filter(|_| !file.hunks.is_empty() && !paths::is_fixture(path))?;
    let language = kind.language?;
    let Failure::Invalid { line, cause } = (kind.read)(path, text).err()? else { return None };
    let line = line.clamp(1, text.lines().count().max(1));
    let was_broken = file.old.is_some() && (kind.read)(path, file.old_text()).is_err();
    // `configure_file` fills in `@NAME@`.
    let is_template = text.lines().nth(line - 1).is_some_and(|it| it.matches('@').count() > 1)
        || template::has_tags(path, text, line);
    let is_excused = was_broken || is_template || is_on_purpose(file) || is_conflicted(text);
    (!is_excused).then(|| invalid(file, line, language, &cause))
}

fn in_android_values(file: &ChangedFile) -> Vec<Hit> {
    let mut faults = android::faults(&file.path, file.new_text());
    if !faults.is_empty() {
        let old = android::faults(&file.path, file.old_text());
        let old: HashSet<_> = old.into_iter().map(|it| (it.name, it.cause)).collect();
        faults.retain(|it| !old.contains(&(it.name.clone(), it.cause)));
    }
    let hit = |fault: android::Fault| {
        let message = format!("Android's resource compiler refuses this: {}.", fault.cause);
        Hit::at(&file.path, fault.line, message).about(fault.name)
    };
    faults.into_iter().map(hit).collect()
}

fn is_on_purpose(file: &ChangedFile) -> bool {
    const SIGNS: [&str; 6] = ["invalid", "broken", "bad", "malformed", "error", "fail"];
    file.old.is_none()
        && paths::is_test(&file.path)
        && SIGNS.iter().any(|it| file.path.contains(it))
}

fn invalid(file: &ChangedFile, line: usize, language: &str, cause: &str) -> Hit {
    let hit = Hit::at(&file.path, line, format!("This is not valid {language}: {cause}."));
    // A parser gives up where the damage shows, which may be well below the edit that caused it.
    let edits = || file.hunks.iter().map(|hunk| hunk.added.start);
    match edits().rfind(|start| *start < line).or(edits().next()).filter(|_| !file.adds(line)) {
        Some(edit) => hit.see(&file.path, Some(edit)),
        None => hit,
    }
}
