//! The questions that a language asks about the project, to follow an import or a name. The module
//! `project/` reads the configuration that answers them.

pub mod exports;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use super::{SourceFile, Unbound};
use crate::git::{Entry, Match, Mode};
use crate::paths;
use crate::words::split_identifier;

/// The names in one folder. A name with no mode is a folder itself.
pub type Folder = BTreeMap<String, Option<Mode>>;

/// A name that more files hold is too common to be traced.
const MOST_FILES: usize = 60;
/// A name of several words is rarely a coincidence, however many files hold it.
const MOST_FILES_FOR_COMPOUND: usize = 400;

/// Where the configuration sends an import.
pub struct Route {
    /// Paths that may lack their extension, the likeliest first.
    pub bases: Vec<String>,
    /// Whether the import fails if none of them exists.
    pub is_sure: bool,
    /// Whether it works only while a manifest lists the package, as in a workspace of pnpm.
    pub needs_listing: bool,
}

/// Whether a file gets a name without defining or importing it.
pub enum Provided {
    Yes,
    No,
    /// The source cannot be read, for this reason.
    Perhaps(String),
}

/// A tree after a change, and the configuration in it.
pub trait Project {
    /// Whether a file or a folder exists.
    fn has(&self, path: &str) -> Result<bool>;

    /// Empty if there is no such folder.
    fn folder(&self, path: &str) -> Result<Arc<Folder>>;

    /// Empty where there is none.
    fn text(&self, path: &str) -> Result<Rc<SourceFile>>;

    /// Every file. This is slow in a large tree.
    fn entries(&self) -> Result<&[Entry]>;

    /// The files in whose path some name is the same as this one up to its first dot. Like
    /// [`Project::entries`], it lists the whole tree.
    fn with_stem_of(&self, name: &str) -> Result<Vec<&str>>;

    /// The files with an extension. This too lists the whole tree.
    fn with_extension(&self, extension: &str) -> Result<Vec<&str>>;

    /// The lines that hold a word, if it is among those that the tree was searched for.
    fn mentions(&self, word: &str) -> Result<Vec<&Match>>;

    /// Whether a path is on disk and was left out of the commit.
    fn is_unstaged(&self, path: &str) -> bool;

    /// Whether the change deleted or renamed the file.
    fn is_removed(&self, path: &str) -> bool;

    /// Whether the change wrote a line.
    fn adds(&self, path: &str, line: usize) -> bool;

    /// Where aliases, package entry points and merged folders send an import of the file `from`.
    fn route(&self, from: &str, module: &str) -> Result<Option<Route>>;

    /// The files that stand in for `base` on some platform or screen.
    fn variants(&self, from: &str, base: &str) -> Result<Vec<String>>;

    /// The folders that the configuration adds to the search path of the file `from`.
    fn source_roots(&self, from: &str) -> Result<Vec<String>>;

    /// Whether a linter, a test runner, a bundler or a framework gives a file this name.
    fn provides(&self, path: &str, unbound: &Unbound) -> Result<Provided>;

    /// Whether the file `user` gets the exports of the file `home` without importing them.
    fn auto_imports(&self, user: &str, home: &str) -> Result<bool>;

    /// Whether the configuration has a use for an imported name that the file does not spell.
    fn needs_import(&self, path: &str, name: &str) -> Result<bool>;

    /// Whether a build writes the file at a path.
    fn generates(&self, path: &str) -> Result<bool>;

    /// The text of a file to parse for the uses of a name. That of a component has the code of its
    /// markup in its script.
    fn code(&self, path: &str) -> Result<Rc<SourceFile>> {
        Ok(self.text(path)?.code())
    }

    /// The first of some paths that exists.
    fn existing(&self, candidates: Vec<String>) -> Result<Option<String>> {
        for path in candidates {
            if self.has(&path)? {
                return Ok(Some(path));
            }
        }
        Ok(None)
    }

    /// The nearest file of this name in the folders that hold `from`.
    fn nearest(&self, from: &str, name: &str) -> Result<Option<String>> {
        self.existing(paths::ancestors(from).filter_map(|it| paths::join(it, name)).collect())
    }

    /// Whether any file, wherever it is, has this name before its extension or a template's suffix.
    /// This lists the whole tree, so it is the last check before a report.
    fn has_namesake(&self, ending: &str) -> Result<bool> {
        let matches = |path: &str| {
            path.rfind(ending).is_some_and(|at| {
                let rest = &path[at + ending.len()..];
                (at == 0 || path[..at].ends_with('/')) && (rest.is_empty() || rest.starts_with('.'))
            })
        };
        Ok(self.with_stem_of(paths::name(ending))?.into_iter().any(matches))
    }

    /// The lines outside fixtures that hold a word, by file. `None` if too many files do.
    fn mentions_by_file(&self, word: &str) -> Result<Option<BTreeMap<&str, Vec<&Match>>>> {
        let mut files: BTreeMap<&str, Vec<&Match>> = BTreeMap::new();
        for found in self.mentions(word)?.into_iter().filter(|it| !paths::is_fixture(&it.path)) {
            files.entry(&found.path).or_default().push(found);
        }
        let is_compound = split_identifier(word).len() > 1;
        let most = if is_compound { MOST_FILES_FOR_COMPOUND } else { MOST_FILES };
        Ok((files.len() <= most).then_some(files))
    }
}
