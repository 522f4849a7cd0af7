//! The work tree's tracked files, seen past what hides an edit from `git status`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::checkout::WHOLE_TREE;
use super::command::{Git, fields, path_text};
use super::{Oid, Repo};
use crate::files;

/// One entry of an index.
struct Tracked {
    path: PathBuf,
    /// The mode, id, stage and path, as `update-index --index-info` reads them.
    record: Vec<u8>,
    skips_work_tree: bool,
    assumed_unchanged: bool,
}

/// The work tree at one moment, to tell later whether it was anything else in between.
pub struct Watermark {
    repo: Repo,
    head_file: String,
    head_log: usize,
    /// The inode and the time of the last change, which no program can set back.
    stamps: BTreeMap<PathBuf, Option<(u64, i64, i64)>>,
}

impl Repo {
    /// The files marked `--skip-worktree` or `--assume-unchanged` that differ from the index, in
    /// submodules too. What a sparse checkout leaves out does not count.
    pub fn hidden_edits(&self) -> Result<Vec<String>> {
        let mut edited = Vec::new();
        for (prefix, repo, mut hidden) in self.tracked_with_submodules()? {
            hidden.retain(|it| it.skips_work_tree || it.assumed_unchanged);
            if hidden.is_empty() {
                continue;
            }
            let sparse = repo.git(["config", "--type=bool", "core.sparseCheckout"]).answer()?;
            if sparse.is_some_and(|it| it.starts_with(b"true")) {
                let is_there = |it: &Tracked| repo.root().join(&it.path).symlink_metadata().is_ok();
                hidden.retain(|it| !it.skips_work_tree || is_there(it));
            }
            let scratch = crate::process::Scratch::new()?;
            let git = || {
                repo.git(WHOLE_TREE.iter().flat_map(|setting| ["-c", setting]))
                    .env("GIT_INDEX_FILE", scratch.path().join("index"))
            };
            let records = hidden.iter().flat_map(|it| it.record.iter().copied().chain([0]));
            let add = git().args(["update-index", "-z", "--index-info"]);
            add.stdin(records.collect::<Vec<u8>>()).bytes()?;
            edited.extend(differing(git)?.iter().map(|path| shown(&prefix.join(path))));
        }
        Ok(edited)
    }

    pub fn watermark(&self) -> Result<Watermark> {
        let (head_file, head_log) = (self.head_stamp(), self.head_log()?.len());
        let mut stamps = BTreeMap::new();
        for (prefix, _, tracked) in self.tracked_with_submodules()? {
            let paths = tracked.iter().map(|it| prefix.join(&it.path));
            stamps.extend(paths.map(|path| (path.clone(), stamp(&self.root().join(path)))));
        }
        Ok(Watermark { repo: self.clone(), head_file, head_log, stamps })
    }

    fn head_stamp(&self) -> String {
        files::stamp(&self.git_dir().join("HEAD"))
    }

    /// Where HEAD has been, newest first. Empty if git keeps no such log.
    fn head_log(&self) -> Result<Vec<Oid>> {
        self.git(["rev-list", "--walk-reflogs", "HEAD", "--"]).oids()
    }

    /// This repository and each submodule that is checked out, with its path and its entries.
    fn tracked_with_submodules(&self) -> Result<Vec<(PathBuf, Self, Vec<Tracked>)>> {
        let (mut pending, mut found) = (vec![(PathBuf::new(), self.clone())], Vec::new());
        while let Some((prefix, repo)) = pending.pop() {
            let listing = repo.git(["ls-files", "-v", "--stage", "-z"]).bytes()?;
            let tracked: Vec<Tracked> = fields(&listing).filter_map(Tracked::parse).collect();
            for entry in tracked.iter().filter(|it| it.record.starts_with(b"160000")) {
                let folder = repo.root().join(&entry.path);
                if folder.join(".git").exists() {
                    let submodule =
                        Some(Self::open(&folder)?).filter(|it| it.root() != repo.root());
                    pending.extend(submodule.map(|it| (prefix.join(&entry.path), it)));
                }
            }
            found.push((prefix, repo, tracked));
        }
        Ok(found)
    }
}

impl Tracked {
    fn parse(line: &[u8]) -> Option<Self> {
        let [tag, b' ', record @ ..] = line else { return None };
        Some(Self {
            path: OsStr::from_bytes(&record[memchr::memchr(b'\t', record)? + 1..]).into(),
            record: record.to_vec(),
            skips_work_tree: tag.eq_ignore_ascii_case(&b'S'),
            assumed_unchanged: tag.is_ascii_lowercase(),
        })
    }
}

impl Watermark {
    /// Whether HEAD has been anywhere but at `commit` since, even if it is back.
    pub fn has_left(&self, commit: &Oid) -> Result<bool> {
        let log = self.repo.head_log()?;
        if log.len() <= self.head_log {
            return Ok(self.repo.head_stamp() != self.head_file);
        }
        Ok(log[..log.len() - self.head_log].iter().any(|visited| visited != commit))
    }

    /// The tracked files that have been written since, even if they read the same.
    pub fn touched(&self) -> BTreeSet<String> {
        let changed =
            self.stamps.iter().filter(|(path, then)| stamp(&self.repo.root().join(path)) != **then);
        changed.map(|(path, _)| shown(path)).collect()
    }
}

/// A submodule's folder changes with its untracked files, so a folder has no stamp.
fn stamp(path: &Path) -> Option<(u64, i64, i64)> {
    let found = fs::symlink_metadata(path).ok().filter(|it| !it.is_dir())?;
    Some((found.ino(), found.ctime(), found.ctime_nsec()))
}

/// The files whose content differs from an index of our own, which `git` is aimed at.
pub(super) fn differing(git: impl Fn() -> Git) -> Result<Vec<PathBuf>> {
    git().args(["update-index", "-q", "--ignore-submodules", "--refresh"]).answer()?;
    let listing = git().args(["diff-files", "--name-only", "-z", "--ignore-submodules"]).bytes()?;
    Ok(fields(&listing).map(|path| OsStr::from_bytes(path).into()).collect())
}

pub(super) fn shown(path: &Path) -> String {
    path_text(path.as_os_str().as_bytes())
}
