//! The names that a change took out of the files that define them.

use std::collections::BTreeMap;

use super::super::data::{self, Format, Node};
use crate::paths;
use crate::review::change::{Change, ChangedFile, Hides};

/// A file that loses more names than this is being reorganised, or pruned by a tool.
const MOST_IN_A_FILE: usize = 30;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum KeyKind {
    Script,
    Target,
    Translation,
    Setting,
    CssVariable,
    /// An environment variable that a file no longer sets.
    Unset,
    /// An environment variable or a command-line option that code no longer reads.
    Unread,
}

pub struct Removed<'a> {
    pub kind: KeyKind,
    pub name: String,
    pub path: &'a str,
}

pub fn by(change: &Change) -> Vec<Removed<'_>> {
    let mut all = BTreeMap::new();
    let edited = change.reviewable().filter(|it| it.removed_lines().next().is_some());
    for file in edited.filter(|it| !paths::is_test(&it.path)) {
        let Some((kind, names)) = lost_names(file) else { continue };
        if names.len() > MOST_IN_A_FILE {
            let reason = format!("over {MOST_IN_A_FILE} keys were removed, so none was traced");
            change.cut_short_for(Hides::Rules(&["stale-key"]), &file.path, reason);
            continue;
        }
        for name in names {
            all.entry((kind, name.clone())).or_insert(Removed { kind, name, path: &file.path });
        }
    }
    all.into_values().collect()
}

fn lost_names(file: &ChangedFile) -> Option<(KeyKind, Vec<String>)> {
    let (path, name) = (&file.path, paths::name(&file.path));
    Some(match paths::extension(path) {
        _ if name == "package.json" => (KeyKind::Script, by_key(file, |root| &root["scripts"])?),
        _ if name == "Makefile" => (KeyKind::Target, by_line(file, make_target)),
        "css" | "scss" => (KeyKind::CssVariable, by_line(file, css_variable)),
        "js" | "ts" if is_first_language(path) => (KeyKind::Translation, by_line(file, object_key)),
        _ if paths::is_code(path) => (
            KeyKind::Unread,
            by_line(file, |line| {
                env_reads(line).into_iter().chain(option(line)).collect::<Vec<_>>()
            }),
        ),
        _ if name.contains(".env") => (KeyKind::Unset, by_line(file, env_set)),
        _ if matches!(Format::of(path), Some(Format::Xml | Format::Plist)) => return None,
        _ if is_first_language(path) => {
            (KeyKind::Translation, by_key(file, |root| root.get("en").unwrap_or(root))?)
        }
        _ if is_settings(path) => {
            let keys = by_key(file, |root| root)?;
            (KeyKind::Setting, keys.into_iter().filter(|key| is_distinctive(key)).collect())
        }
        _ => return None,
    })
}

/// Other languages follow English, and may lag behind it.
pub fn is_first_language(path: &str) -> bool {
    paths::is_translation(path) && path.split(['/', '.', '-', '_']).any(|it| it == "en")
}

/// The program's own settings, not those of a tool.
fn is_settings(path: &str) -> bool {
    let is_tools = path.starts_with('.')
        || [".", "tsconfig", "jsconfig"].iter().any(|it| paths::name(path).starts_with(it));
    !is_tools
        && !paths::is_translation(path)
        && ["config", "settings", "application"].iter().any(|it| path.contains(it))
}

