//! Files that the tree lacks because a build, or each developer, writes them.

use anyhow::Result;

use super::Configuration;
use crate::config::Globs;
use crate::paths;
use crate::words::{is_word_char, listed, places, split_identifier, words};

/// Words that generators put in the names of what they write.
const GENERATED: &str = "generated gen pb pb2 proto grpc wasm r dagger";
/// Folders that a build fills.
const OUTPUTS: &str = "build dist out target node_modules";
/// What follows the stem of a file from which its namesake is made or copied.
const SOURCES: &str = "in y l proto re res so pxd tmpl rl template tpl example sample dist default \
    cmake j2 peg pegjs peggy jison ne grammar g4 ui qrc";
const BUILD_FILES: &str = "package.json deno.json composer.json Makefile GNUmakefile Makefile.am \
    Makefile.in makefile justfile Justfile Taskfile.yml Rakefile Dockerfile CMakeLists.txt \
    meson.build configure configure.ac configure.in SConstruct BUILD BUILD.bazel pyproject.toml \
    setup.py setup.cfg build.rs build.gradle build.gradle.kts pom.xml extconf.rb";
/// Folders beside a build file that hold the steps of a build.
const BUILD_FOLDERS: [&str; 7] =
    ["scripts", "script", "tools", "build", "cmake", "bin", ".github/workflows"];
/// How many files of each such folder are read.
const MOST_SCRIPTS: usize = 100;

pub fn is_built(config: Configuration, target: &str) -> Result<bool> {
    Ok(is_named_as_output(config, target)?
        || has_source_beside(config, target)?
        || is_ignored(config, target)?
        || is_written_by_a_step(config, target)?)
}

fn stem(path: &str) -> &str {
    paths::name(path).split('.').next().unwrap_or_default()
}

