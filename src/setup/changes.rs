//! Writes that are skipped when they would change nothing, and listed when they do.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use crate::files;
use crate::ui::{DIM, PLAIN, Page};

#[derive(Debug, Default, Serialize)]
pub struct Changes {
    pub written: Vec<String>,
    pub removed: Vec<String>,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.written.is_empty() && self.removed.is_empty()
    }

    /// Keeps an existing file's mode, and writes through a link instead of replacing it.
    pub fn write(&mut self, path: &Path, text: &str) -> Result<()> {
        if !holds(path, text) {
            let real = path.canonicalize().unwrap_or_else(|_| path.to_owned());
            files::write_atomically(&real, text.as_bytes())?;
            self.wrote(path);
        }
        Ok(())
    }

    /// Replaces whatever is at `path` with an executable file.
    pub fn write_script(&mut self, path: &Path, text: &str) -> Result<()> {
        let runs = path.symlink_metadata().is_ok_and(|it| it.permissions().mode() & 0o100 != 0);
        if !(runs && holds(path, text)) {
            files::write_with_mode(path, text.as_bytes(), 0o755)?;
            self.wrote(path);
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) -> Result<()> {
        let name = path.display().to_string();
        if files::remove(path)? {
            match self.written.iter().position(|it| *it == name) {
                Some(at) => drop(self.written.remove(at)),
                None => self.removed.push(name),
            }
        }
        Ok(())
    }

    /// Lists something that was written by other means.
    pub fn wrote(&mut self, path: &Path) {
        let name = path.display().to_string();
        if !self.written.contains(&name) {
            self.written.push(name);
        }
    }

    /// Names the files below `root` from there.
    pub fn shorten(&mut self, root: &Path) {
        for name in self.written.iter_mut().chain(&mut self.removed) {
            if let Ok(short) = Path::new(name).strip_prefix(root) {
                *name = short.display().to_string();
            }
        }
    }

    pub fn render(&self, page: &mut Page) {
        for (verb, names) in [("  wrote    ", &self.written), ("  removed  ", &self.removed)] {
            for name in names {
                page.parts(&[(DIM, verb), (PLAIN, name)]);
            }
        }
    }
}

fn holds(path: &Path, text: &str) -> bool {
    path.is_file() && fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes())
}
