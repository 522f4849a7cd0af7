//! Which files differ between two trees, or between a tree and the index.

use anyhow::{Context, Result, bail};

use super::command::{fields, path_text};
use super::{Oid, Repo, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mode {
    File,
    Executable,
    Symlink,
    Submodule,
}

impl Mode {
    pub(super) fn octal(self) -> &'static str {
        match self {
            Self::File => "100644",
            Self::Executable => "100755",
            Self::Symlink => "120000",
            Self::Submodule => "160000",
        }
    }

    pub(super) fn parse(octal: &str) -> Option<Self> {
        match octal {
            "100644" | "100664" => Some(Self::File),
            "100755" => Some(Self::Executable),
            "120000" => Some(Self::Symlink),
            "160000" => Some(Self::Submodule),
            _ => None,
        }
    }
}

/// One path of a tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub path: String,
    pub mode: Mode,
    pub id: Oid,
}

/// One changed file. An addition has no `old`, a deletion no `new`, and a rename two paths.
#[derive(Clone, Debug)]
pub struct Delta {
    pub old: Option<Entry>,
    pub new: Option<Entry>,
}

impl Delta {
    /// The path afterwards, or the one that was deleted.
    pub fn path(&self) -> &str {
        self.new.as_ref().or(self.old.as_ref()).map_or("", |entry| &entry.path)
    }

    /// The mode and the blob afterwards, or nothing. Stored digests are made from this spelling.
    pub fn content_after(&self) -> String {
        self.new.as_ref().map(|new| format!("{:?} {}", new.mode, new.id)).unwrap_or_default()
    }
}

impl Repo {
    /// The files that differ between a commit or tree and `after`, with renames paired up.
    pub fn deltas(&self, before: &Oid, after: &Side) -> Result<Vec<Delta>> {
        self.deltas_from(before.as_str(), after)
    }

    /// What is staged, without first asking what HEAD is. Before the first commit it is an error.
    pub fn staged_deltas(&self) -> Result<Vec<Delta>> {
        self.deltas_from("HEAD", &Side::Index)
    }

    fn deltas_from(&self, before: &str, after: &Side) -> Result<Vec<Delta>> {
        const FORMAT: [&str; 5] =
            ["--raw", "-z", "--no-abbrev", "-l1000", "--ignore-submodules=none"];
        let diff = |renames: &str| {
            let git = match after {
                Side::Tree(_) => self.git(["diff-tree", "-r"]),
                Side::Index => self.git(["diff-index", "--cached", "--ita-invisible-in-index"]),
            };
            let git = git.args(FORMAT).args([renames, before]);
            if let Side::Tree(tree) = after { git.arg(tree) } else { git }.arg("--").bytes()
        };
        // Pairing edited files reads their blobs, and git gives up at the first that is missing.
        parse_raw(&diff("-M").or_else(|error| diff("-M100%").map_err(|_| error))?)
    }
}

fn parse_raw(output: &[u8]) -> Result<Vec<Delta>> {
    let mut fields = fields(output).map(path_text);
    let mut deltas = Vec::new();
    while let Some(header) = fields.next() {
        let words: Vec<&str> = header.trim_start_matches(':').split(' ').collect();
        let [old_mode, new_mode, old_id, new_id, status] = words[..] else {
            bail!("git printed a diff line that jarvis cannot read: {header}");
        };
        let mut next_path = || fields.next().context("git's diff ended early");
        let old_path = next_path()?;
        let new_path = if status.starts_with(['R', 'C']) { next_path()? } else { old_path.clone() };
        let entry = |path, mode, id: &str| -> Result<Option<Entry>> {
            Mode::parse(mode).map(|mode| Ok(Entry { path, mode, id: id.parse()? })).transpose()
        };
        // An unmerged path has no content in the index yet.
        if status != "U" {
            let (old, new) =
                (entry(old_path, old_mode, old_id)?, entry(new_path, new_mode, new_id)?);
            deltas.push(Delta { old, new });
        }
    }
    Ok(deltas)
}
