//! Whether a line that mentions a removed name defines it, uses it, or means something else.

use super::super::references::is_comment;
use super::removed::{Kind, Removed, env_reads, env_set, is_distinctive, is_first_language};
use crate::git::Match;
use crate::review::change::paths;
use crate::review::rules::search::whole_words;

const QUOTES: [char; 3] = ['"', '\'', '`'];
const SCRIPT_RUNNERS: &[&str] =
    &["npm run ", "yarn ", "yarn run ", "pnpm ", "pnpm run ", "bun run "];
const TRANSLATORS: &[&str] = &["t(", "_(", "t ", "translate(", "id=", "keypath=", "Key="];

impl Removed<'_> {
    pub fn needles(&self) -> Vec<String> {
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

    pub fn is_defined_by(&self, found: &Match) -> bool {
        let (path, line, name) = (&found.path, found.text.as_str(), self.name.as_str());
        let assigns = self.sides(line).any(|(_, after)| {
            after.trim_start_matches(['"', '\'', ' ']).starts_with([':', '=', ','])
        });
        match self.kind {
            Kind::Script | Kind::Target => false,
            Kind::Translation => is_first_language(path) && assigns,
            Kind::Setting => !paths::is_code(path) && !paths::is_prose(path) && assigns,
            Kind::CssVariable => assigns && !line.contains(&format!("var({name}")),
            Kind::Unset => !paths::is_prose(path) && env_set(line) == Some(name),
            Kind::Unread => {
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
            Kind::Script => self.is_run_by(found, SCRIPT_RUNNERS),
            Kind::Target => self.is_run_by(found, &["make "]),
            Kind::Translation => {
                let is_call =
                    quoted.any(|(before, _)| TRANSLATORS.iter().any(|it| before.ends_with(it)));
                is_call && !paths::is_translation(path) && !paths::is_prose(path)
            }
            Kind::Setting => {
                // A look-up with a default does without the key.
                let needs_it = quoted.any(|(before, after)| {
                    before.ends_with(['(', '[']) && after.starts_with([')', ']'])
                });
                needs_it && paths::is_code(path) && !paths::is_test(path)
            }
            Kind::CssVariable => line.contains(&format!("var({name})")),
            Kind::Unset => paths::is_code(path) && env_reads(line).contains(&name),
            Kind::Unread => {
                !paths::is_code(path) && self.sides(line).any(|(_, after)| !after.starts_with('-'))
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
        whole_words(line, &self.name).map(|at| (&line[..at], &line[at + self.name.len()..]))
    }

    pub fn message(&self) -> String {
        let Self { name, path, .. } = self;
        let what = match self.kind {
            Kind::Unread => {
                return format!(
                    "This still names {name}, which no code reads since this change to {path}."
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
