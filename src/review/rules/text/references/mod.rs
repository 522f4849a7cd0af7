//! Paths that text mentions, and whether the tree has what they mean.

pub mod configured;
pub mod markdown;
pub mod published;
pub mod wiki;
pub mod relink;

use std::collections::HashMap;
use std::sync::OnceLock;

use anyhow::Result;

use crate::config::Globs;
use crate::paths;
use crate::review::change::Change;

/// Folders that a build or an installer fills.
const BUILT: &[&str] = &[
    "dist",
    "build",
    "_build",
    "target",
    "out",
    "output",
    "bin",
    "obj",
    "node_modules",
    "vendor",
    "venv",
    ".venv",
    "coverage",
    "tmp",
    "temp",
    "generated",
    "gen",
    ".next",
    "_site",
    "site",
    "artifacts",
    "release",
    "bower_components",
    "webjars",
    ".git",
];

/// The word around a byte of a line, as far as it could be a path or an address.
pub fn word_at(line: &str, at: usize) -> (usize, &str) {
    let ends = |c: char| c.is_whitespace() || "\"'`<>()[],;=|!#?&".contains(c);
    let start = at - line[..at].rsplit(ends).next().unwrap_or_default().len();
    let word = line[start..].split(ends).next().unwrap_or_default();
    (start, word.trim_end_matches(['.', ':', '\\']))
}

/// Whether a path is spelt out, with no variable, pattern or scheme in it.
pub fn is_literal(path: &str) -> bool {
    !path.is_empty()
        && !path.contains(|c| "$*{}%<>\\:@~^+|`\"'".contains(c))
        && !path.contains("...")
}

/// A path without the dots and slashes that lead it.
pub fn tail(path: &str) -> &str {
    let mut rest = path;
    while let Some(shorter) = ["/", "./", "../"].iter().find_map(|it| rest.strip_prefix(it)) {
        rest = shorter;
    }
    rest
}

