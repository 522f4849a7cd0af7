//! An import that leads to no file.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;

use super::analysis;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::indexed::Indexed;
use crate::lang::{self, Dependency, Language, Project};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::has_word;

pub const RULE: Rule = Rule {
    id: "missing-module",
    summary: "An import, module or include that points at nothing in the tree",
    explanation: "Finds a new import of a project file that the tree lacks, and imports anywhere of a \
        file that this change deleted or renamed. It blocks a commit when the file is on disk but not \
        staged, and names the `git add`. It follows relative paths, packages, and the aliases and \
        workspaces that the project's configuration declares (docs/project-config.md). Ignored and \
        generated files, what untouched code imports too, and imports under `try` are left alone.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(analysis::DEPENDENCIES), Step::Search(needles), Step::Check(check)],
};

/// How many importers of the deleted and renamed files are parsed.
const MOST_IMPORTERS: usize = 300;
/// How many of those files are traced.
const MOST_LOST: usize = 50;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let project = ChangedProject::of(change);
    let mut hits = left_behind(&project)?;
    let mut reported: HashSet<_> = hits.iter().map(|it| (it.path.clone(), it.line)).collect();
    for (file, parsed) in analysis::files(change) {
        let Some(language) = analysis::language(file) else { continue };
        let texts = [file.old_text(), file.new_text()].map(Indexed::new);
        for import in &parsed.dependencies {
            let place = (file.path.clone(), Some(import.line));
            if !reported.contains(&place)
                && let Some(target) = absent(&project, language, file, &texts, import)?
                && !has_precedent(&project, language, import, &target)?
            {
                let message = format!("This imports {target}, which is not in the tree.");
                hits.push(Hit::absent(change, &file.path, import.line, &target, message));
                reported.insert(place);
            }
        }
    }
    Ok(hits)
}

fn absent(
    project: &dyn Project,
    language: Language,
    file: &ChangedFile,
    [old_text, new_text]: &[Indexed; 2],
    import: &Dependency,
) -> Result<Option<String>> {
    let spec = &language.modules;
    let candidates = (spec.candidates)(project, &file.path, import)?;
    let Some(likeliest) = candidates.first() else { return Ok(None) };
    if project.existing(candidates.clone())?.is_some() || (spec.is_redirected)(new_text, import) {
        return Ok(None);
    }
    if let Some(forgotten) = candidates.iter().find(|it| project.is_unstaged(it)) {
        return Ok(Some(forgotten.clone()));
    }
    let moved = file.lost_path().is_some() && spec.has_relative_imports;
    let known = !moved && (spec.spelling)(import).is_some_and(|it| old_text.contains(&it));
    let excused = known
        || (spec.is_elsewhere)(project, &file.path, import, likeliest)?
        || project.generates(likeliest)?
        || paths::is_under(&file.path, &["templates", "template"]);
    Ok((!excused).then(|| likeliest.clone()))
}

/// How another file would import the same, or anything from the same absent folder.
fn precedent(
    project: &dyn Project,
    language: Language,
    import: &Dependency,
    target: &str,
) -> Result<Option<String>> {
    // A relative path or a plain name means something else in another folder.
    let is_absolute = !import.module.starts_with('.') && import.module.contains(['.', '/', '\\']);
    Ok(if !is_absolute || project.is_unstaged(target) || project.is_removed(target) {
        None
    } else if project.has(paths::folder(target))? {
        (language.modules.spelling)(import).map(|it| it.trim_end().to_owned())
    } else {
        Some(import.module.clone())
    })
}

/// What untouched code imports too comes from a library or from the build.
fn has_precedent(
    project: &dyn Project,
    language: Language,
    import: &Dependency,
    target: &str,
) -> Result<bool> {
    let Some(spelling) = precedent(project, language, import, target)? else { return Ok(false) };
    Ok(project.mentions(&spelling)?.iter().any(|it| {
        language.covers(&it.path)
            && (language.modules.is_import_line)(&it.text)
            && !project.adds(&it.path, it.line)
    }))
}

