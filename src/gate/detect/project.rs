//! The checks that are usual with a project's tools, and with those of the projects inside it.

use std::collections::BTreeSet;
use std::path::Path;

use super::top::{Layout, Top, is_within, label};
use super::usual::{Purpose, Usual};
use super::{fixing, make, node, python};
use crate::paths;
use crate::text::shell_quote;

const GRADLE: [&str; 4] =
    ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const LOCKFILES: [&str; 7] = [
    "uv.lock",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
    "package-lock.json",
    "npm-shrinkwrap.json",
];

#[derive(Clone, Debug)]
pub struct Check {
    /// Unique in the repository: `tests`, `tests-npm` for a second tool's, `api-tests` in a folder.
    pub name: String,
    pub purpose: Purpose,
    pub run: String,
    /// Empty for the top.
    pub dir: String,
    /// What a nested project's check rests on.
    pub paths: Vec<String>,
}

impl Check {
    /// Its command, with its folder.
    pub fn line(&self) -> String {
        if self.dir.is_empty() {
            self.run.clone()
        } else {
            format!("{} (in {})", self.run, self.dir)
        }
    }
}

#[derive(Debug, Default)]
pub struct Project {
    pub tools: Vec<String>,
    pub checks: Vec<Check>,
    /// What a fresh checkout needs before the checks can run.
    pub setup: Vec<String>,
}

impl Project {
    /// The project at the top of a work tree, without those in its folders.
    pub fn at(root: &Path) -> Self {
        let mut project = Self::default();
        project.add(Top { root, dir: "" }, "", &|_| false);
        project
    }

    /// All the projects of a work tree. `lints_with` says whether a linter needs one's dependencies.
    pub(super) fn whole(layout: &Layout<'_>, lints_with: &dyn Fn(Top<'_>, &str) -> bool) -> Self {
        let (mut project, dirs) = (Self::default(), layout.projects());
        for dir in dirs {
            let (top, known) = (layout.top(dir), project.checks.len());
            let prefix = if dir.is_empty() { String::new() } else { label(dir, dirs) + "-" };
            project.add(top, &prefix, &|tool| lints_with(top, tool));
            for check in project.checks[known..].iter_mut().filter(|_| !dir.is_empty()) {
                check.paths.splice(0..0, folders_needed(layout, dir));
            }
        }
        project
    }

    fn add(&mut self, top: Top<'_>, prefix: &str, is_needed: &dyn Fn(&str) -> bool) {
        let tools = [cargo(top), node::detect(top), python::detect(top)];
        let mut all: Vec<Usual> = tools.into_iter().flatten().collect();
        if top.has("go.mod") {
            let checks = [(Purpose::Tests, "go test ./..."), (Purpose::Lint, "go vet ./...")];
            all.push(Usual::new("Go", checks.map(|(purpose, run)| (purpose, run.to_owned()))));
        }
        all.extend(on_the_jvm(top));
        let made = make::file(top).map(|makefile| from_make(&makefile, &all));
        for Usual { tool, checks, setup, setup_dir } in all.into_iter().chain(made) {
            // The tests at the top of a workspace are taken to run those of its members.
            let tests_it = |it: &Check| {
                it.dir == setup_dir
                    && it.purpose == Purpose::Tests
                    && it.run.contains(program(&tool))
            };
            let is_member = !setup.is_empty() && setup_dir != top.dir;
            let checks =
                if is_member && self.checks.iter().any(tests_it) { Vec::new() } else { checks };
            if !checks.is_empty() || is_needed(&tool) {
                self.install(&setup, &setup_dir);
            }
            let workspace = Top { dir: &setup_dir, ..top };
            let shared = LOCKFILES.iter().filter(|it| is_member && workspace.has(it));
            let shared = shared.filter(|it| (**it == "uv.lock") == (tool == "uv"));
            let paths: Vec<String> =
                shared.map(|it| format!("/{}", paths::child(&setup_dir, it))).collect();
            for (purpose, run) in checks {
                let mut name = format!("{prefix}{}", purpose.name());
                if self.checks.iter().any(|it| it.name == name) {
                    name = format!("{name}-{}", tool.to_lowercase());
                }
                let (dir, paths) = (top.dir.to_owned(), paths.clone());
                self.checks.push(Check { name, purpose, run, dir, paths });
            }
            if !self.tools.contains(&tool) {
                self.tools.push(tool);
            }
        }
    }

    fn install(&mut self, commands: &[String], dir: &str) {
        for command in commands {
            let line = match dir {
                "" => command.clone(),
                _ => format!("cd {} && {command}", shell_quote(dir)),
            };
            if !self.setup.contains(&line) {
                self.setup.push(line);
            }
        }
    }
}

/// A word that the command of a tool's tests holds.
fn program(tool: &str) -> &str {
    if tool == "uv" { "pytest" } else { tool }
}

