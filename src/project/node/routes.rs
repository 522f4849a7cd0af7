//! Where an import leads, by all the aliases and packages that apply to a file.

use std::sync::Arc;

use anyhow::Result;

use super::alias::Alias;
use super::tsconfig::TsConfig;
use super::{bundlers, packages};
use crate::lang::project::Route;
use crate::paths;
use crate::project::documents::scalars_of;
use crate::project::{Configuration, Ecosystem};
use crate::words::listed;

const PLATFORMS: &str = "ios android native web macos windows visionos tv";

pub fn route(config: Configuration, from: &str, module: &str) -> Result<Option<Route>> {
    if !matches!(config.ecosystem(from)?, Ecosystem::Node) {
        return Ok(None);
    }
    if matches!(module.split('/').next(), Some("." | "..")) {
        return merged_folders(config, from, module);
    }
    let (package, mut is_own) = (packages::split(module).0, true);
    for folder in paths::ancestors(from) {
        if let Some(mut route) = apply(config, &aliases_in(config, folder)?, module)? {
            // An alias that finds nothing leaves the import to the installed packages.
            route.is_sure &= is_own && packages::version(config, from, package)?.is_none();
            return Ok(Some(route));
        }
        is_own &= !config.tree.has(&paths::child(folder, "package.json"))?;
    }
    let is_package = package.starts_with(|c: char| c == '@' || c.is_ascii_alphanumeric());
    if !is_package || module.contains(':') {
        return Ok(None);
    }
    let Some(folder) = packages::own_folder(config, from, package)? else { return Ok(None) };
    let route = apply(config, &packages::entries(config, &folder, package)?, module)?;
    // npm and Yarn link every member at the root, where all the others find it.
    let needs_listing = !from.starts_with(&paths::child(&folder, ""))
        && config.tree.nearest(from, "pnpm-workspace.yaml")?.is_some();
    Ok(route.map(|it| Route { needs_listing, ..it }))
}

fn aliases_in(config: Configuration, folder: &str) -> Result<Arc<Vec<Alias>>> {
    config.once(folder, || {
        let typed = TsConfig::all_in(config, folder)?;
        let mut all: Vec<Alias> = typed.iter().flat_map(TsConfig::aliases).collect();
        all.extend(packages::private_aliases(config, folder)?);
        all.extend(bundlers::aliases_in(config, folder)?);
        Ok(all)
    })
}

fn apply(config: Configuration, aliases: &[Alias], module: &str) -> Result<Option<Route>> {
    let mut matches: Vec<_> =
        aliases.iter().filter_map(|it| Some((it, it.apply(module)?))).collect();
    matches.sort_by_key(|(alias, _)| std::cmp::Reverse(alias.precision()));
    let mut route: Option<Route> = None;
    for (alias, bases) in matches {
        if alias.is_catch_all() && !starts_in_tree(config, alias, module)? {
            continue;
        }
        // A folder that the tree lacks is one that a tool writes.
        let homes = alias.homes().map(str::to_owned).collect();
        let is_sure = alias.is_sure
            && config.tree.existing(homes)?.is_some()
            && (module.contains('/') || !alias.is_catch_all());
        let route = route.get_or_insert(Route { bases: Vec::new(), is_sure, needs_listing: false });
        route.is_sure &= is_sure || alias.is_catch_all();
        for base in bases {
            if !route.bases.contains(&base) {
                route.bases.push(base);
            }
        }
    }
    Ok(route)
}

/// Whether the first part of an import names a file or a folder under a catch-all alias.
fn starts_in_tree(config: Configuration, alias: &Alias, module: &str) -> Result<bool> {
    let first = module.split('/').next().unwrap_or_default();
    for base in alias.apply(first).unwrap_or_default() {
        let files = ["", ".ts", ".tsx", ".js", ".jsx", ".d.ts"].map(|it| format!("{base}{it}"));
        let was_here = |it: &String| config.tree.is_removed(it);
        if !base.is_empty()
            && (files.iter().any(was_here) || config.tree.existing(files.into())?.is_some())
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `rootDirs` lays several folders over each other.
fn merged_folders(config: Configuration, from: &str, module: &str) -> Result<Option<Route>> {
    let Some(base) = paths::join(paths::folder(from), module) else { return Ok(None) };
    for typed in TsConfig::nearest(config, from)? {
        let roots = typed.folders("rootDirs");
        let within = roots.iter().filter_map(|it| base.strip_prefix(&paths::child(it, "")));
        if let Some(rest) = within.min_by_key(|it| it.len()) {
            let bases = roots.iter().map(|it| paths::child(it, rest)).collect();
            return Ok(Some(Route { bases, is_sure: true, needs_listing: false }));
        }
    }
    Ok(None)
}

/// `Button.ios.tsx` for `Button`, and `logo@2x.png` for `logo.png`.
pub fn variants(config: Configuration, from: &str, base: &str) -> Result<Vec<String>> {
    const IMAGES: &str = "png jpg jpeg gif webp bmp svg psd tiff";
    let mut found = Vec::new();
    let (name, extension) = (paths::name(base), paths::extension(base));
    let is_image = listed(IMAGES, extension);
    let has_ending = is_image || listed("js json", extension);
    let stem = if has_ending { &name[..name.len() - extension.len() - 1] } else { name };
    for (folder, stem) in [(paths::folder(base), stem), (base, "index")] {
        for path in config.files_starting(folder, stem)? {
            let ending = &paths::name(&path)[stem.len()..];
            let (density, rest) = split_density(ending);
            let Some((suffix, last)) = rest.rsplit_once('.') else { continue };
            let is_alike = if is_image { last == extension } else { !listed(IMAGES, last) };
            let is_platform = suffix.strip_prefix('.').is_some_and(|it| listed(PLATFORMS, it));
            let fits = if density {
                (suffix.is_empty() || is_platform) && may_use_metro(config, from)?
            } else {
                is_platform || is_configured(config, from, suffix, rest)?
            };
            found.extend((is_alike && fits).then_some(path));
        }
    }
    Ok(found)
}

/// Whether an ending starts with a mark such as `@2x` or `@1.5x`, and the rest of it.
fn split_density(ending: &str) -> (bool, &str) {
    let parts = ending.strip_prefix('@').and_then(|it| it.split_once('x'));
    parts.filter(|it| it.0.parse::<f32>().is_ok()).map_or((false, ending), |it| (true, it.1))
}

/// Only Metro, the bundler of React Native, picks an image by density.
fn may_use_metro(config: Configuration, from: &str) -> Result<bool> {
    let declared = packages::declared(config, from)?;
    let is_native =
        |name: &str| ["react-native", "expo", "metro"].iter().any(|it| name.contains(it));
    Ok(declared.is_empty() || declared.iter().any(|it| is_native(&it.0)))
}

/// Whether TypeScript tries this suffix, or a bundler this whole ending.
fn is_configured(config: Configuration, from: &str, suffix: &str, ending: &str) -> Result<bool> {
    let typed = TsConfig::nearest(config, from)?;
    if !suffix.is_empty() && typed.iter().any(|it| it.option("moduleSuffixes").contains(&suffix)) {
        return Ok(true);
    }
    let Some(ending) = ending.strip_prefix('.') else { return Ok(false) };
    for folder in paths::ancestors(from) {
        for path in bundlers::settings_in(config, folder)? {
            let document = config.document(&path)?;
            let endings = scalars_of(&document, "extensions sourceExts moduleFileExtensions");
            if endings.iter().any(|it| it.trim_start_matches('.') == ending) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
