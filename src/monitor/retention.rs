//! The daily trim of the journal and the logs.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::clock::{self, Span, Timestamp};
use crate::context::Context;
use crate::journal::Fact;
use crate::{files, logs};

const DAY: Span = Span::hours(24);

/// Trims if a day has passed since the last time, and returns when it is next due.
pub fn trim_if_due(cx: &Context) -> Result<Option<Timestamp>> {
    let (journal, now) = (cx.journal()?, clock::now());
    let last = journal.fact::<Timestamp>(Fact::LastTrim)?;
    if let Some(last) = last.filter(|last| *last <= now && now < *last + DAY) {
        return Ok(Some(last + DAY));
    }
    // The defaults may keep less than a broken config asks for.
    let Ok(config) = cx.shared_config() else { return Ok(None) };
    let limits = &config.monitor;
    let cutoff = now - limits.retention.max(DAY);
    journal.prune(cutoff, limits.max_events.max(1))?;
    journal.prune_gate_runs(cutoff)?;
    logs::trim(cx, &config, cutoff);
    remove_half_written(&cx.store(), 2);
    // A repository that git cannot read has an alert of its own.
    if let Ok(worktrees) = cx.repo.worktrees() {
        let own = worktrees.iter().map(|it| it.root.join(".jarvis")).filter(|it| !it.is_symlink());
        own.for_each(|folder| remove_half_written(&folder, 1));
        journal.prune_facts(&worktrees.into_iter().map(|it| it.id).collect::<Vec<_>>())?;
    }
    super::caches::sweep();
    journal.set_fact(Fact::LastTrim, &now)?;
    Ok(Some(now + DAY))
}

/// A write that was killed leaves its temporary file beside the one that it was to replace.
fn remove_half_written(folder: &Path, depth: usize) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(found) = entry.metadata() else { continue };
        let age = found.modified().ok().and_then(|it| it.elapsed().ok()).unwrap_or_default();
        let name = entry.file_name();
        if found.is_dir() && depth > 0 {
            remove_half_written(&entry.path(), depth - 1);
        } else if name.as_encoded_bytes().starts_with(files::HALF_WRITTEN.as_bytes())
            && age > Duration::from_hours(1)
        {
            let _ = fs::remove_file(entry.path());
        }
    }
}
