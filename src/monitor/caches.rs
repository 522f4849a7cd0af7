//! Clearing away the caches of repositories that no longer exist.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::{self, Timestamp};
use crate::context;
use crate::files::{self, Lock};
use crate::git::Checkout;
use crate::repositories::GRACE;

/// In a cache: when its repository was first missed.
const GONE_SINCE: &str = "gone-since";
/// In a cache that is being removed: whose it is.
const OWNER: &str = "repository";

/// Looks at the cache of every repository of this user, since one that is gone starts nothing.
pub fn sweep() {
    let Ok(home) = files::cache_home().map(|it| it.join("jarvis")) else { return };
    // Housekeeping that fails is tried again by the next caller.
    for cache in folders_in(&home) {
        let _ = tend(&home, &cache);
    }
}

fn tend(home: &Path, cache: &Path) -> Result<()> {
    let (note, now) = (cache.join(GONE_SINCE), clock::now());
    let Some(repository) = owner(cache) else { return Ok(()) };
    if !files::is_absent(&repository) {
        return files::remove(&note).map(drop);
    }
    let since = fs::read(&note).ok().and_then(|it| serde_json::from_slice::<Timestamp>(&it).ok());
    match since.filter(|since| *since <= now) {
        None => files::write_atomically(&note, &serde_json::to_vec(&now)?),
        Some(since) if now < since + GRACE => Ok(()),
        Some(_) => {
            let Some(_alone) = Lock::try_take(&home.join("sweep.lock"))? else { return Ok(()) };
            // The checkouts say whose cache it is, so a removal that is cut short needs a record.
            files::write_atomically(&cache.join(OWNER), repository.as_os_str().as_encoded_bytes())?;
            folders_in(cache).try_for_each(|folder| files::remove_all(&folder))?;
            Ok(files::remove_all(cache)?)
        }
    }
}

/// Git's common directory of the repository that a cache belongs to. The cache's name proves it.
fn owner(cache: &Path) -> Option<PathBuf> {
    let of_loops = folders_in(&cache.join("loops")).flat_map(|it| folders_in(&it));
    let sources = folders_in(cache).chain(of_loops).filter_map(|it| Checkout::source_of(&it));
    let recorded = fs::read_to_string(cache.join(OWNER)).ok().map(PathBuf::from);
    sources.chain(recorded).find(|it| context::cache_for(it).is_ok_and(|own| own == cache))
}

/// Links are not followed.
fn folders_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path())
}
