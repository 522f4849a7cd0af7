//! What differs from HEAD, and how each such file stood on the disk when git was asked.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind::{NotADirectory, NotFound};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::command::{fields, path_text};
use super::{Mode, Oid, Repo};
use crate::clock::Timestamp;
use crate::paths;
use crate::process::Scratch;

/// This many untracked files, of this size together, are an ordinary part of the work.
const ORDINARY_FILES: usize = 200;
const ORDINARY_BYTES: u64 = 4 << 20;
/// Past this many untracked folders, git finds them sooner than it matches their names.
const MOST_NAMED: usize = 50;
/// Fewer files are not worth a thread.
const FILES_A_THREAD: usize = 2000;

/// What `git status` says.
#[derive(Debug, Default)]
pub struct WorkStatus {
    pub head: Option<Oid>,
    pub branch: Option<String>,
    pub files: Vec<DirtyFile>,
    /// The index's stamp, from just before git was asked.
    pub(super) index: String,
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts about a file")]
pub struct DirtyFile {
    pub path: String,
    pub staged: bool,
    pub unstaged: bool,
    pub untracked: bool,
    /// One of a mass of untracked files, such as a data set, that is too large to read at each look.
    pub is_bulk: bool,
    pub(super) name: PathBuf,
    pub(super) found: Found,
    /// Since the epoch: a time at which `found` had not yet been looked up.
    asked: Duration,
}

/// What is at a path. Links are not followed.
#[derive(Clone, Copy, Debug, Hash)]
pub(super) enum Found {
    Nothing,
    Unknown,
    /// A folder, a pipe or the like, with the time of its last change.
    Other(Duration),
    File(Stat),
}

#[derive(Clone, Copy, Debug, Hash)]
pub(super) struct Stat {
    pub mode: Mode,
    pub size: u64,
    inode: u64,
    modified: SystemTime,
    /// Since the epoch. No program can set it back.
    changed: Duration,
}

impl Repo {
    pub fn status(&self) -> Result<WorkStatus> {
        let root = self.work_tree()?;
        // Git may clean a file to compare it, and Git LFS stores whatever it cleans.
        let aside = self.common_dir().join("lfs").exists().then(Scratch::new).and_then(Result::ok);
        let git = self.git(aside.iter().flat_map(|it| lfs_store_in(it.path())));
        // With no `-u`, git goes by `status.showUntrackedFiles`, and names a new folder as a whole.
        let git = git.args(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
        let mut status =
            WorkStatus { index: crate::files::stamp(&self.index), ..WorkStatus::default() };
        for record in fields(&git.args(["--no-renames", "--ignore-submodules=dirty"]).bytes()?) {
            if let Some(id) = record.strip_prefix(b"# branch.oid ") {
                status.head = path_text(id).parse().ok();
            } else if let Some(name) = record.strip_prefix(b"# branch.head ") {
                status.branch = Some(path_text(name)).filter(|name| name != "(detached)");
            } else {
                status.files.extend(DirtyFile::parse(record));
            }
        }
        let folders = self.open_folders(&mut status.files)?;
        look_at(root, &mut status.files);
        mark_bulk(&mut status.files, &folders);
        Ok(status)
    }

    /// Whether a switch, a commit or the like may have come since, so that a snapshot would mix two states.
    pub fn has_moved_since(&self, status: &WorkStatus) -> bool {
        status.index != crate::files::stamp(&self.index)
    }

    /// Lists the files of each untracked folder in its place, and returns those folders.
    fn open_folders(&self, files: &mut Vec<DirtyFile>) -> Result<HashSet<String>> {
        let is_folder = |it: &DirtyFile| it.untracked && it.path.ends_with('/');
        // Git does not name a new folder that has taken the place of a tracked file.
        let is_replaced = |it: &&DirtyFile| {
            let path = self.root().join(&it.name);
            it.unstaged
                && path.symlink_metadata().is_ok_and(|it| it.is_dir())
                && !path.join(".git").exists()
        };
        let mut folders: Vec<&DirtyFile> = files.iter().filter(is_replaced).collect();
        if !folders.is_empty() && self.hides_untracked()? {
            folders.clear();
        }
        folders.extend(files.iter().filter(|it| is_folder(it)));
        let names = folders.iter().map(|it| it.path.trim_end_matches('/').to_owned()).collect();
        if folders.is_empty() {
            return Ok(names);
        }
        let lists_all = folders.len() > MOST_NAMED;
        let git = self.git(["ls-files", "-z", "--others", "--exclude-standard", "--"]);
        let git = git.args(folders.iter().filter(|_| !lists_all).map(|it| &it.name));
        let listing = git.env("GIT_LITERAL_PATHSPECS", "1").bytes()?;
        files.retain(|it| !(is_folder(it) || it.untracked && lists_all));
        let first_untracked = files.partition_point(|it| !it.untracked);
        files.extend(fields(&listing).filter_map(|name| DirtyFile::new(name, None)));
        files[first_untracked..].sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.untracked && b.untracked && a.path == b.path);
        Ok(names)
    }

    /// When the work was last edited. A deletion counts by its folder.
    pub fn last_edit<'a>(&self, files: impl Iterator<Item = &'a DirtyFile>) -> Option<Timestamp> {
        let modified = |file: &DirtyFile| {
            if let Found::File(stat) = file.found {
                return Some(stat.modified);
            }
            let path = self.root().join(&file.name);
            path.ancestors().find_map(|it| fs::symlink_metadata(it).ok())?.modified().ok()
        };
        files.filter_map(modified).max().map(Timestamp::from)
    }

