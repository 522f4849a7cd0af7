//! The other files of a project, as a language needs them to follow an import or a name.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use crate::git::{Entry, Match, Mode};
use crate::paths;

/// The names in one folder. A name with no mode is a folder itself.
pub type Folder = BTreeMap<String, Option<Mode>>;

/// A name that more files hold is too common to be traced.
const MOST_FILES: usize = 60;

/// A tree after a change.
pub trait Project {
    /// Whether a file or a folder exists.
    fn has(&self, path: &str) -> Result<bool>;

    /// Empty if there is no such folder.
    fn folder(&self, path: &str) -> Result<Arc<Folder>>;

    /// Empty where there is none.
    fn text(&self, path: &str) -> Result<Rc<str>>;

    /// Every file. This is slow in a large tree.
    fn entries(&self) -> Result<&[Entry]>;

    /// The lines that hold a word, if it is among those that the tree was searched for.
    fn mentions(&self, word: &str) -> Result<Vec<&Match>>;

    /// Whether a path is on disk and was left out of the commit.
    fn is_unstaged(&self, path: &str) -> bool;

    /// Whether the change deleted or renamed the file.
    fn is_removed(&self, path: &str) -> bool;

    /// Whether the change wrote a line.
    fn adds(&self, path: &str, line: usize) -> bool;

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
        Ok(self.entries()?.iter().any(|entry| matches(&entry.path)))
    }

    /// The lines outside fixtures that hold a word, by file. `None` if too many files do.
    fn mentions_by_file(&self, word: &str) -> Result<Option<BTreeMap<&str, Vec<&Match>>>> {
        let mut files: BTreeMap<&str, Vec<&Match>> = BTreeMap::new();
        for found in self.mentions(word)?.into_iter().filter(|it| !paths::is_fixture(&it.path)) {
            files.entry(&found.path).or_default().push(found);
        }
        Ok((files.len() <= MOST_FILES).then_some(files))
    }
}
