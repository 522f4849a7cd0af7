//! Runs the user's linters in a copy of the content under review.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};

use super::diagnostics::{self, Diagnostic};
use super::findings::{Author, Findings};
use crate::config::review::Linter;
use crate::context::Context;
use crate::files::Lock;
use crate::finding::{Severity, Source};
use crate::git::{Checkout, Content, Overlay, Side};
use crate::process::{End, Run};
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::Hit;

/// How many file names go on one command line.
const BATCH: usize = 500;
/// Where projects install their own tools. They are not in the tree, so the work tree's are used.
const TOOL_FOLDERS: [&str; 2] = ["node_modules/.bin", ".venv/bin"];

/// Kept between reviews, so that a linter's own cache stays warm.
pub(super) struct Copy {
    checkout: Checkout,
    _overlay: Option<Overlay>,
    _lock: Lock,
}

/// Runs each linter that covers the change and is `wanted`.
pub(super) fn check(
    cx: &Context,
    change: &Change,
    wanted: &mut dyn FnMut(&str) -> bool,
    findings: &mut Findings<'_>,
) {
    let mut copy = None;
    for (id, linter) in &cx.config_or_default().linters {
        let files = files_for(cx, change, linter);
        if !files.is_empty() && wanted(id) {
            let hits = match copy.get_or_insert_with(|| Copy::of(cx, change)) {
                Ok(copy) => copy.lint(cx, change, linter, &files),
                Err(error) => Err(anyhow!("{error:#}")),
            };
            let (severity, blocks) = (Severity::Medium, linter.block);
            findings.add(&Author { id, severity, blocks, source: Source::Linter }, hits);
        }
    }
}

/// The changed files that a linter is to be given.
pub(super) fn files_for<'a>(
    cx: &Context,
    change: &'a Change,
    linter: &Linter,
) -> Vec<&'a ChangedFile> {
    let exclude = &cx.config_or_default().review.exclude;
    let wanted =
        |file: &&ChangedFile| linter.paths.admits(&file.path) && !exclude.matches(&file.path);
    change.reviewable().filter(wanted).filter(|it| it.added_lines().next().is_some()).collect()
}

impl Copy {
    pub fn of(cx: &Context, change: &Change) -> Result<Self> {
        let lock = Lock::take(&cx.lock_file("lint"))?;
        let (extent, checkout) =
            (&change.extent, Checkout::new(&cx.repo, &cx.cache()?.join("lint")));
        let start = match &extent.after {
            Side::Tree(id) => id.clone(),
            Side::Index => extent.before(),
        };
        let content = match cx.repo.find_commit(start.as_str())? {
            Some(commit) => Content::Commit(commit.id),
            None => Content::Tree { tree: start.clone(), parents: Vec::new() },
        };
        checkout.reset(&content, &["node_modules".to_owned(), "target".to_owned()])?;
        let staged = (extent.after == Side::Index)
            .then(|| extent.repo.overlay_index(&start, checkout.folder()));
        let overlay = staged.transpose()?;
        // A linter's config may name plugins, which are looked for beside it.
        let (theirs, ours) =
            (cx.repo.root().join("node_modules"), checkout.folder().join("node_modules"));
        if theirs.is_dir() && ours.symlink_metadata().is_err() {
            std::os::unix::fs::symlink(theirs, ours)?;
        }
        Ok(Self { checkout, _overlay: overlay, _lock: lock })
    }

    /// What a linter says about the lines that the change wrote.
    pub fn lint(
        &self,
        cx: &Context,
        change: &Change,
        linter: &Linter,
        files: &[&ChangedFile],
    ) -> Result<Vec<Hit>> {
        let takes_files = linter.run.contains("$@") || linter.run.contains("${@");
        let mut hits = Vec::new();
        for batch in files.chunks(if takes_files { BATCH } else { usize::MAX }) {
            let said = self.run(cx, linter, &batch[..batch.len().min(BATCH)])?;
            hits.extend(said.into_iter().filter_map(|diagnostic| {
                let file = self.file_named(change, batch, &diagnostic.path)?;
                let hit = Hit::at(&file.path, diagnostic.line, diagnostic.message);
                let severity = linter.severity.or(diagnostic.severity);
                file.adds(diagnostic.line).then_some(Hit { severity, ..hit })
            }));
        }
        Ok(hits)
    }

    fn run(
        &self,
        cx: &Context,
        linter: &Linter,
        files: &[&ChangedFile],
    ) -> Result<Vec<Diagnostic>> {
        // With `./` in front, no name is taken for an option.
        let names = files.iter().map(|file| format!("./{}", file.path));
        let arguments = ["-c", &linter.run, "sh"].map(str::to_owned).into_iter().chain(names);
        let done = Run::program("/bin/sh", arguments, self.checkout.folder())
            .env("PATH", search_path(cx))
            .env("NO_COLOR", "1")
            .timeout(linter.timeout.map_or(Duration::from_mins(1), Into::into))
            .finish()?;
        let End::Exited(code) = done.end else { bail!("it {}", done.end) };
        if done.truncated {
            bail!("it printed more than can be read");
        }
        let said = diagnostics::read(&done.stdout, &done.stderr);
        if code != 0 && (said.is_empty() || code >= 126) {
            bail!(
                "it exited with {code} and printed neither `path:line: message` nor SARIF: {}",
                done.tail(3)
            );
        }
        Ok(said)
    }

    /// A linter that changes folder names files from there.
    fn file_named<'a>(
        &self,
        change: &Change,
        files: &[&'a ChangedFile],
        path: &str,
    ) -> Option<&'a ChangedFile> {
        let folder = self.checkout.folder();
        let inside = |root: &Path| Path::new(path).strip_prefix(root).ok()?.to_str();
        let path = inside(folder).or_else(|| inside(&folder.canonicalize().ok()?)).unwrap_or(path);
        let path = path.trim_start_matches("./");
        if change.has(path).ok()? {
            return files.iter().copied().find(|file| file.path == path);
        }
        let mut fitting = files
            .iter()
            .filter(|file| file.path.strip_suffix(path).is_some_and(|it| it.ends_with('/')));
        fitting.next().copied().filter(|_| fitting.next().is_none())
    }
}

fn search_path(cx: &Context) -> OsString {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let own = TOOL_FOLDERS.iter().map(|it| cx.repo.root().join(it)).filter(|it| it.is_dir());
    std::env::join_paths(own.chain(std::env::split_paths(&inherited))).unwrap_or(inherited)
}
