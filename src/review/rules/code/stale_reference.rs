//! A definition that is gone while something still uses it.

use std::collections::HashSet;

use anyhow::Result;

use super::references::{self, Home, is_distinctive};
use super::{interface, markup, survey};
use crate::finding::Severity;
use crate::git::Match;
use crate::review::change::{Change, paths};
use crate::review::languages::definitions::{self, Kind};
use crate::review::languages::names::Names;
use crate::review::languages::words::{has_word, humps, listed, places, words};
use crate::review::languages::{Language, Node, Source, imports};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "stale-reference",
    summary: "A function, type or constant that is gone but still used",
    explanation: "When a change removes or renames a definition, this searches the whole tree for its \
        name. It reports code that still imports or calls it, templates and CI files that use it, and \
        docs that name it as code, and the markup of a Vue or Svelte file whose script lost it. \
        It says nothing while any definition of the name is left, nor for \
        comments, changelogs, overrides, names under four letters or names in over 60 files. A method \
        of a common name counts only where its type is spelt out. Update the uses, or keep the old name.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Gather(interface::FACTS),
        Step::Search(needles),
        Step::Inspect(markup::inspect),
        Step::Check(check),
    ],
};

const MOST_NAMES: usize = 100;

fn needles(change: &Change) -> Vec<String> {
    removed(change).iter().map(|home| home.definition.name.clone()).collect()
}

/// The definitions that left one changed file and came to no other.
fn removed(change: &Change) -> Vec<Home<'_>> {
    let added = survey::files(change).flat_map(|(_, parsed)| &parsed.added);
    let mut seen: HashSet<&str> = added.map(|it| it.name.as_str()).collect();
    let mut homes = Vec::new();
    for (file, parsed) in survey::files(change) {
        let Some(language) = survey::language(file) else { continue };
        for definition in &parsed.removed {
            let name = definition.name.as_str();
            let is_entry = paths::is_test(&file.path) && name.to_lowercase().starts_with("test");
            let traceable = match (&definition.owner, definition.kind) {
                (Some(owner), _) => {
                    !owner.is_empty()
                        && (is_distinctive(name)
                            || name.len() > 4 && has_word(file.new_text(), name))
                }
                (None, Kind::Value) => {
                    name.len() > 3 && (is_distinctive(name) || name.starts_with(char::is_uppercase))
                }
                (None, _) => name.len() > 3 && name != "main",
            };
            if traceable && !is_entry && seen.insert(name) {
                homes.push(Home { language, path: &file.path, definition });
            }
        }
    }
    if homes.len() > MOST_NAMES {
        change.cut_short(".", format!("only {MOST_NAMES} removed definitions were traced"));
        homes.truncate(MOST_NAMES);
    }
    homes
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for home in removed(change) {
        let name = &home.definition.name;
        let Some(uses) = uses(change, &home)? else { continue };
        let Some(((path, line), others)) = uses.split_first() else { continue };
        let message = format!(
            "`{name}` is still used here, but this change removes its definition from {}.",
            home.path
        );
        let hit = Hit::at(path, *line, message).about(name);
        let hit = if paths::is_prose(path) { hit.graded(Severity::Medium) } else { hit };
        hits.push(others.iter().fold(hit, |hit, (path, line)| hit.see(path, Some(*line))));
    }
    Ok(hits)
}

/// Code first, and one line a file before any second. `None` if a definition is left.
fn uses<'a>(change: &'a Change, home: &Home) -> Result<Option<Vec<(&'a str, usize)>>> {
    let name = home.definition.name.as_str();
    let Some(files) = references::by_file(change, name)? else { return Ok(None) };
    if files.values().flatten().any(|found| declares(home.language, found, name)) {
        return Ok(None);
    }
    // Once no code has the name, a document cannot mean a namesake.
    let is_extinct = is_distinctive(name) && files.keys().all(|it| paths::is_prose(it));
    let mut uses = Vec::new();
    for (path, found) in files {
        let text = change.text(path)?.unwrap_or_default();
        let lines = if Language::of(path, &text) == Some(home.language) {
            let Some(source) = references::parse(path, &text, name) else { continue };
            let Some(lines) = in_code(home, &source) else { return Ok(None) };
            lines
        } else {
            found
                .iter()
                .filter(|it| in_other_text(home, it) || is_extinct && is_documented(it, name))
                .map(|it| it.line)
                .collect()
        };
        uses.extend(
            lines
                .into_iter()
                .enumerate()
                .map(|(rank, line)| (paths::is_prose(path), rank, path, line)),
        );
    }
    uses.sort_unstable();
    Ok(Some(uses.into_iter().map(|(_, _, path, line)| (path, line)).collect()))
}

