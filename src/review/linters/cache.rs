//! Results of earlier runs, by all that went into them. A miss only costs a run.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::result::Ran;
use super::{Job, Version, tools};
use crate::context::Context;
use crate::{digest, files};

const MOST_KEPT: usize = 256;
/// A tool can change behind a launcher that stays the same, as with rustup or pyenv.
const RESULT_LIFE: Duration = Duration::from_hours(24);
/// Long enough that a linter that hangs does not hold up one command after another.
const FAILURE_LIFE: Duration = Duration::from_mins(5);

pub(super) struct Key(PathBuf);

impl Key {
    /// For a run whose result is taken to rest on the files that `matters` admits.
    pub fn new(
        cx: &Context,
        job: &Job<'_>,
        version: &Version,
        matters: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let entries = version.tree.entries()?.iter().filter(|entry| matters(&entry.path));
        let content = digest::of(entries.map(|it| format!("{:?} {} {}", it.mode, it.id, it.path)));
        let parts = [
            env!("CARGO_PKG_VERSION").to_owned(),
            serde_json::to_string(&(job.linter, &cx.config_or_default().checkout))?,
            tools::stamp(cx, job.linter)?,
            digest::of(job.files.iter().filter(|_| job.linter.takes_files())),
            content,
        ];
        Ok(Self(cx.store().join("linted").join(digest::short(32, parts))))
    }

    pub fn recall(&self) -> Option<Ran> {
        let ran: Ran = serde_json::from_slice(&fs::read(&self.0).ok()?).ok()?;
        let age = self.0.metadata().ok()?.modified().ok()?.elapsed().ok()?;
        (age < if ran.is_ok() { RESULT_LIFE } else { FAILURE_LIFE }).then_some(ran)
    }

    pub fn keep(&self, ran: &Ran) {
        if let Ok(bytes) = serde_json::to_vec(ran) {
            let _ = files::write_atomically(&self.0, &bytes);
        }
        let Some(Ok(listing)) = self.0.parent().map(fs::read_dir) else { return };
        let dated = |it: fs::DirEntry| Some((it.metadata().ok()?.modified().ok()?, it.path()));
        let mut kept: Vec<_> = listing.flatten().filter_map(dated).collect();
        kept.sort();
        for (at, (written, path)) in kept.iter().rev().enumerate() {
            if at >= MOST_KEPT || written.elapsed().is_ok_and(|age| age > RESULT_LIFE) {
                let _ = fs::remove_file(path);
            }
        }
    }
}
