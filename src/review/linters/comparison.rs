//! Which diagnostics a parent already had, however their lines and files have moved.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::output::{Diagnostic, Output};
use super::selection::is_file;
use super::{Job, Version};
use crate::config::review::{Linter, LinterScope};
use crate::finding::Place;
use crate::git::{self, Delta, Hunk, Oid, Side, Tree};
use crate::paths;
use crate::review::diff_range::DiffRange;

/// A position inside a message, as in "already defined on line 12".
static POSITION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(lines? |:)[0-9]+").expect("a fixed pattern is valid"));

/// A commit that the change starts from. A merge has several.
pub(super) struct Parent {
    pub version: Version,
    id: Oid,
    diff_range: DiffRange,
    deltas: OnceCell<Vec<Delta>>,
}

impl Parent {
    pub fn new(diff_range: &DiffRange, id: &Oid) -> Self {
        let version = Version::new(diff_range, Side::Tree(id.clone()));
        Self { version, id: id.clone(), diff_range: diff_range.clone(), deltas: OnceCell::new() }
    }

    pub fn deltas(&self) -> Result<&[Delta]> {
        if let Some(deltas) = self.deltas.get() {
            return Ok(deltas);
        }
        let deltas = self.diff_range.repo.deltas(&self.id, &self.diff_range.after)?;
        Ok(self.deltas.get_or_init(|| deltas))
    }

    pub fn compare<'a>(&'a self, now: &'a Tree) -> Result<Comparison<'a>> {
        let deltas = self.deltas()?;
        let by_old = deltas.iter().filter_map(|it| Some((it.old.as_ref()?.path.as_str(), it)));
        let by_new = deltas.iter().filter_map(|it| Some((it.new.as_ref()?.path.as_str(), it)));
        Ok(Comparison {
            before: &self.version.tree,
            now,
            by_old: by_old.collect(),
            by_new: by_new.collect(),
            edits: RefCell::default(),
            removed: OnceCell::new(),
        })
    }
}

/// The two texts of a changed file, as trimmed lines.
struct Edit {
    old: Vec<String>,
    new: Vec<String>,
    hunks: Vec<Hunk>,
}

pub(super) struct Comparison<'a> {
    pub before: &'a Tree,
    pub now: &'a Tree,
    by_old: HashMap<&'a str, &'a Delta>,
    by_new: HashMap<&'a str, &'a Delta>,
    edits: RefCell<HashMap<String, Rc<Edit>>>,
    removed: OnceCell<HashSet<String>>,
}

/// One way for a diagnostic to be the same on both sides. Paths and lines are the new side's.
#[derive(PartialEq, Eq, Hash)]
enum Identity {
    /// On a line that did not change, or about the whole file.
    Line(String, Option<usize>, String),
    /// On a line of this text, in this file or, for a line that was removed or added, in any.
    Text(Option<String>, String, String),
    /// In or beside this hunk: the line was edited, or the diagnostic marks a block that grew.
    Hunk(String, usize, String),
}

/// A diagnostic's identities, grouped from the surest kind to the least sure.
type Identities = [Vec<Identity>; 4];