fn by_line<'a, Names: IntoIterator<Item = &'a str>>(
    file: &'a ChangedFile,
    names_in: impl Fn(&'a str) -> Names,
) -> Vec<String> {
    let mut names: Vec<&str> = file.removed_lines().flat_map(|(_, line)| names_in(line)).collect();
    if !names.is_empty() {
        let kept: std::collections::HashSet<&str> =
            file.new_text().lines().flat_map(names_in).collect();
        names.retain(|name| !kept.contains(name));
    }
    names.into_iter().map(str::to_owned).collect()
}

fn by_key(file: &ChangedFile, part: fn(&Node) -> &Node) -> Option<Vec<String>> {
    let keys_of = |text| data::parse(&file.path, text).map(|root| keys(part(&root), ""));
    let (mut old, mut new) = (keys_of(file.old_text())?, keys_of(file.new_text())?);
    new.sort();
    // A translation that gains plural forms becomes a mapping, and is still there.
    old.retain(|key| {
        let below = format!("{key}.");
        let next = new.get(new.partition_point(|it| *it < below));
        new.binary_search(key).is_err() && !next.is_some_and(|it| it.starts_with(&below))
    });
    Some(old)
}

/// The dotted paths of all that is not itself a mapping.
fn keys(node: &Node, prefix: &str) -> Vec<String> {
    let below = |(key, value): (&str, &Node)| match value.entries().next() {
        Some(_) => keys(value, &format!("{prefix}{key}.")),
        None => vec![format!("{prefix}{key}")],
    };
    node.entries().flat_map(below).collect()
}

pub fn is_distinctive(key: &str) -> bool {
    key.len() >= 6 && (key.contains(['.', '_', '-']) || key.chars().skip(1).any(char::is_uppercase))
}

fn is_word(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
}

fn make_target(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    (is_word(name) && !rest.starts_with('=')).then_some(name)
}

fn css_variable(line: &str) -> Option<&str> {
    Some(line.trim_start().split_once(':')?.0).filter(|it| it.starts_with("--") && is_word(it))
}

fn object_key(line: &str) -> Option<&str> {
    let line = line.trim_start();
    match line.strip_prefix(['"', '\'']) {
        Some(rest) => rest
            .split_once(&line[..1])
            .filter(|(_, after)| after.starts_with(':'))
            .map(|(key, _)| key),
        None => Some(line.split_once(':')?.0).filter(|it| is_word(it)),
    }
}

/// The long option that a line declares, as in `add_argument("--dry-run")`.
fn option(line: &str) -> Option<&str> {
    let (before, rest) = line.split_at(line.find("\"--").or_else(|| line.find("'--"))? + 1);
    let name = rest.split(['"', '\'', ' ', '=', '/']).next()?;
    let declares =
        ["add_argument(", "option(", "Option(", ".on("].iter().any(|it| before.contains(it));
    (declares && name.len() >= 6 && is_word(name)).then_some(name)
}

fn is_env_name(word: &str) -> bool {
    word.len() >= 5
        && word.contains('_')
        && word.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
}

pub fn env_set(line: &str) -> Option<&str> {
    let line = line.trim_start_matches([' ', '#', '-']);
    let line = line.trim_start_matches("export ").trim_start_matches("ENV ");
    Some(line.split_once(['=', ':'])?.0.trim()).filter(|name| is_env_name(name))
}

pub fn env_reads(line: &str) -> Vec<&str> {
    const CALLS: [&str; 9] = [
        "env.",
        "env[",
        "ENV[",
        "ENV.fetch(",
        "environ",
        "etenv(",
        "LookupEnv(",
        "env::var",
        "env(",
    ];
    // The system or a runtime gives these a meaning, whoever else reads them.
    const FOREIGN: [&str; 9] =
        ["NODE_", "GITHUB_", "XDG_", "LC_", "RAILS_", "RUST_", "CARGO_", "CI_", "HTTP"];
    if !line.contains('_') || !(line.contains("nv") || line.contains("ENV")) {
        return Vec::new();
    }
    let words = CALLS.iter().flat_map(|it| line.match_indices(it)).filter_map(|(at, call)| {
        let mut words = line[at + call.len()..].split(|c: char| !c.is_alphanumeric() && c != '_');
        words.find(|it| !["", "get", "_os"].contains(it))
    });
    words
        .filter(|it| is_env_name(it) && !FOREIGN.iter().any(|prefix| it.starts_with(prefix)))
        .collect()
}
