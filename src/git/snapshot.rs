//! Uncommitted work, captured without touching the user's index, locks or object store.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::command::{fields, path_text};
use super::{Oid, Repo};
use crate::clock::Timestamp;

/// Larger files are not hashed on every tick; a review streams them from the disk.
const SNAPSHOT_FILE_LIMIT: u64 = 32 << 20;

/// What `git status` says.
#[derive(Debug, Default)]
pub struct WorkStatus {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub files: Vec<DirtyFile>,
}

#[derive(Debug)]
pub struct DirtyFile {
    pub path: String,
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
    name: PathBuf,
}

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
    /// Paths that could not be captured, each with the reason.
    pub left_out: Vec<(String, Uncaptured)>,
    _folder: TempDir,
}

impl Repo {
    pub fn status(&self) -> Result<WorkStatus> {
        self.work_tree()?;
        let git = self.git(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
        let untracked = if self.hides_untracked()? { "-uno" } else { "-uall" };
        let git = git.args([untracked, "--no-renames", "--ignore-submodules=dirty"]);
        let mut status = WorkStatus::default();
        for record in fields(&git.bytes()?) {
            if let Some(id) = record.strip_prefix(b"# branch.oid ") {
                status.head = path_text(id).parse().ok();
            } else if let Some(name) = record.strip_prefix(b"# branch.head ") {
                status.branch = Some(path_text(name)).filter(|name| name != "(detached)");
            } else {
                status.files.extend(DirtyFile::parse(record));
            }
        }
        Ok(status)
    }

    /// When the work was last edited. A deletion counts by its folder.
    pub fn last_edit<'a>(&self, files: impl Iterator<Item = &'a DirtyFile>) -> Option<Timestamp> {
        let modified = |file: &DirtyFile| {
            let path = self.root().join(&file.name);
            path.ancestors().find_map(|it| fs::symlink_metadata(it).ok())?.modified().ok()
        };
        files.filter_map(modified).max().map(Timestamp::from)
    }

    /// Changes whenever the uncommitted work may have, without reading any of it.
    pub fn work_stamp(&self, status: &WorkStatus) -> String {
        let stamp = |file: &DirtyFile| {
            let on_disk = crate::files::stamp(&self.root().join(&file.name));
            format!("{} {} {} {on_disk}", file.path, file.staged, file.unstaged)
        };
        let head = status.head.iter().map(ToString::to_string);
        crate::digest::short(16, head.chain(status.files.iter().map(stamp)))
    }

    pub fn snapshot(&self, status: &WorkStatus) -> Result<Snapshot> {
        let (folder, mut repo) = self.with_index_copy()?;
        let objects = folder.path().join("objects");
        fs::create_dir(&objects)?;
        repo.object_store = vec![
            ("GIT_OBJECT_DIRECTORY", objects.into()),
            ("GIT_ALTERNATE_OBJECT_DIRECTORIES", quoted(&self.common_dir().join("objects"))),
        ];
        let mut left_out = Vec::new();
        let (mut gone, mut present) = (Vec::new(), Vec::new());
        for file in status.files.iter().filter(|file| file.unstaged || file.untracked) {
            let path = self.root().join(&file.name);
            match fs::symlink_metadata(&path) {
                Ok(found) if found.is_dir() && path.join(".git").exists() => {
                    if file.untracked {
                        left_out.push((file.path.clone(), Uncaptured::Repository));
                    }
                }
                Ok(found) if found.len() > SNAPSHOT_FILE_LIMIT => {
                    left_out.push((file.path.clone(), Uncaptured::TooLarge));
                }
                Ok(found) if found.is_file() && fs::File::open(&path).is_err() => {
                    left_out.push((file.path.clone(), Uncaptured::Unreadable));
                }
                Ok(found) if found.is_file() || found.is_symlink() => present.push(file),
                Err(error) if !matches!(error.kind(), NotFound | NotADirectory) => {
                    left_out.push((file.path.clone(), Uncaptured::Unreadable));
                }
                _ => gone.push(file),
            }
        }
        repo.update_index(&["--force-remove"], &gone)?;
        repo.update_index(&["--add", "--remove", "--replace"], &present)?;
        Ok(Snapshot { repo, left_out, _folder: folder })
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

    fn update_index(&self, options: &[&str], files: &[&DirtyFile]) -> Result<()> {
        if files.is_empty() {
            return Ok(());
        }
        let names = files.iter().flat_map(|file| [file.name.as_os_str().as_bytes(), b"\0"]);
        let git = self.git(PRIVATE_INDEX).arg("update-index").args(options).args(["-z", "--stdin"]);
        git.stdin(names.collect::<Vec<_>>().concat()).bytes().map(drop)
    }

    fn with_index_copy(&self) -> Result<(TempDir, Self)> {
        let folder = tempfile::Builder::new().prefix("jarvis-index-").tempdir();
        let folder = folder.context("cannot make a temporary folder")?;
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
const PRIVATE_INDEX: [&str; 10] = [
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

impl DirtyFile {
    fn parse(record: &[u8]) -> Option<Self> {
        let (columns, state) = match record {
            [b'?', ..] => (2, None),
            [b'1', _, index, work, ..] => (9, Some((*index, *work))),
            [b'u', ..] => (11, Some((b'U', b'U'))),
            _ => return None,
        };
        let name = record.splitn(columns, |byte| *byte == b' ').last()?;
        let own_state = name.starts_with(b".jarvis/") && state.is_none();
        (!own_state).then(|| Self {
            path: path_text(name),
            staged: state.is_some_and(|(index, _)| index != b'.'),
            unstaged: state.is_some_and(|(_, work)| work != b'.'),
            untracked: state.is_none(),
            name: OsStr::from_bytes(name).into(),
        })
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
