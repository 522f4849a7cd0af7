//! Reading a work tree for what it says of its tools. A guess can do without any one file.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use crate::git::Repo;
use crate::words::places;
use crate::{paths, text, yaml};

/// The files that make a folder a project.
const MANIFESTS: [&str; 9] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "requirements.txt",
    "go.mod",
    "pom.xml",
    "settings.gradle",
    "settings.gradle.kts",
];
/// Folders whose projects are shown or tried, and are not the product.
const SAMPLES: [&str; 17] = [
    "example",
    "examples",
    "sample",
    "samples",
    "demo",
    "demos",
    "template",
    "templates",
    "doc",
    "docs",
    "playground",
    "bench",
    "benches",
    "benchmarks",
    "fuzz",
    "hack",
    "scripts",
];
const DEEPEST: usize = 3;
static NO_FILES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""files"\s*:\s*\[\s*\]"#).expect("a fixed pattern is valid"));
static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#""path"\s*:\s*"(?:\./)?([^"]+)""#).expect("a fixed pattern is valid")
});

/// The top folder of a project.
#[derive(Clone, Copy)]
pub struct Top<'a> {
    pub root: &'a Path,
    /// Named from `root`.
    pub dir: &'a str,
}

impl Top<'_> {
    pub fn path(self) -> PathBuf {
        self.root.join(self.dir)
    }

    pub fn has(self, name: &str) -> bool {
        self.path().join(name).exists()
    }

    /// Empty for a file that is missing or unreadable.
    pub fn text(self, name: &str) -> String {
        let file = Some(self.path().join(name)).filter(|it| it.is_file());
        file.and_then(|it| text::read_typed(&it).ok().flatten()).unwrap_or_default()
    }

    /// TOML, JSON or YAML. A file that is missing is null.
    pub fn parse(self, name: &str) -> Result<Value> {
        let text = self.text(name);
        match paths::extension(name) {
            _ if text.trim().is_empty() => Ok(Value::Null),
            "toml" => toml::from_str(&text).map_err(|it| anyhow::anyhow!("{}", it.message())),
            "json" => Ok(serde_json::from_str(&text)?),
            _ => yaml::to_json(&text),
        }
    }

    pub fn data(self, name: &str) -> Value {
        self.parse(name).unwrap_or_default()
    }

    /// The nearest folder above that has this file.
    pub fn above_with(self, name: &str) -> Option<Self> {
        let mut above = paths::ancestors(self.dir).filter(|_| !self.dir.is_empty());
        above.find_map(|dir| Some(Self { dir, ..self }).filter(|it| it.has(name)))
    }

    /// Whether it installs its dependencies by itself, and is no member of a workspace.
    pub fn has_own_tools(self) -> bool {
        let locks = ["uv.lock", "poetry.lock", "requirements.txt", "package-lock.json"];
        locks.iter().chain(&["pnpm-lock.yaml", "yarn.lock", "bun.lock"]).any(|it| self.has(it))
    }

    /// What a `tsconfig.json` that has no files of its own refers to.
    pub fn typescript_references(self) -> Vec<String> {
        let config = self.text("tsconfig.json");
        let is_empty = NO_FILES.is_match(&config) && !config.contains("\"include\"");
        REFERENCE.captures_iter(&config).filter(|_| is_empty).map(|it| it[1].to_owned()).collect()
    }

    /// The folders that a package manager here means by a folder or a name, or else its workspace's.
    pub fn packages(self, wanted: Option<&str>) -> Vec<String> {
        let is_package = |dir: &String| Top { dir, ..self }.has("package.json");
        if let Some(folder) = wanted.and_then(|it| paths::join(self.dir, it)).filter(is_package) {
            return vec![folder];
        }
        let (own, pnpm) = (self.data("package.json"), self.data("pnpm-workspace.yaml"));
        let lists = [&own["workspaces"], &own["workspaces"]["packages"], &pnpm["packages"]];
        let mut folders = Vec::new();
        for pattern in lists.map(strings).concat() {
            let Some((parent, _)) = pattern.split_once('*') else {
                folders.extend(paths::join(self.dir, &pattern));
                continue;
            };
            let inside = self.path().join(parent).read_dir().into_iter().flatten().flatten();
            let names = inside.filter_map(|it| it.file_name().into_string().ok());
            folders.extend(names.filter_map(|it| paths::join(self.dir, &format!("{parent}/{it}"))));
        }
        let is_meant = |dir: &String| {
            let is_called =
                |name| Top { dir, ..self }.package_name("package.json").as_deref() == Some(name);
            wanted.is_none_or(|name| name.contains('*') || is_called(name))
        };
        folders.retain(|it| is_package(it) && is_meant(it));
        folders.sort();
        folders
    }

    /// What the `package.json` or `pyproject.toml` of another project calls this one.
    pub fn package_name(self, manifest: &str) -> Option<String> {
        let place = [("package.json", "/name"), ("pyproject.toml", "/project/name")];
        let (_, key) = place.into_iter().find(|it| it.0 == manifest)?;
        Some(self.data(manifest).pointer(key)?.as_str()?.to_owned())
    }
}

