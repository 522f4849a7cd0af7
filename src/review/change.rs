//! The change under review: two trees, the files that differ, and the hunks between them.

mod attributes;
mod file;
mod gaps;
mod known;
mod lines;
mod listing;
mod merge;
mod parsed;
mod stream;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use anyhow::Result;

pub use file::{ChangedFile, Version};
pub use gaps::{Gap, Hides, NEED_VALID_DATA};
pub use lines::{Mark, Sink};
pub use listing::{Listing, Mentions, Reads};
pub use parsed::{LineRun, Parsed};
pub use stream::Content;

use self::listing::Located;
use super::diff_range::{DiffRange, Origin};
use crate::finding::{Finding, Work};
use crate::git::{Blob, Delta, Match, Repo, Side, Tree, Uncaptured};

/// Larger files are streamed, and only by the rules that read a line at a time.
const READ_LIMIT: u64 = 4 << 20;
/// How much text one change holds in memory. Files past it are streamed.
const TEXT_BUDGET: u64 = 64 << 20;
/// So few files cannot use up that budget, and so can be read side by side.
const FEW_FILES: usize = 5;
/// The largest file that is read on request, such as a lockfile.
const TEXT_LIMIT: u64 = 32 << 20;

/// Cheap to clone, since a rule that overruns keeps one while the review goes on without it.
#[derive(Clone)]
pub struct Change(Arc<Parts>);

impl std::ops::Deref for Change {
    type Target = Parts;

    fn deref(&self) -> &Parts {
        &self.0
    }
}

pub struct Parts {
    pub diff_range: DiffRange,
    pub before: Tree,
    pub after: Tree,
    /// Sorted by path. For a merge, only what differs from every parent.
    pub files: Vec<ChangedFile>,
    /// The names in `after`, read a folder at a time.
    pub listing: Listing,
    /// What rules have worked out so far, such as the project's configuration in `after`.
    pub(super) memo: crate::memo::Memo<String>,
    /// Whether `[notes]` is on, so that `[[name]]` in Markdown is a link. The engine sets it.
    pub(super) has_notes: OnceLock<bool>,
    /// The result of the one search of `after` that all rules share.
    pub(super) searched: OnceLock<Result<Search, String>>,
    /// Where some words can stand at all, if an earlier search has shown that.
    pub(super) known_mentions: OnceLock<Mentions>,
    /// What the running rules share. Its type is theirs, so that this module needs none of them.
    pub(super) rule_state: OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    /// Uncommitted files that are too large for a snapshot. Only the rules that stream see them.
    uncaptured: Vec<ChangedFile>,
    gaps: gaps::Gaps,
}

/// What the tree was searched for, and every line that holds any of it.
pub(super) struct Search {
    pub needles: Vec<String>,
    pub found: Vec<Match>,
    /// Whether `found` is all of them.
    pub is_whole: bool,
}

impl Change {
    pub fn of(diff_range: &DiffRange) -> Result<Self> {
        Self::of_deltas(
            diff_range,
            diff_range.repo.deltas(&diff_range.before(), &diff_range.after)?,
        )
    }

    /// For a caller that already has all of the extent's deltas.
    pub fn of_deltas(diff_range: &DiffRange, deltas: Vec<Delta>) -> Result<Self> {
        Self::of_some(diff_range, deltas, |_| true)
    }

    /// The change that some of an extent's files make. It takes all the deltas, to know the tree.
    pub fn of_some(
        diff_range: &DiffRange,
        mut deltas: Vec<Delta>,
        keep: impl Fn(&Delta) -> bool,
    ) -> Result<Self> {
        let listing = Listing::new(diff_range, &deltas);
        let repo = &diff_range.repo;
        let parents = merge::Parents::of(diff_range)?;
        deltas.retain(|delta| keep(delta) && parents.all_differ_at(delta.path()));
        deltas.sort_by(|a, b| a.path().cmp(b.path()));
        let mut files = read_files(repo, deltas)?;
        files.iter_mut().try_for_each(|file| parents.narrow(repo, file))?;
        mark_moved_lines(&mut files);
        let mut change = Self(Arc::new(Parts {
            before: Tree::new(repo, Side::Tree(diff_range.before())),
            after: Tree::new(repo, diff_range.after.clone()).including(diff_range.snapshot.clone()),
            diff_range: diff_range.clone(),
            files,
            listing,
            memo: crate::memo::Memo::default(),
            has_notes: OnceLock::new(),
            searched: OnceLock::new(),
            known_mentions: OnceLock::new(),
            rule_state: OnceLock::new(),
            uncaptured: Vec::new(),
            gaps: gaps::Gaps::default(),
        }));
        let too_large = change.left_out_as(Uncaptured::TooLarge);
        let on_disk = too_large.filter_map(|it| ChangedFile::on_disk(diff_range, it, &keep));
        change.parts_mut().uncaptured = on_disk.collect();
        attributes::set_aside(&mut change)?;
        Ok(change)
    }

    fn parts_mut(&mut self) -> &mut Parts {
        Arc::get_mut(&mut self.0).expect("a change is complete before any rule reads it")
    }

    fn files_mut(&mut self) -> impl Iterator<Item = &mut ChangedFile> {
        let Parts { files, uncaptured, .. } = self.parts_mut();
        files.iter_mut().chain(uncaptured)
    }

