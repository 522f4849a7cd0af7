//! The names in the tree after a change, at a cost that follows the folders asked about.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::git::{Delta, Entry, Mode, Oid, OnDisk, Repo, Side, Snapshot};
use crate::paths;
use crate::review::diff_range::DiffRange;

/// The names in one folder. A name with no mode is a folder itself.
pub type Folder = BTreeMap<String, Option<Mode>>;

/// What was asked of a tree. While none of it changes, the same questions get the same answers.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Reads {
    /// The files whose content was read.
    pub files: BTreeSet<String>,
    /// The paths of which it was asked whether they exist.
    pub names: BTreeSet<String>,
    /// The folders that were listed.
    pub folders: BTreeSet<String>,
    /// What the whole tree was searched for.
    pub words: BTreeSet<String>,
    /// The files that hold any of those words, if the search came to its end.
    pub mentioning: Option<BTreeSet<String>>,
}

/// No file but these holds any of these words.
#[derive(Clone)]
pub struct Mentions {
    pub words: BTreeSet<String>,
    pub files: BTreeSet<String>,
}

impl Reads {
    pub fn extend(&mut self, other: Self) {
        if self.words.is_empty() {
            self.mentioning = other.mentioning;
        } else if !other.words.is_empty() {
            self.mentioning = self.mentioning.take().zip(other.mentioning).map(|(a, b)| &a | &b);
        }
        self.files.extend(other.files);
        self.names.extend(other.names);
        self.folders.extend(other.folders);
        self.words.extend(other.words);
    }
}

/// Where a file's content is.
pub(super) enum Located<'a> {
    Blob(Oid),
    Disk(&'a Snapshot, &'a OnDisk),
    Absent,
    Unreadable,
}

pub struct Listing {
    repo: Repo,
    root: Oid,
    /// The index has no folders, so it is read as the commit before it with these laid over.
    staged: BTreeMap<String, Option<Entry>>,
    /// Has the untracked files that the index lacks.
    snapshot: Option<Arc<Snapshot>>,
    folders: Mutex<HashMap<String, Arc<Folder>>>,
    reads: Mutex<Reads>,
}

impl Listing {
    pub(super) fn new(diff_range: &DiffRange, deltas: &[Delta]) -> Self {
        let (root, deltas) = match &diff_range.after {
            Side::Tree(id) => (id.clone(), &[][..]),
            Side::Index => (diff_range.before(), deltas),
        };
        let gone = deltas.iter().filter_map(|it| Some((it.old.as_ref()?.path.clone(), None)));
        let added =
            deltas.iter().filter_map(|it| Some((it.new.as_ref()?.path.clone(), it.new.clone())));
        let mut staged: BTreeMap<_, _> = gone.collect();
        staged.extend(added);
        Self {
            repo: diff_range.repo.clone(),
            root,
            staged,
            snapshot: diff_range.snapshot.clone().filter(|_| diff_range.after == Side::Index),
            folders: Mutex::default(),
            reads: Mutex::default(),
        }
    }

    /// Whether a file or folder exists. What lies behind a submodule or a symlink counts as there.
    pub fn has(&self, path: &str) -> Result<bool> {
        self.noted().names.insert(path.trim_end_matches('/').to_owned());
        let mut start = 0_usize;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            match self.cached(&path[..start.saturating_sub(1)])?.get(name) {
                None => return Ok(false),
                Some(None) => start += name.len() + 1,
                Some(Some(Mode::Submodule | Mode::Symlink)) => break,
                Some(Some(_)) => return Ok(start + name.len() == path.len()),
            }
        }
        Ok(true)
    }

    /// Empty if there is no such folder. The empty path is the root.
    pub fn folder(&self, path: &str) -> Result<Arc<Folder>> {
        self.noted().folders.insert(path.to_owned());
        self.cached(path)
    }

    fn cached(&self, path: &str) -> Result<Arc<Folder>> {
        let cache = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(path) {
            return Ok(known.clone());
        }
        let exists = path.is_empty()
            || self.cached(paths::folder(path))?.get(paths::name(path)) == Some(&None);
        let folder = Arc::new(if exists { self.read(path)? } else { Folder::new() });
        cache().insert(path.to_owned(), folder.clone());
        Ok(folder)
    }

    pub(super) fn is_on_disk(&self, path: &str) -> bool {
        self.snapshot.as_ref().is_some_and(|it| it.file_on_disk(path).is_some())
    }

    pub(super) fn locate(&self, path: &str) -> Result<Located<'_>> {
        if let Some(snapshot) = &self.snapshot
            && let Some(file) = snapshot.file_on_disk(path)
        {
            return Ok(Located::Disk(snapshot, file));
        }
        if let Some(staged) = self.staged.get(path) {
            let file = staged.as_ref().filter(|entry| entry.mode != Mode::Submodule);
            return Ok(file.map_or(Located::Absent, |entry| Located::Blob(entry.id.clone())));
        }
        // Git reads a path that starts with dots from the current folder.
        if path.contains('\n') || path.starts_with("./") || path.starts_with("../") {
            return Ok(Located::Absent);
        }
        if let Ok(Some(id)) = self.repo.resolve(&format!("{}:{path}", self.root)) {
            return Ok(Located::Blob(id));
        }
        // Git answers alike for a file that does not exist and for one that it cannot read.
        Ok(match self.cached(paths::folder(path))?.get(paths::name(path)) {
            Some(Some(Mode::File | Mode::Executable)) => Located::Unreadable,
            _ => Located::Absent,
        })
    }

    pub(super) fn note_read(&self, path: &str) {
        self.noted().files.insert(path.to_owned());
    }

    pub(super) fn reads(&self) -> Reads {
        self.noted().clone()
    }

    fn noted(&self) -> MutexGuard<'_, Reads> {
        self.reads.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, path: &str) -> Result<Folder> {
        // Where a file has become a folder, the commit before holds no folder to read.
        let committed = if self.staged.contains_key(path) {
            Vec::new()
        } else {
            self.repo.folder(&self.root, path)?
        };
        let mut folder: Folder = committed.into_iter().map(|it| (it.name, it.mode)).collect();
        let prefix = if path.is_empty() { String::new() } else { format!("{path}/") };
        let below = self.staged.range(prefix.clone()..);
        let below = below.map_while(|(path, entry)| Some((path.strip_prefix(&prefix)?, entry)));
        let (mut filled, mut thinned) = (Vec::new(), Vec::new());
        for (rest, entry) in below {
            match (rest.split_once('/'), entry) {
                (None, Some(entry)) => drop(folder.insert(rest.to_owned(), Some(entry.mode))),
                (None, None) => drop(folder.remove(rest)),
                (Some((name, _)), Some(_)) => filled.push(name),
                (Some((name, _)), None) => thinned.push(name),
            }
        }
        for file in self.snapshot.iter().flat_map(|it| it.on_disk(&prefix)) {
            let rest = &file.path[prefix.len()..];
            match rest.split_once('/') {
                None => drop(folder.insert(rest.to_owned(), Some(file.mode))),
                Some((name, _)) => filled.push(name),
            }
        }
        thinned.dedup();
        for name in thinned {
            if folder.get(name) == Some(&None) && self.read(&format!("{prefix}{name}"))?.is_empty()
            {
                folder.remove(name);
            }
        }
        filled.dedup();
        folder.extend(filled.into_iter().map(|name| (name.to_owned(), None)));
        Ok(folder)
    }
}
