//! `tsconfig.json` and `jsconfig.json`, with all that they extend.

use std::sync::Arc;

use anyhow::Result;

use super::alias::Alias;
use super::packages;
use crate::data::Node;
use crate::paths;
use crate::project::Configuration;
use crate::project::documents::scalars;

/// How many files one config may extend in all, which also ends a circle of them.
const MOST_EXTENDED: usize = 16;

pub struct TsConfig {
    /// Each file's folder and content. An earlier one overrides a later one.
    layers: Vec<(String, Arc<Node>)>,
}

impl TsConfig {
    /// Every config in a folder. Which of them includes a file is not worked out, so all count.
    pub fn all_in(config: Configuration, folder: &str) -> Result<Vec<Self>> {
        let is_config = |name: &str| {
            (name.starts_with("tsconfig") || name.starts_with("jsconfig"))
                && paths::extension(name) == "json"
        };
        config.files_in(folder, is_config)?.into_iter().map(|it| Self::read(config, it)).collect()
    }

    /// Those of the nearest folder that has any.
    pub fn nearest(config: Configuration, from: &str) -> Result<Vec<Self>> {
        for folder in paths::ancestors(from) {
            let all = Self::all_in(config, folder)?;
            if !all.is_empty() {
                return Ok(all);
            }
        }
        Ok(Vec::new())
    }

    fn read(config: Configuration, path: String) -> Result<Self> {
        let (mut waiting, mut layers) = (vec![path], Vec::new());
        while let Some(path) = waiting.pop().filter(|_| layers.len() < MOST_EXTENDED) {
            let document = config.document(&path)?;
            // The last of a list wins, and so is taken first.
            for parent in scalars(&document["extends"]) {
                waiting.extend(locate(config, &path, parent)?);
            }
            layers.push((paths::folder(&path).to_owned(), document));
        }
        Ok(Self { layers })
    }

    /// A compiler option, with the folder of the file that sets it.
    fn placed(&self, name: &str) -> Option<(&str, &Node)> {
        let mut layers = self.layers.iter();
        layers.find_map(|(folder, it)| Some((folder.as_str(), it["compilerOptions"].get(name)?)))
    }

    /// The value of a compiler option, or its values if it is a list.
    pub fn option(&self, name: &str) -> Vec<&str> {
        self.placed(name).map(|(_, it)| scalars(it)).unwrap_or_default()
    }

    /// An option that holds paths, as paths from the root of the repository.
    pub fn folders(&self, name: &str) -> Vec<String> {
        let Some((folder, value)) = self.placed(name) else { return Vec::new() };
        scalars(value).into_iter().filter_map(|it| self.path(folder, it)).collect()
    }

    fn path(&self, folder: &str, written: &str) -> Option<String> {
        match written.strip_prefix("${configDir}") {
            Some(rest) => paths::join(&self.layers[0].0, rest),
            None => paths::join(folder, written),
        }
    }

    pub fn aliases(&self) -> Vec<Alias> {
        let base = self.folders("baseUrl").pop();
        let mut aliases: Vec<Alias> = base.iter().map(|it| Alias::new("*", it, ["*"])).collect();
        let Some((folder, table)) = self.placed("paths") else { return aliases };
        for (pattern, targets) in table.entries() {
            let start = base.as_deref().unwrap_or(folder);
            // A target outside the repository stays one, so that the alias is not sure.
            let targets: Vec<String> =
                targets.texts().map(|it| self.path(start, it).unwrap_or("..".into())).collect();
            aliases.push(Alias::new(pattern, "", targets.iter().map(String::as_str)));
        }
        aliases
    }
}

/// The file that an `extends` names: by a path, or in one of the project's own packages.
fn locate(config: Configuration, from: &str, parent: &str) -> Result<Option<String>> {
    let mut bases = Vec::new();
    if parent.starts_with('.') {
        bases.extend(paths::join(paths::folder(from), parent));
    } else {
        let (package, rest) = packages::split(parent);
        let Some(folder) = packages::own_folder(config, from, package)? else { return Ok(None) };
        let entries = packages::entries(config, &folder, package)?;
        bases.extend(entries.iter().filter_map(|it| it.apply(parent)).flatten());
        bases.extend(paths::join(&folder, rest));
    }
    let files = bases.into_iter().flat_map(|it| match paths::extension(&it) {
        "json" => vec![it],
        _ => vec![format!("{it}.json"), paths::child(&it, "tsconfig.json")],
    });
    config.tree.existing(files.collect())
}
