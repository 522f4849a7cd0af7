//! Guessing a project's gates from the tools that it uses.

mod fixing;
mod node;
mod python;

use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use toml::Value;

use crate::context::Context;
use crate::text;

#[derive(Debug, Default)]
pub struct Starter {
    /// The tools that were found, such as `Cargo` or `pnpm`.
    pub tools: Vec<String>,
    /// Commented `[gates]`, `[[merge]]`, `[checkout]` and `[redeploy]` sections for a new `jarvis.toml`.
    pub sections: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Tests,
    Lint,
    Types,
    Build,
}

impl Purpose {
    fn name(self) -> &'static str {
        match self {
            Self::Tests => "tests",
            Self::Lint => "lint",
            Self::Types => "types",
            Self::Build => "build",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    /// Unique in the project: `tests`, or `tests-npm` for a second tool's.
    pub name: String,
    pub purpose: Purpose,
    pub run: String,
}

/// The tools at the top of a work tree, and the checks that are usual with them.
#[derive(Debug, Default)]
pub struct Project {
    pub tools: Vec<String>,
    pub checks: Vec<Check>,
    /// What a fresh checkout needs before the checks can run.
    pub setup: Vec<String>,
}

impl Project {
    pub fn at(root: &Path) -> Self {
        let (mut project, top) = (Self::default(), Top(root));
        if top.has("Cargo.toml") {
            project.add("Cargo", [(Purpose::Tests, "cargo test --workspace".into())]);
        }
        node::detect(top, &mut project);
        python::detect(top, &mut project);
        if top.has("go.mod") {
            project.add(
                "Go",
                [(Purpose::Tests, "go test ./...".into()), (Purpose::Lint, "go vet ./...".into())],
            );
        }
        let wrapped = |wrapper, bare| if top.has(wrapper) { wrapper } else { bare };
        if top.has("pom.xml") {
            project
                .add("Maven", [(Purpose::Tests, format!("{} -B test", wrapped("./mvnw", "mvn")))]);
        }
        let gradle = ["build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
        if gradle.iter().any(|name| top.has(name)) {
            let run = format!("{} --no-daemon test", wrapped("./gradlew", "gradle"));
            project.add("Gradle", [(Purpose::Tests, run)]);
        }
        if let Some(name) = ["GNUmakefile", "makefile", "Makefile"].iter().find(|it| top.has(it)) {
            project.add_make(&top.text(name));
        }
        project
    }

    fn add(&mut self, tool: &str, checks: impl IntoIterator<Item = (Purpose, String)>) {
        self.tools.push(tool.to_owned());
        for (purpose, run) in checks {
            let suffix = if self.covers(purpose) {
                format!("-{}", tool.to_lowercase())
            } else {
                String::new()
            };
            self.checks.push(Check { name: format!("{}{suffix}", purpose.name()), purpose, run });
        }
    }

    fn covers(&self, purpose: Purpose) -> bool {
        self.checks.iter().any(|check| check.purpose == purpose)
    }

    /// Beside another tool a Makefile mostly wraps it, so it only fills the gaps.
    fn add_make(&mut self, makefile: &str) {
        let mut targets = make_targets(makefile);
        targets.retain(|target| !fixing::rewrites(target, |name| make_body(makefile, name)));
        let wanted = [
            (Purpose::Tests, &["test", "tests", "check"][..]),
            (Purpose::Lint, &["lint", "lint-check"]),
        ];
        let mut checks: Vec<(Purpose, String)> = wanted
            .into_iter()
            .filter(|(purpose, _)| !self.covers(*purpose))
            .filter_map(|(purpose, names)| {
                Some((purpose, format!("make {}", names.iter().find(|it| targets.contains(it))?)))
            })
            .collect();
        // The default target could be anything, such as `deploy`, so only these two are trusted.
        let build = ["all", "build"].into_iter().find(|it| targets.contains(it));
        if checks.is_empty() && self.checks.is_empty() {
            checks.extend(build.map(|target| (Purpose::Build, format!("make {target}"))));
        }
        self.add("Make", checks);
    }

    fn sections(&self, default_branch: Option<&str>) -> Result<String> {
        let names = |wanted: fn(&&Check) -> bool| {
            Value::from(self.checks.iter().filter(wanted).map(|it| &*it.name).collect::<Vec<_>>())
        };
        let mut toml = String::new();
        if self.checks.is_empty() {
            toml.push_str("# No checks were recognised. A gate is any command that exits 0 for a good tree.\n");
            toml.push_str("# [gates.tests]\n# run = \"./run-tests\"\n\n");
        } else {
            toml.push_str(
                "# A guessed gate only warns until it has passed once: try `jarvis gate`.\n",
            );
            toml.push_str("# A frozen gate fails if it changes a tracked file.\n");
        }
        for Check { name, run, .. } in &self.checks {
            writeln!(
                toml,
                "[gates.{name}]\nrun = {}\nguessed = true\nfrozen = true\n",
                Value::from(&**run)
            )?;
        }
        if !self.setup.is_empty() {
            toml.push_str(
                "# Gates run in a checkout of their own. Setup reruns when a lockfile changes.\n",
            );
            writeln!(
                toml,
                "[checkout]\nsetup = {}\n# link = [\".env\"]\n",
                Value::from(self.setup.clone())
            )?;
        }
        let tests = names(|check| check.purpose == Purpose::Tests).to_string();
        let default_branch = globset::escape(default_branch.unwrap_or("main"));
        let mut gated = vec!["main", "master"];
        if !gated.contains(&&*default_branch) {
            gated.insert(0, &default_branch);
        }
        let rules = include_str!("starter.toml")
            .replace("@TESTS@", &tests)
            .replace("@GATED@", &Value::from(gated).to_string())
            .replace("@DEPLOYED@", &Value::from(vec![default_branch]).to_string());
        toml.push_str(&rules);
        Ok(toml)
    }
}

pub fn starter(cx: &Context) -> Result<Starter> {
    let project = Project::at(cx.repo.root());
    let sections = project.sections(default_branch(cx)?.as_deref())?;
    Ok(Starter { sections, tools: project.tools })
}

/// The remote's or, where none is known, the one branch that there is.
fn default_branch(cx: &Context) -> Result<Option<String>> {
    match cx.repo.remote_default_branch()? {
        Some(branch) => Ok(Some(branch.name)),
        None if cx.repo.branches()?.len() <= 1 => cx.repo.current_branch(),
        None => Ok(None),
    }
}

/// The top folder of a project.
#[derive(Clone, Copy)]
struct Top<'a>(&'a Path);

impl Top<'_> {
    fn has(self, name: &str) -> bool {
        self.0.join(name).exists()
    }

