//! The repository at a glance, for the collected state.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Branch, DirtyFile, Oid, Repo, WorkStatus};
use crate::clock::Timestamp;
use crate::{digest, files, text};

const RECENT_COMMITS: usize = 10;
/// The counts stay exact beyond this.
const FILES_LISTED: usize = 50;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overview {
    /// `None` when HEAD is detached.
    pub branch: Option<String>,
    /// `None` before the first commit.
    pub head: Option<Oid>,
    pub upstream: Option<String>,
    /// `None` with no upstream, or with one that no longer exists.
    pub ahead: Option<usize>,
    pub behind: Option<usize>,
    pub staged: usize,
    pub unstaged: usize,
    pub untracked: usize,
    pub files: ListedFiles,
    pub recent_commits: Vec<RecentCommit>,
    pub submodules: Vec<Submodule>,
    pub stashes: usize,
    /// See [`Repo::activity_stamp`].
    pub stamp: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ListedFiles {
    pub staged: Vec<String>,
    pub unstaged: Vec<String>,
    pub untracked: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RecentCommit {
    pub id: Oid,
    pub at: Timestamp,
    pub subject: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Submodule {
    pub path: String,
    pub state: SubmoduleState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SubmoduleState {
    /// At the commit that the superproject records.
    Current,
    Moved,
    Uninitialized,
}

impl Repo {
    /// The default branch of `origin`, or else of another remote, with its last known tip.
    ///
    /// Only a clone records it. After `git remote add` it is inferred from the remote's branches.
    pub fn remote_default_branch(&self) -> Result<Option<Branch>> {
        let remote = self.remotes()?.into_iter().next();
        let Some(prefix) = remote.map(|it| format!("refs/remotes/{it}/")) else { return Ok(None) };
        let format = "--format=%(objectname) %(refname) %(symref)";
        let listing = self.git(["for-each-ref", format, &prefix]).text()?;
        let (mut branches, mut recorded) = (Vec::new(), None);
        for line in listing.lines() {
            let mut words = line.split(' ').map(|it| it.strip_prefix(&prefix).unwrap_or(it));
            match (words.next(), words.next()) {
                (_, Some("HEAD")) => recorded = words.next(),
                (Some(tip), Some(name)) => {
                    branches.push(Branch { name: name.to_owned(), tip: tip.parse()? });
                }
                _ => {}
            }
        }
        let mut names = recorded.into_iter().chain(["main", "master", "trunk", "develop"]);
        let found = names.find_map(|name| branches.iter().find(|it| it.name == name));
        Ok(found.or(branches.first().filter(|_| branches.len() == 1)).cloned())
    }

    /// `known` saves a second `git status`.
    pub fn overview(&self, known: Option<&WorkStatus>) -> Result<Overview> {
        let stamp = self.activity_stamp();
        let status = match known {
            Some(status) => status,
            None if self.is_bare() => &WorkStatus {
                head: self.head()?,
                branch: self.current_branch()?,
                ..WorkStatus::default()
            },
            None => &self.status()?,
        };
        let sort = |is: fn(&DirtyFile) -> bool| {
            let files = status.files.iter().filter(|file| is(file));
            (files.clone().count(), files.take(FILES_LISTED).map(|it| it.path.clone()).collect())
        };
        let [staged, unstaged, untracked] =
            [sort(|it| it.staged), sort(|it| it.unstaged), sort(|it| it.untracked)];
        let upstream =
            status.branch.as_deref().map(|it| self.tracked_ref(it)).transpose()?.flatten();
        let distance = match (&status.head, &upstream) {
            (Some(head), Some((full, _))) => self.distance(head, full)?,
            _ => None,
        };
        Ok(Overview {
            branch: status.branch.clone(),
            head: status.head.clone(),
            upstream: upstream.map(|(_, short)| short),
            ahead: distance.map(|(ahead, _)| ahead),
            behind: distance.map(|(_, behind)| behind),
            staged: staged.0,
            unstaged: unstaged.0,
            untracked: untracked.0,
            files: ListedFiles { staged: staged.1, unstaged: unstaged.1, untracked: untracked.1 },
            recent_commits: status.head.as_ref().map_or(Ok(Vec::new()), |it| self.recent(it))?,
            submodules: self.submodule_states(status)?,
            stashes: self.stash_count()?,
            stamp,
        })
    }

    /// Changes with every switch, commit and `git add`. It starts no process.
    pub fn activity_stamp(&self) -> String {
        let names = ["HEAD", "logs/HEAD", "index", "reftable/tables.list"];
        digest::short(8, names.map(|name| files::stamp(&self.git_dir().join(name))))
    }

    /// The full and the short name of a branch's upstream.
    fn tracked_ref(&self, branch: &str) -> Result<Option<(String, String)>> {
        let git = self.git(["for-each-ref", "--count=1", "--format=%(upstream) %(upstream:short)"]);
        let names = git.arg(format!("refs/heads/{branch}")).text()?;
        let names = names.split_once(' ').filter(|(full, _)| !full.is_empty());
        Ok(names.map(|(full, short)| (full.to_owned(), short.to_owned())))
    }

    /// How many commits `head` is ahead of and behind a ref, if that exists.
    fn distance(&self, head: &Oid, other: &str) -> Result<Option<(usize, usize)>> {
        let Some(other) = self.resolve(other)? else { return Ok(None) };
        let range = format!("{}...{}", head.as_str(), other.as_str());
        let counts = self.git(["rev-list", "--left-right", "--count", &range, "--"]).text()?;
        let counts = counts.split_once('\t');
        Ok(counts.and_then(|(ahead, behind)| ahead.parse().ok().zip(behind.parse().ok())))
    }

    fn recent(&self, head: &Oid) -> Result<Vec<RecentCommit>> {
        let git = self.git(["rev-list", "--no-commit-header", "--format=%H %ct %s"]);
        let listing = git.arg(format!("-{RECENT_COMMITS}")).args([head.as_str(), "--"]).text()?;
        let commit = |line: &str| {
            let mut words = line.splitn(3, ' ');
            Some(RecentCommit {
                id: words.next()?.parse().ok()?,
                at: Timestamp(words.next()?.parse().ok()?),
                subject: text::shorten(&crate::secrets::redact(words.next()?), 200).into_owned(),
            })
        };
        Ok(listing.lines().filter_map(commit).collect())
    }

    /// `git submodule status` would start several processes for each one.
    fn submodule_states(&self, status: &WorkStatus) -> Result<Vec<Submodule>> {
        if self.is_bare() || !self.root().join(".gitmodules").is_file() {
            return Ok(Vec::new());
        }
        let listing = self.git(["ls-files", "--stage", "-z"]).bytes()?;
        let links = super::command::fields(&listing).filter(|entry| entry.starts_with(b"160000 "));
        let mut paths: Vec<String> = links
            .filter_map(|entry| entry.splitn(2, |byte| *byte == b'\t').nth(1))
            .map(super::command::path_text)
            .collect();
        paths.dedup();
        let submodule = |path: String| {
            let state = if !self.root().join(&path).join(".git").exists() {
                SubmoduleState::Uninitialized
            } else if status.files.iter().any(|file| file.unstaged && file.path == path) {
                SubmoduleState::Moved
            } else {
                SubmoduleState::Current
            };
            Submodule { path, state }
        };
        Ok(paths.into_iter().map(submodule).collect())
    }

    fn stash_count(&self) -> Result<usize> {
        if self.resolve("refs/stash")?.is_none() {
            return Ok(0);
        }
        Ok(self.git(["rev-list", "--walk-reflogs", "refs/stash", "--"]).oids()?.len())
    }
}
