//! One Markdown document as it was read: its frontmatter, its text, and digests of both.

use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value};

use super::stamp_keys;
use crate::journal::notes::Shape;
use crate::{digest, frontmatter, text};

pub const SIZE_LIMIT: u64 = 4 << 20;

#[derive(Debug)]
pub struct Document {
    /// Without the review stamp, and named in lower case with underscores.
    pub keys: Map<String, Value>,
    pub body: String,
    pub shape: Shape,
}

/// A file's bytes. `None` if it does not exist.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::symlink_metadata(path) {
        Err(_) => Ok(None),
        Ok(found) if !found.is_file() => bail!("it is a link or a folder, not a file"),
        Ok(found) if found.len() > SIZE_LIMIT => bail!("it is over 4 MiB"),
        Ok(_) => Ok(Some(std::fs::read(path)?)),
    }
}

impl Document {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes).context("it holds binary data, not text")?;
        let (keys, body) = frontmatter::parse(&text)?;
        let keys =
            keys.unwrap_or_default().into_iter().map(|(key, value)| (normal_key(&key), value));
        let yaml = frontmatter::split(&text)?.map_or("", |split| &text[split.yaml]);
        let shape = Shape {
            whole: digest::short(24, [&stamp_keys::without(yaml), body]),
            words: digest::short(24, body.split_whitespace()),
        };
        let keys = keys.filter(|(key, _)| !stamp_keys::KEYS.contains(&key.as_str())).collect();
        Ok(Self { keys, body: body.to_owned(), shape })
    }

    pub fn is_blank(&self) -> bool {
        self.body.trim().is_empty()
    }

    /// The words that a key holds, whether it is one value, a list or a table of them.
    pub fn values(&self, key: &str) -> Vec<String> {
        self.keys.get(&normal_key(key)).map(words).unwrap_or_default()
    }
}

fn normal_key(key: &str) -> String {
    key.trim().to_lowercase().replace([' ', '-'], "_")
}

/// An unquoted `[[link]]` is a list in a list to YAML, so lists are read at any depth.
fn words(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => {
            Some(text.trim()).filter(|it| !it.is_empty()).map(str::to_owned).into_iter().collect()
        }
        Value::Array(items) => items.iter().flat_map(words).collect(),
        Value::Object(table) => table
            .get("name")
            .filter(|it| it.is_string())
            .map_or_else(|| table.keys().cloned().collect(), words),
        other => vec![other.to_string()],
    }
}
