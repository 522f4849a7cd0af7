//! Which files of a mass of untracked ones a review has read, so that the next reads only the others.

use std::collections::HashSet;

use anyhow::Result;

use crate::config::Config;
use crate::context::Context;
use crate::git::{DirtyFile, WorkStatus};
use crate::journal::Fact;
use crate::{digest, paths};

/// Who reviews again and again. Each has a memory of its own, since each tells someone else.
#[derive(Clone, Copy)]
pub enum Reader {
    Watch,
    Agent,
}

/// The rules in force, and the sorted stamps of the files that were read under them.
type Saved = (String, Vec<u64>);

pub struct Bulk<'a> {
    cx: &'a Context,
    reader: Reader,
    /// The files that are new or changed since the last review.
    pub unread: HashSet<&'a str>,
    /// What to save once they are read, unless it is saved already.
    to_save: Option<Saved>,
}

impl<'a> Bulk<'a> {
    /// Of the bulk files that `admits` lets through.
    pub fn of(
        cx: &'a Context,
        reader: Reader,
        status: &'a WorkStatus,
        admits: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let mut bulk = Self { cx, reader, unread: HashSet::new(), to_save: None };
        let files: Vec<&DirtyFile> =
            status.files.iter().filter(|it| it.is_bulk && admits(&it.path)).collect();
        if files.is_empty() {
            return Ok(bulk);
        }
        let config = cx.config_or_default();
        let rules = (env!("CARGO_PKG_VERSION"), &config.review, &config.rules, cx.risk());
        let rules = digest::short(16, [serde_json::to_string(&rules)?]);
        let saved = with_fact(cx, reader, |it| cx.journal()?.fact::<Saved>(it)).ok().flatten();
        let known = saved.filter(|(then, _)| *then == rules).unwrap_or_default().1;
        let mut stamps = Vec::with_capacity(files.len());
        for file in files {
            let stamp = file.stamp();
            stamps.extend(file.has_settled().then_some(stamp));
            bulk.unread.extend(known.binary_search(&stamp).is_err().then_some(&*file.path));
        }
        stamps.sort_unstable();
        bulk.to_save = (stamps != known).then_some((rules, stamps));
        Ok(bulk)
    }

    /// For when the review is recorded.
    pub fn mark_read(&self) -> Result<()> {
        let Some(saved) = &self.to_save else { return Ok(()) };
        with_fact(self.cx, self.reader, |it| self.cx.journal()?.set_fact(it, saved))
    }
}

/// Makes every file unread.
pub fn forget(cx: &Context, reader: Reader) -> Result<()> {
    with_fact(cx, reader, |it| cx.journal()?.clear_fact(it))
}

/// Whether a linter may need a file to judge another. It sees only what a snapshot has copied.
pub fn is_needed_by_a_linter(config: &Config, path: &str) -> bool {
    !config.linters.is_empty()
        && paths::is_code(path)
        && !paths::is_vendored(path)
        && config.linters.values().any(|linter| linter.covers(path))
}

fn with_fact<T>(
    cx: &Context,
    reader: Reader,
    act: impl FnOnce(Fact<'_>) -> Result<T>,
) -> Result<T> {
    let here = cx.repo.worktree_id();
    act(match reader {
        Reader::Watch => Fact::BulkWatched(&here),
        Reader::Agent => Fact::BulkAtAgentStop(&here),
    })
}
