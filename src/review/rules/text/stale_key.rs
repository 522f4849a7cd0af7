//! Keys, scripts and environment variables that a change removed while they are still in use.

use std::collections::BTreeMap;

use anyhow::Result;

use super::data::{self, Node};
use super::references::is_comment;
use crate::finding::Severity;
use crate::git::Match;
use crate::review::change::{Change, ChangedFile, paths};
use crate::review::rules::search::whole_words;
use crate::review::rules::{Hit, Rule, mentions};

pub const RULE: Rule = Rule {
    id: "stale-key",
    summary: "A removed key, script or environment variable that is still used",
    explanation: "Finds uses of a package script, Make target, translation, configuration key, CSS \
        variable or environment variable whose last definition this change removed or renamed, and \
        documents and deployment files that still set a variable that no code reads any more.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check,
};

/// A file that loses more keys than this is being reorganised or pruned by a tool.
const MOST_IN_A_FILE: usize = 30;
const ENV_READS: [&str; 9] =
    ["env.", "env[", "ENV[", "ENV.fetch(", "environ", "etenv(", "LookupEnv(", "env::var", "env("];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Script,
    Target,
    Translation,
    Setting,
    CssVariable,
    /// An environment variable that a file no longer sets.
    Unset,
    /// An environment variable that code no longer reads.
    Unread,
}

struct Removed<'a> {
    kind: Kind,
    name: String,
    path: &'a str,
}

pub fn needles(change: &Change) -> Vec<String> {
    removed(change).iter().flat_map(Removed::needles).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for removed in removed(change) {
        let mut found = Vec::new();
        for needle in removed.needles() {
            found.extend(mentions(change, &needle)?);
        }
        if found.iter().any(|it| removed.is_defined_by(it)) {
            continue;
        }
        found.retain(|it| removed.is_used_by(it));
        let Some((first, others)) = found.split_first() else { continue };
        let hit = Hit::at(&first.path, first.line, removed.message()).about(&removed.name);
        let hit = others.iter().fold(hit, |hit, it| hit.see(&it.path, Some(it.line)));
        hits.push(hit.see(removed.path, None));
    }
    Ok(hits)
}

fn removed(change: &Change) -> Vec<Removed<'_>> {
    let mut all = BTreeMap::new();
    let edited = change
        .reviewable()
        .filter(|it| !paths::is_test(&it.path) && it.removed_lines().next().is_some());
    for file in edited {
        if let Some((kind, names)) = lost_names(file).filter(|(_, it)| it.len() <= MOST_IN_A_FILE) {
            for name in names {
                all.entry(name.clone()).or_insert(Removed { kind, name, path: &file.path });
            }
        }
    }
    all.into_values().collect()
}

fn lost_names(file: &ChangedFile) -> Option<(Kind, Vec<String>)> {
    let (path, name) = (&file.path, paths::name(&file.path));
    let by_line = |kind, names_in: fn(&str) -> Vec<&str>| {
        let mut names: Vec<&str> =
            file.removed_lines().flat_map(|(_, line)| names_in(line)).collect();
        names.retain(|name| {
            !file
                .new_text()
                .lines()
                .any(|line| line.contains(name) && names_in(line).contains(name))
        });
        Some((kind, names.into_iter().map(str::to_owned).collect()))
    };
    let by_key = |kind, part: fn(&Node) -> &Node| {
        let keys_of = |text| data::parse(path, text).map(|root| keys(part(&root), ""));
        let (mut old, mut new) = (keys_of(file.old_text())?, keys_of(file.new_text())?);
        new.sort();
        old.retain(|key| {
            new.binary_search(key).is_err() && (kind != Kind::Setting || is_distinctive(key))
        });
        Some((kind, old))
    };
    match paths::extension(path) {
        _ if name == "package.json" => by_key(Kind::Script, |root| &root["scripts"]),
        _ if name == "Makefile" => {
            by_line(Kind::Target, |line| make_target(line).into_iter().collect())
        }
        _ if name.contains(".env") => {
            by_line(Kind::Unset, |line| env_set(line).into_iter().collect())
        }
        "css" | "scss" => {
            by_line(Kind::CssVariable, |line| css_variable(line).into_iter().collect())
        }
        _ if paths::is_code(path) => by_line(Kind::Unread, env_read),
        // Other languages follow the first, and may lag behind it.
        _ if paths::is_translation(path) => {
            let is_first = path.split(['/', '.', '-', '_']).any(|it| it == "en");
            is_first.then(|| by_key(Kind::Translation, |root| root.get("en").unwrap_or(root)))?
        }
        _ if ["config", "settings", "application"].iter().any(|it| path.contains(it))
            && !name.starts_with(['.', 't', 'j']) =>
        {
            by_key(Kind::Setting, |root| root)
        }
        _ => None,
    }
}

/// The dotted paths of all that is not itself a mapping.
fn keys(node: &Node, prefix: &str) -> Vec<String> {
    let below = |(key, value): (&str, &Node)| match value.entries().next() {
        Some(_) => keys(value, &format!("{prefix}{key}.")),
        None => vec![format!("{prefix}{key}")],
    };
    node.entries().flat_map(below).collect()
}

fn is_distinctive(key: &str) -> bool {
    key.len() >= 6 && (key.contains(['.', '_', '-']) || key.chars().skip(1).any(char::is_uppercase))
}

fn make_target(line: &str) -> Option<&str> {
    let (name, rest) = line.split_once(':')?;
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    (is_plain && !name.is_empty() && !rest.starts_with('=')).then_some(name)
}

fn css_variable(line: &str) -> Option<&str> {
    Some(line.trim_start().split_once(':')?.0)
        .filter(|it| it.starts_with("--") && !it.contains(' '))
}

