//! Uncommitted work, captured without touching the user's index, locks or object store.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::command::{fields, path_text};
use super::status::{Found, lfs_store_in};
use super::{Blob, DirtyFile, Mode, Oid, Repo, WorkStatus};
use crate::process::Scratch;

/// Larger files are not hashed on every tick; a review streams them from the disk.
const SNAPSHOT_FILE_LIMIT: u64 = 32 << 20;
/// How much bulk a review's snapshot copies. A review holds no more text, and streams the rest.
const BULK_LIMIT: u64 = 64 << 20;

/// Why a snapshot lacks the present content of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Uncaptured {
    /// It is a repository of its own.
    Repository,
    TooLarge,
    Unreadable,
}

/// The work tree as an index of its own. Its objects are deleted with it, secrets included.
#[derive(Debug)]
pub struct Snapshot {
    /// A view of the repository whose index holds the staged, unstaged and untracked work.
    pub repo: Repo,
    /// Paths that could not be captured, each with the reason. Sorted.
    pub left_out: Vec<(String, Uncaptured)>,
    /// Sorted by path.
    on_disk: Vec<OnDisk>,
    _folder: Scratch,
}

/// An untracked file that is part of the work, though the snapshot's index lacks it.
#[derive(Debug)]
pub struct OnDisk {
    pub path: String,
    pub mode: Mode,
    /// Whether it is bulk that nobody asked for, and so no part of the change.
    pub is_set_aside: bool,
}

impl Snapshot {
    /// The files that are on the disk alone and whose paths start with `prefix`, in order.
    pub fn on_disk<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a OnDisk> {
        let first = self.on_disk.partition_point(|it| it.path.as_str() < prefix);
        self.on_disk[first..].iter().take_while(move |it| it.path.starts_with(prefix))
    }

    pub fn file_on_disk(&self, path: &str) -> Option<&OnDisk> {
        self.on_disk.get(self.on_disk.binary_search_by(|it| it.path.as_str().cmp(path)).ok()?)
    }

    pub fn leaves_out(&self, path: &str) -> bool {
        self.left_out.binary_search_by(|(it, _)| it.as_str().cmp(path)).is_ok()
    }

    /// Its content, unless that is over `limit` bytes. A link's content is its target, as in git.
    pub fn read(&self, file: &OnDisk, limit: u64) -> Blob {
        let path = self.repo.root().join(&file.path);
        let bytes = match path.symlink_metadata() {
            Ok(found) if found.len() > limit => return Blob::TooLarge(found.len()),
            Ok(found) if found.is_file() => fs::read(path),
            _ => fs::read_link(path).map(|it| it.into_os_string().into_encoded_bytes()),
        };
        bytes.map_or(Blob::Missing, Blob::Bytes)
    }
}

impl Repo {
    /// All the work as `git add -A` would stage it, for a tree that is to be checked out.
    pub fn snapshot(&self, status: &WorkStatus) -> Result<Snapshot> {
        self.capture_work(status, &|_| true, true)
    }

    /// For a review. Of the bulk it copies only what is `wanted`, up to a limit, and the rest stays
    /// on the disk. Nothing goes to the store of Git LFS.
    pub fn snapshot_to_read(
        &self,
        status: &WorkStatus,
        wanted: &dyn Fn(&str) -> bool,
    ) -> Result<Snapshot> {
        self.capture_work(status, wanted, false)
    }

    fn capture_work(
        &self,
        status: &WorkStatus,
        wanted: &dyn Fn(&str) -> bool,
        is_to_keep: bool,
    ) -> Result<Snapshot> {
        let (folder, mut repo) = self.with_index_copy()?;
        let objects = folder.path().join("objects");
        fs::create_dir(&objects)?;
        repo.object_store = vec![
            ("GIT_OBJECT_DIRECTORY", objects.into()),
            ("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&self.common_dir().join("objects"))),
        ];
        let mut sorted = Sorted::default();
        let dirty = status.files.iter().filter(|file| file.unstaged || file.untracked);
        let (mut bulk, ordinary): (Vec<_>, Vec<_>) = dirty.partition(|file| file.is_bulk);
        for file in bulk.extract_if(.., |file| !wanted(&file.path)) {
            sorted.leave_on_disk(file, true);
        }
        for file in ordinary {
            sorted.add(self.root(), file, SNAPSHOT_FILE_LIMIT);
        }
        bulk.sort_by_key(|file| file.size());
        let mut room = if is_to_keep { u64::MAX } else { BULK_LIMIT };
        for file in bulk {
            sorted.add(self.root(), file, room.min(SNAPSHOT_FILE_LIMIT));
            room = room.saturating_sub(file.size());
        }
        let Sorted { gone, mut present, mut left_out, mut on_disk } = sorted;
        // Git inserts into a sorted list, which is quick only at its end.
        present.sort_by(|a, b| a.path.cmp(&b.path));
        let settings = (!is_to_keep).then(|| lfs_store_in(folder.path()));
        let update = |options: &[&str], files: &[&DirtyFile]| {
            let names = files.iter().flat_map(|file| [file.name.as_os_str().as_bytes(), b"\0"]);
            let git = repo.git(PRIVATE_INDEX).args(settings.iter().flatten()).arg("update-index");
            let git = git.args(options).args(["-z", "--stdin"]);
            let run = || git.stdin(names.collect::<Vec<_>>().concat()).bytes();
            (!files.is_empty()).then(run).transpose()
        };
        update(&["--force-remove"], &gone)?;
        update(&["--add", "--remove", "--replace"], &present)?;
        left_out.sort_by(|a, b| a.0.cmp(&b.0));
        on_disk.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Snapshot { repo, left_out, on_disk, _folder: folder })
    }

