//! An import that leads to no file.

use std::collections::BTreeSet;

use anyhow::Result;

use super::{modules, references, survey};
use crate::config::Globs;
use crate::finding::Severity;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::languages::words::{has_word, humps, listed, words};
use crate::review::languages::{Dependency, Language, imports};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "missing-module",
    summary: "An import, module or include that points at nothing in the tree",
    explanation: "Finds a new import of a project file that the tree lacks, and imports anywhere of a \
        file that this change deleted or renamed. It blocks a commit when the file is on disk but not \
        staged, and names the `git add`. It follows relative paths, the usual `@/` and `$lib` aliases, \
        Python packages, Rust `mod`, the Go module's own packages, Java packages, `require_relative` and \
        `#include \"..\"`. Ignored and generated files, and imports under `try`, are left alone.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(survey::DEPENDENCIES), Step::Search(needles), Step::Check(check)],
};

/// How many importers of the deleted and renamed files are parsed.
const MOST_IMPORTERS: usize = 300;
/// How many of those files are traced.
const MOST_LOST: usize = 50;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = left_behind(change)?;
    for (file, parsed) in survey::files(change) {
        let Some(language) = survey::language(file) else { continue };
        for import in &parsed.dependencies {
            let reported =
                hits.iter().any(|it| it.path == file.path && it.line == Some(import.line));
            if !reported && let Some(target) = absent(change, language, file, import)? {
                let message = format!("This imports {target}, which is not in the tree.");
                hits.push(Hit::absent(change, &file.path, import.line, &target, message));
            }
        }
    }
    Ok(hits)
}

fn absent(
    change: &Change,
    language: Language,
    file: &ChangedFile,
    import: &Dependency,
) -> Result<Option<String>> {
    let candidates = modules::candidates(change, language, &file.path, import)?;
    let Some(likeliest) = candidates.first() else { return Ok(None) };
    if modules::existing(change, candidates.iter().cloned())?.is_some() {
        return Ok(None);
    }
    if language == Language::Rust && is_placed_by_hand(file.new_text(), import) {
        return Ok(None);
    }
    if let Some(forgotten) = candidates.iter().find(|it| change.unstaged(it)) {
        return Ok(Some(forgotten.clone()));
    }
    let moved = file.lost_path().is_some()
        && matches!(language, Language::JavaScript | Language::Python | Language::Ruby);
    let known = !moved
        && language != Language::Rust
        && file.old_text().contains(&format!("{}{}", import.module, tail(language, import)));
    let elsewhere = match language {
        Language::C => {
            !is_own_header(file, import)
                || modules::has_namesake(change, paths::name(&import.module))?
        }
        Language::Java => {
            modules::has_namesake(change, paths::name(likeliest).trim_end_matches(".java"))?
                || change.has(&paths::folder(likeliest).replace("java", "kotlin"))?
                    && likeliest.contains("java/")
        }
        _ => false,
    };
    let excused = known
        || elsewhere
        || is_built(change, likeliest)?
        || paths::is_under(&file.path, &["templates", "template"]);
    Ok((!excused).then(|| likeliest.clone()))
}

/// What follows the module in the text of an import.
fn tail(language: Language, import: &Dependency) -> String {
    match (language, import.members.first()) {
        (Language::Java, Some((class, _))) => format!(".{class};"),
        (Language::Python, _) => " ".to_owned(),
        _ => String::new(),
    }
}

/// `#[path]`, or a `mod` within a `mod`, puts a Rust module somewhere else.
fn is_placed_by_hand(text: &str, import: &Dependency) -> bool {
    let mut above = text.lines().take(import.line).collect::<Vec<_>>().into_iter().rev();
    let own = above.next().unwrap_or_default();
    own.starts_with([' ', '\t'])
        || own.contains("path") && own.contains("#[")
        || above.take_while(|it| it.starts_with("#[")).any(|it| it.contains("path"))
}

/// Quotes are also used for the headers of the system and of libraries, which no tree holds. A file
/// that puts those in angle brackets means its own by the quotes.
fn is_own_header(file: &ChangedFile, import: &Dependency) -> bool {
    let std =
        "stdio stdlib string stdint stdbool stddef math time errno assert ctype unistd limits";
    file.new_text().contains("#include <")
        && (!import.module.contains('/') || import.module.starts_with('.'))
        && !listed(std, import.module.trim_end_matches(".h"))
        && !import.module.starts_with(char::is_uppercase)
}

