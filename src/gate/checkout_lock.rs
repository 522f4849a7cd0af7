//! Taking turns at the gates' checkout. A person who waits goes before the background.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::Timestamp;
use crate::context::Context;
use crate::files::Lock;
use crate::git::Oid;
use crate::{process, ui};

/// Holds the id of the tree that is being judged, or that was last.
pub fn file(store: &Path) -> PathBuf {
    store.join("locks/gate-checkout")
}

/// The tree whose gates are running, and since when.
pub fn holder(cx: &Context) -> Option<(Oid, Timestamp)> {
    let file = file(&cx.store());
    let tree = fs::read_to_string(&file).ok()?.parse().ok()?;
    let since = fs::metadata(&file).ok()?.modified().ok()?;
    matches!(Lock::try_take(&file), Ok(None)).then_some((tree, since.into()))
}

pub struct CheckoutLock {
    _checkout: Lock,
    /// Locked by whoever is next, and holding the id of the tree that they want judged.
    queue: PathBuf,
    tree: Oid,
}

impl CheckoutLock {
    /// `None` means that jarvis was told to stop while it waited.
    pub fn take(cx: &Context, tree: &Oid) -> Result<Option<Self>> {
        let (queue, checkout) = (cx.lock_file("gate-queue"), file(&cx.store()));
        let Some(_next) = ui::wait_for_lock(&queue, "other gates")? else { return Ok(None) };
        fs::write(&queue, tree.as_str())?;
        let Some(lock) = ui::wait_for_lock(&checkout, "the gates that are running")? else {
            return Ok(None);
        };
        fs::write(&checkout, tree.as_str())?;
        // The commands of a holder that was killed may still be writing there.
        process::end_orphans();
        Ok(Some(Self { _checkout: lock, queue, tree: tree.clone() }))
    }

    /// Whether someone waits with another tree. One who waits with this tree shares the result.
    pub fn is_wanted(&self) -> bool {
        matches!(Lock::try_take(&self.queue), Ok(None))
            && fs::read_to_string(&self.queue)
                .is_ok_and(|it| !it.is_empty() && it != self.tree.as_str())
    }
}
