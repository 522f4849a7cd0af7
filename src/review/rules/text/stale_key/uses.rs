//! Whether a line that mentions a removed name defines it, uses it, or means something else.

use super::super::references::is_comment;
use super::removed::{KeyKind, Removed, env_reads, env_set, is_distinctive, is_first_language};
use crate::git::Match;
use crate::paths;
use crate::words::places;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const SCRIPT_RUNNERS: &[&str] =
    &["npm run ", "yarn ", "yarn run ", "pnpm ", "pnpm run ", "bun run "];
const TRANSLATORS: &[&str] = &["t(", "_(", "t ", "translate(", "id=", "keypath=", "Key="];

impl Removed<'_> {
    pub fn needles(&self) -> Vec<String> {
        let name = &self.name;
        match self.kind {
            KeyKind::Script => ["run", "yarn", "pnpm"].map(|it| format!("{it} {name}")).into(),
            KeyKind::Target => vec![format!("make {name}")],
            KeyKind::Translation if !is_distinctive(name) => {
                vec![format!("(\"{name}\""), format!("('{name}'")]
            }
            _ => vec![name.clone()],
        }
    }

    pub fn is_defined_by(&self, found: &Match) -> bool {
        let (path, line, name) = (&found.path, found.text.as_str(), self.name.as_str());
        let assigns = self.sides(line).any(|(_, after)| {
            after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=', ','])
        });
        match self.kind {
            KeyKind::Script | KeyKind::Target => false,
            KeyKind::Translation => is_first_language(path) && assigns,
            KeyKind::Setting => !paths::is_code(path) && !paths::is_prose(path) && assigns,
            KeyKind::CssVariable => assigns && !line.contains(&format!("var({name}")),
            KeyKind::Unset => !paths::is_prose(path) && env_set(line) == Some(name),
            KeyKind::Unread => {
                let in_code = paths::is_code(path) && !paths::is_test(path) && !is_comment(line);
                let is_expanded = self
                    .sides(line)
                    .any(|(before, _)| before.ends_with('$') || before.ends_with("${"));
                in_code || is_expanded
            }
        }
    }

    pub fn is_used_by(&self, found: &Match) -> bool {
        let (path, line, name) = (&found.path, found.text.as_str(), self.name.as_str());
        if is_comment(line) && !paths::is_prose(path) {
            return false;
        }
        let mut quoted = self.sides(line).filter_map(|(before, after)| {
            before.strip_suffix(QUOTES).zip(after.strip_prefix(QUOTES))
        });
        match self.kind {
            KeyKind::Script => self.is_run_by(found, SCRIPT_RUNNERS),
            KeyKind::Target => self.is_run_by(found, &["make "]),
            KeyKind::Translation => {
                let is_call =
                    quoted.any(|(before, _)| TRANSLATORS.iter().any(|it| before.ends_with(it)));
                is_call && !paths::is_translation(path) && !paths::is_prose(path)
            }
            KeyKind::Setting => {
                // A look-up with a default does without the key.
                let needs_it = quoted.any(|(before, after)| {
                    before.ends_with(['(', '[']) && after.starts_with([')', ']'])
                });
                needs_it && paths::is_code(path) && !paths::is_test(path)
            }
            KeyKind::CssVariable => line.contains(&format!("var({name})")),
            KeyKind::Unset => paths::is_code(path) && env_reads(line).contains(&name),
            KeyKind::Unread => {
                let is_disabled = line.trim_start().starts_with("#-");
                !paths::is_code(path)
                    && !is_disabled
                    && self.sides(line).any(|(_, after)| !after.starts_with('-'))
            }
        }
    }

    /// Whether a line runs this script or target, and not one of another folder.
    fn is_run_by(&self, found: &Match, runners: &[&str]) -> bool {
        let (folder, path) = (paths::folder(self.path), &found.path);
        let is_near = paths::folder(path) == folder
            || (folder.is_empty() && (path.starts_with('.') || path.starts_with("doc")));
        let is_elsewhere =
            ["cd ", "--prefix", "--workspace", "--filter"].iter().any(|it| found.text.contains(it));
        let runs = |(before, after): (&str, &str)| {
            runners.iter().any(|it| before.ends_with(it)) && !after.starts_with([':', '-', '.'])
        };
        is_near && !is_elsewhere && self.sides(&found.text).any(runs)
    }

    /// What stands before and after each mention of the name.
    fn sides<'a>(&'a self, line: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
        places(line, &self.name)
    }

    pub fn message(&self) -> String {
        let Self { name, path, .. } = self;
        let what = match self.kind {
            KeyKind::Unread => {
                return format!(
                    "This still names {name}, which no code reads since this change to {path}."
                );
            }
            KeyKind::Script => "script",
            KeyKind::Target => "target",
            KeyKind::Translation => "translation",
            KeyKind::Setting => "key",
            KeyKind::CssVariable | KeyKind::Unset => "variable",
        };
        format!("This still uses the {what} \"{name}\", which this change took out of {path}.")
    }
}