impl Comparison<'_> {
    /// Whether the change wrote this line, or for a whole file, changed it.
    pub fn wrote(&self, place: &Place) -> Result<bool> {
        let Some(delta) = self.by_new.get(place.path.as_str()) else { return Ok(false) };
        let Some(line) = place.line else { return Ok(true) };
        Ok(self.edit(delta)?.hunks.iter().any(|hunk| hunk.added.contains(&line)))
    }

    /// Whether only a run on the parent can tell what is new. Clears `is_new` where the lines tell.
    pub fn needs_run(&self, linter: &Linter, output: &Output, is_new: &mut [bool]) -> Result<bool> {
        let mut could_be_old = false;
        for (diagnostic, is_new) in output.diagnostics.iter().zip(is_new) {
            if linter.scope == LinterScope::Lines {
                *is_new &= self.wrote(&diagnostic.place)?;
            } else if *is_new && !could_be_old {
                could_be_old = self.could_have(linter, &diagnostic.place)?;
            }
        }
        // Diagnostics account for an exit code, unless the base shows them to be old.
        let explained = !output.diagnostics.is_empty() && output.unplaced.is_empty();
        Ok(could_be_old || (output.failed && !explained))
    }

    /// False for a line that was written into a new file, since no run of the parent could match it.
    fn could_have(&self, linter: &Linter, place: &Place) -> Result<bool> {
        let added = self.by_new.get(place.path.as_str()).filter(|delta| delta.old.is_none());
        let Some(delta) = added else { return Ok(true) };
        if self.removed.get().is_none() {
            let mut removed = HashSet::new();
            for (_, delta) in self.by_old.iter().filter(|(path, _)| linter.covers(path)) {
                let edit = self.edit(delta)?;
                let numbers = edit.hunks.iter().flat_map(|hunk| hunk.removed.clone());
                removed.extend(numbers.filter_map(|it| line_of(&edit.old, Some(it)).cloned()));
            }
            self.removed.get_or_init(|| removed);
        }
        let edit = self.edit(delta)?;
        let text = line_of(&edit.new, place.line);
        Ok(text.zip(self.removed.get()).is_some_and(|(text, removed)| removed.contains(text)))
    }

    /// The parent's files for `"$@"`: all that could hold an earlier form of a diagnostic.
    pub fn files_before(&self, job: &Job<'_>, diagnostics: &[Diagnostic]) -> Result<Vec<String>> {
        let named = diagnostics.iter().map(|it| it.place.path.as_str());
        let deleted = self.by_old.iter().filter(|(_, it)| it.new.is_none()).map(|(path, _)| *path);
        let given = job.files.iter().map(String::as_str);
        let earlier = |path| match self.by_new.get(path) {
            Some(delta) => delta.old.as_ref().map(|old| old.path.as_str()),
            None => Some(path),
        };
        let deleted = deleted.filter(|_| !job.files.is_empty());
        let others = named.filter_map(earlier).chain(deleted).filter(|it| job.linter.covers(it));
        let files: BTreeSet<&str> = given.filter_map(earlier).chain(others).collect();
        let entries = self.before.entries()?;
        Ok(files.into_iter().filter(|it| is_file(entries, it)).map(str::to_owned).collect())
    }

    /// Clears `is_new` for each diagnostic that the parent had. An old one answers for one only.
    pub fn strike_old(
        &self,
        now: &[Diagnostic],
        before: &Output,
        is_new: &mut [bool],
    ) -> Result<()> {
        let old = before.diagnostics.iter().map(|it| self.old_identities(it));
        let old: Vec<Identities> = old.collect::<Result<_>>()?;
        let new: Vec<Identities> =
            now.iter().map(|it| self.new_identities(it)).collect::<Result<_>>()?;
        let (mut used, mut matched) = (vec![false; old.len()], vec![false; new.len()]);
        for kind in 0..Identities::default().len() {
            let mut waiting: HashMap<&Identity, Vec<usize>> = HashMap::new();
            for (at, identities) in old.iter().enumerate().rev().filter(|(at, _)| !used[*at]) {
                for identity in &identities[kind] {
                    waiting.entry(identity).or_default().push(at);
                }
            }
            for (identities, matched) in new.iter().zip(&mut matched).filter(|(_, it)| !**it) {
                let found = identities[kind].iter().find_map(|identity| {
                    let list = waiting.get_mut(identity)?;
                    std::iter::from_fn(|| list.pop()).find(|at| !used[*at])
                });
                if let Some(at) = found {
                    (used[at], *matched) = (true, true);
                }
            }
        }
        is_new.iter_mut().zip(matched).for_each(|(is_new, matched)| *is_new &= !matched);
        Ok(())
    }

    /// Text from the parent's run, with each renamed file under its new name.
    pub fn renamed(&self, text: &str) -> String {
        let rename = |word: &str| {
            let bare = word.trim_end_matches(|c| !is_in_path(c)).trim_end_matches('.');
            let old = bare.trim_start_matches("./");
            let new = self.by_old.get(old).and_then(|delta| delta.new.as_ref());
            new.map_or_else(|| word.to_owned(), |new| word.replacen(old, &new.path, 1))
        };
        text.split_inclusive(|c| !is_in_path(c)).map(rename).collect()
    }

    fn old_identities(&self, diagnostic: &Diagnostic) -> Result<Identities> {
        let Place { path, line } = &diagnostic.place;
        let message = self.renamed(&diagnostic.message);
        let Some(delta) = self.by_old.get(path.as_str()) else {
            return Ok(identities(path, Some(*line), None, &[], &message));
        };
        // A message may name its file by the last part alone.
        let message = message.replace(paths::name(path), paths::name(delta.path()));
        let edit = self.edit(delta)?;
        let kept = match line {
            Some(line) => followed(&edit.hunks, *line).map(Some),
            None => Some(None),
        };
        let near = near(edit.hunks.iter().map(|hunk| &hunk.removed), *line);
        Ok(identities(delta.path(), kept, line_of(&edit.old, *line), &near, &message))
    }

    fn new_identities(&self, diagnostic: &Diagnostic) -> Result<Identities> {
        let (Place { path, line }, message) = (&diagnostic.place, &diagnostic.message);
        let Some(delta) = self.by_new.get(path.as_str()) else {
            return Ok(identities(path, Some(*line), None, &[], message));
        };
        let edit = self.edit(delta)?;
        let near = near(edit.hunks.iter().map(|hunk| &hunk.added), *line);
        let kept = (line.is_none() || !self.wrote(&diagnostic.place)?).then_some(*line);
        Ok(identities(path, kept, line_of(&edit.new, *line), &near, message))
    }

    fn edit(&self, delta: &Delta) -> Result<Rc<Edit>> {
        if let Some(known) = self.edits.borrow().get(delta.path()) {
            return Ok(known.clone());
        }
        let text = |tree: &Tree, entry: Option<&git::Entry>| -> Result<String> {
            Ok(entry.map(|it| tree.text(&it.path)).transpose()?.flatten().unwrap_or_default())
        };
        let (old, new) =
            (text(self.before, delta.old.as_ref())?, text(self.now, delta.new.as_ref())?);
        let lines = |text: &str| text.lines().map(|line| line.trim().to_owned()).collect();
        let hunks = git::hunks(&old, &new)?;
        let edit = Rc::new(Edit { old: lines(&old), new: lines(&new), hunks });
        self.edits.borrow_mut().insert(delta.path().to_owned(), edit.clone());
        Ok(edit)
    }
}

