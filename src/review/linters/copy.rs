//! The folder that linters run in. It is kept between reviews, so that their own caches stay warm.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use super::{Session, Version};
use crate::config::review::When;
use crate::context::Context;
use crate::files::{self, Lock};
use crate::git::{Checkout, Content, Delta, Entry, Oid, Overlay, Side};
use crate::paths;
use crate::review::diff_range::DiffRange;

const RECORD: &str = "jarvis-linting";

#[derive(Default, Serialize, Deserialize)]
struct Record {
    links: Vec<String>,
    /// The last second in which files were written.
    written: u64,
}

pub(super) struct Copy {
    checkout: Checkout,
    holds: Option<Side>,
    record: Record,
    overlay: Option<Overlay>,
    _lock: Lock,
}

/// What a checkout of a side starts from. The index's changes are written over it.
pub(super) fn start_of(
    cx: &Context,
    diff_range: &DiffRange,
    side: &Side,
) -> Result<(Oid, Content)> {
    let start = match side {
        Side::Tree(id) => id.clone(),
        Side::Index => diff_range.before(),
    };
    let content = match cx.repo.find_commit(start.as_str())? {
        Some(commit) => Content::Commit(commit.id),
        None => Content::Tree { tree: start.clone(), parents: Vec::new() },
    };
    Ok((start, content))
}

fn this_second() -> u64 {
    UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

impl Copy {
    pub fn open(cx: &Context, when: When) -> Result<Self> {
        let name = if when == When::Background { "lint-background" } else { "lint" };
        let lock = Lock::take(&cx.lock_file(name))?;
        let checkout = Checkout::new(&cx.repo, &cx.cache()?.join(name));
        let record = fs::read(checkout.private_file(RECORD)).ok();
        // A copy with no record may still have this link.
        let unrecorded = || Record { links: vec!["node_modules".to_owned()], written: 0 };
        let record =
            record.and_then(|it| serde_json::from_slice(&it).ok()).unwrap_or_else(unrecorded);
        Ok(Self { checkout, holds: None, record, overlay: None, _lock: lock })
    }

    pub fn folder(&self) -> &Path {
        self.checkout.folder()
    }

    /// The absolute names that a linter may know the folder by, each with a slash at its end.
    pub fn roots(&self) -> Vec<String> {
        let names = self.folder().canonicalize().into_iter().chain([self.folder().to_owned()]);
        names.map(|name| format!("{}/", name.display())).collect()
    }

    /// Makes the files those of `version`.
    pub fn hold(&mut self, session: &Session<'_>, version: &Version) -> Result<()> {
        if self.holds.as_ref() == Some(&version.side) {
            return Ok(());
        }
        self.unlink()?;
        (self.holds, self.overlay) = (None, None);
        let began = this_second();
        let (start, content) = start_of(session.cx, session.diff_range, &version.side)?;
        self.checkout.reset(&content, &["target".to_owned()])?;
        if version.side == Side::Index {
            self.overlay = Some(session.diff_range.repo.overlay_index(&start, self.folder())?);
        }
        // File times come from a coarser clock, which runs a little behind.
        let is_too_soon = began <= self.record.written + 1;
        self.record.written = this_second().max(self.record.written + u64::from(is_too_soon));
        if is_too_soon {
            self.date_python_files(session)?;
        }
        self.holds = Some(version.side.clone());
        self.save()
    }

    /// mypy and Python's bytecode tell two versions of a file apart only by size and whole seconds.
    fn date_python_files(&self, session: &Session<'_>) -> Result<()> {
        for parent in &session.parents {
            for path in parent.deltas()?.iter().map(Delta::path) {
                let file = self.folder().join(path);
                if matches!(paths::extension(path), "py" | "pyi")
                    && self.is_inside(path)
                    && file.symlink_metadata().is_ok_and(|it| it.is_file())
                {
                    let time = UNIX_EPOCH + Duration::from_secs(self.record.written);
                    File::open(file)?.set_modified(time)?;
                }
            }
        }
        Ok(())
    }

    /// Links these paths of `source` in, in place of any earlier links. A tracked file wins.
    pub fn link(&mut self, source: &Path, names: &[String], tracked: &[Entry]) -> Result<()> {
        self.unlink()?;
        // A tool may have made this folder for its cache, at a time when there was none to link.
        for name in names.iter().filter(|name| paths::name(name) == "node_modules") {
            let folder = self.folder().join(name);
            if folder.symlink_metadata().is_ok_and(|it| it.is_dir())
                && source.join(name).exists()
                && self.is_inside(name)
                && !tracked.iter().any(|entry| Path::new(&entry.path).starts_with(name))
            {
                fs::remove_dir_all(folder)?;
            }
        }
        let is_free = |name: &&String| {
            source.join(name).exists()
                && self.is_inside(name)
                && self.folder().join(name).symlink_metadata().is_err()
        };
        self.record.links = names.iter().filter(is_free).cloned().collect();
        self.save()?;
        for name in &self.record.links {
            let link = self.folder().join(name);
            // One name may lie within another, which is a link by now.
            if self.is_inside(name) && link.symlink_metadata().is_err() {
                fs::create_dir_all(link.parent().unwrap_or(&link))?;
                symlink(source.join(name), link).with_context(|| format!("cannot link {name}"))?;
            }
        }
        Ok(())
    }

    fn unlink(&mut self) -> Result<()> {
        for name in std::mem::take(&mut self.record.links) {
            let link = self.folder().join(&name);
            if link.is_symlink() && self.is_inside(&name) {
                files::remove(&link)?;
            }
        }
        Ok(())
    }

    /// A folder on the way may be a symlink in the tree under review.
    pub fn is_inside(&self, name: &str) -> bool {
        let mut folders = paths::ancestors(name).filter(|folder| !folder.is_empty());
        !folders.any(|folder| self.folder().join(folder).is_symlink())
    }

    fn save(&self) -> Result<()> {
        files::write_atomically(
            &self.checkout.private_file(RECORD),
            &serde_json::to_vec(&self.record)?,
        )
    }
}
