//! What the settings of Python's packaging tools, linters and test runners say.

use anyhow::Result;

use super::Configuration;
use super::documents::{scalars, scalars_of, values_of};
use crate::config::Globs;
use crate::data::Node;
use crate::lang::project::Provided;
use crate::paths;
use crate::words::{has_word, listed, words};

const SETTINGS: &str = "pyproject.toml setup.cfg tox.ini pytest.ini ruff.toml .ruff.toml .flake8 \
    .pylintrc pylintrc pyrightconfig.json";

fn settings(config: Configuration, from: &str) -> Result<Vec<String>> {
    config.files_above(from, |name| listed(SETTINGS, name))
}

pub fn source_roots(config: Configuration, from: &str) -> Result<Vec<String>> {
    const KEYS: &str = "pythonpath package-dir where from python-source module-root extraPaths";
    let read = || {
        let mut roots = Vec::new();
        for path in settings(config, from)? {
            let document = config.document(&path)?;
            let folders = scalars_of(&document, KEYS).into_iter().flat_map(str::split_whitespace);
            roots.extend(folders.filter_map(|it| paths::join(paths::folder(&path), it)));
        }
        Ok(roots)
    };
    Ok(config.once(paths::folder(from), read)?.to_vec())
}

pub fn provides(config: Configuration, path: &str, name: &str) -> Result<Provided> {
    let mut is_declared = waives(config, path, "F821")?;
    for file in settings(config, path)? {
        let document = config.document(&file)?;
        let lists = scalars_of(&document, "builtins additional-builtins");
        is_declared |= lists.into_iter().flat_map(words).any(|it| it == name);
    }
    // Pyright reads the names that a host adds from this stub.
    for stub in config.files_above(path, |name| name == "__builtins__.pyi")? {
        is_declared |= words(&config.tree.text(&stub)?).any(|it| it == name);
    }
    // These run before the file does, and can add to the built-in names of every module.
    let runs_first =
        |name: &str| listed("__init__.py __main__.py conftest.py sitecustomize.py", name);
    for file in config.files_above(path, runs_first)?.iter().filter(|it| *it != path) {
        let text = config.tree.text(file)?;
        let installs = |line: &str| {
            let is_install = line.contains("builtins") && !has_word(line, "import")
                || line.contains(".install(");
            is_install && has_word(line, name)
        };
        is_declared |= text.lines_with(name).any(|(_, line)| installs(line));
    }
    Ok(if is_declared { Provided::Yes } else { Provided::No })
}

/// Whether ruff or flake8 is told to pass over one of its checks in this file.
pub fn waives(config: Configuration, path: &str, code: &str) -> Result<bool> {
    Ok(*config.once(&format!("{code} {path}"), || has_waiver(config, path, code))?)
}

fn has_waiver(config: Configuration, path: &str, code: &str) -> Result<bool> {
    for file in settings(config, path)? {
        let rest = path[paths::folder(&file).len()..].trim_start_matches('/');
        let document = config.document(&file)?;
        let tables =
            values_of(&document, "per-file-ignores extend-per-file-ignores per_file_ignores");
        for (pattern, codes) in tables.into_iter().flat_map(ignores) {
            // In these patterns a star also matches a slash.
            let forms = [pattern.to_owned(), pattern.replace("/*.", "/**/*.")];
            if codes.iter().any(|it| !it.is_empty() && code.starts_with(it) || *it == "ALL")
                && Globs::new(forms).is_ok_and(|it| it.matches(rest))
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Ruff has a table, and flake8 has lines of `pattern: codes`.
fn ignores(table: &Node) -> Vec<(&str, Vec<&str>)> {
    let lines = scalars(table).into_iter().flat_map(str::lines).filter_map(|it| it.split_once(':'));
    let lines = lines.map(|(pattern, codes)| (pattern.trim(), words(codes).collect()));
    table.entries().map(|(pattern, codes)| (pattern, scalars(codes))).chain(lines).collect()
}