    /// The files that exist afterwards and whose text is open to every rule.
    pub fn reviewable(&self) -> impl Iterator<Item = &ChangedFile> {
        self.files.iter().filter(|file| file.skipped.is_none() && file.new.is_some())
    }

    pub fn file(&self, path: &str) -> Option<&ChangedFile> {
        let at = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        self.files.get(at)
    }

    /// Whether a file or folder exists afterwards. Whatever is inside a submodule counts as there.
    pub fn has(&self, path: &str) -> Result<bool> {
        self.listing.has(path)
    }

    /// Whether this change brings a file that is there afterwards.
    pub fn adds_file(&self, path: &str) -> bool {
        self.file(path).map_or(self.listing.is_on_disk(path), |file| file.old.is_none())
    }

    /// Whether a file or folder existed before.
    pub fn had(&self, path: &str) -> Result<bool> {
        let name = format!("{}:{path}", self.diff_range.before());
        Ok(!path.contains('\n') && self.diff_range.repo.resolve(&name)?.is_some())
    }

    /// A file's text afterwards, whether or not it changed. `None` if absent or binary, and
    /// if huge or unreadable, which makes the review incomplete.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        self.listing.note_read(path);
        if let Some(text) = self.file(path).and_then(|file| file.new.as_ref()?.text.clone()) {
            return Ok(Some(text));
        }
        let blob = match self.listing.locate(path)? {
            Located::Absent => return Ok(None),
            Located::Unreadable => Ok(Blob::Missing),
            Located::Disk(snapshot, file) => Ok(snapshot.read(file, TEXT_LIMIT)),
            Located::Blob(id) => self.diff_range.repo.blob(id.as_str(), TEXT_LIMIT),
        };
        let reason = match blob {
            Ok(Blob::Bytes(bytes)) => return Ok(crate::text::decode_owned(bytes)),
            Ok(Blob::TooLarge(_)) => "over 32 MiB, and a rule needs its text",
            Ok(Blob::Missing) | Err(_) => file::MISSING,
        };
        self.gaps.add(path, reason, Hides::Lookups);
        Ok(None)
    }

    /// The text that the file now at `path` had before, under whatever name.
    pub fn old_text(&self, path: &str) -> Result<Option<String>> {
        match self.file(path).map(|file| file.old.as_ref()) {
            Some(None) => Ok(None),
            Some(Some(Version { text: Some(text), .. })) => Ok(Some(text.clone())),
            Some(Some(old)) => self.before.text(&old.entry.path),
            None => self.text(path),
        }
    }

    /// Whether a commit is being made without this path, though it is on disk and not ignored.
    pub fn unstaged(&self, path: &str) -> bool {
        let repo = &self.diff_range.repo;
        self.diff_range.origin == Origin::Staged
            && repo.root().join(path).symlink_metadata().is_ok()
            && self.has(path).is_ok_and(|staged| !staged)
            && repo.ignores(path).is_ok_and(|ignored| !ignored)
    }

    /// What the rules have read of the tree afterwards, beyond the changed files.
    pub fn reads(&self) -> Reads {
        let mut reads = self.listing.reads();
        reads.folders.extend(self.after.was_listed().then(String::new));
        if let Some(Ok(Search { needles, found, is_whole })) = self.searched.get() {
            reads.words.extend(needles.iter().cloned());
            reads.files.extend(found.iter().map(|it| it.path.clone()));
            reads.mentioning = is_whole.then(|| found.iter().map(|it| it.path.clone()).collect());
        }
        reads
    }

    /// Notes in each finding which uncommitted work gave rise to it, if this change is such work.
    pub fn tie_to_work(&self, findings: &mut [Finding]) {
        for finding in findings.iter_mut().filter(|_| self.diff_range.origin != Origin::Committed) {
            let own = self.file(&finding.path);
            let files = own.map_or(&self.files[..], std::slice::from_ref);
            finding.work = Some(Work {
                files: files.iter().map(|file| file.path.clone()).collect(),
                added_the_line: own.zip(finding.line).is_some_and(|(file, line)| file.adds(line)),
            });
        }
    }
}

fn read_files(repo: &Repo, mut deltas: Vec<Delta>) -> Result<Vec<ChangedFile>> {
    let read = |deltas: Vec<Delta>| -> Result<Vec<ChangedFile>> {
        let mut budget = TEXT_BUDGET;
        deltas.into_iter().map(|delta| ChangedFile::read(repo, delta, &mut budget)).collect()
    };
    if !(2..=FEW_FILES).contains(&deltas.len()) {
        return read(deltas);
    }
    let later = deltas.split_off(deltas.len() / 2);
    std::thread::scope(|scope| {
        let (later, files) = (scope.spawn(|| read(later)), read(deltas));
        let later = later.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        Ok(files?.into_iter().chain(later?).collect())
    })
}

fn mark_moved_lines(files: &mut [ChangedFile]) {
    let removed = files.iter().flat_map(ChangedFile::removed_lines);
    let removed: HashSet<&str> = removed.map(|(_, line)| line.trim()).collect();
    if removed.is_empty() {
        return;
    }
    let moved_in = |file: &ChangedFile| {
        let moved = file.added_lines().filter(|(_, line)| removed.contains(line.trim()));
        moved.map(|(number, _)| number).collect()
    };
    let moved: Vec<Vec<usize>> = files.iter().map(moved_in).collect();
    for (file, moved) in files.iter_mut().zip(moved) {
        file.moved = moved;
    }
}
