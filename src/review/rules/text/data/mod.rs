//! Data files of every format as one kind of tree, whose nodes know their lines.

mod json;
mod yaml;

use toml::de::{DeTable, DeValue};

use crate::paths;

/// The deepest nesting that is read.
pub const DEEPEST: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Json(json::Dialect),
    Yaml,
    Toml,
    Xml,
    /// `name=value` lines.
    Properties,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    Invalid { line: usize, cause: String },
    TooDeep,
}

#[derive(Debug)]
pub struct Node {
    /// For the value of a key, the line of the key.
    pub line: usize,
    pub value: Value,
}

#[derive(Debug)]
pub enum Value {
    /// A string, number, boolean or null, as text.
    Scalar(String),
    List(Vec<Node>),
    /// In the order written, repeated keys included.
    Map(Vec<(String, Node)>),
}

/// What indexing gives for a key that is not there.
static ABSENT: Node = Node { line: 0, value: Value::List(Vec::new()) };

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::name(path);
        Some(match paths::extension(path) {
            "json" | "jsonc" | "webmanifest" | "ipynb" | "geojson" => {
                Self::Json(json::Dialect::of(path))
            }
            "yml" | "yaml" => Self::Yaml,
            "toml" => Self::Toml,
            "xml" | "xsd" | "xsl" | "xslt" | "svg" | "csproj" | "resx" | "xaml" => Self::Xml,
            "properties" | "env" => Self::Properties,
            _ if name == ".env" || name.starts_with(".env.") => Self::Properties,
            _ if matches!(name, "Cargo.lock" | "uv.lock" | "poetry.lock" | "Pipfile") => Self::Toml,
            _ => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json(_) => "JSON",
            Self::Yaml => "YAML",
            Self::Toml => "TOML",
            Self::Xml => "XML",
            Self::Properties => "properties",
        }
    }

    /// Several documents in one text give a list. XML is only checked, and gives an empty one.
    pub fn parse(self, text: &str) -> Result<Node, Failure> {
        match self {
            _ if text.trim().is_empty() => Ok(Node::of_documents(Vec::new())),
            Self::Json(dialect) => json::parse(text, dialect),
            Self::Yaml => yaml::parse(text),
            Self::Toml => parse_toml(text),
            Self::Xml => check_xml(text).map(|()| Node::of_documents(Vec::new())),
            Self::Properties => Ok(parse_properties(text)),
        }
    }
}

/// `None` for what is not data or does not parse.
pub fn parse(path: &str, text: &str) -> Option<Node> {
    Format::of(path)?.parse(text).ok()
}

impl Node {
    fn of_documents(mut documents: Vec<Self>) -> Self {
        match documents.len() {
            1 => documents.remove(0),
            _ => Self { line: 1, value: Value::List(documents) },
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    pub fn text(&self) -> Option<&str> {
        if let Value::Scalar(text) = &self.value { Some(text) } else { None }
    }

    /// Empty unless this is a list.
    pub fn items(&self) -> &[Self] {
        if let Value::List(items) = &self.value { items } else { &[] }
    }

    /// The scalars of a list.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.items().iter().filter_map(Self::text)
    }

    /// Empty unless this is a mapping.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        let entries = if let Value::Map(entries) = &self.value { &entries[..] } else { &[] };
        entries.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|(_, value)| value))
    }
}

impl std::ops::Index<&str> for Node {
    type Output = Self;

    fn index(&self, key: &str) -> &Self {
        self.get(key).unwrap_or(&ABSENT)
    }
}

/// Turns byte offsets into line numbers.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn at(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }
}

