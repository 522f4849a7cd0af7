//! The tree after a change, as the language modules ask about it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::Result;

use crate::git::{Entry, Match};
use crate::lang::{Folder, Project};
use crate::review::change::Change;
use crate::review::rules::mentions;

/// How many files are kept at a time.
const MOST_KEPT: usize = 1000;

/// Answers many questions about the same few files, and reads each of them once.
pub struct ChangedProject<'a> {
    pub change: &'a Change,
    texts: RefCell<HashMap<String, Rc<str>>>,
}

impl<'a> ChangedProject<'a> {
    pub fn of(change: &'a Change) -> Self {
        Self { change, texts: RefCell::default() }
    }
}

impl Project for ChangedProject<'_> {
    fn has(&self, path: &str) -> Result<bool> {
        self.change.has(path)
    }

    fn folder(&self, path: &str) -> Result<Arc<Folder>> {
        self.change.listing.folder(path)
    }

    fn text(&self, path: &str) -> Result<Rc<str>> {
        let mut texts = self.texts.borrow_mut();
        if let Some(known) = texts.get(path) {
            return Ok(known.clone());
        }
        if texts.len() == MOST_KEPT {
            texts.clear();
        }
        let text: Rc<str> = self.change.text(path)?.unwrap_or_default().into();
        texts.insert(path.to_owned(), text.clone());
        Ok(text)
    }

    fn entries(&self) -> Result<&[Entry]> {
        self.change.after.entries()
    }

    fn mentions(&self, word: &str) -> Result<Vec<&Match>> {
        mentions(self.change, word)
    }

    fn is_unstaged(&self, path: &str) -> bool {
        self.change.unstaged(path)
    }

    fn is_removed(&self, path: &str) -> bool {
        self.change.files.iter().any(|it| it.lost_path() == Some(path))
    }

    fn adds(&self, path: &str, line: usize) -> bool {
        self.change.file(path).is_some_and(|file| file.adds(line))
    }
}
