//! One YAML document as a JSON value, read the way that common tools read it.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use saphyr_parser::{Event, Parser, ScalarStyle, ScanError};
use serde_json::{Map, Value};

const DEEPEST: usize = 64;
/// How many bytes aliases may copy in all. A few lines of them could otherwise fill the memory.
const MOST_COPIED: usize = 1 << 20;
const MOST_INDENTED_LINES: usize = 500;

/// An empty document is null. Repeated keys and a second document are errors.
pub fn to_json(text: &str) -> Result<Value> {
    let text = text.trim_start_matches('\u{feff}');
    let error = match read(text) {
        Err(error) if line_to_indent(&error).is_some() => error,
        result => return result,
    };
    // The standard wants lines inside brackets or quotes indented, but most tools do not insist.
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let mut next = line_to_indent(&error);
    for _ in 0..MOST_INDENTED_LINES {
        let Some(number) = next.filter(|it| *it <= lines.len()) else { break };
        lines[number - 1].insert_str(0, &" ".repeat(2 * DEEPEST));
        match read(&lines.join("\n")) {
            Ok(value) => return Ok(value),
            Err(error) => next = line_to_indent(&error).map(|it| it.max(number + 1)),
        }
    }
    Err(error)
}

fn line_to_indent(error: &anyhow::Error) -> Option<usize> {
    let error = error.downcast_ref::<ScanError>()?;
    match error.info().strip_prefix("invalid indentation")? {
        // This one points at the opening quote.
        " in quoted scalar" => Some(error.marker().line() + 1),
        "" | " in flow construct" => Some(error.marker().line()),
        _ => None,
    }
}

fn read(text: &str) -> Result<Value> {
    let mut reader = Reader { events: Vec::new(), anchors: HashMap::new(), copied: 0 };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            let said = format!("{} at line {}", error.info(), error.marker().line());
            anyhow::Error::new(error).context(said)
        })?;
        let is_frame = matches!(
            event,
            Event::StreamStart | Event::StreamEnd | Event::DocumentStart(_) | Event::DocumentEnd
        );
        reader.events.extend((!is_frame).then_some((event, span.start.line())));
    }
    reader.events.reverse();
    let mut found = Value::Null;
    while let Some(document) = reader.value(0)? {
        ensure!(found.is_null() || document.is_null(), "it holds more than one document");
        found = if document.is_null() { found } else { document };
    }
    Ok(found)
}

struct Reader<'a> {
    /// What is still to read, last first, with its line.
    events: Vec<(Event<'a>, usize)>,
    anchors: HashMap<usize, Value>,
    copied: usize,
}

impl Reader<'_> {
    /// `None` at the end of a list, a mapping or the text.
    fn value(&mut self, depth: usize) -> Result<Option<Value>> {
        let Some((event, line)) = self.events.pop() else { return Ok(None) };
        ensure!(depth <= DEEPEST, "it is nested over {DEEPEST} deep at line {line}");
        let (anchor, value) = match event {
            Event::Scalar(text, style, anchor, tag) => {
                let is_text =
                    style != ScalarStyle::Plain || tag.is_some_and(|it| it.suffix == "str");
                (anchor, if is_text { Value::from(&*text) } else { typed(&text) })
            }
            Event::SequenceStart(anchor, _) => {
                let items = std::iter::from_fn(|| self.value(depth + 1).transpose());
                (anchor, items.collect::<Result<_>>()?)
            }
            Event::MappingStart(anchor, _) => (anchor, self.mapping(depth + 1)?.into()),
            Event::Alias(anchor) => {
                let value = self.anchors.get(&anchor);
                let value =
                    value.with_context(|| format!("the alias at line {line} holds itself"))?;
                self.copied += value.to_string().len();
                ensure!(self.copied <= MOST_COPIED, "its aliases copy over 1 MiB by line {line}");
                (0, value.clone())
            }
            _ => return Ok(None),
        };
        if anchor != 0 {
            self.anchors.insert(anchor, value.clone());
        }
        Ok(Some(value))
    }

    fn mapping(&mut self, depth: usize) -> Result<Map<String, Value>> {
        let (mut entries, mut merged) = (Map::new(), Vec::new());
        loop {
            // A key keeps its spelling, so that `on` and `007` stay as they are.
            let (spelt, line) = match self.events.last() {
                Some((Event::Scalar(text, ..), line)) => (Some(text.to_string()), *line),
                other => (None, other.map_or(0, |(_, line)| *line)),
            };
            let key = match (self.value(depth)?, spelt) {
                (None, _) => break,
                (_, Some(key)) | (Some(Value::String(key)), _) => key,
                _ => bail!("the key at line {line} is not text"),
            };
            match self.value(depth)?.unwrap_or_default() {
                Value::Array(several) if key == "<<" => merged.extend(several),
                one @ Value::Object(_) if key == "<<" => merged.push(one),
                _ if entries.contains_key(&key) => {
                    bail!("the key `{key}` is repeated at line {line}")
                }
                value => drop(entries.insert(key, value)),
            }
        }
        for other in merged {
            let Value::Object(other) = other else { bail!("`<<` can only merge mappings") };
            for (key, value) in other {
                entries.entry(key).or_insert(value);
            }
        }
        Ok(entries)
    }
}

