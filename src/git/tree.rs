//! Every file of a commit or of the index: listed, read and searched only when asked.

use std::io::{BufRead, BufReader, Write};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};

use super::command::{fields, path_text};
use super::{Blob, Entry, Mode, Oid, Repo};
use crate::text;

/// The largest file that [`Tree::text`] reads.
const TEXT_LIMIT: u64 = 16 << 20;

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
    entries: OnceLock<Result<Vec<Entry>, String>>,
}

/// A line that [`Tree::grep`] found.
#[derive(Clone, Debug)]
pub struct Match {
    pub path: String,
    pub line: usize,
    pub text: String,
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
        Self { repo: repo.clone(), side, entries: OnceLock::new() }
    }

    /// All files, sorted by path. The first call costs time in proportion to the whole tree.
    pub fn entries(&self) -> Result<&[Entry]> {
        let listed = self.entries.get_or_init(|| self.list().map_err(|error| format!("{error:#}")));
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
    /// This reads every blob that `pathspecs` allow, so gather the needles and call it once.
    pub fn grep(&self, needles: &[&str], pathspecs: &[&str], most: usize) -> Result<Vec<Match>> {
        let needles: Vec<&str> =
            needles.iter().copied().filter(|it| !it.is_empty() && !it.contains('\n')).collect();
        if needles.is_empty() {
            return Ok(Vec::new());
        }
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

    fn list(&self) -> Result<Vec<Entry>> {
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
