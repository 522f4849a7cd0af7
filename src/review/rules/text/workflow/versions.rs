//! The language versions that CI sets up, against the oldest that the project says it supports.

use std::collections::HashMap;

use anyhow::Result;

use super::super::data::Node;
use super::pipeline::{
    Fault, Pipeline, SINGLE_FILES, System, WORKFLOW_FOLDERS, all_entries, fault, scalars,
};
use crate::paths;
use crate::review::change::Change;
use crate::review::rules::Hit;
use crate::words::listed;

struct Tool {
    name: &'static str,
    /// The keys that choose its version.
    keys: &'static str,
    /// Its official container image.
    image: &'static str,
    /// A file at the root, and how its line with the oldest version starts.
    minimums: &'static [(&'static str, &'static str)],
    /// The commands that build or install the project, and so need that version.
    commands: &'static [&'static str],
}

const TOOLS: [Tool; 8] = [
    Tool {
        name: ".NET",
        keys: "dotnet-version",
        image: "mcr.microsoft.com/dotnet/sdk",
        minimums: &[("Directory.Build.props", "<TargetFramework>")],
        commands: &["dotnet "],
    },
    Tool {
        name: "Python",
        keys: "python-version python",
        image: "python",
        minimums: &[
            ("pyproject.toml", "requires-python"),
            ("pyproject.toml", "python ="),
            ("setup.cfg", "python_requires"),
            ("setup.py", "python_requires"),
        ],
        commands: &[
            "install .",
            "install -e",
            "poetry install",
            "uv sync",
            "uv run",
            "tox",
            "pytest",
        ],
    },
    Tool {
        name: "Node.js",
        keys: "node-version node node_js",
        image: "node",
        minimums: &[("package.json", "\"node\":")],
        commands: &["npm ci", "npm i", "npm test", "npm run", "yarn", "pnpm"],
    },
    Tool {
        name: "Go",
        keys: "go-version go",
        image: "golang",
        minimums: &[("go.mod", "go ")],
        commands: &["go ", "make", "goreleaser"],
    },
    Tool {
        name: "Rust",
        keys: "toolchain rust",
        image: "rust",
        minimums: &[("Cargo.toml", "rust-version")],
        commands: &["cargo"],
    },
    Tool {
        name: "PHP",
        keys: "php-version php-versions php",
        image: "php",
        minimums: &[("composer.json", "\"php\":")],
        commands: &["composer"],
    },
    Tool {
        name: "Ruby",
        keys: "ruby-version ruby rvm",
        image: "ruby",
        minimums: &[("Gemfile", "ruby ")],
        commands: &["bundle"],
    },
    Tool {
        name: "Java",
        keys: "java-version java",
        image: "eclipse-temurin",
        minimums: &[
            ("pom.xml", "<maven.compiler.release>"),
            ("pom.xml", "<maven.compiler.target>"),
            ("pom.xml", "<java.version>"),
            ("build.gradle", "sourceCompatibility"),
            ("build.gradle.kts", "sourceCompatibility"),
        ],
        commands: &["mvn", "gradle"],
    },
];

/// The files that hold nothing but the version which the project is developed with.
const PINS: [(&str, &str); 4] = [
    ("Node.js", ".nvmrc"),
    ("Node.js", ".node-version"),
    ("Python", ".python-version"),
    ("Ruby", ".ruby-version"),
];

/// A version that a job chooses.
struct Choice<'a> {
    tool: &'static Tool,
    line: usize,
    version: &'a str,
    is_for_the_project: bool,
    /// Whether it is the job's only version, and not one of a matrix.
    is_alone: bool,
}

pub fn faults(change: &Change, pipeline: &Pipeline) -> Result<Vec<Fault>> {
    let mut found = Vec::new();
    for choice in choices(pipeline) {
        let Choice { tool, line, version, .. } = choice;
        if loses_its_zero(pipeline, &choice) {
            let read = version.trim_end_matches('0');
            found.push(fault(line, format!("Without quotes, YAML reads {version} as {read}.")));
        } else if choice.is_for_the_project {
            let pins = PINS.iter().filter(|it| choice.is_alone && it.0 == tool.name);
            for (file, start) in tool.minimums.iter().copied().chain(pins.map(|it| (it.1, ""))) {
                let least = change.once(&format!("{file} {start}"), || {
                    Ok(change.text(file)?.and_then(|text| minimum(&text, start)))
                })?;
                found.extend(least.iter().filter_map(|(_, least)| too_old(&choice, file, least)));
            }
        }
    }
    Ok(found)
}

/// The versions in untouched CI files that a raised minimum has made too old.
pub fn left_behind(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for (tool, (path, start)) in
        TOOLS.iter().flat_map(|it| it.minimums.iter().map(move |at| (it, at)))
    {
        let Some(file) = change.file(path).filter(|it| it.old.is_some()) else { continue };
        let Some((line, least)) = minimum(file.new_text(), start).filter(|it| file.adds(it.0))
        else {
            continue;
        };
        let was = minimum(file.old_text(), start).map(|it| it.1).unwrap_or_default();
        for name in ci_files(change)? {
            let text = change.text(&name)?.unwrap_or_default();
            let Some(pipeline) = Pipeline::of(&name, &text) else { continue };
            let is_new = |line| change.file(&name).is_some_and(|it| it.adds(line));
            let choices = choices(&pipeline).into_iter().filter(|it| {
                it.tool.name == tool.name
                    && it.is_for_the_project
                    && !is_new(it.line)
                    && too_old(it, path, &was).is_none()
            });
            let first = choices.filter_map(|it| too_old(&it, path, &least)).take(1);
            hits.extend(first.map(|it| {
                Hit::at(&name, it.line, &it.message).about(it.message).see(path, Some(line))
            }));
        }
    }
    Ok(hits)
}