/// A work tree, whose files are listed only if they are asked for.
pub struct Layout<'a> {
    repo: &'a Repo,
    files: OnceCell<Vec<String>>,
    projects: OnceCell<Vec<String>>,
}

impl<'a> Layout<'a> {
    pub fn of(repo: &'a Repo) -> Self {
        Self { repo, files: OnceCell::new(), projects: OnceCell::new() }
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    pub fn top<'b>(&'b self, dir: &'b str) -> Top<'b> {
        Top { root: self.root(), dir }
    }

    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let mut files = self.repo.visible_files().unwrap_or_default();
            files.retain(|it| !paths::is_vendored(it));
            files
        })
    }

    /// The top, and each folder with a project of its own. A folder comes before those in it.
    pub fn projects(&self) -> &[String] {
        self.projects.get_or_init(|| {
            let is_product = |file: &&String| {
                MANIFESTS.contains(&paths::name(file))
                    && file.matches('/').count() <= DEEPEST
                    && !(paths::is_test(file) || paths::is_generated(file))
                    && !paths::is_under(file, &SAMPLES)
                    && !file.split('/').any(|part| part.starts_with('.') || part.contains("{{"))
            };
            let folders = self.files().iter().filter(is_product).map(|it| paths::folder(it));
            let folders: BTreeSet<&str> = folders.chain([""]).collect();
            folders.into_iter().map(str::to_owned).collect()
        })
    }

    /// The text of a config in `dir`: `NAME`, `START*`, or one part of a file as `NAME#KEY`.
    pub fn config(&self, dir: &str, place: &str) -> Option<String> {
        let top = self.top(dir);
        if let Some(start) = place.strip_suffix('*') {
            let names = top.path().read_dir().ok()?.flatten().map(|it| it.file_name());
            let mut names = names.filter_map(|it| it.into_string().ok());
            return names.find(|it| it.starts_with(start)).map(|it| top.text(&it));
        }
        let Some((name, key)) = place.split_once('#') else {
            return top.has(place).then(|| top.text(place));
        };
        if matches!(paths::extension(name), "toml" | "json" | "yml" | "yaml") {
            let data = top.data(name);
            let part = key.split('.').try_fold(&data, |value, key| value.get(key))?;
            let keys =
                part.as_object().into_iter().flatten().map(|(key, it)| format!("{key} = {it}"));
            return Some(keys.collect::<Vec<_>>().join("\n"));
        }
        let text = top.text(name);
        let (_, section) = text.split_once(&format!("[{key}]"))?;
        section.split("\n[").next().map(str::to_owned)
    }

    /// The manifests in, above or below `dir` that list a package.
    pub fn listing(&self, dir: &str, package: &str) -> impl Iterator<Item = &String> {
        let is_manifest = move |file: &&String| {
            let (folder, name) = (paths::folder(file), paths::name(file));
            let is_list = file.contains("requirements") && paths::extension(name) == "txt";
            (is_list || ["package.json", "pyproject.toml"].contains(&name))
                && (is_within(dir, folder) || is_within(folder, dir))
        };
        let is_item = |(before, after): (&str, &str)| {
            (before.is_empty() || before.ends_with(['"', '\'', '\n']))
                && (after.is_empty() || after.starts_with(|c| "\"'\n<>=~![; ".contains(c)))
        };
        let manifests = self.files().iter().filter(is_manifest);
        manifests.filter(move |file| places(&self.top("").text(file), package).any(is_item))
    }
}

/// One string, or those of a list.
pub fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let text = |item: &Value| match item {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    };
    items.iter().filter_map(text).collect()
}

pub fn is_within(path: &str, folder: &str) -> bool {
    Path::new(path).starts_with(folder)
}

/// A word for a folder that tells it from the others in `all`, and that TOML takes for a key.
pub fn label(dir: &str, all: &[String]) -> String {
    let name = paths::name(dir);
    let is_shared = all.iter().any(|it| it != dir && paths::name(it) == name);
    let word = if is_shared { dir } else { name };
    word.replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
}
