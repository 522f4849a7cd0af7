//! Reading the three config files, with errors that point at a line, and laying them over each other.

use std::path::Path;

use anyhow::Result;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::Config;
use super::trust::{self, Entry};
use crate::outcome::{nearest, problem};
use crate::text;

/// Whose file a layer is. A later one overrides an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Personal,
    /// The only one that others can write, and so the only one that needs approval.
    Project,
    Local,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub scope: Scope,
    /// The file as messages name it.
    pub name: String,
    pub text: String,
    pub table: Table,
}

impl Layer {
    /// `None` means that there is no such file.
    pub fn read(scope: Scope, path: &Path, name: &str) -> Result<Option<Self>> {
        let text = text::read_typed(path).map_err(|error| {
            problem(format!("cannot read {name}: {error}"), format!("mend or remove {name}"))
        })?;
        text.map(|text| Self::parse(scope, name, &text)).transpose()
    }

    pub fn parse(scope: Scope, name: &str, text: &str) -> Result<Self> {
        let table = parse_typed(name, text)?;
        // One layer may set part of a section that another completes.
        if let Err(error) = toml::from_str::<Config>(text)
            && !error.message().starts_with("missing field")
        {
            return Err(explain(name, text, &error));
        }
        Ok(Self { scope, name: name.to_owned(), text: text.to_owned(), table })
    }
}

impl Config {
    /// Lays the layers over each other, without the project's entries that are not `approved`.
    pub fn from_layers(layers: &[Layer], approved: impl Fn(&Entry) -> bool) -> Result<Self> {
        let project = layers.iter().filter(|layer| layer.scope == Scope::Project);
        let entries = project.flat_map(|layer| trust::entries(&layer.table));
        let withheld: Vec<Entry> = entries.filter(|entry| !approved(entry)).collect();
        let combine = |strip: &[Scope]| {
            let mut merged = Table::new();
            for layer in layers {
                let mut table = layer.table.clone();
                if strip.contains(&layer.scope) {
                    for entry in &withheld {
                        trust::remove(&mut table, &entry.name);
                    }
                }
                overlay(&mut merged, table);
            }
            Value::Table(merged).try_into::<Self>()
        };
        // A part of an entry, set in one's own file, means nothing while the rest is withheld.
        let everywhere = [Scope::Personal, Scope::Project, Scope::Local];
        match combine(&[Scope::Project]).or_else(|_| combine(&everywhere)) {
            Ok(config) => Ok(Self { withheld, ..config }),
            Err(error) => Err(locate(layers, &error)),
        }
    }
}

fn overlay(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(below)), Value::Table(above)) => overlay(below, above),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

/// The merged table has no line numbers, so the error is sought in each file alone.
fn locate(layers: &[Layer], error: &toml::de::Error) -> anyhow::Error {
    let alone = |layer: &Layer| parse_typed::<Config>(&layer.name, &layer.text).err();
    layers.iter().rev().find_map(alone).unwrap_or_else(|| {
        problem(format!("the config files disagree: {}", error.message()), "run `jarvis config`")
    })
}

/// Parses TOML that a person typed. An error names the file, the line and the nearest valid key.
pub fn parse_typed<T: DeserializeOwned>(name: &str, text: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| explain(name, text, &error))
}

