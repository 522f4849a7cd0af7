//! One changed file: its two versions, and which lines are new.

use std::ops::Range;
use std::sync::OnceLock;

use anyhow::Result;

use crate::git::{self, Blob, Delta, Entry, Hunk, Mode, Repo};
use crate::review::languages::Parsed;
use crate::text;

/// Larger files are read for secrets alone.
pub(super) const READ_LIMIT: u64 = 4 << 20;

/// An addition has no `old`, a deletion no `new`, and a rename two paths.
pub struct ChangedFile {
    /// The path afterwards, or the one that was deleted.
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub hunks: Vec<Hunk>,
    /// Why rules should leave the content alone: binary, generated, vendored, too large.
    pub skipped: Option<&'static str>,
    /// The added lines whose text this change also removed somewhere, in order.
    pub(super) moved: Vec<usize>,
}

/// One side of a changed file.
pub struct Version {
    pub entry: Entry,
    pub size: u64,
    /// Decoded, with LF line ends. `None` for what is binary, too large or not a file.
    pub text: Option<String>,
    /// Whether the content was left in git because of its size, or the size of the change.
    pub unread: bool,
    pub parsed: OnceLock<Parsed>,
}

impl ChangedFile {
    pub(super) fn read(repo: &Repo, delta: Delta, budget: &mut u64) -> Result<Self> {
        let path = delta.path().to_owned();
        let limit = READ_LIMIT.min(*budget);
        let new = delta.new.map(|entry| Version::read(repo, entry, limit)).transpose()?;
        // Either both sides are held or neither, so that old lines are never taken for new ones.
        let limit = new.as_ref().map_or(limit, |new| if new.unread { 0 } else { 2 * READ_LIMIT });
        let old = delta.old.map(|entry| Version::read(repo, entry, limit)).transpose()?;
        let skipped = new.as_ref().and_then(Version::unreviewable);
        let mut file = Self { path, old, new, hunks: Vec::new(), skipped, moved: Vec::new() };
        *budget = budget.saturating_sub((file.old_text().len() + file.new_text().len()) as u64);
        file.hunks = git::hunks(file.old_text(), file.new_text())?;
        Ok(file)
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
    let (mut lines, mut next) = (text.lines(), 1);
    ranges.flatten().filter_map(move |number| {
        let line = lines.nth(number.checked_sub(next)?)?;
        next = number + 1;
        Some((number, line))
    })
}

impl Version {
    pub(super) fn read(repo: &Repo, entry: Entry, limit: u64) -> Result<Self> {
        let is_file = matches!(entry.mode, Mode::File | Mode::Executable);
        let (size, text, unread) = match is_file.then(|| repo.blob(entry.id.as_str(), limit)) {
            None => (0, None, false),
            Some(blob) => match blob? {
                Blob::Bytes(bytes) => (bytes.len() as u64, text::decode(&bytes), false),
                Blob::TooLarge(size) => (size, None, true),
                Blob::Missing => {
                    return Err(crate::outcome::problem(
                        format!("this clone lacks the content of {}", entry.path),
                        "fetch from the remote, or check the repository with `git fsck`",
                    ));
                }
            },
        };
        Ok(Self { entry, size, text, unread, parsed: OnceLock::new() })
    }

    fn unreviewable(&self) -> Option<&'static str> {
        match (self.entry.mode, &self.text) {
            (Mode::Symlink, _) => Some("symlink"),
            (Mode::Submodule, _) => Some("submodule"),
            _ if self.size > READ_LIMIT => Some("over 4 MiB: read for secrets only"),
            _ if self.unread => Some("past the first 64 MiB of the change: read for secrets only"),
            (_, None) => Some("binary"),
            (_, Some(text)) => {
                text.starts_with("version https://git-lfs.github.com/spec/").then_some("in Git LFS")
            }
        }
    }
}