/// A line that brings a name into being without a definition of the usual kind.
fn declares(language: Language, found: &Match, name: &str) -> bool {
    const MAKERS: &str = "attr_reader attr_accessor attr_writer attribute delegate alias alias_method \
        define_method belongs_to has_one has_many enum let t define";
    let first = words(&found.text).next().unwrap_or_default();
    let keywords =
        ["def ", "fn ", "func ", "function ", "class ", "struct ", "fun ", "type ", " as "];
    let assigned = |after: &str| {
        after.starts_with(" = ") || language != Language::Ruby && after.starts_with(": ")
    };
    !paths::is_prose(&found.path)
        && (matches!(language, Language::Ruby | Language::C) && listed(MAKERS, first)
            || places(&found.text, name).any(|(before, after)| {
                keywords.iter().any(|it| before.ends_with(it))
                    && !before.contains("import")
                    && !before.trim_start().starts_with(['#', '/', '*'])
                    || assigned(after) && matches!(before.trim(), "self." | "this." | "pub" | "")
            }))
}

/// `None` if the file defines the name, or takes it from somewhere else in the definition's stead.
fn in_code(home: &Home, source: &Source) -> Option<Vec<usize>> {
    let name = home.definition.name.as_str();
    let is_home = source.path == home.path;
    let passes_on = is_home
        && (imports::of(source)
            .iter()
            .flat_map(|it| &it.names)
            .any(|it| it.member == Some(name) || it.local == name)
            || Names::of(source).global().any(|it| it == name)
            || ["lombok", "def __getattr__", "def method_missing"]
                .iter()
                .any(|it| source.text.contains(it)));
    if passes_on || definitions::of(source).iter().any(|it| it.name == name && !it.local) {
        return None;
    }
    // In these languages `undefined-name` reports a bare name within the file itself.
    let closed = !matches!(home.language, Language::Ruby | Language::C | Language::Java);
    if is_home && closed && home.definition.owner.is_none() {
        return Some(Vec::new());
    }
    let names = Names::of(source);
    let is_local = |it: Node| {
        references::qualifier(source, it).is_none()
            && names.is_bound(it)
            && names.global().all(|it| it != name)
    };
    let spelt = references::spelling(source, name)
        .filter(|it| home.is_meant_by(source, *it) && !is_local(*it));
    let mut lines: Vec<usize> = spelt.map(Node::line).collect();
    lines.dedup();
    Some(lines)
}

/// Quoted as code or used in a sample, and not in a note on what changed.
fn is_documented(found: &Match, name: &str) -> bool {
    const PAST: &str = "removed renamed deprecated replaced formerly previously longer upgrade upgrading migration migrating";
    let as_code = |(before, after): (&str, &str)| {
        before.ends_with('`') && after.starts_with(['`', '(', '='])
            || before.ends_with('.') && after.starts_with('(')
    };
    places(&found.text, name).any(as_code)
        && ![&found.path, &found.text]
            .into_iter()
            .flat_map(|it| humps(it))
            .any(|it| listed(PAST, &it))
}

/// Without a grammar, only a name that could be nothing else counts, and only spelt as code.
fn in_other_text(home: &Home, found: &Match) -> bool {
    let name = home.definition.name.as_str();
    let templates = match home.language {
        Language::Ruby => "erb haml slim jbuilder builder",
        Language::Python => "html jinja j2",
        Language::Go => "html tmpl gohtml gotmpl tpl",
        Language::Java => "vm jsp kt groovy",
        Language::C => "cc cpp hpp",
        _ => "",
    };
    let as_code = |(before, after): (&str, &str)| {
        if paths::is_prose(&found.path) {
            let owned = home
                .definition
                .owner
                .as_ref()
                .is_some_and(|it| before.ends_with(&format!("{it}.")));
            let quoted =
                before.ends_with('`') && after.starts_with(['`', '(']) || before.contains(":: ");
            owned
                || quoted && home.definition.kind != Kind::Value && home.definition.owner.is_none()
        } else if listed(templates, paths::extension(&found.path)) {
            !before.ends_with(['"', '\'', '@', ':', '-', '#', '/'])
                && !after.starts_with([':', '=', '"', '-'])
                && (!matches!(home.language, Language::Python | Language::Go)
                    || before.ends_with('.'))
                && before.matches('\'').count().is_multiple_of(2)
        } else {
            // Configuration and CI name code by its module: `shop.cli:run`, `com.shop.Main`.
            let module = references::module_word(home.language, home.path);
            let package = paths::name(paths::folder(home.path));
            let qualifier = before.trim_end_matches(['.', ':']);
            qualifier.len() < before.len()
                && (qualifier.ends_with(module)
                    || home.language == Language::Java && qualifier.ends_with(package))
        }
    };
    humps(name).len() > 1 && places(&found.text, name).any(as_code)
}
