//! One changed file: its two versions, and which lines are new.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::Result;

use super::gaps::{Gap, Hides};
use super::stream::Content;
use super::{Parsed, READ_LIMIT};
use crate::git::{self, Blob, Delta, Entry, Hunk, Mode, Repo};
use crate::paths;
use crate::review::diff_range::DiffRange;
use crate::text;

pub(super) const MISSING: &str = "git cannot read its content; fetch it, or run `git fsck`";
const OLD_MISSING: &str = "git cannot read its previous content; fetch it, or run `git fsck`";
const TOO_LARGE: &str = "over 4 MiB, so read only for secrets, conflict markers and [[rules]]";
const OVER_BUDGET: &str =
    "past the first 64 MiB of the change, so read only for secrets, conflict markers and [[rules]]";
const BINARY: &str = "binary";

/// An addition has no `old`, a deletion no `new`, and a rename two paths.
pub struct ChangedFile {
    /// The path afterwards, or the one that was deleted.
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub hunks: Vec<Hunk>,
    /// Why rules should leave the content alone: binary, generated, vendored, too large.
    pub skipped: Option<&'static str>,
    /// Why the content is left alone on purpose, whatever its size.
    pub left_out: Option<&'static str>,
    /// Whether a version is not in memory, so that `hunks` cannot tell what was added.
    pub streamed: bool,
    /// What a merge's other parents have here, without the text.
    pub(super) merged: Vec<Version>,
    /// The start of a new text that is not in memory.
    head: Option<String>,
    /// The added lines whose text this change also removed somewhere, in order.
    pub(super) moved: Vec<usize>,
}

/// One side of a changed file.
pub struct Version {
    pub entry: Entry,
    pub size: u64,
    /// Decoded, with LF line ends. `None` for what is binary, too large or not a file.
    pub text: Option<String>,
    /// Whether the content is not in memory: it or the change is too large, or it is `missing`.
    pub unread: bool,
    /// Whether git cannot read it.
    missing: bool,
    pub parsed: OnceLock<Parsed>,
}

impl ChangedFile {
    pub(super) fn read(repo: &Repo, delta: Delta, budget: &mut u64) -> Result<Self> {
        // The check of environment files needs their whole text, and they are few and small.
        let limit =
            if paths::is_env_file(delta.path()) { READ_LIMIT } else { READ_LIMIT.min(*budget) };
        let path = delta.path().to_owned();
        let new = delta.new.map(|entry| Version::read(repo, entry, limit));
        // Either both sides are held or neither, so that old lines are never taken for new ones.
        let limit = new.as_ref().map_or(limit, |new| if new.unread { 0 } else { 2 * READ_LIMIT });
        let old = delta.old.map(|entry| Version::read(repo, entry, limit));
        let mut file = Self::of(repo, path, old, new);
        *budget = budget.saturating_sub((file.old_text().len() + file.new_text().len()) as u64);
        if !file.old.as_ref().is_some_and(|old| old.missing) {
            file.hunks = git::hunks(file.old_text(), file.new_text())?;
        }
        Ok(file)
    }

    /// Uncommitted work that is too large for a snapshot, unless `keep` refuses it.
    pub(super) fn on_disk(
        diff_range: &DiffRange,
        path: &str,
        keep: impl Fn(&Delta) -> bool,
    ) -> Option<Self> {
        let (repo, before) = (&diff_range.repo, diff_range.before());
        let untracked = diff_range.snapshot.as_ref().and_then(|it| it.file_on_disk(path));
        let mode = untracked.map_or(Mode::File, |it| it.mode);
        let entry = |id| Entry { path: path.to_owned(), mode, id };
        let old = repo.resolve(&format!("{before}:{path}")).ok().flatten().map(entry);
        let new = entry(repo.no_object());
        if !keep(&Delta { old: old.clone(), new: Some(new.clone()) }) {
            return None;
        }
        let size = repo.root().join(path).metadata().map_or(0, |it| it.len());
        let new = Version { size, unread: true, ..Version::empty(new) };
        let old = old.map(|entry| Version::read(repo, entry, 0));
        Some(Self::of(repo, path.to_owned(), old, Some(new)))
    }

    fn of(repo: &Repo, path: String, old: Option<Version>, mut new: Option<Version>) -> Self {
        let (mut head, mut left_out) = (None, new.as_ref().and_then(Version::left_out));
        if let Some(new) = new.as_mut().filter(|new| new.unread && !new.missing) {
            match new.content(repo).head(repo) {
                Ok(None) => left_out = Some(BINARY),
                Ok(text) => head = text,
                Err(_) => new.missing = true,
            }
        }
        let skipped = new.as_ref().and_then(|new| {
            let old_missing = old.as_ref().is_some_and(|old| old.missing).then_some(OLD_MISSING);
            new.shortfall().or(left_out).or(old_missing)
        });
        let streamed = old.iter().chain(&new).any(|it| it.unread);
        let (hunks, merged, moved) = (Vec::new(), Vec::new(), Vec::new());
        Self { path, old, new, hunks, skipped, left_out, streamed, merged, head, moved }
    }

    pub fn is_binary(&self) -> bool {
        self.left_out == Some(BINARY)
    }

    /// Whether only its name or mode changed.
    fn is_same(&self) -> bool {
        let both = self.old.as_ref().zip(self.new.as_ref());
        both.is_some_and(|(old, new)| old.entry.id == new.entry.id)
    }

