//! An import that this change added without using, or left without a use.

use std::cell::LazyCell;
use std::collections::HashSet;

use anyhow::Result;

use super::edit::Edit;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::indexed::Indexed;
use crate::lang::{Import, Imported, Model, Project};
use crate::review::rules::{Hit, Rule, Step};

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
    let project = ChangedProject::of(edit.change);
    let is_tolerated = LazyCell::new(|| is_tolerated(&project, edit));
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
            let needed = is_needed(&project, &edit.model, import, name);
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
        let deletion = bytes.map(|bytes| Replacement::in_text(&edit.model.indexed, bytes, ""));
        hit.fix = Fix::by_edits("remove the import", deletion);
    }
    hits
}

/// By the text, so that a use in markup, a doc comment or a quoted type counts.
fn is_used(model: &Model, name: &str) -> bool {
    let language = model.language;
    let uses = model.indexed.places(name).filter(|(before, after)| {
        let line = model.indexed.line_before(before.len()).trim_start();
        let is_remark = line.strip_prefix(language.syntax.line_comment).is_some_and(|rest| {
            !rest.starts_with(['/', '[', '{', '!'])
                && !rest.contains("type:")
                && !rest.contains('@')
        });
        let is_member = before.ends_with('.') && !before.ends_with("..");
        !is_remark
            && !is_member
            && (language.imports.is_use)(line, after)
            && !model.is_in_import(before.len())
    });
    // Where imports count as uses, one of those is the import of the name itself.
    uses.take(2).count() > usize::from(language.imports.can_use_each_other)
}

/// Whether the authors already lived with unused imports.
fn is_tolerated(project: &dyn Project, edit: &Edit) -> bool {
    let had_one = edit.old().is_some_and(|it| has_unused(project, it));
    edit.is_habit(had_one, |path, text| {
        Model::around(path, text, &[]).is_some_and(|it| has_unused(project, &it))
    })
}

fn has_unused(project: &dyn Project, old: &Model) -> bool {
    let is_unused = |import: &Import, name: &Imported| {
        let is_plain = !(name.local.is_empty() || name.local.starts_with('_') || name.exported);
        let line = || old.indexed.line(name.line);
        is_plain
            && !import.optional
            && !is_used(old, &name.local)
            && !old.language.imports.waivers.iter().any(|it| line().contains(it))
            && !(old.language.imports.is_implicitly_used)(old, import, name, &Indexed::default())
            && matches!(is_needed(project, old, import, name), Ok(false))
    };
    old.imports().iter().any(|import| import.names.iter().any(|name| is_unused(import, name)))
}

/// `None` if the old version did not import the name.
fn was_used(edit: &Edit, name: &str) -> Option<bool> {
    let old = edit.old_text.has_word(name).then(|| edit.old()).flatten()?;
    old.import_of(name).map(|_| is_used(old, name))
}

fn is_exempt(edit: &Edit, import: &Import, name: &Imported) -> bool {
    let (spec, first) = (&edit.language.imports, import.node(&edit.model).line());
    let waived = edit.model.once(|| {
        let lines = spec.waivers.iter().flat_map(|it| edit.model.indexed.lines_with(it));
        lines.map(|(number, _)| number).collect::<HashSet<_>>()
    });
    [first - 1, first, name.line].iter().any(|it| waived.contains(it))
        || name.local.starts_with('_')
        || name.exported
        || import.optional
        || (spec.is_implicitly_used)(&edit.model, import, name, &edit.old_text)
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
