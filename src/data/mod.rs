//! Data files of every format as one kind of tree, whose nodes know their lines.

mod cursor;
mod entries;
mod json;
mod plist;
pub mod template;
pub mod wikilinks;
pub mod xml;
mod yaml;

use toml::de::{DeTable, DeValue};

pub use self::cursor::Cursor;
pub use self::entries::Entries;
use crate::paths;
use crate::words::listed;

const XML_EXTENSIONS: &str = "xml xsd xsl xslt svg csproj vbproj fsproj vcxproj projitems slnx nuspec \
    resx resw xaml axaml stringsdict entitlements storyboard xib xcscheme xcworkspacedata qrc";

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
    /// The old form of Apple's property lists, as in `.strings` and `project.pbxproj`.
    Plist,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Failure {
    Invalid { line: usize, cause: String },
    TooDeep,
}

impl Failure {
    pub fn at(line: usize, cause: impl Into<String>) -> Self {
        Self::Invalid { line, cause: cause.into() }
    }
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
    Map(Entries<Node>),
}

/// What indexing gives for a key that is not there.
static ABSENT: Node = Node { line: 0, value: Value::List(Vec::new()) };

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let name = paths::name(path);
        Some(match paths::extension(path) {
            "json" | "jsonc" | "webmanifest" | "ipynb" | "geojson" | "xcstrings" | "slnf"
            | "arb" => Self::Json(json::Dialect::of(path)),
            "yml" | "yaml" => Self::Yaml,
            "toml" => Self::Toml,
            extension if listed(XML_EXTENSIONS, extension) => Self::Xml,
            "strings" | "pbxproj" => Self::Plist,
            _ if name == "Package.resolved" => Self::Json(json::Dialect::Strict),
            "properties" | "env" => Self::Properties,
            _ if name == ".env" || name.starts_with(".env.") => Self::Properties,
            _ if matches!(name, "Cargo.lock" | "uv.lock" | "poetry.lock" | "Pipfile") => Self::Toml,
            _ => return None,
        })
    }

    /// By its name, or else by what it held before an edit and still opens with.
    pub fn of_edit(path: &str, old: &str, new: &str) -> Option<Self> {
        let format = match Self::of(path) {
            // A `.strings` file may be written as XML.
            Some(Self::Plist) if new.starts_with('<') => Self::Xml,
            Some(format) => format,
            None if listed("plist props targets config manifest ui ts", paths::extension(path)) => {
                (new.starts_with("<?xml") || new.starts_with("<Project")).then_some(Self::Xml)?
            }
            None if paths::extension(path).is_empty() && new.starts_with('{') => {
                let json = Self::Json(json::Dialect::Relaxed);
                json.parse(old).ok()?.entries().next().map(|_| json)?
            }
            None => return None,
        };
        Some(format)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json(_) => "JSON",
            Self::Yaml => "YAML",
            Self::Toml => "TOML",
            Self::Xml => "XML",
            Self::Properties => "properties",
            Self::Plist => "property list syntax",
        }
    }

    /// Several documents in one text give a list.
    pub fn parse(self, text: &str) -> Result<Node, Failure> {
        match self {
            _ if text.trim().is_empty() => Ok(Node::of_documents(Vec::new())),
            Self::Json(dialect) => json::parse(text, dialect),
            Self::Yaml => yaml::parse(text),
            Self::Toml => parse_toml(text),
            Self::Xml => xml::parse(text),
            Self::Plist => plist::parse(text),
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
        self.in_any_case(key).find(|(name, _)| *name == key).map(|(_, value)| value)
    }

    /// The entries that have this key, whatever its case.
    pub fn in_any_case<'a>(&'a self, key: &str) -> impl Iterator<Item = (&'a str, &'a Self)> {
        let entries = if let Value::Map(entries) = &self.value { Some(entries) } else { None };
        entries.into_iter().flat_map(move |it| it.in_any_case(key))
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

    /// The offset of a line, if the text reaches it.
    pub fn start(&self, line: usize) -> Option<usize> {
        line.checked_sub(2).map_or(Some(0), |before| Some(self.0.get(before)? + 1))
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
    Node { line: 1, value: Value::Map(entries.into()) }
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
            ("a.pbxproj", "{a=".repeat(100_000)),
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
        fn no_text_crashes_a_parser(text in "([\\[\\]{}<>:=,;()|!%?&*\"'#/\\\\ \n-]|a|é|1){0,40}") {
            for path in ["a.json", "a.yml", "a.toml", "a.xml", ".env", "a.strings"] {
                parse(path, &text);
            }
        }
    }
}
