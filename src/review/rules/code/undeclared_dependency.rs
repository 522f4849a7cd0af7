//! A package that the code imports and no manifest lists.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::analysis;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::git::Match;
use crate::indexed::Indexed;
use crate::lang::{Language, PackageSpec, Project};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step, mentions};
use crate::words::{listed, words};

pub const RULE: Rule = Rule {
    id: "undeclared-dependency",
    summary: "A package that is imported but not declared",
    explanation: "Finds the project's first import of a package that no manifest above the file lists: \
        `package.json`, `Cargo.toml`, `go.mod`, `Gemfile` or a gemspec, `pyproject.toml`, `setup.py` or a \
        requirements file. Standard modules, the project's own, aliases, imports under `try` and packages \
        that other files already import are left alone. A language whose imports do not name a package \
        is not checked (docs/languages.md). Add the package to the manifest, and stage that too.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(analysis::DEPENDENCIES), Step::Search(needles), Step::Check(check)],
};

struct Undeclared<'a> {
    file: &'a ChangedFile,
    language: Language,
    spec: &'a PackageSpec,
    line: usize,
    package: &'a str,
    manifest: String,
}

fn needles(change: &Change) -> Vec<String> {
    undeclared(change).unwrap_or_default().iter().map(|it| it.package.to_owned()).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for Undeclared { file, language, spec, line, package, manifest } in undeclared(change)? {
        let is_precedent = |it: &&Match| {
            let old = change.file(&it.path).is_none_or(|file| !file.adds(it.line));
            let imports = words(&it.text).any(|word| listed(spec.import_words, word));
            old && imports && language.covers(&it.path)
        };
        if !mentions(change, package)?.iter().any(is_precedent) {
            let message = format!("`{package}` is imported here, but {manifest} does not list it.");
            hits.push(Hit::at(&file.path, line, message).about(package).see(&manifest, None));
        }
    }
    Ok(hits)
}

fn undeclared(change: &Change) -> Result<Vec<Undeclared<'_>>> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    let project = ChangedProject::of(change);
    let (mut manifests, mut asked) = (HashMap::new(), HashSet::new());
    for (file, parsed) in analysis::files(change) {
        let Some(language) = analysis::language(file) else { continue };
        let Some(spec) = &language.packages else { continue };
        let aside = [
            "examples",
            "example",
            "docs",
            "doc",
            "templates",
            "template",
            "benchmarks",
            "contrib",
            ".github",
        ];
        let old_text = Indexed::new(file.old_text());
        for import in parsed.dependencies.iter().filter(|_| !paths::is_under(&file.path, &aside)) {
            let Some(package) = (spec.package_of)(&import.module).filter(|_| !import.nearby) else {
                continue;
            };
            if old_text.has_word(package) || !asked.insert((paths::folder(&file.path), package)) {
                continue;
            }
            let all = match manifests.entry((language.family, paths::folder(&file.path))) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(free) => {
                    free.insert(manifests_above(&project, language.family, spec, &file.path)?)
                }
            };
            let mut declared = false;
            for manifest in &*all {
                declared = declared || (spec.lists)(&*project.text(manifest)?, package);
            }
            if let Some(manifest) = all.first().filter(|_| !declared)
                && !is_local(&project, spec, &file.path, package)?
                && project.route(&file.path, &import.module)?.is_none_or(|it| it.needs_listing)
                && seen.insert(package)
            {
                found.push(Undeclared {
                    file,
                    language,
                    spec,
                    line: import.line,
                    package,
                    manifest: manifest.clone(),
                });
            }
        }
    }
    Ok(found)
}

/// Whether the name is one of the project's own files, folders or modules.
fn is_local(project: &dyn Project, spec: &PackageSpec, from: &str, package: &str) -> Result<bool> {
    const ROOTS: [&str; 7] = ["", "src", "lib", "app", "test", "spec", "tests"];
    if (spec.is_provided)(project, from, package)? {
        return Ok(true);
    }
    let name = package.trim_start_matches('@').split('/').next().unwrap_or_default();
    for folder in paths::ancestors(from).filter(|_| spec.may_be_a_file) {
        for root in ROOTS.iter().filter_map(|it| paths::join(folder, it)) {
            let files = project.folder(&root)?;
            let mut rests =
                files.range(name.to_owned()..).map_while(|(it, _)| it.strip_prefix(name));
            if rests.any(|rest| rest.is_empty() || rest.starts_with('.')) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// The manifests above a file, nearest first, and then whatever else can give a module its name.
fn manifests_above(
    project: &ChangedProject,
    family: &str,
    spec: &PackageSpec,
    from: &str,
) -> Result<Vec<String>> {
    let (mut manifests, mut others) = (Vec::new(), Vec::new());
    let folders =
        paths::ancestors(from).flat_map(|it| [it.to_owned(), paths::child(it, "requirements")]);
    for folder in folders {
        let found = project.change.once(&format!("{family} {folder}"), || {
            let (mut manifests, mut others) = (Vec::new(), Vec::new());
            for name in project.folder(&folder)?.keys() {
                let list = match ((spec.is_manifest)(name), (spec.is_other_source)(name)) {
                    (true, _) => &mut manifests,
                    (_, true) => &mut others,
                    _ if folder.ends_with("requirements") => &mut manifests,
                    _ => continue,
                };
                list.extend(paths::join(&folder, name));
            }
            Ok((manifests, others))
        })?;
        manifests.extend(found.0.iter().filter(|it| *it != from).cloned());
        others.extend(found.1.iter().filter(|it| *it != from).cloned());
    }
    // Deno needs no manifest.
    if manifests.is_empty() || project.nearest(from, "deno.json")?.is_some() {
        return Ok(Vec::new());
    }
    Ok([manifests, others].concat())
}
