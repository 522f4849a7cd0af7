//! The rows, the filter and the selection.
//!
//! Only the person moves the selection. If its item goes, the row stays as gone until they do, so
//! that no key can act on an item that slid under the cursor.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::row::{Row, Tab};
use crate::monitor::attention::{Attention, Remark};

/// A gone row is forgotten once the list has been empty this long, as no key can be meant for it.
const FORGET_AFTER: Duration = Duration::from_secs(3);

pub struct Repository {
    pub branch: Option<String>,
    pub notes: Vec<Remark>,
    rows: Vec<Rc<Row>>,
}

#[derive(Default)]
pub struct List {
    /// `None` until its first answer.
    pub repositories: BTreeMap<PathBuf, Option<Repository>>,
    /// Whatever the filter, the most urgent first.
    pub all: Vec<Rc<Row>>,
    /// Those that pass the filter, and the selected one.
    pub shown: Vec<Rc<Row>>,
    pub tab: Tab,
    pub words: String,
    selected: Option<usize>,
    is_gone: bool,
    empty_since: Option<Instant>,
    /// The first row on the screen.
    pub top: usize,
}

impl List {
    pub fn expect(&mut self, root: &Path) {
        self.repositories.entry(root.to_owned()).or_default();
    }

    /// With `None`, the repository itself has gone.
    pub fn replace(&mut self, root: &Path, attention: Option<Attention>) {
        if let Some(Attention { branch, items, notes }) = attention {
            let rows = items.into_iter().map(|item| Rc::new(Row::new(root, item))).collect();
            self.repositories.insert(root.to_owned(), Some(Repository { branch, notes, rows }));
        } else {
            self.repositories.remove(root);
        }
        self.all = self.repositories.values().flatten().flat_map(|it| it.rows.clone()).collect();
        self.all.sort_by_key(|row| row.item.urgency());
        self.empty_since =
            self.all.is_empty().then(|| self.empty_since.unwrap_or_else(Instant::now));
        self.filter(true);
    }

    pub fn unread(&self) -> usize {
        self.repositories.values().filter(|it| it.is_none()).count()
    }

    /// For a change of the filter, which may move the selection since the person made it.
    pub fn filter_again(&mut self) {
        self.filter(false);
        self.select_if_none();
    }

    fn filter(&mut self, keeps_gone: bool) {
        let before = self.selected.map(|at| (at, Rc::clone(&self.shown[at])));
        let words = self.words.to_lowercase();
        let passing = self.all.iter().filter(|row| row.is_in(self.tab) && row.matches(&words));
        self.shown = passing.cloned().collect();
        self.is_gone = false;
        let Some((was_at, row)) = before else { return };
        self.selected = self.shown.iter().position(|it| it.key == row.key);
        if self.selected.is_none() && keeps_gone {
            let at = was_at.min(self.shown.len());
            self.shown.insert(at, row);
            (self.selected, self.is_gone) = (Some(at), true);
        }
    }

    /// Says whether the selection changed.
    pub fn select_if_none(&mut self) -> bool {
        if self.is_gone && self.empty_since.is_some_and(|it| it.elapsed() >= FORGET_AFTER) {
            self.filter(false);
        }
        let selects = self.selected.is_none() && !self.shown.is_empty();
        self.selected = self.selected.or(selects.then_some(0));
        selects
    }

    pub fn step(&mut self, rows: isize) {
        let Some(mut at) = self.selected else { return };
        let mut rows = rows;
        if self.is_gone && self.shown.len() > 1 {
            self.shown.remove(at);
            self.is_gone = false;
            // The next row has taken its place.
            rows -= isize::from(rows > 0);
        }
        at = at.saturating_add_signed(rows);
        self.selected = Some(at.min(self.shown.len() - 1));
    }

    pub fn position(&self) -> Option<usize> {
        self.selected
    }

    /// The selected row, gone or not.
    pub fn selected(&self) -> Option<&Rc<Row>> {
        self.selected.map(|at| &self.shown[at])
    }

    pub fn is_gone(&self) -> bool {
        self.is_gone
    }

    pub fn has(&self, key: &str) -> bool {
        self.all.iter().any(|it| it.key == key)
    }
}
