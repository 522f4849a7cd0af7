//! Every file of a commit or of the index: listed, read and searched only when asked.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result, anyhow, bail};

use super::command::{fields, path_text};
use super::search::Search;
use super::{Blob, Entry, Match, Mode, Oid, Repo, Snapshot};
use crate::text;

/// The largest file that [`Tree::text`] reads.
const TEXT_LIMIT: u64 = 16 << 20;
/// The largest file that is searched on the disk.
const DISK_LIMIT: u64 = 4 << 20;
/// Up to this many words, `git grep` is the quicker way to search.
const FEW_WORDS: usize = 6;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Side {
    /// A commit or a tree.
    Tree(Oid),
    /// The repository's index, which for a [`super::Snapshot`] holds the unsaved work.
    Index,
}

#[derive(Debug)]
pub struct Tree {
    repo: Repo,
    side: Side,
    /// Names the files that belong to the tree and are not in the index.
    snapshot: Option<Arc<Snapshot>>,
    entries: OnceLock<Result<Vec<Entry>, String>>,
}

impl Repo {
    /// A file's decoded text at a revision. `None` if absent, binary or huge.
    pub fn file_text(&self, revision: &str, path: &str) -> Result<Option<String>> {
        Ok(match self.blob(&format!("{revision}:{path}"), TEXT_LIMIT)? {
            Blob::Bytes(bytes) => text::decode(&bytes),
            Blob::TooLarge(_) | Blob::Missing => None,
        })
    }
}

impl Tree {
    pub fn new(repo: &Repo, side: Side) -> Self {
        Self { repo: repo.clone(), side, snapshot: None, entries: OnceLock::new() }
    }

    /// With the files that a snapshot has left on the disk. Their entries have no id.
    pub fn including(self, snapshot: Option<Arc<Snapshot>>) -> Self {
        Self { snapshot: snapshot.filter(|_| self.side == Side::Index), ..self }
    }

    /// All files, sorted by path. The first call costs time in proportion to the whole tree.
    pub fn entries(&self) -> Result<&[Entry]> {
        let list = || {
            let mut entries = self.stored().map_err(|error| format!("{error:#}"))?;
            for file in self.snapshot.iter().flat_map(|it| it.on_disk("")) {
                let (path, id) = (file.path.clone(), self.repo.no_object());
                entries.push(Entry { path, mode: file.mode, id });
            }
            entries.sort_by(|a, b| a.path.cmp(&b.path));
            Ok(entries)
        };
        let listed = self.entries.get_or_init(list);
        listed.as_deref().map_err(|error| anyhow!("{error}"))
    }

    /// Whether anything has asked for [`Tree::entries`].
    pub fn was_listed(&self) -> bool {
        self.entries.get().is_some()
    }

