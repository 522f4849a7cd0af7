//! Tools that write a file's imports as they build it: Nuxt, Nitro, WXT and unplugin-auto-import.

use std::sync::Arc;

use anyhow::Result;

use super::{bundlers, packages};
use crate::lang::project::Provided;
use crate::lang::{Clue, Unbound};
use crate::paths;
use crate::project::Configuration;
use crate::project::documents::{scalars, scalars_of, values_of};
use crate::words::{has_word, listed, split_identifier, words};

const TOOLS: &str = "nuxt nuxt3 nuxt-nightly @nuxt/kit nitro nitropack wxt unplugin-auto-import";
/// The folders whose exports these tools offer without being told to.
const SCANNED: &str = "composables utils stores hooks server/utils shared/utils shared/types";
/// What Vue, Nuxt and h3 offer, apart from the names that start with `use` or `define`.
const BUILT_IN: &str = include_str!("auto-imported.txt");
const BUILT_IN_SOURCES: &str = "vue vue-router h3 nuxt nitropack nitro ofetch wxt #imports #app";
/// How far below a scanned folder files are read.
const DEEPEST: usize = 3;

#[derive(Default)]
pub struct AutoImports {
    folders: Vec<String>,
    /// Each module, preset, package and name that the settings list.
    listed: Vec<String>,
    /// The settings file, if it adds modules, layers or presets whose names cannot be read.
    open_ended: Option<String>,
}

fn in_folder(config: Configuration, folder: &str) -> Result<Arc<Option<AutoImports>>> {
    config.once(folder, || {
        let files = bundlers::settings_in(config, folder)?;
        let mut settings = Vec::new();
        for path in files {
            let is_user = if paths::name(&path) == "package.json" {
                packages::dependencies(&*config.document(&path)?).any(|it| listed(TOOLS, it.0))
            } else {
                bundlers::is_config_of(&path, "nuxt nitro wxt")
                    || config.tree.text(&path)?.contains("auto-import")
            };
            settings.extend(is_user.then_some(path));
        }
        (!settings.is_empty()).then(|| read(config, folder, &settings)).transpose()
    })
}

fn read(config: Configuration, folder: &str, settings: &[String]) -> Result<AutoImports> {
    let mut found = AutoImports::default();
    let mut roots = config.folders_in(&paths::child(folder, "layers"))?;
    roots.push(folder.to_owned());
    let mut scanned: Vec<String> = SCANNED.split(' ').map(str::to_owned).collect();
    let mut sources = vec!["src".to_owned()];
    for path in settings {
        let document = config.document(path)?;
        sources.extend(bundlers::nuxt_sources(&document).into_iter().map(str::to_owned));
        if paths::name(path) == "package.json" {
            // With no settings to read, this may be a module that runs inside someone else's app.
            found.open_ended = found.open_ended.or((settings.len() == 1).then(|| path.clone()));
            continue;
        }
        let layers = scalars_of(&document, "extends").into_iter();
        roots.extend(layers.filter_map(|it| paths::join(folder, it)));
        for written in scalars_of(&document, "dirs storesDirs") {
            let fixed = written.split(['*', '{']).next().unwrap_or_default();
            scanned.push(fixed.trim_start_matches(['~', '@']).to_owned());
        }
        for list in values_of(&document, "modules buildModules extends imports presets resolvers") {
            let keys = list.items().iter().flat_map(crate::data::Node::entries).map(|it| it.0);
            found.listed.extend(scalars(list).into_iter().chain(keys).map(str::to_owned));
            if list.text().is_some() || !list.items().is_empty() {
                found.open_ended = Some(path.clone());
            }
        }
    }
    if !config.tree.folder(&paths::child(folder, "modules"))?.is_empty() {
        found.open_ended = found.open_ended.or(settings.first().cloned());
    }
    for root in roots.iter().flat_map(|root| sources.iter().filter_map(|it| paths::join(root, it)))
    {
        for path in scanned.iter().filter_map(|it| paths::join(&root, it)) {
            if !found.folders.contains(&path) {
                found.folders.push(path);
            }
        }
    }
    Ok(found)
}