/// What text without quotes stands for. `yes` and `off` are booleans, as in YAML 1.1.
fn typed(text: &str) -> Value {
    match &*text.to_ascii_lowercase() {
        "" | "~" | "null" => Value::Null,
        "true" | "yes" | "y" | "on" => true.into(),
        "false" | "no" | "n" | "off" => false.into(),
        _ => number(text).unwrap_or_else(|| text.into()),
    }
}

fn number(text: &str) -> Option<Value> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (radix, digits) = match unsigned.split_at_checked(2) {
        Some(("0x" | "0X", digits)) => (16, digits),
        Some(("0o" | "0O", digits)) => (8, digits),
        Some(("0b" | "0B", digits)) => (2, digits),
        _ => (10, unsigned),
    };
    let is_whole =
        digits.split('_').all(|it| !it.is_empty() && it.chars().all(|c| c.is_digit(radix)));
    if is_whole && let Ok(whole) = i128::from_str_radix(&digits.replace('_', ""), radix) {
        let whole = if text.starts_with('-') { -whole } else { whole };
        if let Some(whole) = serde_json::Number::from_i128(whole) {
            return Some(whole.into());
        }
    }
    serde_json::Number::from_f64(text.parse().ok()?).map(Value::from)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn plain_values_have_types_and_keys_and_quoted_values_do_not() {
        let read = to_json("on: [yes, ~, -3, 0x1f, 1.5, '1', !!str 2, 10m, 2024-05-01, nan]\n2:");
        let list = json!([true, null, -3, 31, 1.5, "1", "2", "10m", "2024-05-01", "nan"]);
        assert_eq!(read.unwrap(), json!({"on": list, "2": null}));
        assert_eq!(to_json("# nothing\n").unwrap(), Value::Null);
    }

    #[test]
    fn aliases_and_merges_are_followed() {
        let read = to_json("a: &a {x: 1, z: 2}\nb:\n  <<: *a\n  x: 3\nc: *a").unwrap();
        assert_eq!((&read["b"], &read["c"]), (&json!({"x": 3, "z": 2}), &read["a"]));
    }

    #[test]
    fn lines_inside_brackets_or_quotes_need_no_indentation() {
        let read = to_json("a: [\none,\n\"two\"\n]\nb: \"x\nz\nw\"\nc: 1\n").unwrap();
        assert_eq!(read, json!({"a": ["one", "two"], "b": "x z w", "c": 1}));
    }

    #[test]
    fn an_error_names_its_cause() {
        let doubled = (0..40).map(|it| format!("k{0}: &a{0} [*a{it}, *a{it}]", it + 1));
        let bomb = format!("k0: &a0 x\n{}", doubled.collect::<Vec<_>>().join("\n"));
        for (text, cause) in [
            ("a: 1\na: 2", "`a` is repeated at line 2"),
            ("a: 1\nb: \"open\nc: 2", "at line 2"),
            ("a: 1\n---\nb: 2", "more than one document"),
            ("a: &a [*a]", "holds itself"),
            ("[a]: 1", "not text"),
            ("<<: [1]", "only merge mappings"),
            (&"- ".repeat(100), "nested over 64 deep"),
            (&bomb, "aliases copy over 1 MiB"),
        ] {
            let error = to_json(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