    /// Differs between two statuses whenever the uncommitted work may, without reading any of it.
    #[expect(clippy::unused_self, reason = "a status means nothing without its repository")]
    pub fn work_stamp(&self, status: &WorkStatus) -> String {
        let stamps: Vec<u64> = status.files.iter().map(DirtyFile::stamp).collect();
        format!("{:016x}", hash(&(&status.head, stamps)))
    }
}

/// Git's options that make Git LFS keep its objects in `folder`.
pub(super) fn lfs_store_in(folder: &Path) -> [std::ffi::OsString; 2] {
    let mut setting = std::ffi::OsString::from("lfs.storage=");
    setting.push(folder.join("lfs"));
    ["-c".into(), setting]
}

fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl DirtyFile {
    fn parse(record: &[u8]) -> Option<Self> {
        let (columns, state) = match record {
            [b'?', ..] => (2, None),
            [b'1', _, index, work, ..] => (9, Some((*index, *work))),
            [b'u', ..] => (11, Some((b'U', b'U'))),
            _ => return None,
        };
        Self::new(record.splitn(columns, |byte| *byte == b' ').last()?, state)
    }

    /// `state` is git's letter for the index and for the work tree, if the file is tracked.
    fn new(name: &[u8], state: Option<(u8, u8)>) -> Option<Self> {
        let own_state = name.starts_with(b".jarvis/") && state.is_none();
        (!own_state).then(|| Self {
            path: path_text(name),
            staged: state.is_some_and(|(index, _)| index != b'.'),
            unstaged: state.is_some_and(|(_, work)| work != b'.'),
            untracked: state.is_none(),
            is_bulk: false,
            name: OsStr::from_bytes(name).into(),
            found: Found::Unknown,
            asked: Duration::ZERO,
        })
    }

    /// Changes whenever the file is written, replaced or staged. It may with a new build of jarvis.
    pub fn stamp(&self) -> u64 {
        hash(&(&self.path, self.staged, self.unstaged, self.found))
    }

    /// Whether any later write is sure to change [`DirtyFile::stamp`].
    pub fn has_settled(&self) -> bool {
        let Found::File(Stat { changed, .. }) = self.found else { return false };
        // File times move in steps: of a few milliseconds, or of two seconds on old file systems.
        let step = Duration::from_millis(if changed.subsec_nanos() == 0 { 2000 } else { 20 });
        self.asked.abs_diff(changed) > step
    }

    pub fn exists(&self) -> bool {
        !matches!(self.found, Found::Nothing)
    }

    pub fn size(&self) -> u64 {
        if let Found::File(stat) = self.found { stat.size } else { 0 }
    }
}

impl Found {
    fn at(path: &Path) -> Self {
        let found = match fs::symlink_metadata(path) {
            Ok(found) => found,
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Self::Nothing,
            Err(_) => return Self::Unknown,
        };
        let nanos = u32::try_from(found.ctime_nsec()).unwrap_or(0);
        let changed = Duration::new(u64::try_from(found.ctime()).unwrap_or(0), nanos);
        let mode = match found.mode() & 0o100 {
            _ if found.is_symlink() => Mode::Symlink,
            _ if !found.is_file() => return Self::Other(changed),
            0 => Mode::File,
            _ => Mode::Executable,
        };
        Self::File(Stat {
            mode,
            size: found.len(),
            inode: found.ino(),
            modified: found.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            changed,
        })
    }
}

fn look_at(root: &Path, files: &mut [DirtyFile]) {
    let look = |files: &mut [DirtyFile]| {
        for file in files {
            file.asked = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
            file.found = Found::at(&root.join(&file.name));
        }
    };
    if files.len() <= FILES_A_THREAD {
        return look(files);
    }
    let cores = crate::process::cores();
    let share = files.len().div_ceil(cores).max(FILES_A_THREAD);
    std::thread::scope(|scope| {
        for part in files.chunks_mut(share) {
            scope.spawn(move || look(part));
        }
    });
}

/// Untracked files go together by their untracked folder, or else by folder and extension. The
/// lightest groups are ordinary work for as long as they fit, and the others are bulk.
fn mark_bulk(files: &mut [DirtyFile], folders: &HashSet<String>) {
    // A file that may be a deleted one under a new path stays with it, so that they are paired.
    let deleted = files.iter().filter(|it| !it.untracked && !it.exists());
    let deleted: HashSet<&str> = deleted.map(|it| paths::name(&it.path)).collect();
    let mut groups: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
    let may_be_bulk = |it: &DirtyFile| {
        it.untracked
            && matches!(it.found, Found::File(_))
            && !deleted.contains(paths::name(&it.path))
    };
    for (at, DirtyFile { path, .. }) in files.iter().enumerate().filter(|(_, it)| may_be_bulk(it)) {
        let mut above = path.match_indices('/').map(|(end, _)| &path[..end]);
        let key = match above.find(|it| folders.contains(*it)) {
            Some(folder) => (folder, "/"),
            None => (paths::folder(path), paths::extension(path)),
        };
        groups.entry(key).or_default().push(at);
    }
    let weigh = |group: Vec<usize>| (group.iter().map(|at| files[*at].size()).sum::<u64>(), group);
    let mut groups: Vec<(u64, Vec<usize>)> = groups.into_values().map(weigh).collect();
    let per_file = ORDINARY_BYTES / ORDINARY_FILES as u64;
    groups.sort_by_key(|(bytes, group)| (*bytes.max(&(group.len() as u64 * per_file)), group[0]));
    let (mut count, mut size) = (0, 0);
    for (bytes, group) in groups {
        if count + group.len() <= ORDINARY_FILES && size + bytes <= ORDINARY_BYTES {
            (count, size) = (count + group.len(), size + bytes);
        } else {
            for at in group {
                files[at].is_bulk = true;
            }
        }
    }
}
