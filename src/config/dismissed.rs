//! `[dismissed]`: the findings that the whole team has set aside, and the edits of that table.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use toml_edit::{DocumentMut, InlineTable, Item, TableLike};

use super::{Config, Layer, PROJECT_FILE, Scope};
use crate::files;
use crate::finding::Finding;
use crate::git::{Oid, Repo};
use crate::outcome::problem;

pub const SECTION: &str = "dismissed";

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Dismissal {
    /// The finding's rule.
    pub rule: String,
    /// The finding's file.
    pub path: String,
    /// Why it needs no fix.
    pub reason: String,
}

/// By the id of the finding.
pub type Dismissals = BTreeMap<String, Dismissal>;

impl Dismissal {
    /// A reviewer reads the rule and the path, so an entry counts only if they are true.
    pub fn describes(&self, rule: &str, path: &str) -> bool {
        self.rule == rule && self.path == path
    }
}

impl std::fmt::Display for Dismissal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let reason = crate::secrets::redact(&self.reason);
        write!(f, "{} in {}: {reason}", self.rule, self.path)
    }
}

impl Config {
    pub fn dismisses(&self, finding: &Finding) -> bool {
        self.dismissed.get(&finding.id).is_some_and(|it| it.describes(&finding.rule, &finding.path))
    }

    /// These settings, with the dismissals of a commit or tree as well.
    pub fn with_dismissals_of(mut self, repo: &Repo, source: &Oid) -> Self {
        self.dismissed.extend(committed(repo, source));
        self
    }
}

/// The valid entries of a commit's or tree's `jarvis.toml`.
pub fn committed(repo: &Repo, source: &Oid) -> Dismissals {
    let layers = Vec::from_iter(Layer::committed(repo, source));
    Config::from_layers(&layers, |_| false).dismissed
}

/// Writes entries into the work tree's `jarvis.toml`, and takes out those that are `None`.
pub fn edit(repo: &Repo, entries: &[(&str, Option<Dismissal>)]) -> Result<()> {
    let named = repo.work_tree()?.join(PROJECT_FILE);
    let path = named.canonicalize().unwrap_or(named);
    if !path.starts_with(repo.root().canonicalize()?) || path.is_symlink() {
        let cause = format!("{PROJECT_FILE} is a link that leads to no file in the work tree");
        return Err(problem(cause, "make it a plain file, so that the team gets it"));
    }
    let bytes = match std::fs::read(&path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Vec::new(),
        read => read.with_context(|| format!("cannot read {PROJECT_FILE}"))?,
    };
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| {
        problem(format!("{PROJECT_FILE} is not UTF-8, and was left alone"), "save it as UTF-8")
    })?;
    let edited = edited(&text, entries)?;
    if edited == text { Ok(()) } else { files::write_atomically(&path, edited.as_bytes()) }
}

fn edited(original: &str, entries: &[(&str, Option<Dismissal>)]) -> Result<String> {
    let body = original.trim_start_matches('\u{feff}');
    let mark = &original[..original.len() - body.len()];
    let ending = ["\r\n", "\r"].into_iter().find(|it| body.contains(it)).unwrap_or("\n");
    let mut text = body.replace(ending, "\n");
    // Added as text, so that the comments at the end stay with the section that they are in.
    if !Layer::parse(Scope::Project, PROJECT_FILE, &text)?.table.contains_key(SECTION) {
        let breaks = text.len() - text.trim_end_matches('\n').len();
        let gap = if text.is_empty() { "" } else { &"\n\n"[breaks.min(2)..] };
        text = format!("{text}{gap}[{SECTION}]\n");
    }
    let mut document: DocumentMut = text.parse()?;
    let table = document[SECTION].as_table_like_mut().context("`dismissed` is not a table")?;
    for (id, entry) in entries {
        put(table, id, entry.as_ref());
    }
    // In order, so that two branches seldom add a line at the same place.
    table.sort_values();
    let is_empty = table.is_empty();
    let mut text = document.to_string();
    if let Some(rest) = text.strip_suffix(&format!("[{SECTION}]\n")).filter(|_| is_empty) {
        text = rest.strip_suffix("\n\n").map_or(rest.to_owned(), |it| format!("{it}\n"));
    }
    Ok(format!("{mark}{}", text.replace('\n', ending)))
}

fn put(table: &mut dyn TableLike, id: &str, entry: Option<&Dismissal>) {
    let Some(Dismissal { rule, path, reason }) = entry else { return drop(table.remove(id)) };
    let fields = [("rule", rule), ("path", path), ("reason", reason)];
    match table.get_mut(id).and_then(Item::as_table_like_mut) {
        Some(known) => {
            for (key, value) in fields {
                known.insert(key, toml_edit::value(value));
            }
        }
        None => drop(table.insert(id, toml_edit::value(InlineTable::from_iter(fields)))),
    }
}