pub fn auto_imports(config: Configuration, user: &str, home: &str) -> Result<bool> {
    let holds = |folder: &String| home.starts_with(&paths::child(folder, "")) || home == folder;
    for folder in paths::ancestors(user) {
        if in_folder(config, folder)?
            .as_ref()
            .as_ref()
            .is_some_and(|it| it.folders.iter().any(holds))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

pub fn provides(config: Configuration, path: &str, unbound: &Unbound) -> Result<Provided> {
    let mut answer = Provided::No;
    for folder in paths::ancestors(path) {
        let Some(tool) = &*in_folder(config, folder)? else { continue };
        let name = unbound.name.as_str();
        if listed(BUILT_IN, name)
            || tool.listed.iter().any(|it| it == name)
            || unbound.source.as_deref().is_some_and(|it| tool.imports_from(it))
            || is_in_declarations(config, folder, name)?
            || tool.exports(config, name)?
        {
            return Ok(Provided::Yes);
        }
        let is_conventional =
            split_identifier(name).first().is_some_and(|it| listed("use define", it));
        let is_open = match unbound.clue {
            None => is_conventional || tool.open_ended.is_some(),
            Some(Clue::Lost) => is_conventional && unbound.source.is_none(),
            Some(_) => false,
        };
        if is_open {
            let by = tool
                .open_ended
                .as_ref()
                .map_or("the framework".into(), |it| format!("a module of {it}"));
            answer = Provided::Perhaps(format!("{by} may import names by itself"));
        }
    }
    Ok(answer)
}

/// The tool's own list of what it imports, where that is committed.
fn is_in_declarations(config: Configuration, folder: &str, name: &str) -> Result<bool> {
    for inner in ["", "src", "types", "src/types", "typings"] {
        let is_list = |it: &str| it.starts_with("auto-import") && it.ends_with(".d.ts");
        for path in config.files_in(&paths::join(folder, inner).unwrap_or_default(), is_list)? {
            if has_word(&config.tree.text(&path)?, name) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

impl AutoImports {
    /// Whether a package is among those that are imported from. A module is named after the
    /// package that it wraps, as `@vueuse/nuxt` is after `@vueuse/core`.
    fn imports_from(&self, module: &str) -> bool {
        let package = packages::split(module).0;
        let is_telling = |word: &&str| !listed("vue nuxt nuxtjs core js module", word);
        let is_wrapped = |word| self.listed.iter().any(|it| has_word(it, word));
        listed(BUILT_IN_SOURCES, package)
            || !module.starts_with(['.', '~', '#'])
                && !module.starts_with("@/")
                && words(package).filter(is_telling).any(is_wrapped)
    }

    fn exports(&self, config: Configuration, name: &str) -> Result<bool> {
        for root in &self.folders {
            let mut files = vec![root.clone()];
            files.retain(|it| !paths::extension(it).is_empty());
            for folder in config.folders_under(root, DEEPEST)? {
                files.extend(config.files_in(&folder, |it| {
                    listed("ts js mjs mts tsx jsx", paths::extension(it))
                })?);
            }
            for path in files {
                if is_exported(&path, &config.tree.text(&path)?, name) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}

/// By the lines, since parsing every scanned file would slow each commit of such a project.
fn is_exported(path: &str, text: &str, name: &str) -> bool {
    let mut parts = path.rsplit('/').map(|it| it.split('.').next().unwrap_or_default());
    let stem = parts.find(|it| *it != "index").unwrap_or_default();
    if split_identifier(stem) == split_identifier(name) && text.contains("export default") {
        return true;
    }
    let mut is_in_list = false;
    has_word(text, name)
        && text.lines().any(|line| {
            let head = line.split(['(', '=', '<']).next().unwrap_or_default();
            let counts = is_in_list || line.starts_with("export ");
            is_in_list =
                counts && head == line && !line.contains('}') && (is_in_list || opens_list(line));
            counts && has_word(head, name)
        })
}

fn opens_list(line: &str) -> bool {
    line.trim_end().ends_with('{') && words(line).all(|it| listed("export const let type", it))
}
