//! A name that is used, but never defined or imported.

mod outliers;
mod unbound;

use anyhow::Result;

use super::packages::Packages;
use super::{modules, references, survey};
use crate::finding::Severity;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::languages::names::Names;
use crate::review::languages::words::{has_word, places};
use crate::review::languages::{Clue, Language, Unbound};
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "undefined-name",
    summary: "A name that is used but never defined or imported",
    explanation: "Finds a name on a new line that nothing binds, and a name whose definition or import \
        this change removed while the file still uses it. In Python, JavaScript, TypeScript, Rust, Go and \
        Java any unbound name counts, unless the file has a wildcard import. In Ruby and C, for shell \
        commands and for members of `self`, a name counts only if it is one slip away from a known one \
        and no other file has it. Shell variables in capitals are taken to come from the environment. \
        Import or define the name, or correct its spelling.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(UNBOUND), Step::Search(needles), Step::Check(check)],
};

const UNBOUND: survey::Facts = survey::Facts {
    name: "unbound",
    gather: |edit, parsed| parsed.unbound = unbound::unbound(edit),
};

/// A file with more unbound names than this gets its names in some way that the rule cannot see.
const MOST_IN_A_FILE: usize = 6;

fn suspects(change: &Change) -> impl Iterator<Item = (&ChangedFile, Language, &[Unbound])> {
    let files = survey::files(change).filter(|(_, parsed)| !parsed.unbound.is_empty());
    files.filter_map(|(file, parsed)| Some((file, survey::language(file)?, &parsed.unbound[..])))
}

/// Whether only a search of the tree can clear a name.
fn is_searched(file: &ChangedFile, language: Language, unbound: &Unbound) -> bool {
    match (language, &unbound.clue) {
        (_, Some(Clue::Misspelt(_))) => true,
        (Language::Shell, Some(Clue::Near(near))) if near.eq_ignore_ascii_case(&unbound.name) => {
            false
        }
        (Language::Shell, _) => {
            references::sources_any(file.new_text()) || !file.new_text().starts_with("#!")
        }
        (Language::JavaScript, None) => {
            unbound.name.len() > 3 || unbound.name.starts_with(char::is_uppercase)
        }
        (Language::Go | Language::Java, _) | (_, None) => false,
        (Language::C, _) | (_, Some(Clue::Near(_))) => true,
        (_, Some(Clue::Lost)) => language == Language::Ruby,
    }
}

fn needles(change: &Change) -> Vec<String> {
    let searched = suspects(change).flat_map(|(file, language, all)| {
        all.iter().filter(move |it| is_searched(file, language, it))
    });
    searched.map(|it| it.name.clone()).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, packages) = (Vec::new(), Packages::new(change));
    for (file, language, all) in suspects(change) {
        let mut own = Vec::new();
        for unbound in all {
            if own.len() <= MOST_IN_A_FILE && !is_provided(&packages, file, language, unbound)? {
                own.push(report(change, file, unbound));
            }
        }
        if own.len() <= MOST_IN_A_FILE {
            hits.append(&mut own);
        }
    }
    Ok(hits)
}

fn report(change: &Change, file: &ChangedFile, Unbound { name, lines, clue, .. }: &Unbound) -> Hit {
    let message = match clue {
        Some(Clue::Lost) => {
            format!("`{name}` is still used, but this change removes its definition or import.")
        }
        Some(Clue::Near(near)) => format!("`{name}` is not defined, but `{near}` is."),
        Some(Clue::Misspelt(word)) => format!(
            "`{name}` appears nowhere else in the tree, and is one slip away from `{word}`."
        ),
        None => format!("`{name}` is used, but never defined or imported."),
    };
    let hit = match paths::join(paths::folder(&file.path), &format!("{name}.java")) {
        Some(class) if paths::extension(&file.path) == "java" => {
            Hit::absent(change, &file.path, lines[0], &class, message)
        }
        _ => Hit::at(&file.path, lines[0], message),
    };
    lines[1..].iter().fold(hit.about(name), |hit, line| hit.see(&file.path, Some(*line)))
}