fn cargo(top: Top<'_>) -> Option<Usual> {
    let is_own = top.has("Cargo.toml")
        && (top.above_with("Cargo.toml").is_none()
            || top.data("Cargo.toml")["workspace"].is_object());
    is_own.then(|| Usual::new("Cargo", [(Purpose::Tests, "cargo test --workspace".into())]))
}

fn on_the_jvm(top: Top<'_>) -> Vec<Usual> {
    let is_own = |names: &[&str]| {
        names.iter().any(|it| top.has(it)) && names.iter().all(|it| top.above_with(it).is_none())
    };
    let tests = |tool: &str, wrapper: &str, arguments: &str| {
        let program = if top.has(wrapper) {
            wrapper.to_owned()
        } else {
            wrapper[2..].trim_end_matches('w').into()
        };
        Usual::new(tool, [(Purpose::Tests, format!("{program} {arguments}"))])
    };
    let maven = is_own(&["pom.xml"]).then(|| tests("Maven", "./mvnw", "-B test"));
    let gradle = is_own(&GRADLE).then(|| tests("Gradle", "./gradlew", "--no-daemon test"));
    maven.into_iter().chain(gradle).collect()
}

/// Beside another tool a Makefile mostly wraps it, so it only fills the gaps.
fn from_make(makefile: &str, others: &[Usual]) -> Usual {
    let covered: Vec<Purpose> = others.iter().flat_map(|it| &it.checks).map(|it| it.0).collect();
    let mut targets = make::targets(makefile);
    targets.retain(|target| !fixing::rewrites(target, |name| make::body(makefile, name)));
    let wanted = [
        (Purpose::Tests, &["test", "tests", "check"][..]),
        (Purpose::Lint, &["lint", "lint-check"]),
    ];
    let mut checks: Vec<(Purpose, String)> = wanted
        .into_iter()
        .filter(|(purpose, _)| !covered.contains(purpose))
        .filter_map(|(purpose, names)| {
            Some((purpose, format!("make {}", names.iter().find(|it| targets.contains(it))?)))
        })
        .collect();
    // The default target could be anything, such as `deploy`, so only these two are trusted.
    let build = ["all", "build"].into_iter().find(|it| targets.contains(it));
    if checks.is_empty() && covered.is_empty() {
        checks.extend(build.map(|target| (Purpose::Build, format!("make {target}"))));
    }
    Usual::new("Make", checks)
}

/// A project's folder, and those of the others that its manifests name, directly or not.
fn folders_needed(layout: &Layout<'_>, dir: &str) -> Vec<String> {
    let (mut pending, mut needed) = (vec![dir], BTreeSet::new());
    while let Some(dir) = pending.pop() {
        if !needed.insert(dir) {
            continue;
        }
        let files = ["package.json", "pyproject.toml", "requirements.txt", "go.mod", "Cargo.toml"];
        let manifests = files.map(|file| (file, layout.top(dir).text(file)));
        let is_named = |other: &&String| {
            let leads_there = |word: &str| {
                word.starts_with("..") && paths::join(dir, word).as_ref() == Some(*other)
            };
            manifests.iter().any(|(file, text)| {
                // A Python package may have the name of an unrelated one for Node.
                let name = layout.top(other).package_name(file).filter(|_| !is_within(dir, other));
                let mut words = text.split(|c: char| c.is_whitespace() || "\"'<>=[:".contains(c));
                words.any(|word| leads_there(word) || name.as_deref() == Some(word))
            })
        };
        pending.extend(layout.projects().iter().filter(is_named).map(String::as_str));
    }
    let glob = |it: &str| {
        if it.is_empty() { "*".to_owned() } else { format!("{}/**", globset::escape(it)) }
    };
    needed.into_iter().map(glob).collect()
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The setup commands and then the checks.
    pub fn commands(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        let project = Project::at(folder.path());
        project.setup.into_iter().chain(project.checks.into_iter().map(|it| it.run)).collect()
    }

    #[test]
    fn each_tool_gets_its_usual_checks() {
        assert!(commands(&[]).is_empty());
        assert_eq!(commands(&[("pom.xml", ""), ("mvnw", "")]), ["./mvnw -B test"]);
        assert_eq!(commands(&[("build.gradle.kts", "")]), ["gradle --no-daemon test"]);
        assert_eq!(
            commands(&[("Cargo.toml", ""), ("go.mod", "")]),
            ["cargo test --workspace", "go test ./...", "go vet ./..."]
        );
    }

    #[test]
    fn a_makefile_fills_gaps_with_targets_that_exist() {
        assert_eq!(commands(&[("Makefile", "test := 1\r\nall check: x\r\n")]), ["make check"]);
        assert_eq!(commands(&[("Makefile", "deploy:\n\ttest: x\nall:\n")]), ["make all"]);
        assert_eq!(
            commands(&[("Makefile", "test:\nlint:\n"), ("Cargo.toml", "")]),
            ["cargo test --workspace", "make lint"]
        );
    }
}
