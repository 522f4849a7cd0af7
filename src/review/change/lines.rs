//! What a change added to a file, and what a file's lines are, whether it is held or streamed.

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use anyhow::{Result, bail};

use super::gaps::Hides;
use super::listing::Located;
use super::stream::{Content, Visitor};
use super::{Change, ChangedFile};
use crate::git::Mode;

/// The most that one rule keeps of one streamed file.
const MOST_ADDED: usize = 10_000;
/// The most different matches that are compared between the versions of a streamed file.
const MOST_COMPARED: usize = 1 << 20;
/// Once [`Change::lines_at`] holds this many bytes, it keeps only the start of each further line.
const LINES_BUDGET: usize = 16 << 20;
const LINE_START: usize = 1 << 10;

/// How a match in one version of a streamed file is known again in another.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Mark {
    what: u64,
    /// Tells equal matches apart.
    near: u64,
}

impl Mark {
    pub fn new(what: &str, near: &str) -> Self {
        Self { what: hash(what), near: hash(near) }
    }
}

fn hash(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    text.trim_end().hash(&mut hasher);
    hasher.finish()
}

/// Takes each match that a scan makes.
pub type Sink<'a, T> = &'a mut dyn FnMut(Mark, T);

impl Change {
    /// The changed files, and the uncommitted ones that were too large to capture.
    pub fn files_of_any_size(&self) -> impl Iterator<Item = &ChangedFile> {
        let is_current = |file: &&ChangedFile| self.uncaptured(&file.path).is_none();
        self.files.iter().filter(is_current).chain(&self.uncaptured)
    }

    fn uncaptured(&self, path: &str) -> Option<&ChangedFile> {
        self.uncaptured.get(self.uncaptured.binary_search_by(|it| it.path.as_str().cmp(path)).ok()?)
    }

    /// What `pick` makes of each added line that it wants, with the line's number.
    pub fn pick_added<T>(
        &self,
        file: &ChangedFile,
        pick: impl Fn(&str) -> Option<T>,
    ) -> Vec<(usize, T)> {
        if !file.streamed {
            return file.added_lines().filter_map(|(at, line)| Some((at, pick(line)?))).collect();
        }
        self.added_to_stream(file, |content, found| {
            let mut above = String::new();
            content.each_line(&self.diff_range.repo, &mut |number, line| {
                if let Some(picked) = pick(line) {
                    found(Mark::new(line, &above), (number, picked));
                }
                line.clone_into(&mut above);
                ControlFlow::Continue(())
            })
        })
    }

