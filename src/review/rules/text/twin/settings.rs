//! A toolchain's version or a named constant, changed here and still set to the old value elsewhere.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use anyhow::Result;

use super::super::references::is_comment;
use super::{candidates, edits};
use crate::git::Match;
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, mentions};

/// Files that hold nothing but a tool's version.
const PINS: [(&str, &str); 6] = [
    (".nvmrc", "node"),
    (".node-version", "node"),
    (".python-version", "python"),
    (".ruby-version", "ruby"),
    (".go-version", "golang"),
    ("rust-toolchain", "rust"),
];

struct Changed<'a> {
    path: &'a str,
    line: usize,
    name: &'a str,
    old: &'a str,
    is_tool: bool,
}

pub fn needles(change: &Change) -> impl Iterator<Item = String> {
    changed(change).into_iter().map(|it| it.needle().to_owned())
}

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    // Many constants may share a name, so each word's mentions are sorted by their value once.
    let mut known: HashMap<&str, BTreeMap<Option<&str>, Vec<&Match>>> = HashMap::new();
    for changed in changed(change) {
        let Changed { path, line, name, old, .. } = changed;
        let message =
            format!("This still has {name} at {old}, which this change replaced in {path}.");
        let by_value = match known.entry(changed.needle()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let by_value = entry.insert(BTreeMap::new());
                for found in mentions(change, changed.needle())? {
                    by_value.entry(constant(&found.text).map(|it| it.1)).or_default().push(found);
                }
                by_value
            }
        };
        let alike = if changed.is_tool {
            by_value.range::<Option<&str>, _>(..)
        } else {
            by_value.range(Some(old)..=Some(old))
        };
        let twins = alike.flat_map(|it| it.1).filter(|it| changed.is_kept_by(it));
        hits.extend(twins.map(|it| Hit::at(&it.path, it.line, &message).see(path, Some(line))));
    }
    Ok(hits)
}

fn changed(change: &Change) -> Vec<Changed<'_>> {
    let mut all = Vec::new();
    for file in candidates(change).filter(|it| !paths::is_prose(&it.path)) {
        let tool = PINS.iter().find(|(name, _)| *name == paths::name(&file.path));
        all.extend(edits(file).into_iter().filter_map(|edit| {
            let (name, old) = if let Some((_, tool)) = tool {
                (*tool, Some(edit.old.trim_start_matches('v')).filter(|it| it.contains('.'))?)
            } else {
                let (old, new) = (constant(edit.old)?, constant(edit.new)?);
                Some(old).filter(|_| old.0 == new.0 && old.1 != new.1)?
            };
            Some(Changed { path: &file.path, line: edit.line, name, old, is_tool: tool.is_some() })
        }));
    }
    all
}

/// The name and value of `PORT = 8080`, however it is declared. Short values match by chance.
fn constant(line: &str) -> Option<(&str, &str)> {
    let (before, after) = line.split_once(['=', ':'])?;
    let name = before.split_whitespace().next_back()?.trim_matches(['"', '\'']);
    let value = after.split_whitespace().next()?.trim_matches(['"', '\'', ',', ';']);
    let is_name = name.len() >= 4 && name.chars().all(|c| c.is_ascii_uppercase() || c == '_');
    let is_value =
        value.len() >= 4 && value.contains(char::is_numeric) && !value.contains(['(', '$']);
    // A secret has its own rule, and must not be quoted.
    (is_name && is_value && !crate::secrets::is_secret_name(name) && value.len() < 20)
        .then_some((name, value))
}

impl<'a> Changed<'a> {
    fn needle(&self) -> &'a str {
        if self.is_tool { self.old } else { self.name }
    }

    fn is_kept_by(&self, found: &Match) -> bool {
        let (path, line) = (&found.path, found.text.as_str());
        if paths::is_test(path) || paths::is_prose(path) || is_comment(line) {
            return false;
        }
        if self.is_tool {
            // A list of versions is a test matrix, and a bound is the oldest that is supported.
            line.to_ascii_lowercase().contains(self.name)
                && !line.contains(['[', ',', '>', '^', '~'])
                && !paths::is_code(path)
        } else {
            // Two programs, or two environments, may differ on purpose.
            paths::is_code(path) != paths::is_code(self.path)
                && constant(line) == Some((self.name, self.old))
        }
    }
}
