//! Branches, work trees and ancestry.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::command::{fields, line_text, path_text};
use super::{Layout, Oid, Repo};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// Without `refs/heads/`.
    pub name: String,
    pub tip: Oid,
}

/// Git's name for a linked work tree, or empty for the main one. It survives a move.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct WorktreeId(pub String);

impl WorktreeId {
    fn of(git_dir: &Path, common_dir: &Path) -> Self {
        let linked = git_dir.file_name().filter(|_| git_dir != common_dir);
        Self(linked.map(|name| path_text(name.as_bytes())).unwrap_or_default())
    }
}

#[derive(Clone, Debug)]
pub struct Worktree {
    pub id: WorktreeId,
    pub root: PathBuf,
    /// `None` before the first commit.
    pub head: Option<Oid>,
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// Whether a rebase or `git am` is under way there.
    pub replaying: bool,
}

impl Repo {
    /// `None` before the first commit.
    pub fn head(&self) -> Result<Option<Oid>> {
        self.resolve("HEAD")
    }

    /// `None` when HEAD is detached.
    pub fn current_branch(&self) -> Result<Option<String>> {
        let name = self.git(["symbolic-ref", "-q", "HEAD"]).answer()?;
        Ok(name.and_then(|name| line_text(&name).strip_prefix("refs/heads/").map(str::to_owned)))
    }

    pub fn branches(&self) -> Result<Vec<Branch>> {
        let format = "--format=%(objectname) %(refname:lstrip=2)";
        let listing = self.git(["for-each-ref", format, "refs/heads"]).text()?;
        let pairs = listing.lines().filter_map(|line| line.split_once(' '));
        pairs.map(|(tip, name)| Ok(Branch { name: name.to_owned(), tip: tip.parse()? })).collect()
    }

    pub fn worktree_id(&self) -> WorktreeId {
        WorktreeId::of(self.git_dir(), self.common_dir())
    }

    /// The work trees that are still on disk, the main one first.
    pub fn worktrees(&self) -> Result<Vec<Worktree>> {
        if let Some(only) = self.only_worktree() {
            return Ok(vec![only]);
        }
        let listing = self.git(["worktree", "list", "--porcelain", "-z"]).bytes()?;
        let lines: Vec<&[u8]> = fields(&listing).collect();
        let records = lines.split(|line| line.is_empty()).filter(|record| !record.is_empty());
        Ok(records.enumerate().filter_map(|(at, record)| self.worktree(record, at == 0)).collect())
    }

    /// Without git, where there are no linked work trees and HEAD's commit is in a file of its own.
    fn only_worktree(&self) -> Option<Worktree> {
        let store = self.common_dir();
        if self.is_bare() || self.git_dir() != store || store.join("worktrees").exists() {
            return None;
        }
        let read = |name: &str| std::fs::read_to_string(store.join(name)).ok();
        let head = read("HEAD")?;
        let branch = head.trim_end().strip_prefix("ref: refs/heads/");
        let id = branch.map_or(Some(head.clone()), |name| read(&format!("refs/heads/{name}")))?;
        Some(Worktree {
            id: WorktreeId::default(),
            root: self.root().to_owned(),
            head: Some(id.trim_end().parse().ok()?),
            branch: branch.map(str::to_owned),
            replaying: self.is_replaying(),
        })
    }

    fn worktree(&self, record: &[&[u8]], is_main: bool) -> Option<Worktree> {
        let value = |key: &str| record.iter().find_map(|line| line.strip_prefix(key.as_bytes()));
        if value("bare").is_some() {
            return None;
        }
        // For a submodule or a separate git directory, git lists that directory as the work tree.
        let listed = Path::new(OsStr::from_bytes(value("worktree ")?));
        let (root, git_dir) = if is_main && self.git_dir() == self.common_dir() && !self.is_bare() {
            (self.root().to_owned(), self.git_dir().to_owned())
        } else if is_main {
            let main = Self::open(listed).ok().filter(|main| !main.is_bare())?;
            (main.root().to_owned(), main.git_dir().to_owned())
        } else {
            let layout = Layout::at(listed).filter(|it| it.common_dir == self.common_dir())?;
            (layout.root, layout.git_dir)
        };
        let head = value("HEAD ").and_then(|id| path_text(id).parse::<Oid>().ok());
        Some(Worktree {
            id: WorktreeId::of(&git_dir, self.common_dir()),
            root,
            head: head.filter(|id| !id.is_null()),
            branch: value("branch refs/heads/").map(path_text),
            replaying: super::layout::is_replaying(&git_dir),
        })
    }

    /// Whether a rebase or `git am` is under way in this work tree.
    pub fn is_replaying(&self) -> bool {
        super::layout::is_replaying(self.git_dir())
    }

    /// The other parents of the merge that the next commit will conclude.
    pub fn merge_heads(&self) -> Vec<Oid> {
        let listed = std::fs::read_to_string(self.git_dir().join("MERGE_HEAD")).unwrap_or_default();
        listed.lines().filter_map(|line| line.trim().parse().ok()).collect()
    }

    pub fn is_ancestor(&self, ancestor: &Oid, of: &Oid) -> Result<bool> {
        Ok(self.git(["merge-base", "--is-ancestor"]).args([ancestor, of]).answer()?.is_some())
    }

    pub fn merge_base(&self, one: &Oid, other: &Oid) -> Result<Option<Oid>> {
        let found = self.git(["merge-base"]).args([one, other]).answer()?;
        found.map(|id| line_text(&id).parse()).transpose()
    }

    /// The commits that `tips` reach and `known` do not, oldest first. Lost ids are ignored.
    pub fn commits_between<'a>(
        &self,
        known: impl IntoIterator<Item = &'a Oid>,
        tips: impl IntoIterator<Item = &'a Oid>,
    ) -> Result<Vec<Oid>> {
        let git =
            self.git(["rev-list", "--topo-order", "--reverse", "--ignore-missing", "--stdin"]);
        git.stdin(range_lines(known, tips)).oids()
    }
}

/// The input of `git rev-list --stdin`.
pub(super) fn range_lines<'a>(
    known: impl IntoIterator<Item = &'a Oid>,
    tips: impl IntoIterator<Item = &'a Oid>,
) -> String {
    let wanted = tips.into_iter().flat_map(|tip| ["", tip.as_str(), "\n"]);
    wanted.chain(known.into_iter().flat_map(|id| ["^", id.as_str(), "\n"])).collect()
}