/// The deleted and renamed files of code, each with the word that an import of it holds.
fn lost(change: &Change) -> impl Iterator<Item = (Language, &str, &str)> {
    change.files.iter().filter(|file| file.skipped.is_none()).filter_map(|file| {
        let path = file.lost_path()?;
        let language = lang::importing(path)?;
        let folder_stays =
            language.modules.is_folder && change.has(paths::folder(path)).unwrap_or(true);
        let word = language.module_word(path);
        let is_traceable = word.len() > 1 && !forms(language, word).is_empty();
        (!folder_stays && is_traceable).then_some((language, path, word))
    })
}

/// A module's bare name is often a common word, so the search is for its forms in an import.
fn forms(language: Language, word: &str) -> Vec<String> {
    (language.modules.search_forms)(word)
}

fn needles(change: &Change) -> Vec<String> {
    let lost = lost(change).take(MOST_LOST);
    let mut needles: Vec<_> = lost.flat_map(|(language, _, word)| forms(language, word)).collect();
    let project = ChangedProject::of(change);
    for (file, parsed) in analysis::files(change) {
        let Some(language) = analysis::language(file) else { continue };
        let texts = [file.old_text(), file.new_text()].map(Indexed::new);
        // An error comes again in `check`, which reports it.
        needles.extend(parsed.dependencies.iter().filter_map(|import| {
            let target = absent(&project, language, file, &texts, import).ok()??;
            precedent(&project, language, import, &target).ok()?
        }));
    }
    needles
}

/// Imports, anywhere in the tree, of the files that are gone.
fn left_behind(project: &ChangedProject) -> Result<Vec<Hit>> {
    let (change, mut hits, mut parsed) = (project.change, Vec::new(), 0);
    if lost(change).nth(MOST_LOST).is_some() {
        change.cut_short(
            ".",
            format!("only {MOST_LOST} removed files were traced to their importers"),
        );
    }
    for (language, gone, word) in lost(change).take(MOST_LOST) {
        let mut importers = BTreeSet::new();
        for form in forms(language, word) {
            let imports = project.mentions(&form)?.into_iter().filter(|it| {
                language.covers(&it.path)
                    && (language.modules.is_import_line)(&it.text)
                    && !paths::is_fixture(&it.path)
            });
            importers.extend(imports.map(|it| it.path.as_str()));
        }
        let mut places = Vec::new();
        for path in importers {
            parsed += 1;
            if parsed > MOST_IMPORTERS {
                change
                    .cut_short(gone, format!("only {MOST_IMPORTERS} files were read for imports"));
                break;
            }
            places.extend(import_of(project, language, path, gone, word)?.map(|line| (path, line)));
        }
        if let Some(((path, line), others)) = places.split_first() {
            let fate =
                change.renamed(gone).map_or("deletes".to_owned(), |it| format!("renames to {it}"));
            let hit =
                Hit::at(path, *line, format!("This imports {gone}, which this change {fate}."))
                    .about(gone);
            hits.push(others.iter().fold(hit, |hit, (path, line)| hit.see(path, Some(*line))));
        }
    }
    Ok(hits)
}

/// The line on which the file at `path` imports `gone`, if nothing has taken its place.
fn import_of(
    project: &dyn Project,
    language: Language,
    path: &str,
    gone: &str,
    word: &str,
) -> Result<Option<usize>> {
    let (spec, text) = (&language.modules, project.text(path)?);
    let Some(parsed) = text.around_name(word) else { return Ok(None) };
    let model = parsed.model();
    let required = model.imports().iter().filter(|it| !it.optional);
    for import in required.filter(|it| has_word(it.node(model).text(), word)) {
        let Some(import) = (spec.import_of_word)(project, path, import.into(), word)? else {
            continue;
        };
        let candidates = (spec.candidates)(project, path, &import)?;
        if !candidates.iter().any(|it| it == gone || spec.is_folder && it == paths::folder(gone)) {
            continue;
        }
        let replacement = (spec.replacement)(gone, &import);
        let is_replaced = replacement.map_or(Ok(false), |it| project.has_namesake(&it))?;
        if !is_replaced && project.existing(candidates)?.is_none() && !project.generates(gone)? {
            return Ok(Some(import.line));
        }
    }
    Ok(None)
}
