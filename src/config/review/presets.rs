//! Linters that need no `run`: the tables of `presets.toml`, and how they complete an entry.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use toml::{Table, Value};

use crate::outcome::nearest;

const ARGS: &str = "{args}";

#[derive(Debug, Deserialize)]
pub struct Preset {
    pub detect: Detect,
    /// What a diagnostic holds if `fix` can mend it, for a tool that says so.
    pub fixable_mark: Option<String>,
    /// Keys of `[linters.NAME]`.
    #[serde(flatten)]
    keys: Table,
}

/// How a project shows that it uses a tool.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Detect {
    /// The words with which a command starts it. The first word of the first is its program.
    pub commands: Vec<String>,
    /// Its config files. A name may end in `*`, and `NAME#KEY` is one table or section of a file.
    pub configs: Vec<String>,
    /// Its ids in `.pre-commit-config.yaml`.
    pub hooks: Vec<String>,
    /// The GitHub actions that run it.
    pub actions: Vec<String>,
    /// The options that change what it reports, and so go into `args`. One with `=` takes a value.
    pub options: String,
    /// The keys of its config that name what to check, in place of the default `args`.
    pub own_targets: String,
    /// What a manifest calls it, if not by its program's name.
    pub package: Option<String>,
    /// Whether it has to start in the folder of its config, and so once for each nested project.
    pub per_project: bool,
    /// Whether `tsconfig.json` says what it checks.
    pub typescript: bool,
    /// A preset that does the same job. Beside that one, a config file alone does not call for this.
    pub yields_to: Option<String>,
    /// The built-in rule that stands in where the project does not install the tool.
    pub built_in: Option<String>,
}

static PRESETS: LazyLock<BTreeMap<String, Preset>> = LazyLock::new(|| {
    toml::from_str(include_str!("presets.toml")).expect("the embedded presets are valid")
});

pub fn all() -> impl Iterator<Item = (&'static str, &'static Preset)> {
    PRESETS.iter().map(|(name, preset)| (name.as_str(), preset))
}

pub fn named(name: &str) -> Option<&'static Preset> {
    PRESETS.get(name)
}

impl Preset {
    pub fn program(&self) -> &str {
        self.detect.commands.first().and_then(|it| it.split(' ').next()).unwrap_or_default()
    }

    pub fn package(&self) -> &str {
        self.detect.package.as_deref().unwrap_or(self.program())
    }

    pub fn default_args(&self) -> &str {
        self.keys.get("args").and_then(Value::as_str).unwrap_or_default()
    }

    /// `own`, with the preset's keys where it has none.
    pub fn under(&self, own: &Table) -> Table {
        let args = own.get("args").and_then(Value::as_str).unwrap_or(self.default_args()).trim();
        let mut whole = own.clone();
        for (key, value) in self.keys.iter().filter(|(key, _)| *key != "args") {
            whole.entry(key).or_insert_with(|| match value.as_str() {
                Some(line) if args.is_empty() => line.replace(&format!(" {ARGS}"), "").into(),
                Some(line) => line.replace(ARGS, args).into(),
                None => value.clone(),
            });
        }
        whole
    }
}

/// Why an entry is no whole linter.
pub struct Lack {
    pub cause: String,
    pub remedy: String,
}

/// Gives an entry that means a preset by its name the key that says so.
pub fn mark(name: &str, entry: &mut Table) {
    if !entry.contains_key("run") && named(name).is_some() {
        entry.entry("preset").or_insert_with(|| name.into());
    }
}

/// The entry with all that its preset supplies. One with its own `run` and no `preset` stays as it is.
pub fn expanded(name: &str, entry: &Table) -> Result<Table, Lack> {
    let mut entry = entry.clone();
    mark(name, &mut entry);
    let lack = |cause: String, remedy: String| Err(Lack { cause, remedy });
    let near = |typed: &str| nearest(typed, PRESETS.keys().map(String::as_str));
    match entry.get("preset").and_then(Value::as_str) {
        Some(typed) => match (named(typed), near(typed)) {
            (Some(_), _) if entry.contains_key("run") && entry.contains_key("args") => {
                lack("`args` has no effect on `run`".into(), "write them into `run`".into())
            }
            (Some(preset), _) => Ok(preset.under(&entry)),
            (None, near) => lack(
                format!("unknown preset \"{typed}\""),
                near.map_or_else(
                    || {
                        format!(
                            "use one of: {}",
                            all().map(|it| it.0).collect::<Vec<_>>().join(", ")
                        )
                    },
                    |near| format!("did you mean \"{near}\"?"),
                ),
            ),
        },
        None if !entry.contains_key("run") => {
            let other = near(name).map_or_else(
                || "or name a `preset`".to_owned(),
                |near| format!("or call it [linters.{near}] for that preset"),
            );
            lack(
                "the key \"run\" is missing".into(),
                format!("add `run = ...` to that section, {other}"),
            )
        }
        None if entry.contains_key("args") => {
            lack("`args` has no effect on `run`".into(), "write them into `run`".into())
        }
        None => Ok(entry),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::review::Linter;

    #[test]
    fn every_preset_is_a_whole_linter_that_takes_args() {
        for (name, preset) in all() {
            let own = Table::from_iter([("args".to_owned(), "--mine".into())]);
            let linter: Linter = expanded(name, &own).ok().unwrap().try_into().unwrap();
            assert!(linter.run.starts_with(preset.program()), "{name}");
            assert!(linter.fix.iter().chain([&linter.run]).all(|it| it.contains(" --mine")));
            assert!(!linter.is_known_formatter() || linter.fix.is_some(), "{name}");
            assert!(preset.detect.yields_to.as_deref().is_none_or(|it| named(it).is_some()));
        }
    }
}
