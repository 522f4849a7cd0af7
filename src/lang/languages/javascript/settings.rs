//! A script that configures a tool, as data. Nothing is run: what is not written out is empty.

use std::cell::Cell;

use crate::data::{Node as Data, Value};
use crate::lang::prelude::*;

/// How many expressions are read, since constants can multiply each other.
const MOST_STEPS: usize = 50_000;
const DEEPEST: usize = 24;
/// Functions that take options, and return no path.
const NOT_PATHS: &str = "require import readFileSync stringify parse";

/// One table of every property, every assigned member and the argument of every call, each under
/// its name. A path is given from the script's own folder.
pub fn settings(model: &Model) -> Data {
    let reader = Reader { steps: Cell::new(MOST_STEPS) };
    let entry = |node: Node| {
        let (name, value) = match node.kind() {
            "pair" | "shorthand_property_identifier" => {
                // Nested properties are part of the value of the outer one.
                let outer = node.outermost(&["object", "array"]).parent();
                (outer.kind() != "pair").then_some(())?;
                return reader.entries(node, 0).pop();
            }
            "assignment_expression" => (node.field("left")?, node.field("right")?),
            "call_expression" => (node.field("function")?, node.field("arguments")?.first()?),
            "new_expression" => (node.field("constructor")?, node.field("arguments")?.first()?),
            _ => return None,
        };
        // `config.resolve.alias["@"] = path` sets one key of a table.
        let (table, key) = (name.field("object"), name.field("index").or(name.field("property")));
        let value = reader.value(value, 0);
        Some(match (table.map(last_word), key) {
            (Some("alias"), Some(key)) => {
                ("alias".to_owned(), data(node, Value::Map(vec![(unquoted(key), value)].into())))
            }
            _ => (last_word(name).to_owned(), value),
        })
    };
    data(model.root(), Value::Map(model.nodes().filter_map(entry).collect()))
}

fn last_word(node: Node<'_>) -> &str {
    node.field("property").unwrap_or(node).text()
}

fn unquoted(node: Node) -> String {
    node.text().trim_matches(['"', '\'', '`']).replace(r"\\", r"\")
}

fn data(node: Node, value: Value) -> Data {
    Data { line: node.line(), value }
}

struct Reader {
    steps: Cell<usize>,
}

impl Reader {
    fn value(&self, node: Node, depth: usize) -> Data {
        let steps = self.steps.replace(self.steps.get().saturating_sub(1));
        let value = (steps > 0 && depth < DEEPEST).then(|| self.known(node, depth + 1)).flatten();
        data(node, value.unwrap_or(Value::List(Vec::new())))
    }

    fn text(&self, node: Node, depth: usize) -> Option<String> {
        self.value(node, depth).text().map(str::to_owned)
    }

    fn known(&self, node: Node, depth: usize) -> Option<Value> {
        let scalar = |text: &str| Some(Value::Scalar(text.to_owned()));
        let same_as = |other: Node| Some(self.value(other, depth).value);
        match (node.kind(), node.text()) {
            (_, "__dirname" | "import.meta.dirname" | "process.cwd()") => scalar("."),
            (_, "__filename" | "import.meta.url" | "import.meta.filename") => scalar("./file"),
            ("string", _) => scalar(&unquoted(node)),
            ("true" | "false" | "number", text) => scalar(text),
            ("regex", _) => scalar(node.field_text("pattern")),
            ("template_string", _) => {
                let part = |it: Node| match it.first() {
                    Some(inner) => self.text(inner, depth),
                    None => Some(it.text().to_owned()),
                };
                node.children().map(part).collect::<Option<String>>().map(Value::Scalar)
            }
            ("binary_expression", _) if node.field_text("operator") == "+" => {
                let parts = node.children().map(|it| self.text(it, depth));
                parts.collect::<Option<String>>().map(Value::Scalar)
            }
            ("object", _) => {
                Some(Value::Map(node.children().flat_map(|it| self.entries(it, depth)).collect()))
            }
            ("array", _) => {
                let items = node.children().flat_map(|it| match self.value(it, depth) {
                    Data { value: Value::List(all), .. } if it.kind() == "spread_element" => all,
                    item => vec![item],
                });
                Some(Value::List(items.collect()))
            }
            ("identifier" | "shorthand_property_identifier", _) => {
                let bound = node.binding()?;
                same_as(bound.field("value").or_else(|| bound.parent().field("value"))?)
            }
            // A set from the `globals` package is known by its name.
            ("member_expression", text) if text.starts_with("globals.") => Some(Value::Map(
                vec![(text.to_owned(), data(node, Value::List(Vec::new())))].into(),
            )),
            ("member_expression", text) if text.ends_with(".pathname") => same_as(node.first()?),
            ("call_expression" | "new_expression", _) => self.call(node, depth),
            (
                "spread_element"
                | "parenthesized_expression"
                | "as_expression"
                | "satisfies_expression",
                _,
            ) => same_as(node.first()?),
            _ => None,
        }
    }

    /// A function of strings is taken to join them to a path.
    fn call(&self, node: Node, depth: usize) -> Option<Value> {
        let name = last_word(node.first()?);
        let arguments = node.field("arguments")?.children().take(if name == "URL" { 1 } else { 8 });
        let values: Vec<Data> = arguments.map(|it| self.value(it, depth)).collect();
        let parts: Option<Vec<&str>> = values.iter().map(Data::text).collect();
        let is_path = !listed(NOT_PATHS, name) && node.first()?.text() != "require.resolve";
        let up = if name == "dirname" { "/.." } else { "" };
        let path = parts.filter(|it| is_path && !it.is_empty()).map(|it| it.join("/") + up);
        path.map(Value::Scalar)
    }

    fn entries(&self, node: Node, depth: usize) -> Vec<(String, Data)> {
        match (node.kind(), node.field("key"), node.field("value")) {
            ("pair", Some(key), Some(value)) => vec![(unquoted(key), self.value(value, depth))],
            ("shorthand_property_identifier", ..) => {
                vec![(node.text().to_owned(), self.value(node, depth))]
            }
            ("spread_element", ..) => match self.value(node, depth).value {
                Value::Map(entries) => entries.into(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        }
    }
}
