//! The change under review: two trees, the files that differ, and the hunks between them.

use std::sync::OnceLock;

use anyhow::Result;

use super::extent::Extent;
use super::languages::Parsed;
use crate::git::{self, Blob, Delta, Entry, Hunk, Mode, Repo, Side, Tree};
use crate::text;

const READ_LIMIT: u64 = 4 << 20;

pub struct Change {
    pub extent: Extent,
    pub before: Tree,
    pub after: Tree,
    pub files: Vec<ChangedFile>,
}

/// An addition has no `old`, a deletion no `new`, and a rename two paths.
pub struct ChangedFile {
    /// The path afterwards, or the one that was deleted.
    pub path: String,
    pub old: Option<Version>,
    pub new: Option<Version>,
    pub hunks: Vec<Hunk>,
    /// Why rules should leave the content alone: binary, generated, vendored, excluded, too large.
    pub skipped: Option<&'static str>,
}

/// One side of a changed file.
pub struct Version {
    pub entry: Entry,
    pub size: u64,
    /// Decoded, with LF line ends. `None` for what is binary, too large or not a file.
    pub text: Option<String>,
    pub parsed: OnceLock<Parsed>,
}

impl Change {
    pub fn of(extent: &Extent) -> Result<Self> {
        Self::of_deltas(extent, extent.repo.deltas(&extent.before(), &extent.after)?)
    }

    /// The change that some of an extent's files make.
    pub fn of_deltas(extent: &Extent, deltas: Vec<Delta>) -> Result<Self> {
        let repo = &extent.repo;
        Ok(Self {
            before: Tree::new(repo, Side::Tree(extent.before())),
            after: Tree::new(repo, extent.after.clone()),
            files: deltas
                .into_iter()
                .map(|it| ChangedFile::read(repo, it))
                .collect::<Result<_>>()?,
            extent: extent.clone(),
        })
    }

    /// The files that exist afterwards and whose text is open to every rule.
    pub fn reviewable(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.skipped.is_none() && file.new.is_some())
    }

    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        self.files.iter().find(|file| file.path == path)
    }
}

impl ChangedFile {
    fn read(repo: &Repo, delta: Delta) -> Result<Self> {
        let path = delta.path().to_owned();
        let old = delta.old.map(|entry| Version::read(repo, entry)).transpose()?;
        let new = delta.new.map(|entry| Version::read(repo, entry)).transpose()?;
        let skipped = new.as_ref().is_some_and(|it| it.text.is_none()).then_some("binary");
        let mut file = Self { path, old, new, hunks: Vec::new(), skipped };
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

    /// Whether this change wrote a line of the new text. Lines count from 1.
    pub fn adds(&self, line: usize) -> bool {
        let at = self.hunks.partition_point(|hunk| hunk.added.end <= line);
        self.hunks.get(at).is_some_and(|hunk| hunk.added.contains(&line))
    }

    pub fn added_lines(&self) -> impl Iterator<Item = (usize, &str)> {
        (1..).zip(self.new_text().lines()).filter(|(number, _)| self.adds(*number))
    }
}

impl Version {
    fn read(repo: &Repo, entry: Entry) -> Result<Self> {
        let is_file = matches!(entry.mode, Mode::File | Mode::Executable);
        let blob = if is_file { repo.blob(entry.id.as_str(), READ_LIMIT)? } else { Blob::Missing };
        let (size, text) = match blob {
            Blob::Bytes(bytes) => (bytes.len() as u64, text::decode(&bytes)),
            Blob::TooLarge(size) => (size, None),
            Blob::Missing => (0, None),
        };
        Ok(Self { entry, size, text, parsed: OnceLock::new() })
    }
}
