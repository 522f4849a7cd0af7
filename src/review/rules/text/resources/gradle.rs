//! Gradle's version catalog, named as in `libs.okhttp.core`, and the modules of a build.

use std::collections::HashSet;

use super::super::lists::gradle::modules;
use super::{BASE, Family, strings_after};
use crate::data::{Format, Node};
use crate::paths;
use crate::words::{is_word_char, listed, places};

pub const CATALOG: Family = Family {
    what: "catalog entry",
    may_define: |path, name| is_catalog(path) || (is_settings(path) && !name.is_empty()),
    keys: accessors,
    usual: &["gradle/libs.versions.toml"],
    users: "gradle kts",
    uses: accessor_uses,
    ..BASE
};

pub const MODULES: Family = Family {
    what: "module",
    may_define: |path, _| is_settings(path),
    keys: |_, text| {
        // To include `a:b` is to include `a`.
        let with_parents = |it: &str| -> Vec<String> {
            it.match_indices(':')
                .map(|(at, _)| &it[..at])
                .chain([it])
                .map(|it| format!(":{it}"))
                .collect()
        };
        Some(modules(text)?.into_iter().flat_map(|(it, _)| with_parents(it)).collect())
    },
    usual: &["settings.gradle.kts", "settings.gradle"],
    users: "gradle kts",
    uses: |line| {
        let names = strings_after(line, &["project(", "project(path:", "project(path ="]);
        let names = names.map(|(it, _)| it).filter(|it| it.len() > 1 && it.starts_with(':'));
        names.map(str::to_owned).collect()
    },
    ..BASE
};

fn is_catalog(path: &str) -> bool {
    paths::name(path) == "libs.versions.toml"
}

fn is_settings(path: &str) -> bool {
    paths::name(path).starts_with("settings.gradle")
}

/// Gradle takes the three separators for one.
fn dotted(alias: &str) -> String {
    alias.replace(['-', '_'], ".")
}

fn accessors(path: &str, text: &str) -> Option<Vec<String>> {
    if is_settings(path) {
        // A script may add entries, or take the catalog from a repository.
        let adds = ["library(", "plugin(", "version(", "bundle(", "from(\"", "from('"];
        let adds = text.contains("versionCatalogs") && adds.iter().any(|it| text.contains(it));
        return (!adds).then(Vec::new);
    }
    let (root, mut names) = (Format::Toml.parse(text).ok()?, Vec::new());
    for (table, group) in [
        ("libraries", ""),
        ("versions", "versions."),
        ("plugins", "plugins."),
        ("bundles", "bundles."),
    ] {
        names.extend(
            root[table].entries().map(|(alias, _)| format!("libs.{group}{}", dotted(alias))),
        );
    }
    Some(names)
}

fn accessor_uses(line: &str) -> Vec<String> {
    let uses = places(line, "libs.").filter_map(|(before, after)| {
        let end = after.find(|c| !is_word_char(c) && c != '.').unwrap_or(after.len());
        let mut parts: Vec<&str> = after[..end].split('.').collect();
        if after[end..].starts_with('(')
            || parts.last().is_some_and(|it| listed("map flatMap orNull let", it))
        {
            parts.pop();
        }
        // A group of entries may be kept in a variable.
        let is_value = !before.trim_end().ends_with('=') || after[end..].starts_with('(');
        let is_code = before.matches(['"', '\'']).count() % 2 == 0 || before.ends_with("${");
        let is_entry = !matches!(parts[..], [] | ["versions" | "plugins" | "bundles"] | [.., ""]);
        (is_entry && is_value && is_code && !before.contains("//"))
            .then(|| format!("libs.{}", parts.join(".")))
    });
    uses.collect()
}

/// What a catalog refers to and lacks: the table, the alias, and the line of the reference.
pub fn dangling(text: &str) -> Vec<(&'static str, String, usize)> {
    let Ok(root) = Format::Toml.parse(text) else { return Vec::new() };
    let entries = root["libraries"].children().chain(root["plugins"].children());
    let versions = entries.map(|it| ("versions", &it["version"]["ref"]));
    let bundled = root["bundles"].children().flat_map(Node::items).map(|it| ("libraries", it));
    let defined = ["versions", "libraries"]
        .into_iter()
        .flat_map(|table| root[table].entries().map(move |it| (table, dotted(it.0))));
    let defined: HashSet<_> = defined.collect();
    let missing = versions.chain(bundled).filter_map(|(table, reference)| {
        let alias = reference.text()?;
        let is_there = defined.contains(&(table, dotted(alias)));
        (!is_there).then(|| (table, alias.to_owned(), reference.line))
    });
    missing.collect()
}