    /// A file's decoded text, without listing the tree. `None` if absent, binary or huge.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        if path.is_empty()
            || path.contains('\n')
            || path.split('/').any(|it| it == "." || it == "..")
        {
            return Ok(None);
        }
        match &self.side {
            Side::Tree(id) => self.repo.file_text(id.as_str(), path),
            Side::Index => self.repo.file_text(":0", path),
        }
    }

    /// Up to `most` lines of text files that hold any of `needles`, taken literally.
    ///
    /// This reads every file that `pathspecs` allow, so gather the needles and call it once.
    pub fn grep(&self, needles: &[&str], pathspecs: &[&str], most: usize) -> Result<Vec<Match>> {
        self.search(needles, pathspecs, None, most)
    }

    /// Like [`Tree::grep`] in these files alone.
    pub fn grep_among(
        &self,
        needles: &[&str],
        files: &BTreeSet<String>,
        most: usize,
    ) -> Result<Vec<Match>> {
        self.search(needles, &[], Some(files), most)
    }

    fn search(
        &self,
        needles: &[&str],
        pathspecs: &[&str],
        files: Option<&BTreeSet<String>>,
        most: usize,
    ) -> Result<Vec<Match>> {
        let needles: Vec<&str> =
            needles.iter().copied().filter(|it| !it.is_empty() && !it.contains('\n')).collect();
        if needles.is_empty() {
            return Ok(Vec::new());
        }
        let is_searched = |path: &str, mode: Mode| {
            matches!(mode, Mode::File | Mode::Executable)
                && files.is_none_or(|it| it.contains(path))
        };
        let mut found = if files.is_none() && (needles.len() <= FEW_WORDS || !pathspecs.is_empty())
        {
            self.git_grep(&needles, pathspecs, most)?
        } else {
            let (mut search, mut entries) =
                (Search::new(&self.repo, &needles, most)?, self.stored()?);
            entries.retain(|it| is_searched(&it.path, it.mode));
            search.blobs(&entries)?;
            search.found
        };
        let Some(snapshot) = self.snapshot.as_ref().filter(|it| it.on_disk("").next().is_some())
        else {
            return Ok(found);
        };
        let named = (!pathspecs.is_empty()).then(|| self.untracked(pathspecs)).transpose()?;
        let mut search = Search::new(&self.repo, &needles, most - found.len())?;
        for file in snapshot.on_disk("").filter(|it| it.is_set_aside) {
            if is_searched(&file.path, file.mode)
                && named.as_ref().is_none_or(|it| it.contains(&file.path))
                && !search.is_full()
                && let Blob::Bytes(bytes) = snapshot.read(file, DISK_LIMIT)
            {
                search.content(&file.path, &bytes)?;
            }
        }
        found.append(&mut search.found);
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    fn untracked(&self, pathspecs: &[&str]) -> Result<BTreeSet<String>> {
        let git = self.repo.git(["ls-files", "-z", "--others", "--exclude-standard", "--"]);
        Ok(fields(&git.args(pathspecs).bytes()?).map(path_text).collect())
    }

    fn git_grep(&self, needles: &[&str], pathspecs: &[&str], most: usize) -> Result<Vec<Match>> {
        let git = self.repo.git(["grep", "-F", "-I", "-n", "-z", "--no-color", "--no-column"]);
        let git = git.args(["--no-recurse-submodules", "-f", "-"]).env("GIT_NO_LAZY_FETCH", "1");
        let (git, prefix) = match &self.side {
            Side::Tree(id) => (git.arg(id), id.as_str().len() + 1),
            Side::Index => (git.arg("--cached"), 0),
        };
        let mut child = git.arg("--").args(pathspecs).spawn()?;
        let mut input = child.stdin.take().context("git grep has no input")?;
        input.write_all(needles.join("\n").as_bytes())?;
        drop(input);
        let mut output = BufReader::new(child.stdout.take().context("git grep has no output")?);
        let mut matches = Vec::new();
        while matches.len() < most {
            let mut parts = [Vec::new(), Vec::new(), Vec::new()];
            for (part, end) in parts.iter_mut().zip([0, 0, b'\n']) {
                output.read_until(end, part)?;
                part.pop_if(|last| *last == end);
            }
            let [path, line, found] = parts;
            let Some(path) = path.get(prefix..).filter(|path| !path.is_empty()) else {
                // Git 2.39 stops at the first blob that a partial clone lacks; later ones skip it.
                if !matches!(child.wait()?.code(), Some(0 | 1)) && !self.repo.is_partial() {
                    bail!("git grep could not search the tree");
                }
                return Ok(matches);
            };
            matches.push(Match {
                path: path_text(path),
                line: String::from_utf8_lossy(&line).parse()?,
                text: String::from_utf8_lossy(&found).trim_end().to_owned(),
            });
        }
        let _ = child.kill();
        child.wait()?;
        Ok(matches)
    }

    fn stored(&self) -> Result<Vec<Entry>> {
        let (git, id_column) = match &self.side {
            Side::Tree(id) => (self.repo.git(["ls-tree", "-r", "-z", "--full-tree"]).arg(id), 2),
            Side::Index => (self.repo.git(["ls-files", "--stage", "-z"]), 1),
        };
        let mut entries = Vec::new();
        for record in fields(&git.bytes()?) {
            let tab = memchr::memchr(b'\t', record).context("git listed a file with no name")?;
            let mut words = std::str::from_utf8(&record[..tab])?.split(' ');
            if let (Some(mode), Some(id)) =
                (words.next().and_then(Mode::parse), words.nth(id_column - 1))
            {
                entries.push(Entry { path: path_text(&record[tab + 1..]), mode, id: id.parse()? });
            }
        }
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        entries.dedup_by(|a, b| a.path == b.path);
        Ok(entries)
    }
}
