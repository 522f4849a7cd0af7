//! Atomic writes, file locks, free space and the user's folders.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::outcome::problem;

/// Replaces `path` by rename, so that no reader sees half a file. Keeps an existing file's mode.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let existing = fs::symlink_metadata(path).ok().filter(fs::Metadata::is_file);
    write_with_mode(path, bytes, existing.map_or(0o644, |file| file.permissions().mode()))
}

/// Like [`write_atomically`], with the given permission bits.
pub fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> Result<()> {
    let write = || -> io::Result<()> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().prefix(".jarvis-tmp").tempfile_in(folder)?;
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
        let file = Self::open(path)?;
        match fs2::FileExt::try_lock_exclusive(&file) {
            Ok(()) => Ok(Some(Self(file))),
            Err(error) if error.kind() == fs2::lock_contended_error().kind() => Ok(None),
            Err(error) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    /// Waits for the lock.
    pub fn take(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        fs2::FileExt::lock_exclusive(&file)
            .with_context(|| format!("cannot lock {}", path.display()))?;
        Ok(Self(file))
    }

    fn open(path: &Path) -> Result<File> {
        let open = || {
            fs::create_dir_all(path.parent().unwrap_or(Path::new(".")))?;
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

fn xdg(variable: &str, default: &str) -> Result<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    named.map_or_else(|| Ok(home()?.join(default)), Ok)
}