    /// Empty for a file that is missing or unreadable: a guess can do without it.
    fn text(self, name: &str) -> String {
        text::read_typed(&self.0.join(name)).ok().flatten().unwrap_or_default()
    }
}

fn make_targets(makefile: &str) -> Vec<&str> {
    let rules = makefile.lines().filter(|line| !line.starts_with(['\t', '#']));
    rules
        .filter_map(|line| line.split_once(':'))
        .filter(|(names, rest)| {
            !names.contains('=') && !rest.trim_start_matches(':').starts_with('=')
        })
        .flat_map(|(names, _)| names.split_whitespace())
        .collect()
}

/// A target's recipe with the variables filled in, and the names that it may pass on to.
fn make_body(makefile: &str, target: &str) -> (String, Vec<String>) {
    let makefile = makefile.replace("\\\n", " ");
    let (mut recipe, mut called, mut is_inside) = (String::new(), Vec::new(), false);
    for line in makefile.lines().filter(|it| !it.trim().is_empty() && !it.trim().starts_with('#')) {
        let mut commands = line;
        if !line.starts_with('\t') {
            // Conditionals stand inside a recipe without ending it.
            let Some((_, rest)) = line.split_once(':') else { continue };
            is_inside = make_targets(line).contains(&target);
            let rest = rest.split('#').next().unwrap_or_default();
            let (needed, inline) = rest.split_once(';').unwrap_or((rest, ""));
            called.extend(fixing::words(needed).filter(|_| is_inside).map(str::to_owned));
            commands = inline;
        }
        if is_inside {
            recipe.extend([commands, "\n"]);
        }
    }
    for (name, value) in makefile.lines().filter_map(|line| line.split_once('=')) {
        let name = name.trim_end_matches([':', '?', '+', ' ', '\t']);
        recipe =
            recipe.replace(&format!("$({name})"), value).replace(&format!("${{{name}}}"), value);
    }
    let calls = recipe.lines().filter(|line| line.to_lowercase().contains("make"));
    called.extend(calls.flat_map(fixing::words).map(str::to_owned));
    (recipe, called)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Config, parse_typed};

    /// The setup commands and then the checks, after making sure that they form a valid config.
    pub(super) fn commands(files: &[(&str, &str)]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        for (name, content) in files {
            std::fs::write(folder.path().join(name), content).unwrap();
        }
        let project = Project::at(folder.path());
        let config: Config = parse_typed("jarvis.toml", &project.sections(None).unwrap()).unwrap();
        assert_eq!((config.gates.len(), config.merge.len()), (project.checks.len(), 3));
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

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn a_recipe_or_a_variable_is_never_a_target(name in "[a-z]{1,8}", rest in "[ -~]*") {
            assert!(make_targets(&format!("\t{name}: {rest}\n{name} = {rest}\n{name} := {rest}")).is_empty());
        }
    }
}