fn explain(name: &str, text: &str, error: &toml::de::Error) -> anyhow::Error {
    let start = error.span().map_or(0, |span| span.start.min(text.len()));
    let line = memchr::memchr_iter(b'\n', &text.as_bytes()[..start]).count() + 1;
    let written = text.lines().nth(line - 1).unwrap_or_default();
    let message = error.message().trim();
    let quoted: Vec<&str> = message.split('`').skip(1).step_by(2).collect();
    let kind = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find_map(|(opening, kind)| message.starts_with(opening).then_some(kind));
    let (cause, remedy) = match (kind, quoted.split_first()) {
        (Some(kind), Some((typed, valid))) => (
            format!("unknown {kind} \"{typed}\""),
            match nearest(typed, valid.iter().copied()) {
                Some(near) => format!("did you mean \"{near}\"?"),
                None if valid.is_empty() => "remove it".to_owned(),
                None => format!("use one of: {}", valid.join(", ")),
            },
        ),
        (None, Some((key, _))) if message.starts_with("missing field") => {
            (format!("the key \"{key}\" is missing"), format!("add `{key} = ...` to that section"))
        }
        _ if written
            .contains(|c: char| !c.is_ascii() && (c.is_whitespace() || c == '\u{200b}')) =>
        {
            (
                message.to_owned(),
                "that line has a no-break or other unusual space; use a plain one".to_owned(),
            )
        }
        _ if written.contains(['“', '”', '‘', '’']) => {
            (message.to_owned(), "that line has curly quotes; use straight ones".to_owned())
        }
        _ if written.trim().starts_with("[rules") || written.starts_with("rules.") => (
            "`rules` is the list of your own rules".to_owned(),
            "write [[rules]] for one of your own, or [review.rules] to set a built-in one to off, warn or block".to_owned(),
        ),
        _ if let Some(cause) = message.strip_prefix("invalid type: ") => {
            let key = written.split('=').next().unwrap_or_default().trim();
            let cause = cause.replace("a sequence", "a list in [brackets]").replace("a map", "a table");
            (format!("{key} has the wrong kind of value: {cause}"), format!("mend line {line} of {name}"))
        }
        _ => (message.replace('\n', "; "), format!("mend line {line} of {name}")),
    };
    problem(format!("{name}:{line}: {cause}"), remedy)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::outcome::remedy;

    fn layer(scope: Scope, text: &str) -> Layer {
        Layer::parse(scope, "jarvis.toml", text).unwrap()
    }

    #[test]
    fn a_misspelt_key_gets_its_line_and_the_nearest_valid_one() {
        let text = "\n[watch]\nstrenght = \"low\"\n";
        let error = Layer::parse(Scope::Project, "jarvis.toml", text).unwrap_err();
        assert_eq!(error.to_string(), "jarvis.toml:3: unknown key \"strenght\"");
        assert_eq!(remedy(&error), Some("did you mean \"strength\"?"));
    }

    #[test]
    fn what_a_word_processor_did_to_a_line_is_named() {
        let hint = |text| {
            remedy(&Layer::parse(Scope::Project, "f", text).unwrap_err()).unwrap().to_owned()
        };
        assert!(hint("watch.idle\u{a0}= 1").contains("no-break"));
        assert!(hint("watch.idle = “1m”").contains("curly quotes"));
    }

    #[test]
    fn one_string_serves_as_a_list_of_patterns_and_other_wrong_kinds_name_their_key() {
        let text = "watch.risk = 'a, *.{b,c}'\n[[merge]]\ninto = 'main'";
        let config = Config::from_layers(&[layer(Scope::Project, text)], |_| true).unwrap();
        assert_eq!(config.watch.risk.patterns(), ["a", "*.{b,c}"]);
        assert!(config.merge[0].into.matches("main"));
        let error = |text| Layer::parse(Scope::Project, "f", text).unwrap_err();
        assert!(
            error("[gates.a]\nneeds = 'b'").to_string().starts_with("f:2: needs has the wrong")
        );
        assert!(remedy(&error("[rules]\ndebugger = 'off'")).unwrap().contains("[review.rules]"));
    }

    #[test]
    fn a_local_file_overrides_one_key_and_waits_with_the_rest_for_approval() {
        let layers = [
            layer(Scope::Project, "[gates.tests]\nrun = \"make\"\ntimeout = \"1m\""),
            layer(Scope::Local, "[gates.tests]\ntimeout = \"9m\""),
        ];
        let approved = serde_json::to_value(Config::from_layers(&layers, |_| true).unwrap());
        let gate = &approved.unwrap()["gates"]["tests"];
        assert_eq!((&gate["run"], &gate["timeout"]), (&"make".into(), &"9m".into()));

        let unapproved = Config::from_layers(&layers, |_| false).unwrap();
        assert!(unapproved.gates.is_empty() && unapproved.is_withheld("gates.tests"));
    }
}