/// Whether the name may come from outside the file.
fn is_provided(
    packages: &Packages,
    file: &ChangedFile,
    language: Language,
    unbound: &Unbound,
) -> Result<bool> {
    let (change, path, name) = (packages.change, file.path.as_str(), unbound.name.as_str());
    if matches!(unbound.clue, Some(Clue::Misspelt(_))) {
        return Ok(mentions(change, name)?.len() != 1);
    }
    match language {
        Language::Go => {
            // A package's name need not be the end of its path.
            let may_be_package = unbound.qualifies
                && file.new_text().lines().any(|it| {
                    it.trim_end().ends_with('"')
                        && it.contains('.')
                        && it.contains('/')
                        && !it.contains('(')
                        && it.to_lowercase().replace('-', "").contains(name)
                });
            return Ok(may_be_package
                || packages.go_package_has(paths::folder(path), path, name, unbound.qualifies)?);
        }
        Language::Java => return packages.java_provides(path, unbound),
        Language::JavaScript if imports_by_itself(change, path)? => return Ok(true),

        _ => {}
    }
    if !is_searched(file, language, unbound) {
        return Ok(false);
    }
    let found = mentions(change, name)?;
    let mut others = found.iter().filter(|it| it.path != path);
    Ok(match language {
        // The use itself is a mention, so none at all means that the search gave up.
        _ if found.is_empty() => true,
        Language::Shell => {
            let sets = |(before, after): (&str, &str)| {
                after.starts_with(['=', '('])
                    || after.starts_with(" (")
                    || before.ends_with("function ")
            };
            let is_read_in = |other: &str| {
                !file.new_text().starts_with("#!")
                    || file.new_text().contains(paths::name(other))
                    || !name.contains(char::is_lowercase)
                    || Language::named(other) != Some(Language::Shell)
            };
            unbound.clue.is_none()
                && others.clone().next().is_none()
                && name.contains('_')
                && file.new_text().contains("/etc/")
                || others.any(|it| places(&it.text, name).any(sets) && is_read_in(&it.path))
        }
        Language::JavaScript if unbound.clue.is_none() => is_ambient(change, path, name)?,
        _ => others.next().is_some(),
    })
}

/// Whether a build step writes the imports, as Nuxt's does.
fn imports_by_itself(change: &Change, path: &str) -> Result<bool> {
    let Some(manifest) = modules::nearest(change, path, "package.json")? else { return Ok(false) };
    let text = change.text(&manifest)?.unwrap_or_default();
    Ok(["\"nuxt", "auto-import", "\"wxt\"", "\"nitro"].iter().any(|it| text.contains(it)))
}

/// Whether a JavaScript name is a global: declared as one, or used unbound by other files too. One
/// with a capital may be any of the platform's many classes, unless the project imports it.
fn is_ambient(change: &Change, path: &str, name: &str) -> Result<bool> {
    let Some(files) = references::by_file(change, name)? else {
        return Ok(!mentions(change, name)?
            .iter()
            .any(|it| has_word(&it.text, "import") || has_word(&it.text, "require")));
    };
    let mut bound_elsewhere = false;
    for (other, found) in
        files.into_iter().filter(|(other, _)| *other != path && !paths::is_prose(other))
    {
        let globally = |(before, _): (&str, &str)| {
            ["window.", "global.", "globalThis."].iter().any(|it| before.ends_with(it))
        };
        let configures = other.ends_with(".d.ts")
            || other.contains("eslint")
            || paths::name(other).contains(".config.");
        if configures
            || found
                .iter()
                .any(|it| it.text.contains("declare ") || places(&it.text, name).any(globally))
        {
            return Ok(true);
        }
        let text = change.text(other)?.unwrap_or_default();
        let script = (Language::named(other) == Some(Language::JavaScript))
            .then(|| references::parse(other, &text, name));
        if let Some(source) = script.flatten() {
            let names = Names::of(&source);
            let is_old = |line| change.file(other).is_none_or(|file| !file.adds(line));
            if names
                .uses
                .iter()
                .any(|it| it.text() == name && !names.is_bound(*it) && is_old(it.line()))
            {
                return Ok(true);
            }
            bound_elsewhere |= !paths::is_test(other) && names.binds_anywhere(name);
        }
    }
    Ok(name.starts_with(char::is_uppercase) && !bound_elsewhere)
}
