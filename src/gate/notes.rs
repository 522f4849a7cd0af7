//! The tests that a project note asks for on its branch, in its frontmatter.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;

use crate::clock::Span;
use crate::config::gates::{Branches, Command, Gate};
use crate::config::trust::Entry;
use crate::config::{Config, Globs, committed_text};
use crate::frontmatter;
use crate::git::{Oid, Repo, Side, Tree};
use crate::outcome::problem;

const USUAL_NAMES: &str = "P*.md";
/// More files than this under the pattern are surely not all project notes.
const MOST_NOTES: usize = 5000;

#[derive(Debug)]
pub struct Note {
    pub path: String,
    branches: Branches,
    tests: Vec<Command>,
    timeout: Option<Span>,
}

impl Note {
    /// `None` for a note that names no branch or no tests.
    fn parse(path: &str, text: &str) -> Result<Option<Self>, String> {
        let (keys, _) = frontmatter::parse(text).map_err(|error| error.to_string())?;
        let keys = keys.unwrap_or_default();
        let list = |names: &[&str]| {
            let found = keys.iter().find(|(key, _)| names.contains(&&*key.to_lowercase()));
            found.map_or(Ok(Vec::new()), |(key, value)| words(key, value))
        };
        let (branches, tests) = (list(&["branch", "branches"])?, list(&["tests", "test"])?);
        if branches.is_empty() || tests.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self {
            path: path.to_owned(),
            branches: crate::config::Patterns(branches).try_into()?,
            tests: tests.into_iter().map(Command::try_from).collect::<Result<_, _>>()?,
            timeout: list(&["timeout"])?.first().map(|it| it.parse()).transpose()?,
        }))
    }

    fn name(&self) -> String {
        Path::new(&self.path).file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Only the commands are approved: the rest of a note changes often, and runs nothing.
    pub fn entry(&self) -> Entry {
        let tests: Vec<&str> = self.tests.iter().map(Command::as_str).collect();
        Entry {
            name: format!("notes.{}", self.name()),
            content: format!("tests = {}", toml::Value::from(tests)),
        }
    }

    pub fn gates(&self) -> impl Iterator<Item = (String, Gate)> {
        self.tests.iter().enumerate().map(|(at, run)| {
            let number = if self.tests.len() > 1 { format!(":{}", at + 1) } else { String::new() };
            let gate = Gate {
                run: run.clone(),
                dir: None,
                timeout: self.timeout,
                paths: Globs::default(),
                needs: Vec::new(),
                warn: false,
                guessed: false,
                isolate: None,
                frozen: false,
            };
            (format!("note:{}{number}", self.name()), gate)
        })
    }
}

/// One value or a list of them, as text. YAML reads the command `true` as a boolean.
fn words(key: &str, value: &Value) -> Result<Vec<String>, String> {
    let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let word = |value: &Value| match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Bool(_) | Value::Number(_) => Ok(value.to_string()),
        _ => {
            Err(format!("`{key}` must be text or a list of texts; quote a value that holds \": \""))
        }
    };
    values.iter().filter(|value| !value.is_null()).map(word).collect()
}

/// The path and text of each file that may be a project note.
fn candidates(repo: &Repo, source: &Oid, names: Option<&Globs>) -> Result<Vec<(String, String)>> {
    let usual = Globs::new([USUAL_NAMES]).map_err(anyhow::Error::msg)?;
    let tree = Tree::new(repo, Side::Tree(source.clone()));
    let paths = tree.entries()?.iter().map(|entry| &entry.path);
    let paths: Vec<&String> = paths.filter(|path| names.unwrap_or(&usual).matches(path)).collect();
    if paths.len() > MOST_NOTES {
        let cause = format!("over {MOST_NOTES} files have the name of a project note");
        return Err(problem(cause, "narrow `notes` in the [[merge]] rule"));
    }
    let read = |path: &String| match committed_text(repo, source, path) {
        // A binary file is no note, but one that the clone lacks may be.
        Err(error) if repo.resolve(&format!("{source}:{path}"))?.is_none() => Err(error),
        text => Ok((path.clone(), text.ok().flatten().unwrap_or_default())),
    };
    paths.into_iter().filter(|path| !path.contains('\n')).map(read).collect()
}

/// The notes whose `branch` matches. One that names the branch and cannot be read is an error.
pub fn for_branch(
    repo: &Repo,
    source: &Oid,
    names: Option<&Globs>,
    branch: &str,
) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for (path, text) in candidates(repo, source, names)? {
        match Note::parse(&path, &text) {
            Ok(note) => notes.extend(note.filter(|note| note.branches.matches(branch))),
            Err(cause) if seems_to_name(&text, branch) => {
                return Err(problem(
                    format!("{path}: {cause}"),
                    format!("fix the frontmatter of {path}"),
                ));
            }
            Err(_) => {}
        }
    }
    Ok(notes)
}

/// Whether frontmatter that cannot be read has a `branch` whose value, or list, fits this one.
fn seems_to_name(text: &str, branch: &str) -> bool {
    let is_key = |line: &str| line.to_lowercase().starts_with("branch");
    let mut lines = text.lines().map(str::trim_start).skip_while(|line| !is_key(line));
    let first = lines.next();
    let value = first.into_iter().chain(lines.take_while(|line| line.starts_with("- ")));
    let mut words = value.flat_map(|line| line.split([' ', ':', ',', '[', ']', '"', '\'']));
    let fits = |word: &str| Branches::try_from(crate::config::Patterns(vec![word.to_owned()]));
    words.any(|word| fits(word).is_ok_and(|it| it.matches(branch)))
}

/// Every readable note that any rule could use.
pub fn all(repo: &Repo, source: &Oid, config: &Config) -> Result<Vec<Note>> {
    let own = config.merge.iter().filter_map(|rule| rule.notes.as_ref());
    let patterns = own.flat_map(Globs::patterns).map(String::as_str).chain([USUAL_NAMES]);
    let names = Globs::new(patterns).map_err(anyhow::Error::msg)?;
    let files = candidates(repo, source, Some(&names))?;
    Ok(files.iter().filter_map(|(path, text)| Note::parse(path, text).ok()?).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn gates(yaml: &str) -> Result<Vec<String>, String> {
        let note = Note::parse("notes/P01-shop.md", &format!("---\n{yaml}\n---\nText\n"))?;
        Ok(note
            .iter()
            .flat_map(Note::gates)
            .map(|(name, gate)| format!("{name}={}", gate.run.as_str()))
            .collect())
    }

    #[test]
    fn one_command_or_a_list_becomes_gates() {
        assert_eq!(gates("branch: a\ntests: make test").unwrap(), ["note:P01-shop=make test"]);
        assert_eq!(
            gates("Branch: [a, b]\ntest:\n- true\n- x").unwrap(),
            ["note:P01-shop:1=true", "note:P01-shop:2=x"]
        );
        assert!(gates("branch: a\ntests:").unwrap().is_empty());
    }

    #[test]
    fn a_value_of_the_wrong_kind_is_named() {
        assert!(gates("branch: a\ntests:\n- echo a: b").unwrap_err().contains("quote a value"));
        assert!(
            gates("branch: a\ntests: x\ntimeout: soon").unwrap_err().contains("not a duration")
        );
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_quoted_command_arrives_as_written(command in "[!-~]([ -~]*[!-~])?") {
            let yaml = format!("branch: a\ntests: {}", Value::from(&*command));
            assert_eq!(gates(&yaml).unwrap(), [format!("note:P01-shop={command}")]);
        }
    }
}
