//! One pass over the changed code, shared by all rules. Each file is parsed, inspected and
//! dropped, so that memory does not grow with the size of the change.

use std::sync::OnceLock;

use super::edit::Edit;
use crate::lang::{self, Dependency, Import, Language};
use crate::paths;
use crate::review::change::Parsed;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::selection::Selection;
use crate::review::rules::shared_pass::{self, Turn};
use crate::review::rules::{Hit, Rule, Step};

/// A part of [`Parsed`] that is filled in only if a running rule gathers it.
pub struct Facts {
    /// Rules that give the same name share the work.
    pub name: &'static str,
    pub gather: fn(&Edit, &mut Parsed),
}

pub const DEPENDENCIES: Facts =
    Facts { name: "dependencies", gather: |edit, parsed| parsed.dependencies = dependencies(edit) };

/// What one rule's inspection found in all the files.
pub fn inspected(change: &Change, rule: &str) -> Vec<Hit> {
    let all = files(change).flat_map(|(_, parsed)| &parsed.hits);
    all.filter(|(id, _)| *id == rule).map(|(_, hit)| hit.clone()).collect()
}

/// The changed and deleted files of code, with what was learnt from each.
pub fn files(change: &Change) -> impl Iterator<Item = (&ChangedFile, &Parsed)> {
    Selection::of(change).analysed.get_or_init(|| {
        let mut code: Vec<usize> =
            (0..change.files.len()).filter(|at| is_code(&change.files[*at])).collect();
        code.sort_by_key(|at| change.files[*at].new_text().len());
        shared_pass::over(change, code, |change, file, turn| {
            // Not inside the slot's lock: a thread that is left behind would keep it.
            let parsed = analyse(change, file, turn);
            slot(file).map(|slot| slot.get_or_init(|| parsed));
        });
    });
    change.files.iter().filter_map(|file| Some((file, slot(file)?.get()?)))
}

/// The language of a file's last version.
pub fn language(file: &ChangedFile) -> Option<Language> {
    lang::of(&file.path, if file.new.is_some() { file.new_text() } else { file.old_text() })
}

fn slot(file: &ChangedFile) -> Option<&OnceLock<Parsed>> {
    file.new.as_ref().or(file.old.as_ref()).map(|it| &it.parsed)
}

fn is_code(file: &ChangedFile) -> bool {
    let altered = !file.hunks.is_empty() || file.lost_path().is_some();
    altered && file.skipped.is_none() && language(file).is_some() && !paths::is_fixture(&file.path)
}

fn analyse(change: &Change, file: &ChangedFile, turn: &Turn) -> Parsed {
    let selection = Selection::of(change);
    let rules_with = |wanted: &dyn Fn(&Step) -> bool| -> Vec<&'static Rule> {
        selection.steps().filter(|(_, step)| wanted(step)).map(|(rule, _)| rule).collect()
    };
    let gathering = |name| rules_with(&|step| matches!(step, Step::Gather(it) if it.name == name));
    let mut parsed = Parsed::default();
    if file.new.is_none() {
        let rules = gathering("interface");
        if !rules.is_empty() {
            let names = || lang::defined_names(&file.path, file.old_text());
            parsed.removed = selection.guard(&rules, names).unwrap_or_default();
        }
        return parsed;
    }
    let readers = rules_with(&|step| matches!(step, Step::Inspect(_) | Step::Gather(_)));
    let Some(edit) = selection.guard(&readers, || Edit::of(change, file)) else { return parsed };
    let Some(edit) = edit else {
        if language(file).is_some_and(|it| it.has_code(file.new_text())) {
            change.cut_short(&file.path, "code not parsed: over 1 MiB, 400 deep or 5 seconds");
        }
        return parsed;
    };
    if !edit.model.has_reliable_statements() {
        change.parsed_in_part(&file.path);
    }
    let mut gathered = Vec::new();
    for (rule, step) in selection.steps() {
        match step {
            Step::Inspect(inspect) => {
                let hits = turn.step(&[rule], || inspect(&edit)).unwrap_or_default();
                parsed.hits.extend(hits.into_iter().map(|hit| (rule.id, hit)));
            }
            Step::Gather(Facts { name, gather }) if !gathered.contains(name) => {
                gathered.push(*name);
                turn.step(&gathering(name), || gather(&edit, &mut parsed));
            }
            _ => {}
        }
    }
    parsed
}

/// The imports on new lines, or all of them if the file moved to another folder.
fn dependencies(edit: &Edit) -> Vec<Dependency> {
    let file = edit.file;
    let relocated =
        file.lost_path().is_some_and(|old| paths::folder(old) != paths::folder(&file.path));
    let is_new = |import: &&Import| {
        let mut lines = import.names.iter().map(|it| it.line).chain([import.line]);
        (relocated || lines.any(|line| file.adds(line))) && !import.optional
    };
    edit.model.imports().iter().filter(is_new).map(Dependency::from).collect()
}
