//! The index's changes, written over a checkout of the commit before them.

use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::checkout::WHOLE_TREE;
use super::command::Git;
use super::{Blob, Entry, Mode, Oid, Repo, Side};
use crate::files;

/// The files that were written. They go when this does, since uncommitted work may hold secrets.
#[derive(Default)]
pub struct Overlay(Vec<PathBuf>);

impl Drop for Overlay {
    fn drop(&mut self) {
        for path in &self.0 {
            let _ = fs::remove_file(path);
        }
    }
}

impl Repo {
    /// Makes `folder`, which holds the files of `base`, hold those of the index.
    ///
    /// Its own index follows, for the tools that ask git which files there are.
    pub fn overlay_index(&self, base: &Oid, folder: &Path) -> Result<Overlay> {
        let (deltas, mut overlay) = (self.deltas(base, &Side::Index)?, Overlay::default());
        let is_file = |entry: &&Entry| entry.mode != Mode::Submodule;
        // What goes is removed first, so that nothing is written through an old symlink.
        for old in deltas.iter().filter_map(|it| it.old.as_ref()).filter(is_file) {
            files::remove(&folder.join(&old.path))?;
        }
        for new in deltas.iter().filter_map(|it| it.new.as_ref()).filter(is_file) {
            let path = folder.join(&new.path);
            overlay.0.push(path.clone());
            self.write_entry(new, &path).with_context(|| format!("cannot copy {}", new.path))?;
        }
        let gone = deltas.iter().filter_map(|it| it.old.as_ref()).map(|it| ("0", it));
        let there = deltas.iter().filter_map(|it| it.new.as_ref()).map(|it| (it.mode.octal(), it));
        let line = |(mode, it): (&str, &Entry)| format!("{mode} {}\t{}\0", it.id, it.path);
        let update = Git::at(folder, WHOLE_TREE.iter().flat_map(|setting| ["-c", setting]));
        let update = update.args(["update-index", "-z", "--index-info"]).writing();
        update.stdin(gone.chain(there).map(line).collect::<String>()).bytes()?;
        Ok(overlay)
    }

    fn write_entry(&self, entry: &Entry, path: &Path) -> Result<()> {
        match fs::symlink_metadata(path) {
            Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
            Ok(_) => fs::remove_file(path)?,
            Err(_) => fs::create_dir_all(path.parent().unwrap_or(path))?,
        }
        let mode = if entry.mode == Mode::Executable { 0o755 } else { 0o644 };
        let create = || File::options().write(true).create_new(true).mode(mode).open(path);
        match self.blob(entry.id.as_str(), 4 << 20)? {
            Blob::Bytes(bytes) if entry.mode == Mode::Symlink => {
                symlink(std::ffi::OsStr::from_bytes(&bytes), path)?;
            }
            Blob::Bytes(bytes) => std::io::Write::write_all(&mut create()?, &bytes)?,
            _ => self.stream_blob(&entry.id, |blob| {
                Ok(std::io::copy(blob, &mut create()?).map(drop)?)
            })?,
        }
        Ok(())
    }
}
