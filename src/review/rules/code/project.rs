//! The tree after a change, as the language modules ask about it.

use std::cell::{OnceCell, RefCell};
use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use crate::git::{Entry, Match};
use crate::lang::project::{Provided, Route};
use crate::lang::{Folder, Project, SourceFile, Unbound};
use crate::paths;
use crate::project::Configuration;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::mentions;

/// How many files are kept at a time.
const MOST_KEPT: usize = 1000;

/// Answers many questions about the same few files, and reads each of them once.
pub struct ChangedProject<'a> {
    pub change: &'a Change,
    texts: RefCell<HashMap<String, Rc<SourceFile>>>,
    removed: OnceCell<HashSet<&'a str>>,
}

impl<'a> ChangedProject<'a> {
    pub fn of(change: &'a Change) -> Self {
        Self { change, texts: RefCell::default(), removed: OnceCell::new() }
    }

    fn configuration(&self) -> Configuration<'_> {
        Configuration::new(self, &self.change.memo)
    }

    /// The files to whose paths `keys` gives a key.
    #[track_caller]
    fn filed_under(&self, key: &str, keys: fn(&str) -> Vec<&str>) -> Result<Vec<&str>> {
        let entries = self.entries()?;
        let all = self.change.once("", || {
            let mut all: HashMap<String, Vec<usize>> = HashMap::new();
            for (at, entry) in entries.iter().enumerate() {
                for key in keys(&entry.path) {
                    let own = all.entry(key.to_owned()).or_default();
                    own.extend((own.last() != Some(&at)).then_some(at));
                }
            }
            Ok(all)
        })?;
        Ok(all.get(key).into_iter().flatten().map(|at| entries[*at].path.as_str()).collect())
    }
}

impl Project for ChangedProject<'_> {
    fn has(&self, path: &str) -> Result<bool> {
        self.change.has(path)
    }

    fn folder(&self, path: &str) -> Result<Arc<Folder>> {
        self.change.listing.folder(path)
    }

    fn text(&self, path: &str) -> Result<Rc<SourceFile>> {
        let mut texts = self.texts.borrow_mut();
        if let Some(known) = texts.get(path) {
            return Ok(known.clone());
        }
        if texts.len() == MOST_KEPT {
            texts.clear();
        }
        let text = SourceFile::new(path, self.change.text(path)?.unwrap_or_default());
        texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }

    fn entries(&self) -> Result<&[Entry]> {
        self.change.after.entries()
    }

    fn with_stem_of(&self, name: &str) -> Result<Vec<&str>> {
        fn stem(name: &str) -> &str {
            name.split('.').next().unwrap_or_default()
        }
        self.filed_under(stem(name), |path| path.split('/').map(stem).collect())
    }

    fn with_extension(&self, extension: &str) -> Result<Vec<&str>> {
        self.filed_under(extension, |path| vec![paths::extension(path)])
    }

    fn mentions(&self, word: &str) -> Result<Vec<&Match>> {
        mentions(self.change, word)
    }

    fn is_unstaged(&self, path: &str) -> bool {
        self.change.unstaged(path)
    }

    fn is_removed(&self, path: &str) -> bool {
        let all = || self.change.files.iter().filter_map(ChangedFile::lost_path).collect();
        self.removed.get_or_init(all).contains(path)
    }

    fn adds(&self, path: &str, line: usize) -> bool {
        self.change.file(path).is_some_and(|file| file.adds(line))
    }

    fn route(&self, from: &str, module: &str) -> Result<Option<Route>> {
        self.configuration().route(from, module)
    }

    fn variants(&self, from: &str, base: &str) -> Result<Vec<String>> {
        self.configuration().variants(from, base)
    }

    fn source_roots(&self, from: &str) -> Result<Vec<String>> {
        self.configuration().source_roots(from)
    }

    fn provides(&self, path: &str, unbound: &Unbound) -> Result<Provided> {
        self.configuration().provides(path, unbound)
    }

    fn auto_imports(&self, user: &str, home: &str) -> Result<bool> {
        self.configuration().auto_imports(user, home)
    }

    fn needs_import(&self, path: &str, name: &str) -> Result<bool> {
        self.configuration().needs_import(path, name)
    }

    fn generates(&self, path: &str) -> Result<bool> {
        self.configuration().generates(path)
    }
}
