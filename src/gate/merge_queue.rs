//! The order in which merges into one branch are gated and landed: first come, first served.
//!
//! Each merge holds the lock of a numbered ticket and waits for the locks of all lower numbers. A
//! process that dies lets go of its lock, and the next in line clears its ticket away.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use crate::context::Context;
use crate::files::{self, Lock};
use crate::{digest, ui};

/// The front of the queue, until it is dropped.
pub struct Turn {
    ticket: PathBuf,
    _held: Lock,
}

impl Turn {
    /// Waits for every merge into `branch` that came before. Later ones are told of `revision`.
    pub fn wait(cx: &Context, branch: &str, revision: &str) -> Result<Self> {
        let name = format!("merge-{}", digest::short(16, [branch]));
        let folder = cx.lock_file(&format!("{name}.queue"));
        let numbering = Lock::take(&cx.lock_file(&name))?;
        let ahead = tickets(&folder)?;
        let ticket = folder.join((ahead.last().map_or(0, |last| last + 1)).to_string());
        let turn = Self { _held: Lock::take(&ticket)?, ticket };
        fs::write(&turn.ticket, format!("{revision} (process {})", std::process::id()))?;
        drop(numbering);
        for (place, number) in ahead.iter().enumerate() {
            let ticket = folder.join(number.to_string());
            let Ok(holder) = fs::read_to_string(&ticket) else { continue };
            let left = ahead.len() - place;
            let holder = format!("the merge of {holder} into {branch}; {left} ahead in the queue");
            let _free = ui::wait_for_lock(&ticket, &holder)?.context("nothing was merged")?;
            // No number below ours is given out again while our ticket exists, so this is safe.
            files::remove(&ticket)?;
        }
        Ok(turn)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.ticket);
    }
}

/// The numbers that have been given out, lowest first.
fn tickets(folder: &Path) -> Result<Vec<u64>> {
    let cannot = || format!("cannot read the merge queue in {}", folder.display());
    files::create_folders(folder).with_context(cannot)?;
    let mut numbers = Vec::new();
    for entry in fs::read_dir(folder).with_context(cannot)? {
        numbers.extend(entry?.file_name().to_str().and_then(|name| name.parse::<u64>().ok()));
    }
    numbers.sort_unstable();
    Ok(numbers)
}
