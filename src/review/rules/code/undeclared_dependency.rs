//! A package that the code imports and no manifest lists.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::packages::Packages;
use super::{modules, survey};
use crate::finding::Severity;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::languages::known::is_standard_module;
use crate::review::languages::words::{has_word, listed, places, words};
use crate::review::languages::{Dependency, Language};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "undeclared-dependency",
    summary: "A package that is imported but not declared",
    explanation: "Finds the project's first import of a package that no manifest above the file lists: \
        `package.json`, `Cargo.toml`, `go.mod`, `Gemfile` or a gemspec, `pyproject.toml`, `setup.py` or a \
        requirements file. Standard modules, the project's own, aliases, imports under `try` and packages \
        that other files already import are left alone. Java and C are not checked, since their imports \
        do not name a package. Add the package to the manifest, and stage that too.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(survey::DEPENDENCIES), Step::Search(needles), Step::Check(check)],
};

/// Python modules whose distribution has another name.
const DISTRIBUTIONS: [(&str, &str); 9] = [
    ("PIL", "pillow"),
    ("cv2", "opencv"),
    ("sklearn", "scikit"),
    ("skimage", "scikit"),
    ("bs4", "beautifulsoup"),
    ("MySQLdb", "mysql"),
    ("fitz", "mupdf"),
    ("bson", "mongo"),
    ("google", "protobuf"),
];

struct Undeclared<'a> {
    file: &'a ChangedFile,
    language: Language,
    line: usize,
    package: &'a str,
    manifest: String,
}

