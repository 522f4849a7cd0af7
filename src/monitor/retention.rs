//! The daily trim of the journal and the logs.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::journal::Fact;

const DAY: Span = Span::hours(24);
/// A log written this recently may still be open, so it is cut down instead of removed.
const IN_USE: Span = Span::minutes(10);
/// What is left of a log that is cut down.
const TAIL: u64 = 256 << 10;

/// Trims if a day has passed since the last time, and returns when it is next due.
pub fn trim_if_due(cx: &Context) -> Result<Option<Timestamp>> {
    let (journal, now) = (cx.journal()?, clock::now());
    let last = journal.fact::<Timestamp>(Fact::LastTrim)?;
    if let Some(last) = last.filter(|last| *last <= now && now < *last + DAY) {
        return Ok(Some(last + DAY));
    }
    // The defaults may keep less than a broken config asks for.
    let Ok(config) = super::shared_config(cx) else { return Ok(None) };
    let limits = &config.monitor;
    let cutoff = now - limits.retention.max(DAY);
    journal.prune(cutoff, limits.max_events.max(1))?;
    journal.prune_gate_runs(cutoff)?;
    trim_logs(&cx.logs(), cutoff, limits.max_log_mb.max(1).saturating_mul(1 << 20), now);
    super::caches::sweep();
    journal.set_fact(Fact::LastTrim, &now)?;
    Ok(Some(now + DAY))
}

struct Log {
    path: PathBuf,
    written: Timestamp,
    size: u64,
}

/// Removes the expired logs, then the oldest ones until the rest fit in `most` bytes.
fn trim_logs(folder: &Path, cutoff: Timestamp, most: u64, now: Timestamp) {
    let mut logs = logs_under(folder);
    logs.sort_by_key(|log| log.written);
    let mut total: u64 = logs.iter().map(|log| log.size).sum();
    for log in logs {
        if log.written >= cutoff && total <= most {
            break;
        }
        if now - log.written >= IN_USE && fs::remove_file(&log.path).is_ok() {
            total -= log.size;
            let mut emptied = log.path.ancestors().skip(1).take_while(|it| *it != folder);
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
