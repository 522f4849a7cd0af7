//! A log of the ticks that failed, since cron and launchd keep no output.
//!
//! All of a user's repositories share it: a tick may fail because it cannot reach its own. jarvis
//! writes it itself, because a scheduler that cannot open a log does not start the tick at all.

use std::fs::{self, File};
use std::io::{IsTerminal, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::{self, Timestamp};
use crate::{files, text};

/// At this size the log is set aside, in place of the one before.
const MOST_BYTES: u64 = 128 << 10;
const LONGEST_ERROR: usize = 1000;

pub fn path() -> Result<PathBuf> {
    Ok(files::user_state()?.join("tick-errors.log"))
}

/// Adds an error, already redacted, of the tick in `folder`, unless a person is there to read it.
pub fn record(folder: &Path, error: &str) {
    if !std::io::stderr().is_terminal() {
        // There is nowhere left to report that this failed.
        let _ = append(folder, error);
    }
}

fn append(folder: &Path, error: &str) -> Result<()> {
    let path = path()?;
    files::create_folders(&files::user_state()?)?;
    if path.metadata().is_ok_and(|it| it.len() >= MOST_BYTES) {
        fs::rename(&path, path.with_extension("log.old"))?;
    }
    let error = error.split_whitespace().collect::<Vec<_>>().join(" ");
    let (time, error) = (clock::now().local().to_rfc3339(), text::shorten(&error, LONGEST_ERROR));
    let line = format!("{time} {}: {error}", std::path::absolute(folder)?.display());
    let mut log = File::options().create(true).append(true).mode(0o600).open(path)?;
    Ok(log.write_all(format!("{}\n", text::printable(&line)).as_bytes())?)
}

/// The newest error of the ticks in `folder`, with its time.
pub fn latest(folder: &Path) -> Option<(Timestamp, String)> {
    let (log, place) = (fs::read(path().ok()?).ok()?, format!("{}: ", folder.display()));
    String::from_utf8_lossy(&log).lines().rev().find_map(|line| {
        let (time, rest) = line.split_once(' ')?;
        Some((Timestamp::parse(time)?, rest.strip_prefix(&place)?.to_owned()))
    })
}
