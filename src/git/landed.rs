//! What a branch adds to another, and whether that has arrived there.

use anyhow::Result;
use serde::Serialize;

use super::command::{fields, path_text};
use super::{Oid, Repo};

#[derive(Clone, Debug, Serialize, serde::Deserialize)]
pub struct FileStat {
    pub path: String,
    /// Both are 0 for a binary file.
    pub added: usize,
    pub removed: usize,
}

impl Repo {
    /// The tips of the branches below `folder` that `target` contains.
    pub fn tips_within(&self, folder: &str, target: &Oid) -> Result<Vec<Oid>> {
        let git = self.git(["for-each-ref", "--format=%(objectname)", "--merged"]).arg(target);
        git.arg(format!("refs/heads/{folder}")).oids()
    }

    /// Whether `target` has a copy of each commit that `tip` adds, as after a rebase.
    pub fn has_copies(&self, target: &Oid, tip: &Oid) -> Result<bool> {
        let git = self.git(["rev-list", "--cherry-pick", "--right-only", "--max-count=1"]);
        Ok(git.arg(format!("{target}...{tip}")).arg("--").oids()?.is_empty())
    }

    /// The whole difference, as a patch for people to read.
    pub fn readable_diff(&self, before: &Oid, after: &Oid) -> Result<String> {
        self.git(["diff-tree", "-p", "-M"]).args([before, after]).arg("--").text()
    }

    pub fn diffstat(&self, before: &Oid, after: &Oid) -> Result<Vec<FileStat>> {
        let git = self.git(["diff-tree", "-r", "-z", "--numstat", "--no-renames"]);
        let listing = git.args([before, after]).arg("--").bytes()?;
        let stat = |record: String| {
            let (added, rest) = record.split_once('\t')?;
            let (removed, path) = rest.split_once('\t')?;
            let [added, removed] = [added, removed].map(|it| it.parse().unwrap_or(0));
            Some(FileStat { path: path.to_owned(), added, removed })
        };
        Ok(fields(&listing).map(path_text).filter_map(stat).collect())
    }
}
