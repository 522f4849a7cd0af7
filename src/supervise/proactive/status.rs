//! What the pass is doing, for `status` and `statusline`, and the lock that makes it the only one.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::clock::{self, Timestamp};
use crate::files::{self, Lock};

const FILE: &str = "pass.json";
const LOCK: &str = "locks/proactive";
const IDLE: &str = "idle";

#[derive(Serialize, Deserialize)]
struct Written {
    at: Timestamp,
    step: String,
}

/// A pass under way. The status is idle once this is dropped.
pub struct Underway {
    file: PathBuf,
    _alone: Lock,
}

impl Underway {
    /// Waits for any other pass to end.
    pub fn begin(store: &Path) -> Result<Self> {
        Ok(Self { file: store.join(FILE), _alone: Lock::take(&store.join(LOCK))? })
    }

    /// The work matters more than the word of it, so a failure to write is passed over.
    pub fn say(&self, step: &str) {
        let written = Written { at: clock::now(), step: super::formats::one_line(step) };
        let _ =
            files::write_atomically(&self.file, &serde_json::to_vec(&written).unwrap_or_default());
    }
}

impl Drop for Underway {
    fn drop(&mut self) {
        self.say(IDLE);
    }
}

pub fn is_underway(store: &Path) -> bool {
    matches!(Lock::try_take(&store.join(LOCK)), Ok(None))
}

/// What the pass is doing, unless it is idle. The step that a killed pass left is not believed.
pub fn current_step(store: &Path) -> Option<String> {
    let written: Written = serde_json::from_slice(&fs::read(store.join(FILE)).ok()?).ok()?;
    (written.step != IDLE && is_underway(store)).then_some(written.step)
}
