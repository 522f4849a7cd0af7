//! Which two states of the repository a review compares.

use std::sync::Arc;

use anyhow::Result;

use crate::digest;
use crate::git::{Commit, Delta, Oid, Repo, Side, Snapshot, WorkStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// What is being committed. The work tree may be looked at, to name a missing `git add`.
    Staged,
    /// Staged, unstaged and untracked work together. It may be half written.
    Work,
    /// A commit or a range. Only its own trees and ancestors may be looked at.
    Committed,
}

#[derive(Clone, Debug)]
pub struct DiffRange {
    /// The repository to read from, which for unsaved work is a private view of it.
    pub repo: Repo,
    pub origin: Origin,
    /// The commit before the change, and the start of its history. `None` before the first commit.
    pub base: Option<Oid>,
    /// A merge's other parents. What any parent already had, the merge did not introduce.
    pub merged: Vec<Oid>,
    pub after: Side,
    /// Keeps the private view alive, and names what it could not capture.
    pub snapshot: Option<Arc<Snapshot>>,
}

impl DiffRange {
    /// From one commit to another commit or tree.
    pub fn between(repo: &Repo, base: Option<Oid>, after: Oid) -> Self {
        let (origin, after) = (Origin::Committed, Side::Tree(after));
        Self { repo: repo.clone(), origin, base, merged: Vec::new(), after, snapshot: None }
    }

    /// What one commit introduced. A parent that a shallow clone lacks is an error.
    pub fn commit(repo: &Repo, commit: &Commit) -> Result<Self> {
        for parent in &commit.parents {
            repo.commit(parent.as_str())?;
        }
        let merged = commit.parents.iter().skip(1).cloned().collect();
        Ok(Self {
            merged,
            ..Self::between(repo, commit.parents.first().cloned(), commit.id.clone())
        })
    }

    /// What a commit made now would introduce.
    pub fn staged(repo: &Repo) -> Result<Self> {
        repo.work_tree()?;
        let (base, merged) = (repo.head()?, repo.merge_heads());
        Ok(Self {
            repo: repo.clone(),
            origin: Origin::Staged,
            base,
            merged,
            after: Side::Index,
            snapshot: None,
        })
    }

    /// All uncommitted work.
    pub fn work(repo: &Repo, status: &WorkStatus) -> Result<Self> {
        Self::work_with(repo, status, |_| true)
    }

    /// Uncommitted work, of whose bulk only what is `wanted` counts as changed. Rules that look
    /// around still find the rest.
    pub fn work_with(
        repo: &Repo,
        status: &WorkStatus,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        let snapshot = repo.snapshot_to_read(status, &wanted)?;
        Ok(Self {
            repo: snapshot.repo.clone(),
            origin: Origin::Work,
            base: status.head.clone(),
            merged: repo.merge_heads(),
            after: Side::Index,
            snapshot: Some(Arc::new(snapshot)),
        })
    }

    /// Names a change by what it does to which commit, the same before and after it is committed.
    pub fn key(&self, deltas: &[Delta]) -> String {
        let result = |delta: &Delta| format!("{} {}", delta.path(), delta.content_after());
        digest::of(deltas.iter().map(result).chain([self.before().to_string()]))
    }

    /// The commit or tree on the left of the diff.
    pub fn before(&self) -> Oid {
        self.base.clone().unwrap_or_else(|| self.repo.empty_tree())
    }
}