fn is_env_name(word: &str) -> bool {
    word.len() >= 5
        && word.contains('_')
        && word.bytes().all(|it| it.is_ascii_uppercase() || it.is_ascii_digit() || it == b'_')
}

fn env_set(line: &str) -> Option<&str> {
    let line = line
        .trim_start_matches([' ', '#', '-'])
        .trim_start_matches("export ")
        .trim_start_matches("ENV ");
    Some(line.split_once(['=', ':'])?.0.trim()).filter(|name| is_env_name(name))
}

fn env_read(line: &str) -> Vec<&str> {
    // Variables that the system or a runtime gives meaning to, whoever reads them.
    const FOREIGN: [&str; 9] =
        ["NODE_", "GITHUB_", "XDG_", "LC_", "RAILS_", "RUST_", "CARGO_", "CI_", "HTTP"];
    let reads = ENV_READS.iter().flat_map(|it| line.match_indices(it));
    let words = reads.filter_map(|(at, call)| {
        let mut words = line[at + call.len()..].split(|c: char| !c.is_alphanumeric() && c != '_');
        words.find(|it| !["", "get", "_os"].contains(it))
    });
    words
        .filter(|it| is_env_name(it) && !FOREIGN.iter().any(|prefix| it.starts_with(prefix)))
        .collect()
}

impl Removed<'_> {
    fn needles(&self) -> Vec<String> {
        let name = &self.name;
        match self.kind {
            Kind::Script => ["run", "yarn", "pnpm"].map(|it| format!("{it} {name}")).into(),
            Kind::Target => vec![format!("make {name}")],
            Kind::Translation if !is_distinctive(name) => {
                vec![format!("(\"{name}\""), format!("('{name}'")]
            }
            _ => vec![name.clone()],
        }
    }

    fn is_defined_by(&self, found: &Match) -> bool {
        let (path, line, name) = (&found.path, found.text.as_str(), self.name.as_str());
        let assigns = || {
            whole_words(line, name).any(|at| {
                line[at + name.len()..]
                    .trim_start_matches(['"', '\'', ' '])
                    .starts_with([':', '=', ','])
            })
        };
        match self.kind {
            Kind::Script | Kind::Target | Kind::Translation => false,
            Kind::Setting => !paths::is_code(path) && !paths::is_prose(path) && assigns(),
            Kind::CssVariable => assigns() && !line.contains("var("),
            Kind::Unset => !paths::is_prose(path) && env_set(line) == Some(name),
            Kind::Unread => {
                paths::is_code(path)
                    && !paths::is_test(path)
                    && !is_comment(line)
                    && env_set(line) != Some(name)
                    || line.contains(&format!("${{{name}"))
                    || line.contains(&format!("${name}"))
            }
        }
    }

    fn is_used_by(&self, found: &Match) -> bool {
        let (path, line, name) = (&found.path, found.text.as_str(), self.name.as_str());
        let mut sides = whole_words(line, name).map(|at| (&line[..at], &line[at + name.len()..]));
        let is_quoted = |before: &str, after: &str| {
            before.ends_with(['"', '\'', '`']) && after.starts_with(['"', '\'', '`'])
        };
        let is_live = paths::is_prose(path) || !is_comment(line);
        is_live
            && match self.kind {
                Kind::Script | Kind::Target => {
                    let folder = paths::folder(self.path);
                    let is_near = paths::folder(path) == folder
                        || (folder.is_empty()
                            && (path.starts_with('.') || path.starts_with("doc")));
                    let runners: &[&str] = if self.kind == Kind::Target {
                        &["make "]
                    } else {
                        &["npm run ", "yarn ", "yarn run ", "pnpm ", "pnpm run ", "bun run "]
                    };
                    let is_elsewhere = ["cd ", "--prefix", "--workspace", "--filter"]
                        .iter()
                        .any(|it| line.contains(it));
                    is_near
                        && !is_elsewhere
                        && sides.any(|(before, after)| {
                            runners.iter().any(|it| before.ends_with(it))
                                && !after.starts_with([':', '-', '.'])
                        })
                }
                Kind::Translation => {
                    let calls = |before: &str| {
                        ["t(", "_(", "t ", "translate(", "id=", "keypath=", "Key="]
                            .iter()
                            .any(|it| before[..before.len() - 1].ends_with(it))
                    };
                    !paths::is_translation(path)
                        && !paths::is_prose(path)
                        && sides.any(|(before, after)| is_quoted(before, after) && calls(before))
                }
                Kind::Setting => {
                    let looks_up = |before: &str, after: &str| {
                        before[..before.len() - 1].ends_with(['(', '['])
                            && after[1..].starts_with([')', ']'])
                    };
                    paths::is_code(path)
                        && !paths::is_test(path)
                        && sides.any(|(before, after)| {
                            is_quoted(before, after) && looks_up(before, after)
                        })
                }
                Kind::CssVariable => line.contains(&format!("var({name})")),
                Kind::Unset => paths::is_code(path) && env_read(line).contains(&name),
                Kind::Unread => !paths::is_code(path),
            }
    }

    fn message(&self) -> String {
        let Self { name, path, .. } = self;
        let what = match self.kind {
            Kind::Unread => {
                return format!(
                    "No code reads {name} since this change to {path}, and this still names it."
                );
            }
            Kind::Script => "script",
            Kind::Target => "target",
            Kind::Translation => "translation",
            Kind::Setting => "key",
            Kind::CssVariable | Kind::Unset => "variable",
        };
        format!("This still uses the {what} \"{name}\", which this change took out of {path}.")
    }
}
