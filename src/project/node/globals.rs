//! The names that linters, type checkers, test runners and bundlers give to a file.

use anyhow::Result;

use super::tsconfig::TsConfig;
use super::{auto_imports, bundlers, packages};
use crate::data::Node;
use crate::lang::project::Provided;
use crate::lang::{Clue, Unbound};
use crate::paths;
use crate::project::Configuration;
use crate::project::documents::{scalars_of, values_of};
use crate::words::{has_word, listed, words};

/// Lines of `environment: names`, for the names that not every file has.
const ENVIRONMENTS: &str = include_str!("environments.txt");
/// Entries of `types` that add no global beyond the built-in ones and those of an environment.
const PLAIN_TYPES: &str = "node vite vitest jest mocha jasmine cypress react dom bun deno webpack \
    svelte sveltejs vue next astro testing unplugin rsbuild playwright chrome";
/// Runners that give their functions to every test file.
const RUNNERS_WITH_GLOBALS: &str = "jest mocha jasmine cypress react-scripts jest-expo @types/jest \
    @types/mocha @types/jasmine @types/bun bun-types";

pub fn provides(config: Configuration, path: &str, unbound: &Unbound) -> Result<Provided> {
    let name = unbound.name.as_str();
    let mut environments = Vec::new();
    for file in settings(config, path)? {
        let document = config.document(&file)?;
        let mut declared = declared_in(&file, &document);
        if declared.iter().any(|it| it.split('.').next() == Some(name)) {
            return Ok(Provided::Yes);
        }
        declared.retain(|it| it.starts_with("globals."));
        declared.extend(values_of(&document, "env").into_iter().flat_map(names));
        environments.extend(declared.into_iter().map(str::to_owned));
    }
    let tsconfig = TsConfig::nearest(config, path)?;
    let types: Vec<&str> = tsconfig.iter().flat_map(|it| it.option("types")).collect();
    let packages: Vec<String> =
        packages::declared(config, path)?.into_iter().map(|it| it.0).collect();
    if let Some(source) = &unbound.source
        && listed("vitest node:test @playwright/test", source)
        && crate::lang::named(path).is_some_and(|it| it.names.is_builtin(name))
    {
        let is_global = packages.is_empty()
            || packages.iter().any(|it| listed(RUNNERS_WITH_GLOBALS, it))
            || source == "vitest" && has_vitest_globals(config, path, &types)?;
        if is_global {
            return Ok(Provided::Yes);
        }
    }
    // A project that has a package for some files still imports these names in the others.
    let implied = packages.iter().filter(|_| unbound.clue.is_none() && paths::is_test(path));
    let sets = environments.iter().chain(implied).map(String::as_str).chain(types.iter().copied());
    let is_typed_alone = |typings: &str| {
        words(typings).next() == Some(name) && packages.iter().all(|it| it != typings)
    };
    let typings = packages.iter().filter_map(|it| it.strip_prefix("@types/"));
    if sets.into_iter().any(|it| has_global(it, name))
        || unbound.clue.is_none() && typings.chain(types.iter().copied()).any(is_typed_alone)
    {
        return Ok(Provided::Yes);
    }
    let answer = auto_imports::provides(config, path, unbound)?;
    let is_unread =
        |it: &&&str| !it.starts_with('.') && !words(it).any(|word| listed(PLAIN_TYPES, word));
    Ok(match (answer, types.iter().find(is_unread), &unbound.clue) {
        (Provided::No, Some(entry), None) => Provided::Perhaps(format!(
            "`{entry}`, in the `types` of its tsconfig, may declare globals"
        )),
        (Provided::Perhaps(_), _, Some(Clue::Near(_))) => Provided::No,
        (answer, ..) => answer,
    })
}

fn is_linter(name: &str) -> bool {
    [".eslintrc", "eslint.config.", ".oxlintrc", "biome.json", ".jshintrc", ".xo-config"]
        .iter()
        .any(|it| name.starts_with(it))
}

fn settings(config: Configuration, from: &str) -> Result<Vec<String>> {
    let mut all = config.files_above(from, is_linter)?;
    for folder in paths::ancestors(from) {
        all.extend(bundlers::settings_in(config, folder)?);
    }
    Ok(all)
}

fn declared_in<'a>(path: &str, document: &'a Node) -> Vec<&'a str> {
    let name = paths::name(path);
    // To Rollup, `globals` is a table of packages.
    let keys = if is_linter(name) || name == "package.json" || name.starts_with("jest") {
        "globals predef"
    } else {
        "define DefinePlugin ProvidePlugin defineConstants inject replace"
    };
    values_of(document, keys).into_iter().flat_map(names).collect()
}

/// The items of a list, or the keys of a table that are not turned off.
fn names(table: &Node) -> impl Iterator<Item = &str> {
    let keys = table.entries().filter(|(_, it)| it.text() != Some("off"));
    keys.map(|(key, _)| key).chain(table.texts())
}

/// Whether a set, named as in `globals.mocha`, `vitest/globals` or `@wdio/cli`, has a name.
fn has_global(set: &str, name: &str) -> bool {
    let mut lines = ENVIRONMENTS.lines().filter_map(|it| it.split_once(':'));
    lines.any(|(key, names)| {
        listed(names, name) && set.split(['.', '/', '@']).any(|part| part == key)
    })
}

/// Settings that cannot be found, or that build on others, may turn them on too.
fn has_vitest_globals(config: Configuration, path: &str, types: &[&str]) -> Result<bool> {
    for file in config.files_above(path, |it| it.starts_with("vite") || it == "package.json")? {
        let text = config.tree.text(&file)?;
        let document = config.document(&file)?;
        if scalars_of(&document, "globals").contains(&"true")
            || text.contains("--globals")
            || paths::extension(&file) != "json"
                && (text.contains("from '.") || text.contains("from \"."))
            || has_word(&text, "mergeConfig")
        {
            return Ok(true);
        }
    }
    Ok(types.contains(&"vitest/globals"))
}

/// Whether JSX in this file compiles to a call of `name`.
pub fn is_jsx_factory(config: Configuration, path: &str, name: &str) -> Result<bool> {
    const KEYS: &str = "jsxFactory jsxFragmentFactory jsxFragment reactNamespace pragma pragmaFrag";
    let is_factory = |written: &str| written.split('.').next() == Some(name);
    let text = config.tree.text(path)?;
    if !text.contains("</") && !text.contains("/>") {
        return Ok(false);
    }
    let typed = TsConfig::nearest(config, path)?;
    if typed.iter().flat_map(|it| KEYS.split(' ').flat_map(|key| it.option(key))).any(is_factory) {
        return Ok(true);
    }
    let mut files = settings(config, path)?;
    files.extend(config.files_above(path, |it| listed(".swcrc deno.json deno.jsonc", it))?);
    for file in files {
        if scalars_of(&*config.document(&file)?, KEYS).into_iter().any(is_factory) {
            return Ok(true);
        }
    }
    Ok(false)
}
