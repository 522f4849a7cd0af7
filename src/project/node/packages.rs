//! `package.json`: dependencies, workspaces, and the entry points of the project's own packages.

use std::sync::Arc;

use anyhow::Result;

use super::alias::Alias;
use crate::config::Globs;
use crate::data::Node;
use crate::paths;
use crate::project::Configuration;
use crate::project::documents::scalars;
use crate::words::listed;

const MANIFEST: &str = "package.json";
/// How far down a `**` in a list of workspaces is followed.
const DEEPEST_MEMBER: usize = 3;

/// The name of the package in an import, and what follows it.
pub fn split(module: &str) -> (&str, &str) {
    let slash = module.match_indices('/').nth(usize::from(module.starts_with('@')));
    module.split_at(slash.map_or(module.len(), |it| it.0))
}

pub fn manifest(config: Configuration, folder: &str) -> Result<Arc<Node>> {
    config.document(&paths::child(folder, MANIFEST))
}

/// Each package that a manifest depends on, with its version.
pub fn dependencies(manifest: &Node) -> impl Iterator<Item = (&str, &str)> {
    let lists = manifest.entries().filter(|(key, _)| key.ends_with("ependencies"));
    lists.flat_map(|(_, it)| it.entries()).map(|(name, it)| (name, it.text().unwrap_or_default()))
}

/// The dependencies of all the manifests above a file.
pub fn declared(config: Configuration, from: &str) -> Result<Vec<(String, String)>> {
    let mut all = Vec::new();
    for path in config.files_above(from, |name| name == MANIFEST)? {
        let manifest = config.document(&path)?;
        all.extend(dependencies(&manifest).map(|(name, it)| (name.to_owned(), it.to_owned())));
    }
    Ok(all)
}

/// The version of a package that the nearest of those manifests asks for.
pub fn version(config: Configuration, from: &str, package: &str) -> Result<Option<String>> {
    for path in config.files_above(from, |name| name == MANIFEST)? {
        let manifest = config.document(&path)?;
        let mut lists = manifest.entries().filter(|(key, _)| key.ends_with("ependencies"));
        if let Some(version) = lists.find_map(|(_, list)| list.get(package)) {
            return Ok(Some(version.text().unwrap_or_default().to_owned()));
        }
    }
    Ok(None)
}

/// The folder of a package of the project itself: one that holds `from`, or a workspace member.
pub fn own_folder(config: Configuration, from: &str, package: &str) -> Result<Option<String>> {
    let version = version(config, from, package)?;
    let is_local = version.is_none_or(|it| it == "*" || it.starts_with("workspace:"));
    for folder in paths::ancestors(from) {
        let mut folders = members(config, folder)?.to_vec();
        // Most imports are of other people's packages, and should not cost a read of every member.
        folders.retain(|it| is_local || package.ends_with(paths::name(it)));
        folders.sort_by_key(|it| !package.ends_with(paths::name(it)));
        if is_local && config.tree.has(&paths::child(folder, MANIFEST))? {
            folders.insert(0, folder.to_owned());
        }
        for member in folders {
            if manifest(config, &member)?["name"].text() == Some(package) {
                return Ok(Some(member));
            }
        }
    }
    Ok(None)
}

/// The folders that the workspace with its root in `folder` lists.
fn members(config: Configuration, folder: &str) -> Result<Arc<Vec<String>>> {
    config.once(folder, || {
        let mut members = Vec::new();
        for path in config.files_in(folder, |it| listed("package.json pnpm-workspace.yaml", it))? {
            let document = config.document(&path)?;
            let lists = [&document["workspaces"], &document["workspaces"]["packages"]];
            let patterns = lists.into_iter().chain([&document["packages"]]).flat_map(Node::texts);
            for pattern in patterns.filter(|it| !it.starts_with('!')) {
                members.extend(expand(config, folder, pattern)?);
            }
        }
        Ok(members)
    })
}

fn expand(config: Configuration, root: &str, pattern: &str) -> Result<Vec<String>> {
    let mut folders = vec![root.to_owned()];
    for part in pattern.split('/') {
        let mut next = Vec::new();
        for folder in &folders {
            if part == "**" {
                next.extend(config.folders_under(folder, DEEPEST_MEMBER)?);
            } else if part.contains(['*', '{']) {
                let Ok(glob) = Globs::new([part]) else { continue };
                let inner = config.folders_in(folder)?.into_iter();
                next.extend(inner.filter(|it| glob.matches(paths::name(it))));
            } else {
                next.extend(paths::join(folder, part));
            }
        }
        folders = next;
    }
    Ok(folders)
}

/// The `#name` imports of the package in a folder, and Deno's import map.
pub fn private_aliases(config: Configuration, folder: &str) -> Result<Vec<Alias>> {
    let mut aliases = Vec::new();
    for path in config.files_in(folder, |it| listed("package.json deno.json deno.jsonc", it))? {
        for (pattern, targets) in config.document(&path)?["imports"].entries() {
            if pattern.ends_with('/') {
                let local = targets.text().filter(|it| it.starts_with('.'));
                aliases.extend(Alias::with_subpaths(pattern, folder, local.as_slice()));
            } else {
                aliases.push(entry(pattern, folder, &scalars(targets)));
            }
        }
    }
    Ok(aliases)
}

/// Where the imports of the package in a folder lead.
pub fn entries(config: Configuration, folder: &str, package: &str) -> Result<Vec<Alias>> {
    let manifest = manifest(config, folder)?;
    let Some(exports) = manifest.get("exports") else {
        let fields = ["source", "module", "main", "types"].map(|it| manifest[it].text());
        let main: Vec<String> =
            fields.into_iter().flatten().chain(["index"]).map(|it| format!("./{it}")).collect();
        let main: Vec<&str> = main.iter().map(String::as_str).collect();
        let below = entry(&format!("{package}/*"), folder, &["./*", "./src/*"]);
        return Ok(vec![entry(package, folder, &main).doubted(), below.doubted()]);
    };
    let subpaths = exports.entries().filter_map(|(key, it)| Some((key.strip_prefix('.')?, it)));
    let mut subpaths: Vec<_> = subpaths.collect();
    if subpaths.is_empty() {
        subpaths.push(("", exports));
    }
    let alias =
        |(subpath, it): (&str, &Node)| entry(&format!("{package}{subpath}"), folder, &scalars(it));
    Ok(subpaths.into_iter().map(alias).collect())
}

/// The targets of all conditions together, and the likely sources of those that are built.
fn entry(pattern: &str, folder: &str, targets: &[&str]) -> Alias {
    let local: Vec<&str> = targets.iter().copied().filter(|it| it.starts_with('.')).collect();
    let sources: Vec<String> = local.iter().filter_map(|it| source_of(it)).collect();
    let all = local.iter().copied().chain(sources.iter().map(String::as_str));
    let alias = Alias::new(pattern, folder, all);
    if sources.is_empty() && local.len() == targets.len() { alias } else { alias.doubted() }
}

/// `src/cart` for `./dist/esm/cart.mjs`.
fn source_of(built: &str) -> Option<String> {
    const OUTPUTS: &str = "dist lib build out es esm cjs types src";
    let parts: Vec<&str> = built.split('/').filter(|it| *it != ".").collect();
    let outputs = parts.iter().take_while(|it| listed(OUTPUTS, it)).count();
    (outputs > 0 && parts[0] != "src").then_some(())?;
    let rest = parts[outputs..].join("/");
    let stem = rest.rsplit_once('.').map_or(rest.as_str(), |it| it.0);
    Some(format!("src/{}", stem.trim_end_matches(".d")))
}
