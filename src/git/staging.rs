//! Reading and replacing single entries of the index, which only a fix does.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::command::{fields, path_text};
use super::{Blob, Mode, Oid, Repo};

/// How many entries go on one command line.
const BATCH: usize = 500;

/// A regular file in the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Staged {
    pub id: Oid,
    pub executable: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum IndexEntry {
    File(Staged),
    Conflicted,
    /// A symlink or a submodule.
    Other,
}

impl Repo {
    pub fn index_entries(&self) -> Result<BTreeMap<String, IndexEntry>> {
        let entry = |record: &[u8]| {
            let record = path_text(record);
            let (header, path) = record.split_once('\t')?;
            let [mode, id, stage] = header.split(' ').collect::<Vec<_>>()[..] else { return None };
            let entry = match Mode::parse(mode) {
                _ if stage != "0" => IndexEntry::Conflicted,
                Some(mode @ (Mode::File | Mode::Executable)) => {
                    let executable = mode == Mode::Executable;
                    IndexEntry::File(Staged { id: id.parse().ok()?, executable })
                }
                _ => IndexEntry::Other,
            };
            Some((path.to_owned(), entry))
        };
        let listing = self.git(["ls-files", "--stage", "-z"]).bytes()?;
        let entries: Option<_> = fields(&listing).map(entry).collect();
        entries.context("git listed the index in a form that jarvis cannot read")
    }

    /// The files at or below a path that `git add` would newly add.
    pub fn untracked_under(&self, path: &str) -> Result<Vec<String>> {
        let git = self.git(["ls-files", "-z", "--others", "--exclude-standard", "--"]);
        Ok(fields(&git.arg(format!(":(literal){path}")).bytes()?).map(path_text).collect())
    }

    /// A blob as a checkout would write it at `path`.
    pub fn checked_out(&self, path: &str, id: &Oid) -> Result<Vec<u8>> {
        self.git(["cat-file", "--filters"]).arg(format!("--path={path}")).arg(id).bytes()
    }

    /// Whether `git add` of these bytes at `path` would stage the blob `id`.
    pub fn would_stage(&self, path: &str, bytes: &[u8], id: &Oid) -> Result<bool> {
        let is_same =
            matches!(self.blob(id.as_str(), bytes.len() as u64)?, Blob::Bytes(it) if it == bytes);
        let hash = self.git(["hash-object", "--stdin", "--path", path]);
        Ok(is_same || hash.stdin(bytes).oid()? == *id)
    }

    /// Stores bytes as `git add` would at `path`, where the index has the blob `replaced`.
    pub fn store(&self, path: &str, bytes: &[u8], replaced: Option<&Oid>) -> Result<Oid> {
        // `git add` leaves CRLF alone in a file that is staged with it. `hash-object` cannot know.
        let old = replaced.map(|id| self.blob(id.as_str(), u64::MAX)).transpose()?;
        let has_crlf = matches!(old, Some(Blob::Bytes(it))
            if !it.contains(&0) && memchr::memmem::find(&it, b"\r\n").is_some());
        let how: &[&str] = if has_crlf { &["--no-filters"] } else { &["--path", path] };
        self.git(["hash-object", "-w", "--stdin"]).args(how).stdin(bytes).oid()
    }

    /// Sets entries, and removes those that are `None`.
    ///
    /// They go as arguments: input that a kill cuts short would still be taken, with half a path.
    pub fn stage(&self, entries: &[(&str, Option<&Staged>)]) -> Result<()> {
        for batch in entries.chunks(BATCH) {
            let mut git = self.git(["update-index", "--add"]);
            for (path, staged) in batch.iter().filter_map(|(path, it)| Some((path, (*it)?))) {
                let mode = if staged.executable { Mode::Executable } else { Mode::File }.octal();
                git = git.args(["--cacheinfo", mode, staged.id.as_str(), path]);
            }
            let gone = batch.iter().filter(|(_, it)| it.is_none()).map(|(path, _)| path);
            git.args(["--force-remove", "--"]).args(gone).bytes()?;
        }
        Ok(())
    }

    /// The file by which another git command holds the index, if one does.
    pub fn index_lock(&self) -> Option<PathBuf> {
        let mut name = self.index.clone().into_os_string();
        name.push(".lock");
        Some(PathBuf::from(name)).filter(|lock| lock.exists())
    }

    /// `git commit PATH` shows its hook a scratch index. This is the one that stays afterwards.
    pub fn lasting_index(&self) -> Option<Self> {
        let is_scratch = self.index.file_name()?.to_str()?.starts_with("next-index-");
        let mut repo = self.clone();
        repo.index = self.git_dir().join("index.lock");
        (is_scratch && repo.index.exists()).then_some(repo)
    }
}
