//! A definition that is gone while something still uses it.

mod in_text;
mod namesakes;

use std::collections::HashSet;

use anyhow::Result;

use self::in_text::{in_other_text, is_documented};
use super::project::ChangedProject;
use super::references::{Home, is_distinctive};
use super::{analysis, interface, markup};
use crate::finding::Severity;
use crate::git::Match;
use crate::indexed::Indexed;
use crate::lang::{self, Definition, DefinitionKind, Model, Namespace, Node, Project};
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{has_word, listed, places, words};

pub const RULE: Rule = Rule {
    id: "stale-reference",
    summary: "A function, type or constant that is gone but still used",
    explanation: "When a change removes or renames a definition, this searches the whole tree for its \
        name. It reports code that still imports or calls it, templates and CI files that use it, and \
        docs that name it as code, and the markup of a Vue or Svelte file whose script lost it. \
        While a namesake is left, only an import from the same module, a call through the type and an \
        interface that the type implements count. It says nothing for comments, changelogs, overrides, \
        names under four letters, or names in over 60 files (400 for a name of several words). A method \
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
    removed(change).iter().map(|home| needle(home.definition)).collect()
}

/// Three letters are part of too many words, so such a function is traced by its calls alone.
fn needle(Definition { name, owner, .. }: &Definition) -> String {
    if name.len() > 3 || owner.is_some() { name.clone() } else { format!("{name}(") }
}

/// The definitions that left one changed file and came to no other.
fn removed(change: &Change) -> Vec<Home<'_>> {
    let added = analysis::files(change).flat_map(|(_, parsed)| &parsed.added);
    let mut seen: HashSet<&str> =
        added.flat_map(|it| it.implied.iter().chain([&it.name])).map(String::as_str).collect();
    let mut homes = Vec::new();
    for (file, parsed) in analysis::files(change) {
        let Some(language) = analysis::language(file) else { continue };
        let text = Indexed::new(file.new_text());
        for definition in &parsed.removed {
            let name = definition.name.as_str();
            let is_entry = paths::is_test(&file.path) && name.to_lowercase().starts_with("test");
            let traceable = match (&definition.owner, definition.kind) {
                (Some(owner), _) => {
                    !owner.is_empty()
                        && (is_distinctive(name) || name.len() > 4 && text.has_word(name))
                }
                (None, DefinitionKind::Value) => {
                    name.len() > 3 && (is_distinctive(name) || name.starts_with(char::is_uppercase))
                }
                (None, DefinitionKind::Function) => name.len() > 2 && name != "main",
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
    let (mut hits, project) = (Vec::new(), ChangedProject::of(change));
    for home in removed(change) {
        let name = &home.definition.name;
        let uses = match uses(&project, &home)? {
            Some(uses) => uses,
            None => namesakes::uses(&project, &home)?,
        };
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
fn uses<'a>(project: &'a dyn Project, home: &Home) -> Result<Option<Vec<(&'a str, usize)>>> {
    let name = home.definition.name.as_str();
    let Some(files) = project.mentions_by_file(&needle(home.definition))? else { return Ok(None) };
    if files.values().flatten().any(|found| declares(home, found)) {
        return Ok(None);
    }
    // Once no code has the name, a document cannot mean a namesake.
    let is_extinct = is_distinctive(name) && files.keys().all(|it| paths::is_prose(it));
    let mut uses = Vec::new();
    for (path, found) in files {
        let text = project.code(path)?;
        let lines = if lang::of(path, &text).is_some_and(|it| it.is_related_to(home.language)) {
            let Some(parsed) = text.around_name(name) else { continue };
            let Some(lines) = in_code(project, home, parsed.model())? else { return Ok(None) };
            lines
        } else {
            found
                .iter()
                .filter(|_| needle(home.definition) == name)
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
fn declares(home: &Home, found: &Match) -> bool {
    let (language, name) = (home.language, home.definition.name.as_str());
    let spec = &language.names;
    let may_be_assigned = !home.is_method_apart(language);
    let first = words(&found.text).next().unwrap_or_default();
    let keywords =
        ["def ", "fn ", "func ", "function ", "class ", "struct ", "fun ", "type ", "JvmName(\""];
    // Where every file declares its package, `as` is a cast.
    let renames = !matches!(spec.namespace, Namespace::Package | Namespace::Program);
    let assigned =
        |after: &str| after.starts_with(" = ") || spec.colon_declares && after.starts_with(": ");
    !paths::is_prose(&found.path)
        && (spec.namespace.is_global()
            && listed(spec.definers, first)
            && (paths::is_test(home.path) || !paths::is_test(&found.path))
            || places(&found.text, name).any(|(before, after)| {
                (keywords.iter().any(|it| before.ends_with(it))
                    || before.ends_with("mod ") && language.module_word(home.path) != name
                    || renames && before.ends_with(" as "))
                    && !(after.starts_with(';') && language.syntax.has_preprocessor())
                    && !before.contains("import")
                    && !before.trim_start().starts_with(['#', '/', '*'])
                    || may_be_assigned
                        && assigned(after)
                        && matches!(before.trim(), "self." | "this." | "pub" | "")
            }))
}

/// `None` if the file defines the name, or takes it from somewhere else in the definition's stead.
fn in_code(project: &dyn Project, home: &Home, model: &Model) -> Result<Option<Vec<usize>>> {
    let (name, spec) = (home.definition.name.as_str(), &home.language.names);
    let is_home = model.path == home.path;
    let is_apart = home.is_method_apart(model.language);
    let imported = || model.imports_of(name).flat_map(|it| &it.names);
    let passes_on = is_home
        && (imported().any(|it| it.member.as_deref() == Some(name))
            || model.binds_globally(name)
                && !is_apart
                && !model.spellings_of(name).any(|it| it.prototype().is_some())
            || spec.dynamic_members.iter().any(|it| model.indexed.contains(it)));
    let source = || model.source_of(name).unwrap_or_default();
    // A module beside it may be where the package now gets the name from.
    let is_namesake = paths::folder(model.path) == paths::folder(home.path)
        && imported().any(|it| it.exported && it.local == name)
        && !has_word(&source(), home.language.module_word(home.path));
    // The grammar may have failed on a definition, and another type may declare a namesake.
    let may_define = |it: Node| {
        it.is_unplaced()
            || it.prototype().is_some()
                && it.owner().is_some()
                && it.owner() != home.definition.owner.as_deref()
    };
    if passes_on
        || is_namesake
        || model.exports_of(name).any(|it| !(is_apart && it.kind == DefinitionKind::Value))
        || model.spellings_of(name).any(may_define)
    {
        return Ok(None);
    }
    // Where a bare name can only come from the file itself, `undefined-name` reports it.
    let is_closed = !spec.namespace.is_global() && !spec.has_implicit_receiver;
    let is_alias = imported().any(|it| {
        it.local == name && it.member.as_ref().is_some_and(|it| it != name && it != "default")
    });
    if (is_home && is_closed || is_alias) && home.definition.owner.is_none() {
        return Ok(Some(Vec::new()));
    }
    let is_local = |it: Node| {
        it.qualifier().is_none() && it.binding().is_some() && !model.binds_globally(name)
    };
    let mut lines = Vec::new();
    for spelt in model.spellings_of(name).filter(|it| !is_local(*it)) {
        lines.extend(home.is_meant_by(project, spelt)?.then(|| spelt.line()));
    }
    lines.dedup();
    Ok(Some(lines))
}
