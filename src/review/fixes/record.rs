//! Writing a fix to the work tree and the index, and taking it back.
//!
//! The record is written first, and each file and the index are replaced by a rename. So after a
//! kill, each is whole and as it was before or after, and the record can undo it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, Permissions};
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{EDITED, Fixed, Outcome};
use crate::context::Context;
use crate::git::{IndexEntry, Repo, Staged};
use crate::outcome::{in_one_line, problem};
use crate::{digest, files, paths};

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct OnDisk {
    #[serde(serialize_with = "encode", deserialize_with = "decode")]
    pub bytes: Vec<u8>,
    pub executable: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Step<T> {
    pub before: T,
    pub after: T,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct FileSteps {
    pub path: String,
    pub by: BTreeSet<String>,
    pub work: Option<Step<OnDisk>>,
    pub index: Option<Step<Option<Staged>>>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    files: Vec<FileSteps>,
    finished: bool,
}

pub(super) fn apply(cx: &Context, mut steps: Vec<FileSteps>, outcome: &mut Outcome) -> Result<()> {
    if steps.is_empty() {
        return Ok(());
    }
    let entries = unlocked_index(&cx.repo, &steps)?;
    steps.retain(|file| {
        let is_same =
            file.index.as_ref().is_none_or(|it| holds(&entries, file, it.before.as_ref()));
        if !is_same {
            outcome.leave(&file.path, "it was staged again meanwhile");
        }
        is_same
    });
    let earlier = Record::read(cx).ok().flatten();
    let unfinished = earlier.as_ref().filter(|it| !it.finished).map_or(&[][..], |it| &it.files);
    Record { files: joined(unfinished, &steps), finished: false }.write(cx)?;
    steps.retain(|file| file.work.as_ref().is_none_or(|it| replace(cx, &file.path, it, outcome)));
    stage(&cx.repo, &steps).map_err(|error| {
        problem(
            format!("the files are fixed, and the index is not: {error:#}"),
            "run `jarvis fix` again, or `jarvis fix --undo`",
        )
    })?;
    if let Some(lasting) = cx.repo.lasting_index() {
        stage(&lasting, &steps)?;
    }
    outcome.fixed = steps.iter().map(FileSteps::summary).collect();
    match earlier {
        Some(earlier) if steps.is_empty() => earlier.write(cx),
        _ => Record { files: joined(unfinished, &steps), finished: true }.write(cx),
    }
}

pub(super) fn undo(cx: &Context) -> Result<Outcome> {
    let mut outcome = Outcome::default();
    let Some(record) = Record::read(cx)? else { return Ok(outcome) };
    let entries = unlocked_index(&cx.repo, &record.files)?;
    let mut undone = Vec::new();
    for file in record.files {
        let now = OnDisk::read(&cx.repo, &file.path)?;
        let work =
            file.work.clone().map(Step::reversed).filter(|it| now.as_ref() != Some(&it.after));
        if work.as_ref().is_some_and(|it| !replace(cx, &file.path, it, &mut outcome)) {
            continue;
        }
        // What was staged since is the person's own choice.
        let index = file.index.clone().map(Step::reversed);
        let mut index = index.filter(|it| holds(&entries, &file, it.before.as_ref()));
        if let Some(Step { after: Some(old), .. }) = &index
            && cx.repo.resolve(&format!("{}^{{blob}}", old.id))?.is_none()
        {
            outcome.leave(&file.path, "git has pruned the version that was staged");
            index = None;
        }
        if work.is_some() || index.is_some() {
            undone.push(FileSteps { work, index, ..file });
        }
    }
    stage(&cx.repo, &undone)?;
    outcome.fixed = undone.iter().map(FileSteps::summary).collect();
    // It stays for a file that was left alone, whose edit may be taken back.
    if outcome.left_alone.is_empty() {
        files::remove(&Record::path(cx))?;
    }
    Ok(outcome)
}

fn unlocked_index(repo: &Repo, steps: &[FileSteps]) -> Result<BTreeMap<String, IndexEntry>> {
    match repo.index_lock().filter(|_| steps.iter().any(|it| it.index.is_some())) {
        Some(lock) => Err(problem(
            format!("{} exists, so nothing was changed", lock.display()),
            "wait for the git command that holds it, or delete it if none is running",
        )),
        None => repo.index_entries(),
    }
}

fn holds(index: &BTreeMap<String, IndexEntry>, file: &FileSteps, entry: Option<&Staged>) -> bool {
    index.get(&file.path) == entry.cloned().map(IndexEntry::File).as_ref()
}

fn stage(repo: &Repo, steps: &[FileSteps]) -> Result<()> {
    let entries =
        steps.iter().filter_map(|it| Some((&*it.path, it.index.as_ref()?.after.as_ref())));
    repo.stage(&entries.collect::<Vec<_>>())
}

/// A fix that was killed and the one that completes it are undone as one.
fn joined(earlier: &[FileSteps], later: &[FileSteps]) -> Vec<FileSteps> {
    let mut files: BTreeMap<&str, FileSteps> =
        earlier.iter().map(|it| (it.path.as_str(), it.clone())).collect();
    for mut file in later.iter().map(|it| (it.path.as_str(), it.clone())) {
        if let Some(earlier) = files.remove(file.0) {
            file.1.work = Step::join(earlier.work, file.1.work);
            file.1.index = Step::join(earlier.index, file.1.index);
        }
        files.extend([file]);
    }
    files.into_values().collect()
}

/// Replaces a file if it is still as it was, and otherwise names it.
fn replace(cx: &Context, path: &str, step: &Step<OnDisk>, outcome: &mut Outcome) -> bool {
    let file = cx.repo.root().join(path);
    let attempt = || -> Result<bool> {
        let Ok(old) = file.symlink_metadata() else { return Ok(false) };
        // Made out of sight where a rename can reach, so that a kill leaves no stray file.
        let is_near = |folder: &PathBuf| folder.metadata().is_ok_and(|it| it.dev() == old.dev());
        let beside = || file.parent().unwrap_or(Path::new(".")).to_owned();
        let folder = Some(Record::folder(cx)).filter(is_near).unwrap_or_else(beside);
        let mut new = tempfile::Builder::new().prefix(".jarvis-tmp").tempfile_in(folder)?;
        new.write_all(&step.after.bytes)?;
        // Only root may give a file away, and anyone else's is theirs already.
        let _ = std::os::unix::fs::fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        let mode = match (step.before.executable, step.after.executable) {
            (false, true) => old.mode() | (old.mode() & 0o444) >> 2,
            (true, false) => old.mode() & !0o111,
            _ => old.mode(),
        };
        new.as_file().set_permissions(Permissions::from_mode(mode))?;
        new.as_file().sync_all()?;
        if OnDisk::read(&cx.repo, path)?.as_ref() != Some(&step.before) {
            return Ok(false);
        }
        match new.persist(&file) {
            // Two mounts of one device.
            Err(refused) if refused.error.kind() == ErrorKind::CrossesDevices => {
                files::write_with_mode(&file, &step.after.bytes, mode)?;
            }
            renamed => drop(renamed?),
        }
        Ok(true)
    };
    let reason = match attempt() {
        Ok(true) => return true,
        Ok(false) => EDITED.to_owned(),
        Err(error) => format!("it cannot be written: {}", in_one_line(&error)),
    };
    outcome.leave(path, reason);
    false
}

impl OnDisk {
    /// `None` unless it is a regular file, with no symlink on the way to it.
    pub fn read(repo: &Repo, path: &str) -> Result<Option<Self>> {
        let (root, mut folders) = (repo.root(), paths::ancestors(path));
        let found = root.join(path).symlink_metadata().ok().filter(fs::Metadata::is_file);
        let is_linked = folders.any(|it| !it.is_empty() && root.join(it).is_symlink());
        let Some(found) = found.filter(|_| !is_linked) else { return Ok(None) };
        let bytes = fs::read(root.join(path)).with_context(|| format!("cannot read {path}"))?;
        Ok(Some(Self { bytes, executable: found.mode() & 0o100 != 0 }))
    }
}

impl<T: Clone + PartialEq> Step<T> {
    /// No change yet.
    pub fn at(state: T) -> Self {
        Self { before: state.clone(), after: state }
    }

    pub fn changes(&self) -> bool {
        self.before != self.after
    }

    fn reversed(self) -> Self {
        Self { before: self.after, after: self.before }
    }

    fn join(first: Option<Self>, second: Option<Self>) -> Option<Self> {
        match (first, second) {
            (Some(first), Some(second)) if first.after == second.before => {
                Some(Self { before: first.before, after: second.after })
            }
            (first, second) => second.or(first),
        }
    }
}

impl FileSteps {
    fn summary(&self) -> Fixed {
        let (work_tree, index) = (self.work.is_some(), self.index.is_some());
        Fixed { path: self.path.clone(), by: self.by.clone(), work_tree, index }
    }
}

impl Record {
    fn folder(cx: &Context) -> PathBuf {
        cx.store().join("last-fix")
    }

    /// Each work tree has its own.
    fn path(cx: &Context) -> PathBuf {
        let git_dir = cx.repo.git_dir().strip_prefix(cx.repo.common_dir()).unwrap_or(Path::new(""));
        Self::folder(cx).join(digest::short(12, [git_dir.to_string_lossy().as_ref()]))
    }

    fn read(cx: &Context) -> Result<Option<Self>> {
        let path = Self::path(cx);
        let unreadable = |error: &dyn std::fmt::Display| {
            let cause = format!("cannot read the last fix from {}: {error}", path.display());
            problem(cause, "`git diff` shows what was changed")
        };
        match fs::read(&path) {
            Ok(bytes) => serde_json::from_slice(&bytes).map_err(|error| unreadable(&error)),
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(unreadable(&error)),
        }
    }

    fn write(&self, cx: &Context) -> Result<()> {
        let path = Self::path(cx);
        files::write_with_mode(&path, &serde_json::to_vec(self)?, 0o600)?;
        Ok(fs::File::open(path)?.sync_all()?)
    }
}

fn encode<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&STANDARD.encode(bytes))
}

fn decode<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    STANDARD.decode(String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
}
