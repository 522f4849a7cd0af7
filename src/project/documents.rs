//! Configuration files of every format as one kind of tree, and where to find them.

use std::sync::Arc;

use anyhow::Result;

use super::Configuration;
use crate::data::{self, Node, Value};
use crate::lang::{self, Model};
use crate::paths;
use crate::words::listed;

impl Configuration<'_> {
    /// Empty if the file is absent or does not parse, which the `syntax` rule reports.
    pub(super) fn document(self, path: &str) -> Result<Arc<Node>> {
        self.once(path, || {
            let parsed = parse(path, &self.tree.text(path)?);
            Ok(parsed.unwrap_or(Node { line: 0, value: Value::List(Vec::new()) }))
        })
    }

    /// The paths of the files in a folder whose names pass a test.
    pub(super) fn files_in(self, folder: &str, test: fn(&str) -> bool) -> Result<Vec<String>> {
        let list = || {
            let names = self.tree.folder(folder)?;
            let files = names.iter().filter(|(name, mode)| mode.is_some() && test(name));
            Ok(files.map(|(name, _)| paths::child(folder, name)).collect::<Vec<_>>())
        };
        // Each import of each file in the folder asks the same.
        Ok(self.once(&format!("{test:p} {folder}"), list)?.to_vec())
    }

    /// The paths of the files in a folder whose names have this start.
    pub(super) fn files_starting(self, folder: &str, start: &str) -> Result<Vec<String>> {
        let names = self.tree.folder(folder)?;
        let alike = names.range(start.to_owned()..).take_while(|(name, _)| name.starts_with(start));
        Ok(alike.filter(|it| it.1.is_some()).map(|(name, _)| paths::child(folder, name)).collect())
    }

    pub(super) fn folders_in(self, folder: &str) -> Result<Vec<String>> {
        let names = self.tree.folder(folder)?;
        let folders = names.iter().filter(|(name, mode)| mode.is_none() && *name != "node_modules");
        Ok(folders.map(|(name, _)| paths::child(folder, name)).collect())
    }

    /// A folder and those below it, down to a depth.
    pub(super) fn folders_under(self, folder: &str, depth: usize) -> Result<Vec<String>> {
        let mut all = vec![folder.to_owned()];
        for inner in if depth == 0 { Vec::new() } else { self.folders_in(folder)? } {
            all.extend(self.folders_under(&inner, depth - 1)?);
        }
        Ok(all)
    }

    /// Such files in all the folders that hold `from`, nearest first.
    pub(super) fn files_above(self, from: &str, test: fn(&str) -> bool) -> Result<Vec<String>> {
        let mut all = Vec::new();
        for folder in paths::ancestors(from) {
            all.extend(self.files_in(folder, test)?);
        }
        Ok(all)
    }
}

fn parse(path: &str, text: &str) -> Option<Node> {
    let name = paths::name(path);
    if lang::named(path).is_some() {
        let model = Model::whole(path, text)?;
        (model.language.syntax.settings)(&model)
    } else if listed("cfg ini", paths::extension(path))
        || listed(".flake8 .pylintrc pylintrc", name)
    {
        Some(parse_ini(text))
    } else if listed("json jsonc", paths::extension(path)) || name.ends_with("rc") {
        data::parse("any.jsonc", text).or_else(|| data::parse("any.yaml", text))
    } else {
        data::parse(path, text)
    }
}

/// The keys of all sections together. An indented line continues a value.
fn parse_ini(text: &str) -> Node {
    let mut entries: Vec<(String, Node)> = Vec::new();
    for (line, content) in (1..).zip(text.lines()) {
        let setting = content.split('#').next().unwrap_or_default();
        if setting.starts_with(char::is_whitespace) {
            if let Some((_, Node { value: Value::Scalar(value), .. })) = entries.last_mut() {
                *value = format!("{value}\n{}", setting.trim());
            }
        } else if let Some((key, value)) = setting.split_once(['=', ':']) {
            let value = Value::Scalar(value.trim().to_owned());
            entries.push((key.trim().to_owned(), Node { line, value }));
        }
    }
    Node { line: 1, value: Value::Map(entries.into()) }
}

/// The values, at any depth, of the keys in a list of words.
pub fn values_of<'a>(node: &'a Node, keys: &str) -> Vec<&'a Node> {
    let own = node.entries().filter(|(key, _)| listed(keys, key)).map(|(_, value)| value);
    own.chain(node.children().flat_map(|it| values_of(it, keys))).collect()
}

/// Every scalar in a value, the value itself included.
pub fn scalars(node: &Node) -> Vec<&str> {
    node.text().into_iter().chain(node.children().flat_map(scalars)).collect()
}

/// The scalars within [`values_of`].
pub fn scalars_of<'a>(node: &'a Node, keys: &str) -> Vec<&'a str> {
    values_of(node, keys).into_iter().flat_map(scalars).collect()
}