fn ci_files(change: &Change) -> Result<Vec<String>> {
    let mut files: Vec<String> =
        SINGLE_FILES.split_whitespace().chain(["Dockerfile"]).map(str::to_owned).collect();
    for folder in WORKFLOW_FOLDERS {
        files.extend(change.listing.folder(folder)?.keys().map(|name| paths::child(folder, name)));
    }
    Ok(files)
}

fn choices<'a>(pipeline: &'a Pipeline) -> Vec<Choice<'a>> {
    let jobs: Vec<&Node> =
        if pipeline.is_github() { pipeline.jobs().collect() } else { vec![&pipeline.root] };
    let mut found = Vec::new();
    for job in jobs {
        let entries = all_entries(job);
        let texts = || entries.iter().flat_map(|it| scalars(it.1)).filter_map(Node::text);
        let is_elsewhere = pipeline.is_github() && pipeline.works_elsewhere(job);
        let is_at_root = !is_elsewhere
            && entries.iter().all(|(key, _)| !listed("working-directory exclude", key))
            && !(pipeline.system == System::Dockerfile
                && (pipeline.path.matches('/').count()
                    > usize::from(pipeline.path.starts_with("docker/"))));
        let (mut builds, mut counts) = (HashMap::new(), HashMap::new());
        for (tool, (key, value)) in
            TOOLS.iter().flat_map(|tool| entries.iter().map(move |it| (tool, it)))
        {
            for node in
                scalars(value).filter(|_| listed(tool.keys, key) || listed("image container", key))
            {
                let text = node.text().unwrap_or_default();
                let tag = || text.strip_prefix(tool.image)?.strip_prefix(':')?.split('-').next();
                let Some(version) = listed(tool.keys, key).then_some(text).or_else(tag) else {
                    continue;
                };
                let is_for_the_project = is_at_root
                    && *builds.entry(tool.name).or_insert_with(|| {
                        texts().any(|it| tool.commands.iter().any(|command| it.contains(command)))
                    });
                // Several SDKs are set up side by side, and the newest builds.
                let is_one_of_several = tool.name == ".NET"
                    && (version.trim().contains('\n')
                        || *counts
                            .entry(*key)
                            .or_insert_with(|| entries.iter().filter(|it| it.0 == *key).count())
                            > 1);
                let is_for_the_project = is_for_the_project && !is_one_of_several;
                let is_alone = value.items().is_empty() && job.get("strategy").is_none();
                found.push(Choice { tool, line: node.line, version, is_for_the_project, is_alone });
            }
        }
    }
    found
}

/// `3.10` is the number 3.1, while `8.0` and 8 mean the same to those who set up tools.
fn loses_its_zero(pipeline: &Pipeline, choice: &Choice) -> bool {
    let is_number = choice.version.split_once('.').is_some_and(|(major, minor)| {
        major.parse::<u8>().is_ok()
            && minor.len() > 1
            && minor.parse::<u8>().is_ok_and(|it| it % 10 == 0)
    });
    let line = pipeline.text.line(choice.line);
    is_number
        && !line.contains(&format!(":{}", choice.version))
        && crate::words::places(line, choice.version)
            .all(|(before, _)| !before.ends_with(['"', '\'']))
}

/// The line and the numbers of the first version on it, unless that is an upper bound.
fn minimum(text: &str, start: &str) -> Option<(usize, Vec<u32>)> {
    let mut lines = (1..).zip(text.lines());
    let (line, rest) = lines.find_map(|(line, it)| {
        // JSON may have several keys on a line.
        let within = || Some(it.split_once(start).filter(|_| start.starts_with('"'))?.1);
        Some((line, it.trim_start().strip_prefix(start).or_else(within)?))
    })?;
    let rest = if start.starts_with('"') { rest.split([',', '}']).next()? } else { rest };
    let (before, version) = rest.split_at(rest.find(|c: char| c.is_ascii_digit())?);
    (!before.contains(['<', '!', '$'])).then(|| (line, numbers(&version.replace('_', "."))))
}

fn numbers(version: &str) -> Vec<u32> {
    let plain = version.split(|c: char| !c.is_ascii_digit() && c != '.').next().unwrap_or_default();
    plain.split('.').map_while(|it| it.parse().ok()).collect()
}

fn too_old(choice: &Choice, file: &str, least: &[u32]) -> Option<Fault> {
    let Choice { tool, version, .. } = choice;
    // Java 1.8 is Java 8.
    let skipped = |it: &[u32]| usize::from(tool.name == "Java" && it.first() == Some(&1));
    let chosen = numbers(version);
    let (chosen, least) = (&chosen[skipped(&chosen)..], &least[skipped(least)..]);
    // A version with fewer parts stands for the newest of its kind.
    let shared = chosen.len().min(least.len());
    // From 1.21 on, Go fetches the toolchain that go.mod asks for.
    let upgrades = tool.name == "Go" && chosen >= &[1, 21][..];
    (chosen[..shared] < least[..shared] && !upgrades).then(|| {
        let least: Vec<String> = least.iter().map(u32::to_string).collect();
        let (name, least) = (tool.name, least.join("."));
        fault(
            choice.line,
            format!("This sets up {name} {version}, and {file} asks for {least} or later."),
        )
    })
}
