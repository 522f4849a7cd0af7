//! `[gates.NAME]`, `[[merge]]` and `[checkout]`.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use globset::Glob;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::list::Patterns;
use super::{Globs, Subfolder};
use crate::clock::Span;
use crate::text::shell_quote;

/// For a gate, a setup command or a deploy step that names no limit of its own.
pub const DEFAULT_TIMEOUT: Span = Span::minutes(10);

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    /// The shell command. Exit 0 is a pass.
    pub run: Command,
    /// The folder that it runs in. The top of the repository by default.
    pub dir: Option<Subfolder>,
    /// How long it may take. 10m by default.
    pub timeout: Option<Span>,
    /// Run it only when one of these paths changed.
    #[serde(default)]
    pub paths: Globs,
    /// Gates that must pass before this one starts.
    #[serde(default)]
    pub needs: Vec<String>,
    /// Report a failure without blocking anything.
    #[serde(default)]
    pub warn: bool,
    /// Only warn until it has passed once in this clone. `init` sets this.
    #[serde(default)]
    pub guessed: bool,
    /// Set to false to run in the work tree instead of the checkout.
    pub isolate: Option<bool>,
    /// Fail if it changes a tracked file. `init` sets this.
    #[serde(default)]
    pub frozen: bool,
}

impl Gate {
    /// The command as it would be typed at the top of the repository.
    pub fn line(&self) -> String {
        match self.dir.as_ref().map(Subfolder::as_str).filter(|dir| !dir.is_empty()) {
            Some(dir) => format!("cd {} || exit; {}", shell_quote(dir), self.run.as_str()),
            None => self.run.as_str().to_owned(),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeRule {
    /// The target branches, as names or globs such as `project/*`.
    pub into: Branches,
    /// 1, 2 or 3. By default 3 for main and master, 2 for `project/*` and 1 for any other.
    pub tier: Option<Tier>,
    /// The gates to run. By default all of them on tier 3, and none on tiers 1 and 2.
    pub gates: Option<Vec<String>>,
    /// The project notes whose frontmatter adds tests on tiers 1 and 2. `P*.md` by default.
    pub notes: Option<Globs>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checkout {
    /// Commands that install dependencies, run in order whenever a lockfile has changed.
    pub setup: Vec<Command>,
    /// The files whose change reruns `setup`. By default the usual lockfiles and manifests.
    pub lockfiles: Option<Globs>,
    /// Ignored files or folders of the work tree to link into the checkout, such as `.env`.
    pub link: Vec<InnerPath>,
    /// Variables for setup commands and gates.
    pub env: BTreeMap<String, String>,
    /// How long each setup command may take. 10m by default.
    pub timeout: Option<Span>,
}

/// A line for `sh -c`. An empty one would pass without checking anything.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct Command(String);

impl Command {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Command {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        if line.trim().is_empty() { Err("the command is empty") } else { Ok(Self(line)) }
    }
}

/// A path below the top of the work tree.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct InnerPath(String);

impl InnerPath {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for InnerPath {
    type Error = String;

    fn try_from(typed: String) -> Result<Self, String> {
        let path = typed.trim_start_matches("./").trim_end_matches('/');
        let plain = |part| matches!(part, Component::Normal(name) if name != ".git");
        if path.is_empty() || !Path::new(path).components().all(plain) {
            return Err(format!("\"{typed}\" is not a path inside the work tree"));
        }
        Ok(Self(path.to_owned()))
    }
}

/// How much a target branch asks of what arrives on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "u8", into = "u8")]
#[schemars(inline)]
pub enum Tier {
    Branch = 1,
    Project = 2,
    Full = 3,
}

impl Tier {
    pub fn usual_for(branch: &str) -> Self {
        match branch {
            "main" | "master" => Self::Full,
            _ if branch.starts_with("project/") => Self::Project,
            _ => Self::Branch,
        }
    }
}

impl TryFrom<u8> for Tier {
    type Error = String;

    fn try_from(number: u8) -> Result<Self, String> {
        let tiers = [Self::Branch, Self::Project, Self::Full];
        let tier = tiers.into_iter().find(|tier| u8::from(*tier) == number);
        tier.ok_or_else(|| format!("there is no tier {number}: the tiers are 1, 2 and 3"))
    }
}

impl From<Tier> for u8 {
    fn from(tier: Tier) -> Self {
        tier as Self
    }
}

/// Branch names or globs. Unlike in a path, `*` also matches a slash.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Patterns")]
#[schemars(inline, description = "")]
pub struct Branches(Vec<String>);

impl Branches {
    pub fn matches(&self, branch: &str) -> bool {
        let is_glob = |pattern: &str| pattern.contains(['*', '?', '[', '{']);
        let fits =
            |pattern| Glob::new(pattern).is_ok_and(|it| it.compile_matcher().is_match(branch));
        self.0.iter().any(|pattern| pattern == branch || (is_glob(pattern) && fits(pattern)))
    }

    pub fn first(&self) -> Option<&str> {
        self.0.first().map(String::as_str)
    }
}

impl TryFrom<Patterns> for Branches {
    type Error = String;

    fn try_from(Patterns(patterns): Patterns) -> Result<Self, String> {
        for pattern in &patterns {
            Glob::new(pattern)
                .map_err(|it| format!("\"{pattern}\" is not a glob: {}", it.kind()))?;
        }
        Ok(Self(patterns))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_pattern_matches_the_whole_name() {
        let matches = |pattern: &str, name| Branches(vec![pattern.into()]).matches(name);
        assert!(matches("project/*", "project/shop/api") && matches("*", "fix/typo"));
        assert!(!matches("main", "topic/main") && !matches("main", "main/old"));
    }

    #[test]
    fn a_link_stays_inside_the_work_tree() {
        assert_eq!(InnerPath::try_from("./data/".to_owned()).unwrap().as_str(), "data");
        for outside in ["../x", "/etc", "a/../../b", ".git/config", ".", ""] {
            assert!(InnerPath::try_from(outside.to_owned()).is_err(), "{outside}");
        }
    }
}
