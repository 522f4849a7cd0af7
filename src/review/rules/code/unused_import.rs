//! An import that this change added without using, or left without a use.

use std::cell::LazyCell;

use anyhow::Result;

use super::edit::Edit;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::lang::{Edited, Import, Imported, Model, Project};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{has_word, places};

pub const RULE: Rule = Rule {
    id: "unused-import",
    summary: "An import that this change left unused",
    explanation: "Finds an import that the change added without using, or whose last use it removed. \
        Re-exports, `__init__.py`, imports under `try`, imports for their side effects, lines with a \
        linter's waiver, JSX factories, pytest's fixtures and Rust names that may be traits are left \
        alone. Where two files of its folder already had an unused import, it is low. Remove the import, \
        or add the code that was meant to use it.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Inspect(inspect)],
};

fn inspect(edit: &Edit) -> Vec<Hit> {
    let (mut hits, mut unused) = (Vec::new(), Vec::new());
    let is_tolerated = LazyCell::new(|| is_tolerated(edit));
    for import in edit.model.imports() {
        for name in import.names.iter().filter(|it| !it.local.is_empty()) {
            let local = name.local.as_str();
            if !(edit.removed_words().contains(local) || edit.file.adds(name.line))
                || is_used(&edit.model, local)
                || is_exempt(edit, import, name)
            {
                continue;
            }
            let message = match was_used(edit, local) {
                None if edit.file.adds(name.line) => "is imported and never used",
                Some(true) => "is still imported, but this change removed its last use",
                _ => continue,
            };
            let needed = is_needed(&ChangedProject::of(edit.change), &edit.model, import, name);
            let report = |error: &anyhow::Error| {
                edit.change.cut_short(&edit.file.path, format!("{error:#}"));
            };
            if needed.inspect_err(report).unwrap_or(true) {
                continue;
            }
            let hit = edit.hit(name.line, format!("`{local}` {message}.")).about(local);
            hits.push(if *is_tolerated { hit.graded(Severity::Low) } else { hit });
            unused.push(name);
        }
    }
    for (hit, bytes) in hits.iter_mut().zip(edit.model.import_removals(&unused)) {
        let deletion = bytes.map(|bytes| Replacement::in_text(edit.model.text, bytes, ""));
        hit.fix = Fix::by_edits("remove the import", deletion);
    }
    hits
}

/// By the text, so that a use in markup, a doc comment or a quoted type counts.
fn is_used(model: &Model, name: &str) -> bool {
    let language = model.language;
    let uses = places(model.text, name).filter(|(before, after)| {
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_remark = line.strip_prefix(language.syntax.line_comment).is_some_and(|rest| {
            !rest.starts_with(['/', '[', '{', '!'])
                && !rest.contains("type:")
                && !rest.contains('@')
        });
        let is_member = before.ends_with('.') && !before.ends_with("..");
        !is_remark
            && !is_member
            && (language.imports.is_use)(line, after)
            && !model.imports().iter().any(|it| it.span.contains(&before.len()))
    });
    // Where imports count as uses, one of those is the import of the name itself.
    uses.take(2).count() > usize::from(language.imports.can_use_each_other)
}

/// Whether the authors already lived with unused imports.
fn is_tolerated(edit: &Edit) -> bool {
    let project = ChangedProject::of(edit.change);
    let had_one = edit.old().is_some_and(|it| has_unused(&project, it));
    edit.is_habit(had_one, |path, text| {
        Model::around(path, text, &[]).is_some_and(|it| has_unused(&project, &it))
    })
}

fn has_unused(project: &dyn Project, old: &Model) -> bool {
    let is_unused = |import: &Import, name: &Imported| {
        let is_plain = !(name.local.is_empty() || name.local.starts_with('_') || name.exported);
        let line = || old.text.lines().nth(name.line - 1).unwrap_or_default();
        is_plain
            && !import.optional
            && !is_used(old, &name.local)
            && !old.language.imports.waivers.iter().any(|it| line().contains(it))
            && !(old.language.imports.is_implicitly_used)(old, import, name, "")
            && matches!(is_needed(project, old, import, name), Ok(false))
    };
    old.imports().iter().any(|import| import.names.iter().any(|name| is_unused(import, name)))
}

/// `None` if the old version did not import the name.
fn was_used(edit: &Edit, name: &str) -> Option<bool> {
    let old = has_word(edit.file.old_text(), name).then(|| edit.old()).flatten()?;
    old.imported_names().any(|it| it.local == name).then(|| is_used(old, name))
}

fn is_exempt(edit: &Edit, import: &Import, name: &Imported) -> bool {
    let (spec, first) = (&edit.language.imports, import.node(&edit.model).line());
    let lines = [first - 1, first, name.line].map(|it| edit.line(it));
    lines.iter().any(|line| spec.waivers.iter().any(|it| line.contains(it)))
        || name.local.starts_with('_')
        || name.exported
        || import.optional
        || (spec.is_implicitly_used)(&edit.model, import, name, edit.file.old_text())
}

/// Whether a compiler or a test runner uses the name. This reads other files, so it is asked last.
fn is_needed(
    project: &dyn Project,
    model: &Model,
    import: &Import,
    name: &Imported,
) -> Result<bool> {
    Ok(project.needs_import(model.path, &name.local)?
        || (model.language.names.is_import_needed)(project, model, import, name)?)
}