fn is_named_as_output(config: Configuration, target: &str) -> Result<bool> {
    let is_sign = |part: &str| {
        let words = split_identifier(part);
        words.iter().any(|it| listed(GENERATED, it) && (words.len() <= 2 || it.len() > 6))
    };
    let name = paths::name(target);
    if name.contains(".tab.")
        || name.split('.').chain(paths::folder(target).rsplit('/').take(2)).any(is_sign)
    {
        return Ok(true);
    }
    // Autoconf, CMake and Meson write these under names that are put together in the build.
    let is_settings = split_identifier(name).iter().any(|it| listed("config version", it));
    if is_settings && listed("h hpp hh", paths::extension(target)) {
        return Ok(true);
    }
    // A folder of such a name that holds tracked files is a source folder like any other.
    let whole = paths::child(paths::folder(target), stem(target));
    for folder in paths::ancestors(target).chain([whole.as_str()]) {
        let name = paths::name(folder);
        let is_output = listed(OUTPUTS, name) && (folder != whole || name == "dist");
        if is_output && !config.tree.has(folder)? && !config.tree.is_removed(target) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_source_beside(config: Configuration, target: &str) -> Result<bool> {
    let is_source = |name: &str| {
        stem(name) == stem(target)
            && name != paths::name(target)
            && name.split('.').skip(1).any(|it| listed(SOURCES, it))
    };
    let alike = config.files_starting(paths::folder(target), &format!("{}.", stem(target)))?;
    Ok(alike.iter().any(|it| is_source(paths::name(it))))
}

/// An import often leaves out the extension, so a rule for the same stem counts too.
fn is_ignored(config: Configuration, target: &str) -> Result<bool> {
    for folder in paths::ancestors(target) {
        let rest = target[folder.len()..].trim_start_matches('/');
        let ignores = |rule: &str| {
            let namesake = (!paths::name(rule).contains('*') && stem(rule) == stem(target))
                .then(|| paths::child(paths::folder(rest), paths::name(rule)));
            let as_folder = paths::child(paths::folder(rest), stem(target));
            let compiled = config.known.get(rule.to_owned(), || Globs::new([rule]).ok());
            (*compiled).as_ref().is_some_and(|it| {
                it.matches(rest)
                    || it.matches(&format!("{as_folder}/index"))
                    || namesake.is_some_and(|path| it.matches(&path))
            })
        };
        let rules = config.tree.text(&paths::child(folder, ".gitignore"))?;
        let mut rules = rules.lines().map(str::trim);
        if rules.any(|it| !it.is_empty() && !it.starts_with(['#', '!']) && ignores(it)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// For a file that was tracked until now, only a step that the change added counts.
fn is_written_by_a_step(config: Configuration, target: &str) -> Result<bool> {
    let mut steps = config.files_above(target, |name| {
        listed(BUILD_FILES, name)
            || listed("sh cmake mk", paths::extension(name))
            || listed("gulpfile Gruntfile build codegen", stem(name))
    })?;
    for folder in paths::ancestors(target) {
        for scripts in BUILD_FOLDERS.map(|it| paths::child(folder, it)) {
            if !target.starts_with(&format!("{scripts}/")) {
                let first = || {
                    Ok(config
                        .files_in(&scripts, |_| true)?
                        .into_iter()
                        .take(MOST_SCRIPTS)
                        .collect::<Vec<_>>())
                };
                steps.extend_from_slice(&config.once(&scripts, first)?);
            }
        }
    }
    let was_tracked = config.tree.is_removed(target);
    for step in steps.iter().filter(|it| !paths::is_prose(it) || it.ends_with("CMakeLists.txt")) {
        let text = config.tree.text(step)?;
        let mut lines = text.lines_with(stem(target));
        if lines.any(|(number, line)| {
            (names(line, target) || builds_extension(line, target))
                && (!was_tracked || config.tree.adds(step, number))
        }) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a line names the file, other than to import it, to run it or to list it as a source.
fn names(line: &str, target: &str) -> bool {
    const WRITING: &str = "write output out outfile generate generated gen genversion configure \
        config headers cp copy tee touch version dest target emit open join resolve path";
    const SCRIPTS: &str = "js mjs cjs ts mts cts jsx tsx json";
    let (folder, wanted) = (paths::name(paths::folder(target)), paths::extension(target));
    let name = paths::name(target).strip_suffix(wanted).unwrap_or_default();
    let is_target = |(before, after): (&str, &str)| {
        let extension = after.split(|c| !is_word_char(c)).next().unwrap_or_default();
        let within = before.strip_suffix('/').and_then(|it| it.rsplit(|c| !in_name(c)).next());
        let is_placed = match within {
            None | Some("" | ".") => !before.ends_with(in_name) && name != "index.",
            Some(other) => other == folder || !other.contains(char::is_lowercase),
        };
        let lead = before.trim_end_matches(|c| in_name(c) || c == '/');
        let lead = lead.rsplit("&&").next().unwrap_or(lead);
        let writes = lead.trim_end_matches([' ', '"', '\'', '\\']).ends_with('>')
            || lead.ends_with("-o ")
            || lead.is_empty() && after[extension.len()..].trim_start().starts_with(':')
            || split_identifier(lead).iter().any(|it| listed(WRITING, it));
        is_placed
            && writes
            && (extension == wanted || listed(SCRIPTS, extension) && listed(SCRIPTS, wanted))
    };
    !name.is_empty()
        && places(line, name).any(is_target)
        && !words(line).any(|it| listed("import require include", it) && !line.contains("include/"))
}

/// A compiled module of Python is named without an extension, as `shop._core` or `_core`.
fn builds_extension(line: &str, target: &str) -> bool {
    let (package, module) = (paths::name(paths::folder(target)), stem(target));
    let is_whole = |(before, after): (&str, &str)| match before.strip_suffix('.') {
        Some(owner) => owner.ends_with(package) && after.starts_with(['"', '\'']),
        None => module.starts_with('_') && before.ends_with(['"', '\'', '(']),
    };
    paths::extension(target) == "py" && places(line, module).any(is_whole)
}

fn in_name(c: char) -> bool {
    is_word_char(c) || c == '.' || c == '-'
}