    /// The matches that `scan` makes more often in a streamed file than in any version before it.
    ///
    /// A diff would need both versions in memory. This holds only digests of the matches.
    pub fn added_to_stream<T>(
        &self,
        file: &ChangedFile,
        scan: impl Fn(&Content, Sink<'_, T>) -> Result<()>,
    ) -> Vec<T> {
        let Some((new, earlier)) = file.to_stream(&self.diff_range.repo) else { return Vec::new() };
        let (added, reason) = match surplus(&new, &earlier, scan) {
            Ok((added, true)) => return added,
            Ok((added, false)) => (added, "a rule matches too many of its lines to list them all"),
            Err(_) => (Vec::new(), "its content could not be read to the end"),
        };
        self.gaps.add(&file.path, reason, Hides::Everything);
        added
    }

    /// Visits the lines of a file afterwards, changed or not, and binary or not. Says whether it exists.
    pub fn each_line(&self, path: &str, visit: Visitor<'_>) -> Result<bool> {
        if let Some(text) = self.held_text(path) {
            let _ = (1..).zip(text.lines()).try_for_each(|(number, line)| visit(number, line));
            return Ok(true);
        }
        let Some(content) = self.content(path)? else { return Ok(false) };
        content.each_line(&self.diff_range.repo, visit).map(|()| true)
    }

    /// Some lines of a text file afterwards. Those that it lacks or that cannot be read are left out.
    pub fn lines_at(&self, path: &str, numbers: &BTreeSet<usize>) -> HashMap<usize, String> {
        let (mut lines, mut held) = (HashMap::new(), 0);
        let is_text = self.held_text(path).is_some() || {
            let content = self.content(path).ok().flatten();
            content.is_some_and(|it| matches!(it.head(&self.diff_range.repo), Ok(Some(_))))
        };
        let Some(last) = numbers.last().filter(|_| is_text) else { return lines };
        let _ = self.each_line(path, &mut |number, line| {
            if numbers.contains(&number) && !lines.contains_key(&number) {
                let end = if held > LINES_BUDGET { LINE_START } else { line.len() };
                held += end;
                lines.insert(number, line[..line.floor_char_boundary(end)].to_owned());
            }
            if number < *last { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        });
        lines
    }

    fn held_text(&self, path: &str) -> Option<&str> {
        self.uncaptured(path).or(self.file(path))?.new.as_ref()?.text.as_deref()
    }

    fn content(&self, path: &str) -> Result<Option<Content>> {
        let on_disk = || Some(Content::Disk(self.diff_range.repo.root().join(path)));
        if self.diff_range.snapshot.as_ref().is_some_and(|it| it.leaves_out(path)) {
            return Ok(on_disk());
        }
        match self.listing.locate(path)? {
            Located::Blob(id) => Ok(Some(Content::Blob(id))),
            Located::Disk(_, file) => Ok(on_disk().filter(|_| file.mode != Mode::Symlink)),
            Located::Absent => Ok(None),
            Located::Unreadable => bail!("git cannot read the content of {path}"),
        }
    }
}

/// The matches that `new` has more of than each of `earlier`, and whether that is all of them.
fn surplus<T>(
    new: &Content,
    earlier: &[Content],
    scan: impl Fn(&Content, Sink<'_, T>) -> Result<()>,
) -> Result<(Vec<T>, bool)> {
    let (mut added, mut is_all) = (Vec::new(), true);
    let mut keep = |found: T| {
        let fits = added.len() < MOST_ADDED;
        added.extend(fits.then_some(found));
        fits
    };
    if earlier.is_empty() {
        scan(new, &mut |_, found| is_all &= keep(found))?;
        return Ok((added, is_all));
    }
    let mut counts = HashMap::new();
    scan(new, &mut |mark, _| is_all &= tally(&mut counts, mark.what))?;
    if counts.is_empty() {
        return Ok((added, is_all));
    }
    let (mut extra, mut known) = (counts.clone(), HashMap::new());
    for version in earlier {
        let (mut left, mut marks) = (counts.clone(), HashMap::new());
        // A version that cannot be read excuses nothing. The coverage already names it.
        let _ = scan(version, &mut |mark, _| {
            if counts.contains_key(&mark.what) {
                spend(&mut left, &mark.what);
                tally(&mut marks, mark);
            }
        });
        for (mark, count) in marks {
            let most: &mut usize = known.entry(mark).or_default();
            *most = count.max(*most);
        }
        extra.retain(|what, count| {
            *count = left[what].min(*count);
            *count > 0
        });
    }
    if !extra.is_empty() {
        scan(new, &mut |mark, found| {
            if !spend(&mut known, &mark) && spend(&mut extra, &mark.what) {
                is_all &= keep(found);
            }
        })?;
    }
    Ok((added, is_all))
}

/// Counts a key, and says whether there was room for it.
fn tally<K: Hash + Eq>(counts: &mut HashMap<K, usize>, key: K) -> bool {
    let fits = counts.len() < MOST_COMPARED || counts.contains_key(&key);
    if fits {
        *counts.entry(key).or_default() += 1;
    }
    fits
}

/// Takes one off a key's count, and says whether there was one to take.
fn spend<K: Hash + Eq>(counts: &mut HashMap<K, usize>, key: &K) -> bool {
    counts.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}
