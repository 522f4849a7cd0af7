//! Where a repository is, read from the file system, for the paths too hot to start git.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Debug)]
pub struct Layout {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Layout {
    /// Follows the nearest `.git` above `folder`. `None` means that only git can tell.
    pub fn guess(folder: &Path) -> Option<Self> {
        let folder = fs::canonicalize(folder).ok()?;
        let layout = Self::at(folder.ancestors().find(|it| it.join(".git").exists())?)?;
        let named = std::env::var_os("GIT_DIR").map(|named| fs::canonicalize(folder.join(named)));
        named.is_none_or(|named| named.is_ok_and(|it| it == layout.git_dir)).then_some(layout)
    }

    /// The layout of the work tree whose top is `root`.
    pub(super) fn at(root: &Path) -> Option<Self> {
        let mut git_dir = root.join(".git");
        if git_dir.is_file() {
            let pointer = fs::read_to_string(&git_dir).ok()?;
            git_dir = root.join(pointer.strip_prefix("gitdir:")?.trim());
        }
        let git_dir = fs::canonicalize(git_dir).ok()?;
        let common_dir = match fs::read_to_string(git_dir.join("commondir")) {
            Ok(relative) => fs::canonicalize(git_dir.join(relative.trim_end())).ok()?,
            Err(_) => git_dir.clone(),
        };
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    pub fn is_replaying(&self) -> bool {
        is_replaying(&self.git_dir)
    }
}

/// Whether a rebase or `git am` is under way.
pub(super) fn is_replaying(git_dir: &Path) -> bool {
    ["rebase-merge", "rebase-apply"].iter().any(|name| git_dir.join(name).is_dir())
}