fn needles(change: &Change) -> Vec<String> {
    undeclared(change).unwrap_or_default().iter().map(|it| it.package.to_owned()).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for Undeclared { file, language, line, package, manifest } in undeclared(change)? {
        let is_precedent = |it: &&crate::git::Match| {
            let old = change.file(&it.path).is_none_or(|file| !file.adds(it.line));
            let imports = words(&it.text).any(|word| listed("import from require use mod", word));
            old && imports && Language::named(&it.path) == Some(language)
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
    let texts = Packages::new(change);
    let (mut manifests, mut asked) = (HashMap::new(), HashSet::new());
    for (file, parsed) in survey::files(change) {
        let Some(language) = survey::language(file) else { continue };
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
        for import in parsed.dependencies.iter().filter(|_| !paths::is_under(&file.path, &aside)) {
            let Some(package) = package(language, import) else { continue };
            if has_word(file.old_text(), package)
                || !asked.insert((paths::folder(&file.path), package))
            {
                continue;
            }
            let all = match manifests.entry((language, paths::folder(&file.path))) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(free) => free.insert(manifests_above(change, language, &file.path)?),
            };
            let mut declared = false;
            for manifest in &*all {
                declared = declared || lists(language, &texts.text(manifest)?, package);
            }
            if let Some(manifest) = all.first().filter(|_| !declared)
                && !is_local(change, language, file, package)?
                && seen.insert(package)
            {
                found.push(Undeclared {
                    file,
                    language,
                    line: import.line,
                    package,
                    manifest: manifest.clone(),
                });
            }
        }
    }
    Ok(found)
}

/// The part of an import that names a package from elsewhere.
fn package(language: Language, import: &Dependency) -> Option<&str> {
    let module = import.module.as_str();
    let first = module.split(['/', '.', ':']).next()?;
    let package = match language {
        Language::JavaScript if module.contains([':', '!']) || module.starts_with("@/") => {
            return None;
        }
        Language::JavaScript => {
            let parts = if module.starts_with('@') { 2 } else { 1 };
            &module[..module.match_indices('/').nth(parts - 1).map_or(module.len(), |it| it.0)]
        }
        Language::Go if !module.split('/').next()?.contains('.') => return None,
        Language::Go => module,
        _ => first,
    };
    let is_name = package.starts_with(|c: char| {
        c == '@' || c.is_ascii_alphabetic() && (c.is_lowercase() || language == Language::Python)
    });
    (is_name && !import.nearby && !is_standard_module(language, package)).then_some(package)
}

/// Whether the name is one of the project's own files, folders or modules.
fn is_local(
    change: &Change,
    language: Language,
    file: &ChangedFile,
    package: &str,
) -> Result<bool> {
    if language == Language::Rust {
        let bound = |(before, after): (&str, &str)| {
            before.ends_with("mod ")
                || after.starts_with([';', ',', '}'])
                || after.starts_with("::{self")
        };
        if places(file.new_text(), package).any(bound) || file.new_text().contains("::*") {
            return Ok(true);
        }
    }
    // One that was not staged, or was just removed, is for `missing-module` to report.
    if language == Language::Python
        && super::modules::python_base(change, &file.path, package)?.is_some()
    {
        return Ok(true);
    }
    let name = package.trim_start_matches('@').split('/').next().unwrap_or_default();
    for folder in paths::ancestors(&file.path).filter(|_| language != Language::Go) {
        for root in ["", "src", "lib", "app", "test", "spec", "tests"]
            .iter()
            .filter_map(|it| paths::join(folder, it))
        {
            if change
                .listing
                .folder(&root)?
                .range(name.to_owned()..)
                .map_while(|(it, _)| it.strip_prefix(name))
                .any(|rest| rest.is_empty() || rest.starts_with('.'))
            {
                return Ok(true);
            }
        }
    }
    Ok(language == Language::Python && file.new_text().contains("# /// script"))
}

/// The manifests above a file, nearest first, and then whatever else can give a module its name.
fn manifests_above(change: &Change, language: Language, from: &str) -> Result<Vec<String>> {
    let rank = |name: &str| match language {
        Language::JavaScript if name == "package.json" => Some(0),
        Language::JavaScript => (name.contains("config.") && !name.contains("lint")
            || name.contains("importmap"))
        .then_some(1),
        Language::Python
            if listed("pyproject.toml setup.py Pipfile", name) || name.contains("requirements") =>
        {
            Some(0)
        }
        Language::Python => {
            listed("setup.cfg tox.ini environment.yml uv.lock poetry.lock", name).then_some(1)
        }
        Language::Rust => (name == "Cargo.toml").then_some(0),
        Language::Go => listed("go.mod go.work", name).then_some(0),
        _ if name == "Gemfile.lock" => Some(1),
        _ => (name == "Gemfile" || name.ends_with(".gemspec")).then_some(0),
    };
    let mut found = Vec::new();
    for folder in paths::ancestors(from) {
        for folder in
            [Some(folder.to_owned()), paths::join(folder, "requirements")].into_iter().flatten()
        {
            for name in change.listing.folder(&folder)?.keys() {
                let rank = rank(name).or(folder.ends_with("requirements").then_some(0));
                let Some((rank, path)) = rank.zip(paths::join(&folder, name)) else { continue };
                found.extend((path != from).then_some((rank, path)));
            }
        }
    }
    found.sort_by_key(|it| it.0);
    let has_manifest = found.first().is_some_and(|it| it.0 == 0)
        && modules::nearest(change, from, "deno.json")?.is_none();
    Ok(found.into_iter().filter(|_| has_manifest).map(|(_, path)| path).collect())
}

fn squeezed(text: &str) -> String {
    text.to_lowercase().replace(['-', '_'], "")
}

fn lists(language: Language, manifest: &str, package: &str) -> bool {
    match language {
        Language::JavaScript => {
            let scope = package.split('/').next().unwrap_or(package);
            let forms = [
                format!("\"{package}\""),
                format!("\"@types/{package}\""),
                format!("'{package}'"),
                format!("{scope}/*"),
                format!("'{scope}'"),
                format!("\"{scope}\""),
            ];
            forms.iter().any(|it| manifest.contains(it))
                || package.starts_with("@theme")
                || package.starts_with("@site")
        }
        Language::Go => {
            manifest.split_whitespace().any(|it| it.contains('.') && package.starts_with(it))
        }
        Language::Rust => {
            let plain = manifest.replace('-', "_");
            plain.contains(package) || squeezed(manifest).contains(&squeezed(package))
        }
        _ => {
            let other = DISTRIBUTIONS.iter().find(|it| it.0 == package).map(|it| it.1);
            let manifest = squeezed(manifest);
            let by_rails = language == Language::Ruby
                && package.starts_with("acti")
                && manifest.contains("rails");
            by_rails
                || manifest.contains(&squeezed(package))
                || other.is_some_and(|it| manifest.contains(it))
        }
    }
}
