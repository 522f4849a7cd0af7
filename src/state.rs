//! `.jarvis/`, the work tree's own folder. Nothing tracked there is believed and no link followed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::git::{Layout, Repo, WorktreeId};
use crate::journal::Journal;
use crate::{files, text};

const FOLDER: &str = ".jarvis";
/// Makes the folder ignore itself. Its absence shows that the folder was deleted.
const MARKER: &str = ".gitignore";
/// In the git directory: takes the place of each name that the repository has planted.
const ASIDE: &str = "jarvis-state";
/// In [`ASIDE`]: the planted names, for readers that cannot ask git.
const PLANTED: &str = ".planted";
/// Larger files are not copied to the journal.
const COPY_LIMIT: u64 = 4 << 20;

#[derive(Debug)]
pub struct State {
    folder: PathBuf,
    aside: PathBuf,
    /// Tracked paths below the work tree's root, in lower case.
    planted: Vec<String>,
    worktree: WorktreeId,
}

impl State {
    pub fn open(repo: &Repo, journal: Option<&Journal>) -> Self {
        let aside = repo.git_dir().join(ASIDE);
        let tracked =
            if repo.is_bare() { Ok(vec![FOLDER.to_owned()]) } else { repo.tracked_under(FOLDER) };
        // With a damaged index, what was last known to be planted is the best there is.
        let planted = tracked.unwrap_or_else(|_| last_planted(&aside));
        let planted = planted.iter().map(|path| path.to_lowercase()).collect();
        let state =
            Self { folder: repo.root().join(FOLDER), aside, planted, worktree: repo.worktree_id() };
        // Reading must work on a full or read-only disk, so a failure here waits for a write.
        let _ = state.prepare(journal);
        state
    }

    /// The state as the last full run left it, for paths that cannot afford to start git.
    pub fn peek(layout: &Layout) -> Self {
        let aside = layout.git_dir.join(ASIDE);
        let planted = last_planted(&aside);
        Self { folder: layout.root.join(FOLDER), aside, planted, worktree: WorktreeId::default() }
    }

    fn prepare(&self, journal: Option<&Journal>) -> Result<()> {
        if self.planted.is_empty() {
            files::remove(&self.aside.join(PLANTED))?;
        } else {
            files::write_atomically(&self.aside.join(PLANTED), self.planted.join("\n").as_bytes())?;
        }
        let marker = fs::read(self.path(MARKER));
        if marker.is_err() {
            let copies = journal.map(|it| it.kept_files(&self.worktree)).transpose()?;
            for (name, bytes) in copies.unwrap_or_default() {
                if !self.exists(&name) {
                    files::write_atomically(&self.path(&name), &bytes)?;
                }
            }
        }
        if marker.is_ok_and(|it| it == b"*\n") { Ok(()) } else { self.write(MARKER, "*\n") }
    }

    /// Where a name such as `status` or `tasks/a.md` is really kept.
    pub fn path(&self, name: &str) -> PathBuf {
        if self.is_sound(name) { self.folder.join(name) } else { self.aside.join(name) }
    }

    fn is_sound(&self, name: &str) -> bool {
        let full = format!("{FOLDER}/{}", name.to_lowercase());
        let covers = |it: &String| {
            Path::new(&full).starts_with(it) || it.strip_prefix(".jarvis/") == Some(MARKER)
        };
        let path = self.folder.join(name);
        let mut steps = path.ancestors().take_while(|step| step.starts_with(&self.folder));
        !self.planted.iter().any(covers) && !self.folder.is_file() && !steps.any(Path::is_symlink)
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// A file's text, whatever editor saved it. `None` means that there is no such file.
    pub fn read(&self, name: &str) -> Result<Option<String>> {
        text::read_typed(&self.path(name)).with_context(|| format!("cannot read {FOLDER}/{name}"))
    }

    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.path(name);
        // A folder in a file's place is damage; only an empty one is cleared away.
        let _ = fs::remove_dir(&path);
        files::write_atomically(&path, text.as_bytes())
    }

    /// Removes a file, and says whether there was one.
    pub fn remove(&self, name: &str) -> Result<bool> {
        files::remove(&self.path(name))
    }

    /// The believable files directly in a folder such as `tasks`, sorted, as `tasks/NAME`.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten().flatten();
        let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
        let mut names: Vec<String> = names
            .filter(|name| !name.starts_with('.'))
            .map(|name| if folder.is_empty() { name } else { format!("{folder}/{name}") })
            .filter(|name| self.path(name).is_file())
            .collect();
        names.sort();
        names
    }

    /// Brings the journal's copies of what people wrote up to date.
    pub fn preserve(&self, journal: &Journal) -> Result<()> {
        if !self.exists(MARKER) {
            return Ok(());
        }
        let written_by_people = |name: &String| {
            name == "args"
                || Path::new(name).extension().is_some_and(|it| it == "md" || it == "txt")
        };
        let top = self.list("").into_iter().filter(written_by_people);
        let mut stamps: BTreeMap<String, String> = journal.kept_stamps(&self.worktree)?;
        for name in top.chain(self.list("tasks")).chain(self.list("results")) {
            let Ok(file) = fs::metadata(self.path(&name)) else { continue };
            let stamp = files::stamp(&self.path(&name));
            if stamps.remove(&name).is_none_or(|known| known != stamp) && file.len() <= COPY_LIMIT {
                journal.keep_file(&self.worktree, &name, &stamp, &fs::read(self.path(&name))?)?;
            }
        }
        // The marker is looked at again: a deletion of the whole folder is not the person's wish.
        let deleted = stamps.keys().filter(|name| self.exists(MARKER) && self.is_sound(name));
        deleted.into_iter().try_for_each(|name| journal.drop_kept_file(&self.worktree, name))
    }
}

fn last_planted(aside: &Path) -> Vec<String> {
    fs::read_to_string(aside.join(PLANTED)).unwrap_or_default().lines().map(str::to_owned).collect()
}
