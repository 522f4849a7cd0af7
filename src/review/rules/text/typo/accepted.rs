//! What a project has told typos, codespell or cspell to accept.

use std::collections::HashSet;

use anyhow::Result;

use super::super::data::{self, Node};
use crate::config::Globs;
use crate::paths;
use crate::review::change::Change;
use crate::words::words;

const MARKS: [&str; 5] =
    ["codespell:ignore", "spellchecker:disable", "cspell:disable", "typos:ignore", "[sic]"];

#[derive(Default)]
pub struct Accepted {
    /// In lower case.
    words: HashSet<String>,
    /// The files that are not checked, as seen from a folder.
    files: Vec<(String, Globs)>,
    /// The parts of a line that are not checked.
    patterns: Vec<regex::Regex>,
}

impl Accepted {
    /// By the settings in a file's folder and those above it.
    pub fn is_accepted(change: &Change, path: &str, line: &str, word: &str) -> Result<bool> {
        for folder in paths::ancestors(path) {
            let settings = change.once(folder, || {
                let mut accepted = Self::default();
                for name in change.listing.folder(folder)?.keys() {
                    accepted.read(change, folder, name)?;
                }
                Ok(accepted)
            })?;
            if settings.covers(path, line, word) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn covers(&self, path: &str, line: &str, word: &str) -> bool {
        let skips = |(folder, files): &(String, Globs)| {
            files.matches(path[folder.len()..].trim_start_matches('/'))
        };
        self.words.contains(&word.to_ascii_lowercase())
            || MARKS.iter().any(|it| line.contains(it))
            || self.files.iter().any(skips)
            || self
                .patterns
                .iter()
                .flat_map(|it| it.find_iter(line))
                .any(|it| it.as_str().contains(word))
    }

    fn read(&mut self, change: &Change, folder: &str, name: &str) -> Result<()> {
        let text = || change.text(&paths::child(folder, name)).map(Option::unwrap_or_default);
        let mut codespell = Vec::new();
        match name {
            "typos.toml" | "_typos.toml" | ".typos.toml" | "pyproject.toml" | "Cargo.toml" => {
                let Some(root) = data::parse(name, &text()?) else { return Ok(()) };
                let holders =
                    [&root["tool"], &root["workspace"]["metadata"], &root["package"]["metadata"]];
                for typos in holders.into_iter().map(|it| &it["typos"]).chain([&root]) {
                    self.read_typos(folder, typos);
                }
                codespell.extend(root["tool"]["codespell"].entries().map(|(key, value)| {
                    (
                        key.to_owned(),
                        value.texts().chain(value.text()).collect::<Vec<_>>().join(","),
                    )
                }));
            }
            ".codespellrc" | "setup.cfg" => codespell = codespell_section(&text()?),
            "cspell.json" | ".cspell.json" | "cspell.config.yaml" | "cspell.yaml" => {
                let Some(root) = data::parse(name, &text()?) else { return Ok(()) };
                self.accept(root["words"].texts().chain(root["ignoreWords"].texts()));
                self.skip(folder, root["ignorePaths"].texts());
            }
            ".codespellignore" | ".codespell-ignore" => self.accept(words(&text()?)),
            _ => {}
        }
        for (key, value) in &codespell {
            let items = value.split([',', '\n']).map(str::trim).filter(|it| !it.is_empty());
            match key.as_str() {
                "ignore-words-list" => self.accept(items),
                "skip" => self.skip(folder, items),
                "ignore-regex" => self.patterns.extend(regex::Regex::new(value.trim())),
                "ignore-words" => {
                    for path in items.filter_map(|it| paths::join(folder, it)) {
                        self.accept(words(&change.text(&path)?.unwrap_or_default()));
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn read_typos(&mut self, folder: &str, typos: &Node) {
        self.skip(folder, typos["files"]["extend-exclude"].texts());
        for part in typos["type"].children().chain([&typos["default"]]) {
            let entries =
                part["extend-words"].entries().chain(part["extend-identifiers"].entries());
            // A word that is mapped to another is a misspelling.
            self.accept(entries.filter(|(word, to)| to.text() == Some(word)).map(|it| it.0));
            let lists = part.entries().filter(|(key, _)| key.starts_with("extend-ignore"));
            let patterns = lists.flat_map(|it| it.1.texts());
            self.patterns.extend(patterns.filter_map(|it| regex::Regex::new(it).ok()));
        }
    }

    fn accept<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        self.words.extend(words.flat_map(crate::words::split_identifier));
    }

    /// A pattern that does not compile is the other tool's to report.
    fn skip<'a>(&mut self, folder: &str, patterns: impl Iterator<Item = &'a str>) {
        self.files
            .extend(patterns.filter_map(|it| Some((folder.to_owned(), Globs::new([it]).ok()?))));
    }
}

/// The keys and values under `[codespell]`. An indented line goes on with the value before it.
fn codespell_section(text: &str) -> Vec<(String, String)> {
    let lines = text.lines().skip_while(|it| it.trim() != "[codespell]").skip(1);
    let mut settings: Vec<(String, String)> = Vec::new();
    for line in lines.take_while(|it| !it.starts_with('[')) {
        match (line.split_once('='), settings.last_mut()) {
            (_, Some((_, value))) if line.starts_with([' ', '\t']) => value.extend(["\n", line]),
            (Some((key, value)), _) => settings.push((key.trim().to_owned(), value.to_owned())),
            _ => {}
        }
    }
    settings
}