/// Whether `path` is `ending`, or `ending` in some folder.
pub fn ends_with(path: &str, ending: &str) -> bool {
    path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// The places that `target` may mean in the file `from`: beside it, or in any folder above.
pub fn readings<'a>(from: &'a str, target: &'a str) -> impl Iterator<Item = String> + 'a {
    paths::ancestors(from).filter_map(move |folder| paths::join(folder, target))
}

/// Whether any of the [`readings`] exists.
pub fn resolves(change: &Change, from: &str, target: &str) -> Result<bool> {
    for path in readings(from, target) {
        if change.has(&path)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The names in a folder that are this one in lower case.
pub fn names_in_any_case(change: &Change, folder: &str, name: &str) -> Result<Vec<String>> {
    let all = change.once(folder, || {
        let mut all: HashMap<String, Vec<String>> = HashMap::new();
        for name in change.listing.folder(folder)?.keys() {
            all.entry(name.to_lowercase()).or_default().push(name.clone());
        }
        Ok(all)
    })?;
    Ok(all.get(&name.to_lowercase()).cloned().unwrap_or_default())
}

/// Whether a path is one that is made, not committed: by its folders, or by a committed `.gitignore`.
pub fn is_built(change: &Change, path: &str) -> Result<bool> {
    let mut folders = paths::ancestors(path);
    if let Some(folder) = folders.find(|it| BUILT.contains(&paths::name(it)))
        && !change.has(folder)?
    {
        return Ok(true);
    }
    is_ignored(change, path)
}

/// Whether the committed `.gitignore` files cover a path.
pub fn is_ignored(change: &Change, path: &str) -> Result<bool> {
    for folder in paths::ancestors(path) {
        let Some(rules) = change.shared_text(&paths::child(folder, ".gitignore"))? else {
            continue;
        };
        let rest = path[folder.len()..].trim_start_matches('/');
        let matches = |pattern: &str| {
            // Compiling is dear, so a pattern's plain start is tried first.
            let plain = pattern.trim_start_matches(['*', '/']).split(['*', '?', '[', '/']).next();
            plain.is_some_and(|it| rest.contains(it))
                && (*rules.once_for(pattern, || Globs::new([pattern]).ok()))
                    .as_ref()
                    .is_some_and(|it| it.matches(rest))
        };
        let mut patterns = rules.lines().rev().map(str::trim);
        let last = patterns.find(|it| {
            !it.is_empty() && !it.starts_with('#') && matches(it.trim_start_matches('!'))
        });
        if let Some(pattern) = last {
            return Ok(!pattern.starts_with('!'));
        }
    }
    Ok(false)
}

/// The tree's files by the start of their names. Building it lists the whole tree, so ask last.
pub struct SameNamed<'a> {
    change: &'a Change,
    by_stem: OnceLock<HashMap<&'a str, Vec<&'a str>>>,
}

impl<'a> SameNamed<'a> {
    pub fn new(change: &'a Change) -> Self {
        Self { change, by_stem: OnceLock::new() }
    }

    /// The files with the same name as `path`.
    pub fn of(&self, path: &str) -> Result<Vec<&'a str>> {
        let kin = self.kin(path)?.iter().copied();
        Ok(kin.filter(|it| paths::name(it) == paths::name(path)).collect())
    }

    /// Whether some file could be compiled or filled in to give one of this name.
    pub fn has_source(&self, path: &str) -> Result<bool> {
        let sources: &[&str] = match paths::extension(path) {
            "js" | "mjs" | "cjs" => {
                &["js", "ts", "tsx", "jsx", "mts", "cts", "coffee", "svelte", "vue"]
            }
            "css" => &["css", "scss", "sass", "less", "styl"],
            "html" => &["md", "rst", "adoc", "pug", "haml"],
            "ts" if path.ends_with(".d.ts") => &["ts", "tsx", "js"],
            _ => &[],
        };
        let name = paths::name(path);
        let is_source = |other: &&str| {
            let other = paths::name(other);
            other != name && (other.starts_with(name) || sources.contains(&paths::extension(other)))
        };
        Ok(self.kin(path)?.iter().any(is_source))
    }

    fn kin(&self, path: &str) -> Result<&[&'a str]> {
        let entries = self.change.after.entries()?;
        let by_stem = self.by_stem.get_or_init(|| {
            let mut by_stem: HashMap<_, Vec<_>> = HashMap::new();
            for entry in entries {
                by_stem.entry(stem(&entry.path)).or_default().push(entry.path.as_str());
            }
            by_stem
        });
        Ok(by_stem.get(stem(path)).map_or(&[], Vec::as_slice))
    }
}

fn stem(path: &str) -> &str {
    paths::name(path).trim_start_matches('.').split('.').next().unwrap_or_default()
}

/// Whether a line is a comment in most languages.
pub fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    ["# ", "##", "//", "/*", "* ", "<!--", "-- ", "; "].iter().any(|it| line.starts_with(it))
}

/// Whether a line of code brings in a module.
pub fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["import ", "#include", "require_relative "].iter().any(|it| line.starts_with(it))
        || [" from \"", " from '", "require(", "import("].iter().any(|it| line.contains(it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_ends_at_quotes_and_punctuation() {
        assert_eq!(word_at("see (docs/a.md#top).", 10), (5, "docs/a.md"));
        assert_eq!(word_at("é x=\"../b.sh\"", 10), (6, "../b.sh"));
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_text_crashes_a_reader(
            text in "(COPY |src=|url\\(|\\]\\(|sh |# |\\.\\./|a\\.md|%C3|[\"'()\\[\\]<>=:#%/ \n.]|é){0,30}",
        ) {
            markdown::links(&text);
            markdown::anchors(&text);
            markdown::mistyped_links(&text);
            for path in ["Dockerfile", "a.html", "a.sh", "a.yml", "a.rs", "a.xml", "a.rst"] {
                if let Some(kind) = configured::FileKind::of(path, &text) {
                    text.lines().for_each(|line| drop(kind.inputs(line)));
                }
            }
        }
    }
}
