//! One file of CI configuration, and a fault in it.

use std::any::Any;
use std::sync::Arc;

use super::super::data::{Format, Node};
use super::recipes;
use crate::indexed::Indexed;
use crate::paths;
use crate::words::listed;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum System {
    /// A GitHub Actions workflow, or one for Gitea or Forgejo.
    Workflow,
    /// The `action.yml` of a GitHub action.
    Action,
    GitLab,
    Circle,
    /// Only its scripts and versions are read.
    Other,
    Dockerfile,
    /// The scripts of a `package.json`.
    Package,
}

pub struct Pipeline<'a> {
    pub system: System,
    pub path: &'a str,
    pub text: Indexed<'a>,
    pub root: Node,
}

pub struct Fault {
    pub line: usize,
    /// Names no line, since it is also what tells a new fault from an old one.
    pub message: String,
    /// The file where the remedy may lie.
    pub other: Option<String>,
}

pub fn fault(line: usize, message: impl Into<String>) -> Fault {
    Fault { line, message: message.into(), other: None }
}

pub const WORKFLOW_FOLDERS: [&str; 3] =
    [".github/workflows", ".gitea/workflows", ".forgejo/workflows"];
pub const SINGLE_FILES: &str = ".gitlab-ci.yml .circleci/config.yml .travis.yml .drone.yml \
    .woodpecker.yml .woodpecker.yaml .cirrus.yml azure-pipelines.yml bitbucket-pipelines.yml \
    appveyor.yml .appveyor.yml";

impl System {
    fn of(path: &str) -> Option<Self> {
        Some(match paths::name(path) {
            _ if paths::is_fixture(path) => return None,
            "package.json" => Self::Package,
            name if name.split('.').any(|it| it == "Dockerfile") => Self::Dockerfile,
            _ if !matches!(paths::extension(path), "yml" | "yaml") => return None,
            _ if WORKFLOW_FOLDERS.contains(&paths::folder(path)) => Self::Workflow,
            "action.yml" | "action.yaml" if !paths::is_test(path) => Self::Action,
            _ if path == ".gitlab-ci.yml" => Self::GitLab,
            _ if path == ".circleci/config.yml" => Self::Circle,
            _ if listed(SINGLE_FILES, path) => Self::Other,
            _ if listed(".woodpecker .gitlab/ci", paths::folder(path)) => Self::Other,
            _ => return None,
        })
    }
}

impl<'a> Pipeline<'a> {
    /// `None` for any other file, and for one that does not parse.
    pub fn of(path: &'a str, text: &'a str) -> Option<Self> {
        let system = System::of(path)?;
        let root = match system {
            System::Dockerfile => recipes::of_dockerfile(text),
            System::Package => recipes::of_package(text)?,
            _ => Format::Yaml.parse(text).ok()?,
        };
        (system != System::Action || root.get("runs").is_some()).then_some(())?;
        Some(Self { system, path, text: Indexed::new(text), root })
    }

    pub fn is_github(&self) -> bool {
        matches!(self.system, System::Workflow | System::Action)
    }

    /// What holds GitHub's `steps`: the jobs of a workflow, or the `runs` of an action.
    pub fn jobs(&self) -> impl Iterator<Item = &Node> {
        self.root["jobs"].children().chain(self.root.get("runs")).filter(|it| is_map(it))
    }

    /// The line of a part of a node's text, which may run over many lines.
    pub fn line_of(&self, node: &Node, part: &str) -> usize {
        let first = part.trim().lines().next().unwrap_or_default();
        let below = self.text.line_start(node.line)..self.text.len();
        let found = self.text.starts(below, first).next().filter(|_| !first.is_empty());
        found.map_or(node.line, |at| self.text.line_of(at))
    }

    /// A fact about one of its nodes, worked out once for each place in the code that asks.
    #[track_caller]
    pub fn once<T: Any + Send + Sync>(&self, node: &Node, make: impl FnOnce() -> T) -> Arc<T> {
        self.text.once_for(&format!("{node:p}"), make)
    }

    /// Whether a job may work on files that are not this tree's, at its root.
    pub fn works_elsewhere(&self, job: &Node) -> bool {
        let is_odd = |step: &Node| {
            let with = &step["with"];
            action(step) == "actions/checkout"
                && ["repository", "path"].iter().any(|it| with.get(it).is_some())
                || with["ref"].text().is_some_and(|it| !it.contains("${{"))
                || ["git clone", "git checkout", "git switch", "tar x", "tar -x"]
                    .iter()
                    .any(|it| step["run"].text().is_some_and(|run| run.contains(it)))
        };
        let steps = job["steps"].items();
        self.system == System::Action
            || self.root["on"].get("workflow_call").is_some()
            || steps.iter().any(is_odd)
            || !steps.iter().any(|step| action(step) == "actions/checkout")
    }
}

/// False also for an alias, which is not followed.
pub fn is_map(node: &Node) -> bool {
    node.entries().next().is_some()
}

/// What a step `uses`, without the version.
pub fn action(step: &Node) -> &str {
    step["uses"].text().and_then(|it| it.split('@').next()).unwrap_or_default()
}

/// A scalar, or the scalars of a list.
pub fn scalars(node: &Node) -> impl Iterator<Item = &Node> {
    node.items().iter().chain([node]).filter(|it| it.text().is_some_and(|it| !it.is_empty()))
}

/// Every entry at any depth, in the order of the text.
pub fn all_entries(node: &Node) -> Vec<(&str, &Node)> {
    let own = node.entries().flat_map(|it| std::iter::once(it).chain(all_entries(it.1)));
    own.chain(node.items().iter().flat_map(all_entries)).collect()
}

/// The known name that is at most two typing mistakes away.
pub fn resembled<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let distances = known.into_iter().map(|it| (strsim::damerau_levenshtein(it, name), it));
    distances.filter(|(far, _)| *far <= 2 && far * 3 <= name.len()).min().map(|(_, it)| it)
}
