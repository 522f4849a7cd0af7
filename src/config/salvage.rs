//! What stays in force of a config that has an error: all but the keys and values at fault.

use toml::{Table, Value};

use super::Config;
use crate::outcome::{problem, remedy};

/// Why a config is not whole. Unlike an error it can be kept, and reported many times.
#[derive(Clone, Debug)]
pub struct Fault {
    cause: String,
    remedy: String,
    /// Whether `min_version` asks for a newer jarvis, which explains every other fault.
    pub(super) needs_upgrade: bool,
}

impl Fault {
    pub(super) fn of(error: &anyhow::Error) -> Self {
        let remedy = remedy(error).unwrap_or("run `jarvis doctor`").to_owned();
        Self { cause: format!("{error:#}"), remedy, needs_upgrade: false }
    }

    pub(super) fn of_version(error: &anyhow::Error) -> Self {
        Self { needs_upgrade: true, ..Self::of(error) }
    }

    pub fn error(&self) -> anyhow::Error {
        problem(&self.cause, &self.remedy)
    }
}

/// How well a part of a config can be read, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Wrong,
    /// It only lacks a required key, which another layer may set.
    Incomplete,
    Whole,
}

fn fit(config: Value) -> Fit {
    match config.try_into::<Config>() {
        Ok(_) => Fit::Whole,
        Err(error) if error.message().starts_with("missing field") => Fit::Incomplete,
        Err(_) => Fit::Wrong,
    }
}

/// Takes the unknown keys and bad values out of one layer.
pub(super) fn drop_wrong(layer: &mut Table) {
    prune_table(layer, &fit, Fit::Incomplete);
}

/// The merged layers, without the entries that still lack a required key.
pub(super) fn usable(mut merged: Table) -> Config {
    let rules = merged.get_mut("rules").and_then(Value::as_array_mut);
    // A rule can do without its wording, so a misspelt `message` does not turn it off.
    for rule in rules.into_iter().flatten().filter_map(Value::as_table_mut) {
        rule.entry("message").or_insert_with(|| "This line matches the rule's pattern.".into());
    }
    drop_wrong(&mut merged);
    prune_table(&mut merged, &fit, Fit::Whole);
    // Sections are read independently, and each of those that are left was read whole.
    merged.try_into().unwrap_or_default()
}

/// `fit` tries a value alone, at its place in an otherwise empty config.
fn prune_table(table: &mut Table, fit: &dyn Fn(Value) -> Fit, least: Fit) {
    table.retain(|key, value| {
        prune(value, &|it| fit(Table::from_iter([(key.to_owned(), it)]).into()), least)
    });
}

/// Removes as little of `value` as it takes, and says whether the rest can stay.
fn prune(value: &mut Value, fit: &dyn Fn(Value) -> Fit, least: Fit) -> bool {
    if fit(value.clone()) == Fit::Whole {
        return true;
    }
    match value {
        Value::Table(table) => prune_table(table, fit, least),
        Value::Array(items) => {
            items.retain_mut(|item| prune(item, &|it| fit(Value::Array(vec![it])), least));
        }
        _ => {}
    }
    fit(value.clone()) >= least
}
