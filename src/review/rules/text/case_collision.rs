//! Names that only a case-sensitive file system can tell apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use crate::finding::Severity;
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "case-collision",
    summary: "Two names that differ only in case",
    explanation: "Finds a new file or folder whose name differs from a neighbour's only in case. On \
        macOS and Windows the two are one, and a checkout loses either. Rename one of them.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: false,
    steps: &[Step::Check(check)],
};

fn check(change: &Change) -> Result<Vec<Hit>> {
    // For each folder, the names on the way to a new file, with one such file.
    let mut touched: BTreeMap<&str, BTreeMap<&str, &str>> = BTreeMap::new();
    let arrived = change
        .files
        .iter()
        .filter(|it| it.new.is_some() && (it.old.is_none() || it.lost_path().is_some()));
    for file in arrived {
        for step in std::iter::once(&*file.path)
            .chain(paths::ancestors(&file.path))
            .filter(|it| !it.is_empty())
        {
            touched
                .entry(paths::folder(step))
                .or_default()
                .entry(paths::name(step))
                .or_insert(&file.path);
        }
    }
    let mut hits = Vec::new();
    for (folder, arrivals) in touched {
        let names = change.listing.folder(folder)?;
        let mut spellings: HashMap<String, Vec<&str>> = HashMap::new();
        for name in names.keys() {
            spellings.entry(name.to_lowercase()).or_default().push(name);
        }
        let mut told = BTreeSet::new();
        for (name, file) in arrivals {
            let mut others = spellings.get(&name.to_lowercase()).into_iter().flatten();
            let Some(other) = others.find(|it| **it != name) else { continue };
            let (path, other) = (paths::child(folder, name), paths::child(folder, other));
            if !change.had(&path)? && told.insert(name.to_lowercase()) {
                let message = format!("{path} and {other} are one name on macOS and Windows.");
                hits.push(Hit::file(file, message).see(&other, None));
            }
        }
    }
    Ok(hits)
}