#[expect(clippy::option_option, reason = "an edited line differs from the whole file")]
fn identities(
    path: &str,
    line: Option<Option<usize>>,
    text: Option<&String>,
    hunks: &[usize],
    message: &str,
) -> Identities {
    let (is_edited, loose) = (line.is_none(), without_numbers(message));
    let exact =
        POSITION.replace_all(message, "$1").split_whitespace().collect::<Vec<_>>().join(" ");
    let on_line =
        |message: &String| line.map(|it| Identity::Line(path.into(), it, message.clone()));
    let on_text = |text: &String| {
        let files = [Some(path.to_owned())].into_iter().chain(is_edited.then_some(None));
        files.map(|file| Identity::Text(file, text.clone(), loose.clone())).collect::<Vec<_>>()
    };
    [
        on_line(&exact).into_iter().collect(),
        on_line(&loose).into_iter().collect(),
        text.into_iter().flat_map(on_text).collect(),
        hunks.iter().map(|at| Identity::Hunk(path.into(), *at, exact.clone())).collect(),
    ]
}

/// A message without its counts and positions. Digits in a name or a code, as in `F401`, stay.
pub(super) fn without_numbers(message: &str) -> String {
    let words = message.split(|c: char| c.is_whitespace()).filter(|word| !word.is_empty());
    let parts =
        words.flat_map(|word| word.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_'));
    parts.map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit())).collect()
}

pub(super) fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || "/._-@+".contains(c)
}

fn line_of(lines: &[String], number: Option<usize>) -> Option<&String> {
    lines.get(number?.checked_sub(1)?)
}

/// Where an old line is afterwards, unless the change removed it.
fn followed(hunks: &[Hunk], line: usize) -> Option<usize> {
    match hunks[..hunks.partition_point(|hunk| hunk.removed.start <= line)].last() {
        Some(hunk) => line.checked_sub(hunk.removed.end)?.checked_add(hunk.added.end),
        None => Some(line),
    }
}

/// The indexes of the ranges that hold a line or border on it.
fn near<'a>(
    ranges: impl Iterator<Item = &'a std::ops::Range<usize>>,
    line: Option<usize>,
) -> Vec<usize> {
    let holds = |range: &std::ops::Range<usize>| {
        line.is_some_and(|line| (range.start.saturating_sub(1)..=range.end).contains(&line))
    };
    ranges.enumerate().filter(|(_, range)| holds(range)).map(|(at, _)| at).collect()
}
