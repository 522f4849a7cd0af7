//! What the repository may not do until this clone approves it, and the record of approvals.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Serialize;
use toml::{Table, Value};

use super::review::presets;
use crate::digest;

/// Sections whose every member is approved on its own.
const BY_MEMBER: [&str; 4] = ["gates", "linters", "services", "jobs"];
/// Sections that are approved whole.
const WHOLE: [&str; 7] = ["checkout", "redeploy", "model", "agent", "plan", "notify", "proactive"];
/// In place of a digest: the approvals of the first format have been brought over.
const MIGRATED: &str = "format-2";

/// Something in the repository that would run a command, reach an endpoint or spend quota.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Entry {
    /// What a person types after `jarvis trust`, such as `gates.tests`.
    pub name: String,
    /// What the person is shown.
    pub content: String,
}

impl Entry {
    /// What an approval is recorded under.
    fn digest(&self) -> String {
        digest::of([&self.name, &self.essence()])
    }

    /// What the first format recorded, in which every key counted.
    fn whole_digest(&self) -> String {
        digest::of([&self.name, &self.content])
    }

    /// The content without the keys that have no say in what runs or where anything goes.
    fn essence(&self) -> String {
        let section = self.name.split('.').next().unwrap_or_default();
        let free: &[&str] = match section {
            "linters" => &["timeout", "severity", "scope", "when"],
            _ if BY_MEMBER.contains(&section) || WHOLE.contains(&section) => {
                &["timeout", "severity"]
            }
            _ => &[],
        };
        // Parsed, because a line of a script may look like a key.
        match self.content.parse::<Table>() {
            Ok(mut table) if free.iter().any(|key| table.contains_key(*key)) => {
                table.retain(|key, _| !free.contains(&key));
                canonical(&Value::Table(table))
            }
            _ => self.content.clone(),
        }
    }
}

/// The entries of a `jarvis.toml` that need approval. Comments, spacing and key order play no part.
pub fn entries(table: &Table) -> Vec<Entry> {
    let entry = |name: String, value: &Value| Entry { name, content: canonical(value) };
    let members = BY_MEMBER.iter().filter_map(|name| Some((name, table.get(*name)?.as_table()?)));
    let members = members.flat_map(|(section, members)| {
        members.iter().map(move |(name, value)| {
            let whole = (*section == "linters").then(|| as_it_runs(name, value)).flatten();
            entry(format!("{section}.{name}"), whole.as_ref().unwrap_or(value))
        })
    });
    let whole = WHOLE.iter().filter_map(|name| Some(entry((*name).to_owned(), table.get(*name)?)));
    // The rest of `[commit]` runs nothing.
    let fix = table.get("commit").and_then(|it| it.get("fix"));
    let fix = fix.filter(|it| it.as_bool() == Some(true));
    members.chain(whole).chain(fix.map(|it| entry("commit.fix".to_owned(), it))).collect()
}

/// A linter with its preset spelled out, so that a jarvis with other commands in it asks again.
fn as_it_runs(name: &str, linter: &Value) -> Option<Value> {
    let mut whole = presets::expanded(name, linter.as_table()?).ok()?;
    whole.retain(|key, _| !["preset", "args"].contains(&key));
    Some(whole.into())
}

fn canonical(value: &Value) -> String {
    let Some(table) = value.as_table() else { return value.to_string() };
    let mut lines: Vec<String> = table.iter().map(|(key, it)| format!("{key} = {it}")).collect();
    lines.sort();
    lines.join("\n")
}

pub(super) fn remove(table: &mut Table, name: &str) {
    match name.split_once('.') {
        Some((section, member)) => {
            table.get_mut(section).and_then(Value::as_table_mut).map(|it| it.remove(member));
        }
        None => drop(table.remove(name)),
    }
}

/// The approvals of one clone: a line for each, only ever appended.
#[derive(Debug)]
pub struct Approvals {
    path: PathBuf,
    digests: HashSet<String>,
    everything: bool,
}

impl Approvals {
    /// With `everything`, as under `--trust`, all entries count as approved and none is recorded.
    pub fn load(path: &Path, everything: bool) -> Self {
        let recorded = String::from_utf8_lossy(&fs::read(path).unwrap_or_default()).into_owned();
        let digests = recorded.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned);
        Self { path: path.to_owned(), digests: digests.collect(), everything }
    }

    pub fn cover(&self, entry: &Entry) -> bool {
        self.everything
            || self.digests.contains(&entry.whole_digest())
            || self.digests.contains(&entry.digest())
            // With nothing but a timeout it is the same as no `[checkout]`.
            || (entry.name == "checkout" && entry.essence().is_empty())
    }

    pub fn add(&mut self, entry: &Entry) -> Result<()> {
        if self.digests.is_empty() {
            self.append(MIGRATED, "")?;
        }
        self.append(&entry.digest(), &entry.name)
    }

    /// Records the first format's approvals again, by their essence. It does so once.
    ///
    /// Those are digests alone, so what they approved is sought among the `versions` of the file.
    pub fn migrate(&mut self, versions: impl FnOnce() -> Result<Vec<Table>>) -> Result<()> {
        if self.everything || self.digests.is_empty() || self.digests.contains(MIGRATED) {
            return Ok(());
        }
        let mut approved: Vec<Entry> = versions()?.iter().flat_map(entries).collect();
        approved.retain(|entry| self.digests.contains(&entry.whole_digest()));
        approved.iter().try_for_each(|entry| self.add(entry))?;
        self.append(MIGRATED, "")
    }

    fn append(&mut self, key: &str, name: &str) -> Result<()> {
        if !self.digests.insert(key.to_owned()) {
            return Ok(());
        }
        // The leading line break keeps this record whole after one that was cut short.
        let line = format!("\n{key} {}\n", name.escape_default());
        let append = || {
            crate::files::create_folders(self.path.parent().unwrap_or(Path::new(".")))?;
            File::options().create(true).append(true).open(&self.path)?.write_all(line.as_bytes())
        };
        append().with_context(|| format!("cannot record an approval in {}", self.path.display()))
    }
}
