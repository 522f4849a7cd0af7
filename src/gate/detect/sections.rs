//! What was detected, as the text of `jarvis.toml`.

use toml::{Table, Value};

use super::project::{Check, Project};
use super::tools::{Proposal, Tools};
use super::usual::Purpose;
use crate::config::review::{Linter, presets};

/// A list that would make a line longer than this has a line for each item.
const WIDTH: usize = 100;

#[derive(Debug, Default)]
pub struct Detected {
    pub project: Project,
    pub tools: Tools,
    pub(super) default_branch: Option<String>,
    pub(super) has_project_notes: bool,
}

impl Detected {
    /// The sections that can be added to any file, each with the comment above it.
    pub fn entries(&self) -> Vec<String> {
        let linters = self.tools.linters.iter().map(Proposal::section);
        let mut sections = explained(
            "# Each is a preset: `jarvis config` shows its commands. Only new faults are reported,\n\
             # and they only warn unless it has `block = true`.",
            linters,
        );
        sections.extend(explained(
            "# Gates are what a branch has to pass before it is merged: try `jarvis check`.\n\
             # A guessed one stops no merge here until it has passed once. A frozen one may not edit files.",
            self.project.checks.iter().map(gate),
        ));
        let setup = Some(&self.project.setup).filter(|it| !it.is_empty());
        sections.extend(explained(
            "# Installs the dependencies in a fresh checkout, and again when a lockfile changes.",
            setup.map(|it| section("[checkout]", [("setup", it.clone().into())])),
        ));
        let convention = self.tools.convention.iter();
        sections.extend(explained(
            "# What a commit message has to look like.",
            convention.map(|keys| section("[commit]", keys.clone())),
        ));
        sections
    }

    /// All the sections of a new file.
    pub fn whole(&self) -> Vec<String> {
        let mut sections = self.entries();
        if self.project.checks.is_empty() {
            sections.push(
                "# No tests were recognised. A gate is any command that exits 0 for a good tree.\n\
                 # [gates.tests]\n# run = \"./run-tests\""
                    .to_owned(),
            );
        }
        let usual = ["main", "master"];
        let other = self.default_branch.as_deref().filter(|it| !usual.contains(it));
        let rule = |into: &str, keys: Vec<(&'static str, Value)>| {
            section("[[merge]]", [("into", vec![into].into())].into_iter().chain(keys))
        };
        sections.extend(explained(
            "# Every gate guards the default branch, as it would guard main.",
            other.map(|name| rule(&globset::escape(name), vec![("tier", 3.into())])),
        ));
        let tests = self.project.checks.iter().filter(|it| it.purpose == Purpose::Tests);
        let tests = vec![
            ("tier", 2.into()),
            ("gates", tests.map(|it| &*it.name).collect::<Vec<_>>().into()),
        ];
        sections.extend(explained(
            "# Tier 2 also runs the `tests` of the project note (P*.md) whose `branch` matches.",
            self.has_project_notes.then(|| rule("project/*", tests)),
        ));
        sections
    }
}

impl Proposal {
    fn own_keys(&self) -> impl Iterator<Item = (&'static str, Value)> {
        let preset = (self.name != self.preset).then(|| ("preset", self.preset.into()));
        preset.into_iter().chain(self.keys.iter().cloned())
    }

    fn section(&self) -> String {
        section(&format!("[linters.{}]", key(&self.name)), self.own_keys())
    }

    /// The linter that its entry stands for.
    pub fn linter(&self) -> Option<Linter> {
        let own: Table = self.own_keys().map(|(key, value)| (key.to_owned(), value)).collect();
        presets::expanded(&self.name, &own).ok()?.try_into().ok()
    }
}

fn gate(Check { name, run, dir, paths, .. }: &Check) -> String {
    let keys = [
        Some(("run", run.as_str().into())),
        (!dir.is_empty()).then(|| ("dir", dir.as_str().into())),
        (!paths.is_empty()).then(|| ("paths", paths.clone().into())),
        Some(("guessed", true.into())),
        Some(("frozen", true.into())),
    ];
    section(&format!("[gates.{}]", key(name)), keys.into_iter().flatten())
}

fn key(name: &str) -> String {
    toml_edit::Key::new(name).to_string()
}

fn section(header: &str, keys: impl IntoIterator<Item = (&'static str, Value)>) -> String {
    keys.into_iter().fold(header.to_owned(), |text, (key, value)| {
        let line = format!("{key} = {value}");
        match value.as_array().filter(|_| line.len() > WIDTH) {
            Some(items) => {
                let lines =
                    items.iter().flat_map(|it| ["    ".to_owned(), it.to_string(), ",\n".into()]);
                format!("{text}\n{key} = [\n{}]", lines.collect::<String>())
            }
            None => format!("{text}\n{line}"),
        }
    })
}

/// The sections, with a comment above the first.
fn explained(comment: &str, sections: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut sections = Vec::from_iter(sections);
    if let Some(first) = sections.first_mut() {
        *first = format!("{comment}\n{first}");
    }
    sections
}
