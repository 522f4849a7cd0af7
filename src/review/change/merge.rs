//! What a merge introduced: the files and lines that none of its parents had.

use std::collections::HashMap;

use anyhow::Result;

use super::READ_LIMIT;
use super::file::{ChangedFile, Version};
use crate::git::{self, Entry, Hunk, Repo};
use crate::review::diff_range::DiffRange;

/// For each parent after the first, its version of every path that differs from the result.
pub(super) struct Parents(Vec<HashMap<String, Option<Entry>>>);

impl Parents {
    pub fn of(diff_range: &DiffRange) -> Result<Self> {
        let differences = diff_range.merged.iter().map(|parent| {
            let deltas = diff_range.repo.deltas(parent, &diff_range.after)?;
            Ok(deltas.into_iter().map(|delta| (delta.path().to_owned(), delta.old)).collect())
        });
        differences.collect::<Result<_>>().map(Self)
    }

    pub fn all_differ_at(&self, path: &str) -> bool {
        self.0.iter().all(|parent| parent.contains_key(path))
    }

    /// Keeps a file's hunks to the lines that are new to every parent.
    pub fn narrow(&self, repo: &Repo, file: &mut ChangedFile) -> Result<()> {
        for parent in &self.0 {
            if let Some(Some(entry)) = parent.get(&file.path) {
                let mut theirs = Version::read(repo, entry.clone(), READ_LIMIT);
                let others = git::hunks(&theirs.text.take().unwrap_or_default(), file.new_text())?;
                file.streamed |= theirs.unread;
                file.merged.push(theirs);
                file.hunks = overlap(&file.hunks, &others);
            }
        }
        Ok(())
    }
}

fn overlap(hunks: &[Hunk], others: &[Hunk]) -> Vec<Hunk> {
    let mut kept = Vec::new();
    for hunk in hunks {
        let mut removed = hunk.removed.clone();
        let near = &others[others.partition_point(|it| it.added.end < hunk.added.start)..];
        for other in near.iter().take_while(|it| it.added.start <= hunk.added.end) {
            let added =
                hunk.added.start.max(other.added.start)..hunk.added.end.min(other.added.end);
            if !added.is_empty() || hunk.added == other.added {
                let rest = removed.end..removed.end;
                kept.push(Hunk { removed: std::mem::replace(&mut removed, rest), added });
            }
        }
    }
    kept
}
