//! `[review]`, `[[rules]]` and `[linters.NAME]`.

pub mod presets;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Globs, Subfolder};
use crate::clock::Span;
use crate::finding::Severity;

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Review {
    /// The minimum severity to report: low, medium (the default) or high.
    pub threshold: Severity,
    /// Paths that are not reviewed, and never sent to a model.
    pub exclude: Globs,
    /// Sets a rule or a linter, by its id, to off, warn or block.
    pub rules: BTreeMap<String, Level>,
    /// Paths that one rule or linter leaves alone, by its id.
    pub ignore: BTreeMap<String, Globs>,
    /// How long the built-in rules may take while you wait. A merge, a push, CI and the background
    /// get ten times as long. `secret` and `conflict-marker` are never cut short.
    pub timeout: Span,
}

impl Default for Review {
    fn default() -> Self {
        let (threshold, exclude, rules, ignore) = Default::default();
        Self { threshold, exclude, rules, ignore, timeout: Span::seconds(20) }
    }
}

impl Review {
    /// Whether the settings leave out what a rule or linter says about a path.
    pub fn turns_off(&self, id: &str, path: &str) -> bool {
        self.rules.get(id) == Some(&Level::Off)
            || self.exclude.matches(path)
            || self.ignore.get(id).is_some_and(|paths| paths.matches(path))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Off,
    Warn,
    Block,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Warn => "warn",
            Self::Block => "block",
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UserRule {
    /// The name for `jarvis:allow`, `SKIP` and `[review.rules]`. "custom" unless set.
    #[serde(default = "custom", alias = "name")]
    pub id: String,
    /// A regular expression that no added line may match.
    #[schemars(with = "String")]
    pub pattern: Pattern,
    /// What the finding says.
    pub message: String,
    /// The files that it applies to. All of them unless set.
    #[serde(default)]
    pub paths: Globs,
    /// low, medium (the default) or high.
    #[serde(default)]
    pub severity: Severity,
    /// Whether a match blocks the commit.
    #[serde(default)]
    pub block: bool,
}

fn custom() -> String {
    "custom".to_owned()
}

/// A regular expression, checked when the config is read.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub struct Pattern(pub Regex);

impl TryFrom<String> for Pattern {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        Regex::new(&source).map(Self).map_err(|error| {
            let error = error.to_string();
            let cause = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
            format!("\"{source}\" is not a regular expression: {cause}")
        })
    }
}

impl From<Pattern> for String {
    fn from(pattern: Pattern) -> Self {
        pattern.0.as_str().to_owned()
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Linter {
    /// A shell command. It runs in a copy of the content under review, with the changed files that
    /// `paths` matches as `"$@"`. Without it, the linter is the preset of its name.
    #[serde(default)]
    pub run: String,
    /// The preset that supplies the keys that are not set, for a linter that has another name.
    pub preset: Option<String>,
    /// Options for a preset's `run` and `fix`, in place of its default ones.
    pub args: Option<String>,
    /// commit (the default) runs it before each commit; background, after it. Other reviews run both.
    #[serde(default)]
    pub when: When,
    /// A shell command that rewrites the files in `"$@"`, for `jarvis fix`.
    pub fix: Option<String>,
    /// Whether `fix` changes only the layout. Formatters run last, and under `[commit] fix`. Unless
    /// set, a linter of your own that has a `fix` counts as one.
    pub formatter: Option<bool>,
    /// The folder to run it in. `"$@"` is named from there, and `paths` from the top of the repository.
    #[serde(default)]
    pub dir: Subfolder,
    /// It runs only when one of these files changed. Any file in `dir` unless set.
    #[serde(default)]
    pub paths: Globs,
    /// Files that it is not run for, although `paths` matches them.
    #[serde(default)]
    pub exclude: Globs,
    /// new (the default) reports what the base did not have, in any file; lines, what is on changed lines.
    #[serde(default)]
    pub scope: LinterScope,
    /// The severity of its findings. Unless set, SARIF's level decides, or else it is medium.
    pub severity: Option<Severity>,
    /// Whether a finding blocks the commit. So does a linter that cannot run or times out.
    #[serde(default)]
    pub block: bool,
    /// How long one run may take. One minute unless set, or ten in the background.
    pub timeout: Option<Span>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LinterScope {
    #[default]
    New,
    Lines,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum When {
    #[default]
    Commit,
    Background,
}

/// The ways in which a line of `sh` uses its arguments.
static ARGUMENTS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)\$\{?[@*#1-9]|\bfor +\w+ *(?:;|\n| do\b)").expect("a fixed pattern is valid")
});

impl Linter {
    /// Whether a change to this file calls for it. Outside `dir`, a pattern must name its place.
    pub fn covers(&self, path: &str) -> bool {
        let names_folder = |pattern: &String| {
            let folder = pattern.trim_start_matches("./").trim_start_matches('/');
            let folder = folder.split_once('/').map_or(folder, |(first, _)| first);
            Path::new(path).starts_with(folder)
        };
        self.paths.admits(path)
            && !self.exclude.matches(path)
            && (Path::new(path).starts_with(self.dir.as_str())
                || self.paths.patterns().iter().any(names_folder))
    }

    /// Whether `fix` may mend what a diagnostic says.
    pub fn may_fix(&self, message: &str) -> bool {
        let preset = self.preset.as_deref().and_then(presets::named);
        let mark = preset.and_then(|it| it.fixable_mark.as_deref());
        self.fix.is_some() && mark.is_none_or(|mark| message.contains(mark))
    }

    /// Whether it is said to be a formatter, and not only taken for one.
    pub fn is_known_formatter(&self) -> bool {
        self.formatter == Some(true)
    }

    pub fn may_be_formatter(&self) -> bool {
        self.formatter.unwrap_or(self.fix.is_some() && self.preset.is_none())
    }

    pub fn is_background(&self) -> bool {
        self.when == When::Background
    }

    pub fn time_limit(&self) -> Span {
        self.timeout.unwrap_or(Span::minutes(if self.is_background() { 10 } else { 1 }))
    }

    /// Whether it is given files, as opposed to checking the whole project.
    pub fn takes_files(&self) -> bool {
        ARGUMENTS.is_match(&self.run)
    }
}
