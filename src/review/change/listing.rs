//! The names in the tree after a change, at a cost that follows the folders asked about.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::paths;
use crate::git::{Blob, Delta, Entry, Mode, Oid, Repo, Side};
use crate::review::extent::Extent;

/// The names in one folder. A name with no mode is a folder itself.
pub type Folder = BTreeMap<String, Option<Mode>>;

/// The largest file that is read on request, such as a lockfile.
const TEXT_LIMIT: u64 = 32 << 20;

pub struct Listing {
    repo: Repo,
    root: Oid,
    /// The index has no folders, so it is read as the commit before it with these laid over.
    staged: BTreeMap<String, Option<Entry>>,
    folders: Mutex<HashMap<String, Arc<Folder>>>,
}

impl Listing {
    pub(super) fn new(extent: &Extent, deltas: &[Delta]) -> Self {
        let (root, deltas) = match &extent.after {
            Side::Tree(id) => (id.clone(), &[][..]),
            Side::Index => (extent.before(), deltas),
        };
        let gone = deltas.iter().filter_map(|it| Some((it.old.as_ref()?.path.clone(), None)));
        let added =
            deltas.iter().filter_map(|it| Some((it.new.as_ref()?.path.clone(), it.new.clone())));
        let mut staged: BTreeMap<_, _> = gone.collect();
        staged.extend(added);
        Self { repo: extent.repo.clone(), root, staged, folders: Mutex::default() }
    }

    /// Whether a file or folder exists. What lies behind a submodule or a symlink counts as there.
    pub fn has(&self, path: &str) -> Result<bool> {
        let mut start = 0_usize;
        for name in path.split('/').filter(|name| !name.is_empty()) {
            match self.folder(&path[..start.saturating_sub(1)])?.get(name) {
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
        let cache = || self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(path) {
            return Ok(known.clone());
        }
        let exists = path.is_empty()
            || self.folder(paths::folder(path))?.get(paths::name(path)) == Some(&None);
        let folder = Arc::new(if exists { self.read(path)? } else { Folder::new() });
        cache().insert(path.to_owned(), folder.clone());
        Ok(folder)
    }

    pub(super) fn text(&self, path: &str) -> Result<Option<String>> {
        let name = match self.staged.get(path) {
            Some(Some(entry)) => entry.id.to_string(),
            // Git reads a path that starts with dots from the current folder.
            None if !path.contains('\n') && !path.starts_with("./") && !path.starts_with("../") => {
                format!("{}:{path}", self.root)
            }
            _ => return Ok(None),
        };
        Ok(match self.repo.blob(&name, TEXT_LIMIT)? {
            Blob::Bytes(bytes) => crate::text::decode(&bytes),
            Blob::TooLarge(_) | Blob::Missing => None,
        })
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
