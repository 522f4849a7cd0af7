//! The note by which one tick tells the next that it may leave without starting git.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::{self, Timestamp};
use crate::context::{config_files, store_in};
use crate::journal::DUE_FILE;
use crate::watch_status::Fields;
use crate::{digest, files};

/// Changes when the config, the saved arguments, a branch or the set of work trees may have.
pub(super) fn stamp(root: &Path, common_dir: &Path) -> String {
    let config = config_files(root, common_dir).into_iter().map(|(_, path)| path);
    let refs =
        ["refs/heads", "packed-refs", "reftable", "worktrees"].map(|name| common_dir.join(name));
    let paths = config.chain(refs).chain([root.join(".jarvis/args")]);
    digest::short(16, paths.map(|path| files::stamp(&path)))
}

fn file(common_dir: &Path) -> PathBuf {
    store_in(common_dir).join(DUE_FILE)
}

/// Whether the last full tick found nothing to do until later, and nothing has changed since.
pub(super) fn is_quiet(root: &Path, common_dir: &Path) -> bool {
    let line = std::fs::read_to_string(file(common_dir)).unwrap_or_default();
    let fields = Fields(&line);
    (fields.get("from")..fields.get("until")).contains(&clock::now().0)
        && fields.get::<String>("stamp") == stamp(root, common_dir)
}

/// `stamp` is from before the tick's work, so that a change made meanwhile is not missed.
pub(super) fn write(common_dir: &Path, stamp: &str, until: Timestamp) -> Result<()> {
    let line = format!("from={} until={} stamp={stamp}\n", clock::now().0, until.0);
    files::write_atomically(&file(common_dir), line.as_bytes())
}
