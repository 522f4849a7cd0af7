//! Telling the probes that a service is down because jarvis is restarting it.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use crate::context::Context;
use crate::files::{self, Lock};

const LOCK: &str = "restarting";

/// Held from `restart` until the health check or the rollback ends. A kill releases it.
pub(super) fn announce(cx: &Context) -> Result<Lock> {
    let path = cx.lock_file(LOCK);
    let held = Lock::take(&path)?;
    // For a probe that began before this restart and ends after it.
    fs::write(&path, "restarted\n")?;
    Ok(held)
}

pub fn is_restarting(cx: &Context) -> bool {
    let path = cx.lock_file(LOCK);
    path.exists() && matches!(Lock::try_take(&path), Ok(None))
}

/// Tells whether a restart was under way at any moment since it was made.
pub struct RestartWatch {
    path: PathBuf,
    stamp: String,
    was_restarting: bool,
}

impl RestartWatch {
    pub fn begin(cx: &Context) -> Self {
        let path = cx.lock_file(LOCK);
        Self { stamp: files::stamp(&path), was_restarting: is_restarting(cx), path }
    }

    pub fn saw_restart(&self) -> bool {
        self.was_restarting || files::stamp(&self.path) != self.stamp
    }
}