    /// What the review should read of this file and cannot.
    pub(super) fn gap(&self) -> Option<Gap> {
        let lacks_old = self.old.iter().chain(&self.merged).any(|it| it.missing);
        let (reason, hides) = match &self.new {
            _ if self.is_same() => return None,
            // Generated and vendored files are still read for secrets, so this one counts too.
            Some(new) if new.missing => (MISSING, Hides::Everything),
            _ if self.left_out.is_some() => return None,
            Some(new) if new.unread => (new.shortfall()?, Hides::WholeText),
            _ if lacks_old => (OLD_MISSING, Hides::WholeText),
            None if self.streamed && paths::is_code(&self.path) => {
                ("deleted, and too large to trace what it defined", Hides::WholeText)
            }
            _ => return None,
        };
        Some(Gap::new(&self.path, reason, hides))
    }

    /// The new text and the versions before it. `None` if no text can have been added.
    pub(super) fn to_stream(&self, repo: &Repo) -> Option<(Content, Vec<Content>)> {
        let is_text = |it: &&Version| it.text.is_some() || self.head.is_some();
        let new = self.new.as_ref().filter(is_text).filter(|_| !self.is_same())?;
        let earlier = self.old.iter().chain(&self.merged).filter(|it| it.size > 0);
        Some((new.content(repo), earlier.map(|it| it.content(repo)).collect()))
    }

    /// The last version's text, or its start if the text is not in memory.
    pub(super) fn opening(&self) -> &str {
        let held = if self.new.is_some() { self.new_text() } else { self.old_text() };
        self.head.as_deref().unwrap_or(held)
    }

    /// Empty where there is none.
    pub fn old_text(&self) -> &str {
        self.old.as_ref().and_then(|it| it.text.as_deref()).unwrap_or_default()
    }

    /// Empty where there is none.
    pub fn new_text(&self) -> &str {
        self.new.as_ref().and_then(|it| it.text.as_deref()).unwrap_or_default()
    }

    /// The path that this change deleted or renamed away.
    pub fn lost_path(&self) -> Option<&str> {
        let old = self.old.as_ref()?.entry.path.as_str();
        (self.new.is_none() || old != self.path).then_some(old)
    }

    /// Whether this change wrote a line of the new text. Lines count from 1.
    pub fn adds(&self, line: usize) -> bool {
        let at = self.hunks.partition_point(|hunk| hunk.added.end <= line);
        self.hunks.get(at).is_some_and(|hunk| hunk.added.contains(&line))
    }

    /// Whether an added line was only moved or indented: the change removed the same text somewhere.
    pub fn is_moved(&self, line: usize) -> bool {
        self.moved.binary_search(&line).is_ok()
    }

    pub fn added_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        lines_in(self.new_text(), self.hunks.iter().map(|hunk| hunk.added.clone()))
    }

    /// The added lines that were not merely moved.
    pub fn fresh_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        self.added_lines().filter(|(number, _)| !self.is_moved(*number))
    }

    /// Numbered as in the old text.
    pub fn removed_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        lines_in(self.old_text(), self.hunks.iter().map(|hunk| hunk.removed.clone()))
    }
}

/// The lines in ascending ranges, without a look at the text after the last.
fn lines_in(
    text: &str,
    ranges: impl Iterator<Item = Range<usize>>,
) -> impl Iterator<Item = (usize, &str)> {
    let (mut rest, mut next) = (text, 1);
    ranges.filter(|it| !it.is_empty()).flat_map(move |range| {
        rest = text::after_lines(rest, range.start.saturating_sub(next));
        next = range.start;
        range.zip(text::lines(rest))
    })
}

impl Version {
    fn empty(entry: Entry) -> Self {
        Self { entry, size: 0, text: None, unread: false, missing: false, parsed: OnceLock::new() }
    }

    /// A blob that git cannot read is marked as such, so that the rest of the change is reviewed.
    pub(super) fn read(repo: &Repo, entry: Entry, limit: u64) -> Self {
        let is_file = matches!(entry.mode, Mode::File | Mode::Executable);
        let (blob, empty) =
            (is_file.then(|| repo.blob(entry.id.as_str(), limit)), Self::empty(entry));
        match blob {
            None => empty,
            Some(Ok(Blob::Bytes(bytes))) => {
                Self { size: bytes.len() as u64, text: text::decode_owned(bytes), ..empty }
            }
            Some(Ok(Blob::TooLarge(size))) => Self { size, unread: true, ..empty },
            Some(Ok(Blob::Missing) | Err(_)) => Self { unread: true, missing: true, ..empty },
        }
    }

    fn content(&self, repo: &Repo) -> Content {
        if self.entry.id.is_null() {
            Content::Disk(repo.root().join(&self.entry.path))
        } else {
            Content::Blob(self.entry.id.clone())
        }
    }

    /// Why the text is not in memory.
    fn shortfall(&self) -> Option<&'static str> {
        let too_large = if self.size > READ_LIMIT { TOO_LARGE } else { OVER_BUDGET };
        self.unread.then_some(if self.missing { MISSING } else { too_large })
    }

    fn left_out(&self) -> Option<&'static str> {
        match (self.entry.mode, &self.text) {
            (Mode::Symlink, _) => Some("symlink"),
            (Mode::Submodule, _) => Some("submodule"),
            (_, None) => (!self.unread).then_some(BINARY),
            (_, Some(text)) => {
                text.starts_with("version https://git-lfs.github.com/spec/").then_some("in Git LFS")
            }
        }
    }
}