fn parse_toml(text: &str) -> Result<Node, Failure> {
    fn convert(value: &DeValue<'_>, line: usize, lines: &Lines) -> Node {
        let child = |value, offset| convert(value, lines.at(offset), lines);
        let value = match value {
            DeValue::String(text) => Value::Scalar(text.to_string()),
            DeValue::Integer(number) => Value::Scalar(number.to_string()),
            DeValue::Float(number) => Value::Scalar(number.to_string()),
            DeValue::Boolean(truth) => Value::Scalar(truth.to_string()),
            DeValue::Datetime(time) => Value::Scalar(time.to_string()),
            DeValue::Array(items) => {
                Value::List(items.iter().map(|it| child(it.get_ref(), it.span().start)).collect())
            }
            DeValue::Table(table) => {
                let entries = table.iter().map(|(key, value)| {
                    (key.get_ref().to_string(), child(value.get_ref(), key.span().start))
                });
                Value::Map(entries.collect())
            }
        };
        Node { line, value }
    }
    let lines = Lines::of(text);
    match DeTable::parse(text) {
        Ok(table) => Ok(convert(&DeValue::Table(table.into_inner()), 1, &lines)),
        Err(error) if error.message().contains("recurs") => Err(Failure::TooDeep),
        Err(error) => Err(Failure::Invalid {
            line: lines.at(error.span().map_or(0, |span| span.start)),
            cause: error.message().trim().replace('\n', "; "),
        }),
    }
}

fn check_xml(text: &str) -> Result<(), Failure> {
    use roxmltree::Error::{
        NoRootNode, UnclosedRootNode, UnknownEntityReference, UnknownNamespace,
    };
    // The parser recurses, so the depth is bounded first.
    let mut depth = 0_usize;
    for tag in text.split('<').skip(1).filter(|tag| !tag.starts_with(['!', '?'])) {
        let is_empty = tag.split_once('>').is_some_and(|(inside, _)| inside.ends_with('/'));
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!is_empty)
        };
        if depth > DEEPEST {
            return Err(Failure::TooDeep);
        }
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    match roxmltree::Document::parse_with_options(text, options) {
        // An included fragment, or a DTD elsewhere, may supply what seems to be missing.
        Ok(_) | Err(UnknownNamespace(..) | NoRootNode) => Ok(()),
        Err(UnknownEntityReference(..)) if text.contains("<!DOCTYPE") => Ok(()),
        Err(error) => {
            let at_end =
                matches!(error, UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream);
            let line = if at_end { text.lines().count() } else { error.pos().row as usize };
            let cause = error.to_string().replace(&format!(" at {}", error.pos()), "");
            Err(Failure::Invalid { line, cause })
        }
    }
}

fn parse_properties(text: &str) -> Node {
    let (mut entries, mut continued) = (Vec::new(), false);
    for (line, content) in (1..).zip(text.lines()) {
        let setting = content.trim_start().trim_start_matches("export ").split_once('=');
        let is_name = |name: &str| name.chars().all(|c| c.is_alphanumeric() || "_.-".contains(c));
        if let Some((name, value)) = setting.filter(|(name, _)| !continued && is_name(name.trim()))
        {
            let value = Value::Scalar(value.trim().to_owned());
            entries.push((name.trim().to_owned(), Node { line, value }));
        }
        continued = content.ends_with('\\');
    }
    Node { line: 1, value: Value::Map(entries) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_gives_the_line_of_a_key() {
        for (path, text) in [
            ("a.json", "{\"top\": {\n// why\n\"k\\u0065y\":\n\"v\"}}"),
            ("a.yml", "top:\n  other: [1]\n  key:\n    v\n"),
            ("a.toml", "[top]\n\nkey = 'v'\n"),
        ] {
            let root = parse(path, text).unwrap();
            assert_eq!(
                (root["top"]["key"].line, root["top"]["key"].text()),
                (3, Some("v")),
                "{path}"
            );
        }
    }

    #[test]
    fn deep_nesting_is_refused_by_name() {
        for (path, text) in [
            ("a.json", "[".repeat(100_000)),
            ("a.yml", "- ".repeat(100_000)),
            ("a.toml", format!("a = {}", "[".repeat(100_000))),
            ("a.xml", "<a>".repeat(100_000)),
        ] {
            assert_eq!(
                Format::of(path).unwrap().parse(&text).err(),
                Some(Failure::TooDeep),
                "{path}"
            );
        }
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_parser(text in "([\\[\\]{}<>:=,&*\"'#/\\\\ \n-]|a|é|1){0,40}") {
            for path in ["a.json", "a.yml", "a.toml", "a.xml", ".env"] {
                parse(path, &text);
            }
        }
    }
}