    /// The tree that a commit made now would have. `write-tree` locks its index, so it gets a copy.
    pub fn staged_tree(&self) -> Result<Oid> {
        let (_folder, repo) = self.with_index_copy()?;
        repo.git(PRIVATE_INDEX).arg("write-tree").oid()
    }

    /// The tracked files at or below `path`.
    pub fn tracked_under(&self, path: &str) -> Result<Vec<String>> {
        let git = self.git(["ls-files", "-z", "--"]).arg(format!(":(literal,icase){path}"));
        Ok(fields(&git.bytes()?).map(path_text).collect())
    }

    /// The files of the work tree that git neither ignores nor hides, tracked or not.
    pub fn visible_files(&self) -> Result<Vec<String>> {
        let listing = |options: &[&str]| {
            self.git(["ls-files", "-z", "--exclude-standard"]).args(options).bytes()
        };
        let kinds: &[&str] =
            if self.hides_untracked()? { &["--cached"] } else { &["--cached", "--others"] };
        let (all, deleted) = (listing(kinds)?, listing(&["--deleted"])?);
        let deleted: std::collections::HashSet<&[u8]> = fields(&deleted).collect();
        Ok(fields(&all).filter(|path| !deleted.contains(path)).map(path_text).collect())
    }

    fn with_index_copy(&self) -> Result<(Scratch, Self)> {
        let folder = Scratch::new()?;
        let mut repo = self.clone();
        repo.index = folder.path().join("index");
        repo.reader = Arc::default();
        if let Ok(mut original) = fs::File::open(&self.index) {
            let mut copy = fs::File::create(&repo.index)?;
            std::io::copy(&mut original, &mut copy).context("cannot copy the index")?;
            // Git compares this time with each file's to notice edits made in the same instant.
            copy.set_modified(original.metadata()?.modified()?)?;
        }
        Ok((folder, repo))
    }
}

/// Keeps a write to our copy of the index from leaving files, running hooks or refusing line ends.
const PRIVATE_INDEX: [&str; 12] = [
    "-c",
    "index.skipHash=true",
    "-c",
    "core.splitIndex=false",
    "-c",
    "core.hooksPath=/dev/null",
    "-c",
    "core.safecrlf=false",
    "-c",
    "core.fsync=none",
    "-c",
    "core.looseCompression=0",
];

/// The dirty files, by what a snapshot does with each.
#[derive(Default)]
struct Sorted<'a> {
    gone: Vec<&'a DirtyFile>,
    present: Vec<&'a DirtyFile>,
    left_out: Vec<(String, Uncaptured)>,
    on_disk: Vec<OnDisk>,
}

impl<'a> Sorted<'a> {
    fn add(&mut self, root: &Path, file: &'a DirtyFile, limit: u64) {
        let path = root.join(&file.name);
        let why = match file.found {
            Found::Other(_) if path.join(".git").exists() && !file.untracked => return,
            Found::Other(_) if path.join(".git").exists() => Uncaptured::Repository,
            Found::Nothing | Found::Other(_) => return self.gone.push(file),
            Found::File(stat) if stat.mode == Mode::Symlink => return self.present.push(file),
            Found::File(stat) if stat.size > limit => {
                self.leave_on_disk(file, false);
                Uncaptured::TooLarge
            }
            // Git takes a file that has gone since for a deleted one.
            Found::File(_)
                if fs::File::open(&path).is_ok() || matches!(path.try_exists(), Ok(false)) =>
            {
                return self.present.push(file);
            }
            Found::File(_) | Found::Unknown => Uncaptured::Unreadable,
        };
        self.left_out.push((file.path.clone(), why));
    }

    fn leave_on_disk(&mut self, file: &DirtyFile, is_set_aside: bool) {
        if let (Found::File(stat), true) = (file.found, file.untracked) {
            self.on_disk.push(OnDisk { path: file.path.clone(), mode: stat.mode, is_set_aside });
        }
    }
}

/// A path in C quotes, as git needs for a list whose items may hold its separator.
fn quoted(path: &Path) -> OsString {
    let mut bytes = vec![b'"'];
    for byte in path.as_os_str().as_bytes() {
        if matches!(byte, b'"' | b'\\') {
            bytes.push(b'\\');
        }
        bytes.push(*byte);
    }
    bytes.push(b'"');
    OsStr::from_bytes(&bytes).to_owned()
}
