//! Temporary folders that do not outlive their owner, however it ends. They may hold secrets.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result};

use super::interrupt;
use crate::files::{self, Lock};

const PREFIX: &str = "jarvis-scratch-";

/// Removed when dropped, or when a signal ends the process. After SIGKILL the next run removes it.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    /// Shows that the owner is alive. Where a folder cannot be locked, it is never swept either.
    _held: Option<Lock>,
}

impl Scratch {
    pub fn new() -> Result<Self> {
        static SWEPT: Once = Once::new();
        SWEPT.call_once(sweep);
        loop {
            let mut builder = tempfile::Builder::new();
            builder.prefix(PREFIX).permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
            let path = builder.tempdir().context("cannot make a temporary folder")?.keep();
            // Another process may sweep it away before it is locked.
            let held = match Lock::try_take_folder(&path) {
                Ok(None) => continue,
                _ if !path.exists() => continue,
                held => held.ok().flatten(),
            };
            interrupt::remove_at_signal(&path);
            return Ok(Self { path, _held: held });
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = files::remove_all(&self.path);
        interrupt::forget(&self.path);
    }
}

/// Removes this user's scratch folders whose owner has died.
pub(super) fn sweep() {
    let user = rustix::process::geteuid().as_raw();
    let entries = fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten();
    let ours = entries
        .filter(|it| it.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()))
        .filter(|it| it.metadata().is_ok_and(|it| it.is_dir() && it.uid() == user));
    for path in ours.map(|it| it.path()) {
        if let Ok(Some(_held)) = Lock::try_take_folder(&path) {
            let _ = files::remove_all(&path);
        }
    }
}