/// Whether a build makes the file: by its name, by a source beside it, or by `.gitignore`.
fn is_built(change: &Change, target: &str) -> Result<bool> {
    const SIGNS: &str = "generated gen build dist out target node modules pb pb2 proto grpc version config \
        tab wasm r dagger";
    let stem = paths::name(target).split('.').next().unwrap_or_default();
    let beside = change.listing.folder(paths::folder(target))?;
    let is_source = |name: &String| {
        name.split('.').next() == Some(stem)
            && listed("in y l proto re res so pxd tmpl rl", paths::extension(name))
    };
    let is_sign =
        |part: &str| humps(part).iter().any(|word| listed(SIGNS, word)) && humps(part).len() <= 2;
    if target.split('/').rev().take(3).any(|it| is_sign(it.split('.').next().unwrap_or(it)))
        || beside.keys().any(is_source)
    {
        return Ok(true);
    }
    for folder in paths::ancestors(target) {
        let rules = change
            .text(&paths::join(folder, ".gitignore").unwrap_or_default())?
            .unwrap_or_default();
        let rest = target[folder.len()..].trim_start_matches('/');
        let ignores = |rule: &str| {
            let rule = rule.trim().trim_matches('/');
            let stem_matches =
                !rule.contains('*') && paths::name(rule).split('.').next() == Some(stem);
            !rule.is_empty()
                && !rule.starts_with(['#', '!'])
                && (stem_matches || Globs::new([rule]).is_ok_and(|it| it.matches(rest)))
        };
        if rules.lines().any(ignores) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The deleted and renamed files of code, each with the word that an import of it holds.
fn lost(change: &Change) -> impl Iterator<Item = (Language, &str, &str)> {
    change.files.iter().filter(|file| file.skipped.is_none()).filter_map(|file| {
        let path = file.lost_path()?;
        let asset =
            listed("json css scss svg png", paths::extension(path)).then_some(Language::JavaScript);
        let language = Language::named(path).or(asset).filter(|it| *it != Language::Shell)?;
        let folder_stays =
            language == Language::Go && change.has(paths::folder(path)).unwrap_or(true);
        let word = references::module_word(language, path);
        (!folder_stays && word.len() > 1).then_some((language, path, word))
    })
}

/// A module's bare name is often a common word, so the search is for its forms in an import.
fn forms(language: Language, word: &str) -> Vec<String> {
    match language {
        Language::Rust => vec![format!("mod {word};")],
        Language::Java => vec![format!(".{word};")],
        Language::C => vec![format!("{word}.h")],
        Language::Python => {
            vec![format!(".{word}"), format!("import {word}"), format!("from {word}")]
        }
        Language::Ruby => ["/", "\"", "'"].map(|it| format!("{it}{word}")).into(),
        _ => vec![format!("/{word}")],
    }
}

fn needles(change: &Change) -> Vec<String> {
    lost(change).take(MOST_LOST).flat_map(|(language, _, word)| forms(language, word)).collect()
}

/// Imports, anywhere in the tree, of the files that are gone.
fn left_behind(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, mut parsed) = (Vec::new(), 0);
    if lost(change).nth(MOST_LOST).is_some() {
        change.cut_short(
            ".",
            format!("only {MOST_LOST} removed files were traced to their importers"),
        );
    }
    for (language, gone, word) in lost(change).take(MOST_LOST) {
        let mut importers = BTreeSet::new();
        for form in forms(language, word) {
            let is_import = |line: &str| {
                language == Language::Go
                    || words(line)
                        .any(|it| listed("import from require require_relative mod include", it))
            };
            let found = mentions(change, &form)?.into_iter();
            importers.extend(
                found
                    .filter(|it| {
                        Language::named(&it.path) == Some(language)
                            && is_import(&it.text)
                            && !paths::is_fixture(&it.path)
                    })
                    .map(|it| it.path.as_str()),
            );
        }
        let mut places = Vec::new();
        for path in importers {
            parsed += 1;
            if parsed > MOST_IMPORTERS {
                change
                    .cut_short(gone, format!("only {MOST_IMPORTERS} files were read for imports"));
                break;
            }
            places.extend(import_of(change, language, path, gone, word)?.map(|line| (path, line)));
        }
        if let Some(((path, line), others)) = places.split_first() {
            let moved =
                change.files.iter().find(|it| it.lost_path() == Some(gone) && it.new.is_some());
            let fate = moved.map_or("deletes".to_owned(), |it| format!("renames to {}", it.path));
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
    change: &Change,
    language: Language,
    path: &str,
    gone: &str,
    word: &str,
) -> Result<Option<usize>> {
    let text = change.text(path)?.unwrap_or_default();
    let Some(source) = references::parse(path, &text, word) else { return Ok(None) };
    for import in
        imports::of(&source).iter().filter(|it| !it.is_optional() && has_word(it.node.text(), word))
    {
        let mut import = Dependency::from(import);
        // `from shop import cart` may name a module.
        if language == Language::Python
            && import.members.iter().any(|it| it.0 == word)
            && !import.module.ends_with(word)
        {
            let package =
                modules::existing(change, modules::candidates(change, language, path, &import)?)?;
            if has_word(&change.text(&package.unwrap_or_default())?.unwrap_or_default(), word) {
                continue;
            }
            import.module =
                format!("{}.{word}", import.module.strip_suffix('.').unwrap_or(&import.module));
        }
        let candidates = modules::candidates(change, language, path, &import)?;
        let led_there = candidates
            .iter()
            .any(|it| it == gone || language == Language::Go && it == paths::folder(gone));
        let relocated = matches!(language, Language::C | Language::Java)
            && led_there
            && modules::has_namesake(
                change,
                &if language == Language::C {
                    paths::name(gone).to_owned()
                } else {
                    format!("{}/{word}", import.module.replace('.', "/"))
                },
            )?;
        if led_there
            && !relocated
            && modules::existing(change, candidates)?.is_none()
            && !is_built(change, gone)?
        {
            return Ok(Some(import.line));
        }
    }
    Ok(None)
}
