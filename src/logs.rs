//! Keeping the logs of gates, deploys, jobs and agents to an age and a size.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::{self, Span, Timestamp};
use crate::config::Config;
use crate::context::Context;
use crate::process;

/// A log written this recently may still be open, so it is cut down instead of removed.
const IN_USE: Span = Span::minutes(10);
/// What is left of a log that is cut down.
const TAIL: u64 = 256 << 10;

/// Holds the logs to their size, if a command of this process has written to one since last time.
pub fn trim_if_written(cx: &Context) {
    if process::take_logged() {
        trim_to_size(cx);
    }
}

/// The defaults may keep less than a broken config asks for, so under one nothing is removed.
pub fn trim_to_size(cx: &Context) {
    let total: u64 = logs_under(&cx.logs()).iter().map(|log| log.size).sum();
    if total > most_bytes(cx.config_or_default())
        && let Ok(shared) = cx.shared_config()
    {
        trim(cx, &shared, Timestamp::default());
    }
}

fn most_bytes(config: &Config) -> u64 {
    config.monitor.max_log_mb.max(1).saturating_mul(1 << 20)
}

struct Log {
    path: PathBuf,
    written: Timestamp,
    size: u64,
}

/// Removes the logs from before `cutoff`, then the oldest ones until the rest fit.
pub fn trim(cx: &Context, config: &Config, cutoff: Timestamp) {
    let (folder, most, now) = (&cx.logs(), most_bytes(config), clock::now());
    let mut logs = logs_under(folder);
    logs.sort_by_key(|log| log.written);
    let mut total: u64 = logs.iter().map(|log| log.size).sum();
    // One flood is not to push out all the others.
    for log in logs.iter_mut().filter(|log| log.size > (most / 2).max(TAIL)) {
        if total > most && keep_tail(log).is_ok() {
            total -= std::mem::replace(&mut log.size, TAIL) - TAIL;
        }
    }
    for log in logs {
        if log.written >= cutoff && total <= most {
            break;
        }
        if now - log.written >= IN_USE && fs::remove_file(&log.path).is_ok() {
            total -= log.size;
            let mut emptied = log.path.ancestors().skip(1).take_while(|it| it != folder);
            let _ = emptied.try_for_each(fs::remove_dir);
        } else if log.size > TAIL && keep_tail(&log).is_ok() {
            total -= log.size - TAIL;
        }
    }
}

/// Links are not followed.
fn logs_under(folder: &Path) -> Vec<Log> {
    let mut logs = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(found) = entry.metadata() else { continue };
        if found.is_dir() {
            logs.append(&mut logs_under(&entry.path()));
        } else if let (true, Ok(written)) = (found.is_file(), found.modified()) {
            logs.push(Log { path: entry.path(), written: written.into(), size: found.len() });
        }
    }
    logs
}

/// In place, so that a command that is appending to the log carries on in the same file.
fn keep_tail(log: &Log) -> Result<()> {
    let mut file = File::options().read(true).append(true).open(&log.path)?;
    let mut tail = vec![0; usize::try_from(TAIL)?];
    file.read_exact_at(&mut tail, file.metadata()?.len().saturating_sub(TAIL))?;
    file.set_len(0)?;
    Ok(file.write_all(&tail)?)
}
