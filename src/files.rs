//! Atomic writes, file locks, free space and the user's folders.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::outcome::problem;

/// How the name starts of a file that is being written in place of another.
pub const HALF_WRITTEN: &str = ".jarvis-tmp";

/// The folders of the repositories that this process works on.
static NEVER_CREATED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Keeps [`create_folders`] from bringing a folder back after its owner has deleted it.
pub fn never_create(folder: &Path) {
    let mut folders = NEVER_CREATED.lock().unwrap_or_else(PoisonError::into_inner);
    if !folders.iter().any(|it| it == folder) {
        folders.push(folder.to_owned());
    }
}

/// Creates a folder and those above it, unless a deleted repository is among them.
pub fn create_folders(folder: &Path) -> io::Result<()> {
    let missing = folder.ancestors().take_while(|it| *it != Path::new("") && !it.is_dir());
    for folder in missing.collect::<Vec<_>>().into_iter().rev() {
        let kept = NEVER_CREATED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(deleted) = kept.iter().find(|it| it.starts_with(folder)) {
            let cause = format!("{} has been deleted", deleted.display());
            return Err(io::Error::new(io::ErrorKind::NotFound, cause));
        }
        fs::create_dir(folder)
            .or_else(|error| if folder.is_dir() { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

/// Removes a file or a whole folder, read-only parts included. It follows no link.
pub fn remove_all(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => fs::remove_dir_all(path).or_else(|_| {
            make_folders_writable(path, &[]);
            fs::remove_dir_all(path)
        }),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// Gives the owner full use of `top` and the folders below it, but for `skipped`. It follows no link.
pub fn make_folders_writable(top: &Path, skipped: &[PathBuf]) {
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        let found = fs::symlink_metadata(&folder).ok().filter(fs::Metadata::is_dir);
        let Some(mode) = found.map(|it| it.mode()) else { continue };
        if mode & 0o700 != 0o700 {
            // What cannot be changed is reported by whatever needs it next.
            let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(mode | 0o700));
        }
        let entries = fs::read_dir(&folder).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir()));
        pending.extend(folders.map(|entry| entry.path()).filter(|it| !skipped.contains(it)));
    }
}

/// Replaces `path` by rename, so that no reader sees half a file. Keeps an existing file's mode.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let existing = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
    write_with_mode(path, bytes, existing.map_or(0o644, |file| file.permissions().mode()))
}

/// Like [`write_atomically`], with the given permission bits.
pub fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        create_folders(folder)?;
        let mut file = tempfile::Builder::new().prefix(HALF_WRITTEN).tempfile_in(folder)?;
        file.write_all(bytes)?;
        file.as_file().set_permissions(fs::Permissions::from_mode(mode))?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Removes a file, and says whether there was one.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error).with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Whether there is surely nothing at `path`. Any other error says nothing about that.
pub fn is_absent(path: &Path) -> bool {
    let says_so = |kind| matches!(kind, io::ErrorKind::NotFound | io::ErrorKind::NotADirectory);
    fs::metadata(path).is_err_and(|error| says_so(error.kind()))
}

/// Changes whenever a file is written or replaced. Empty if there is no such file.
pub fn stamp(path: &Path) -> String {
    let stamp =
        |it: fs::Metadata| format!("{}:{}:{}.{}", it.ino(), it.len(), it.ctime(), it.ctime_nsec());
    fs::metadata(path).or_else(|_| fs::symlink_metadata(path)).map(stamp).unwrap_or_default()
}

/// An exclusive lock, released when dropped or when its process dies.
///
/// The file is never deleted: that would let a second holder in.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    /// Takes the lock unless another process holds it.
    pub fn try_take(path: &Path) -> Result<Option<Self>> {
        Self::try_on(Self::open(path)?, path)
    }

    /// Like [`Lock::try_take`] for a folder whose name is never used again, and which may so be deleted.
    pub fn try_take_folder(path: &Path) -> Result<Option<Self>> {
        Self::try_on(File::open(path)?, path)
    }

    fn try_on(file: File, path: &Path) -> Result<Option<Self>> {
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Some(Self(file))),
            Err(error) if error.kind() == fs2::lock_contended_error().kind() => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Tries for the lock for as long as `keep_waiting`, which is given the time so far, says so.
    pub fn take_while(
        path: &Path,
        mut keep_waiting: impl FnMut(Duration) -> bool,
    ) -> Result<Option<Self>> {
        let started = Instant::now();
        loop {
            let lock = Self::try_take(path)?;
            let waited = started.elapsed();
            if lock.is_some() || !keep_waiting(waited) {
                return Ok(lock);
            }
            std::thread::sleep(waited.clamp(Duration::from_millis(1), Duration::from_millis(20)));
        }
    }

    /// Waits for the lock, however long that takes.
    pub fn take(path: &Path) -> Result<Self> {
        Self::take_while(path, |_| true)?.context("the wait for a lock was given up")
    }

    /// Waits out a process that holds the lock only to see whether it is free.
    pub fn take_soon(path: &Path) -> Result<Option<Self>> {
        Self::take_while(path, |waited| waited < Duration::from_millis(100))
    }

    fn open(path: &Path) -> Result<File> {
        let open = || {
            create_folders(path.parent().unwrap_or(Path::new(".")))?;
            File::options().create(true).append(true).open(path)
        };
        open().with_context(|| format!("cannot open the lock {}", path.display()))
    }
}

impl Drop for Lock {
    // A child that is between fork and exec shares the descriptor, and would keep the lock.
    fn drop(&mut self) {
        let _ = fs2::FileExt::unlock(&self.0);
    }
}

/// The bytes that an unprivileged user can still write on the file system that holds `path`.
pub fn free_space(path: &Path) -> io::Result<u64> {
    fs2::available_space(path)
}

pub fn home() -> Result<PathBuf> {
    std::env::home_dir()
        .filter(|home| home.is_absolute())
        .ok_or_else(|| problem("there is no home folder", "set HOME to an absolute path"))
}

/// `$XDG_CONFIG_HOME`, or its default.
pub fn config_home() -> Result<PathBuf> {
    xdg("XDG_CONFIG_HOME", ".config")
}

/// `$XDG_CACHE_HOME`, or its default.
pub fn cache_home() -> Result<PathBuf> {
    xdg("XDG_CACHE_HOME", ".cache")
}

/// jarvis's folder in `$XDG_STATE_HOME`, or in its default: what all of a user's repositories share.
pub fn user_state() -> Result<PathBuf> {
    Ok(xdg("XDG_STATE_HOME", ".local/state")?.join("jarvis"))
}

fn xdg(variable: &str, default: &str) -> Result<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named.map_or_else(|| Ok(home()?.join(default)), Ok)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_ends_with_the_lock_or_with_the_patience() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("lock");
        let mut held = Some(Lock::take(&path).unwrap());
        assert!(Lock::take_soon(&path).unwrap().is_none());
        assert!(Lock::take_while(&path, |_| held.take().is_some()).unwrap().is_some());
    }
}
