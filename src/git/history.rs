//! Which files have changed together.

use anyhow::Result;

use super::command::{fields, path_text};
use super::{Oid, Repo};

/// Bounds the output where commits are very large.
const MOST_COMMITS: &str = "--max-count=50";

impl Repo {
    /// All the files of each recent commit that touched one of `paths`, newest first.
    ///
    /// Only `depth` first parents of `tip` are read, and a merge counts as what it brought in.
    pub fn commits_touching(
        &self,
        tip: &Oid,
        paths: &[&str],
        depth: usize,
    ) -> Result<Vec<Vec<String>>> {
        let mut git =
            self.git(["log", "--first-parent", "--diff-merges=first-parent", "--full-diff"]);
        git = git.args(["--no-renames", "--no-follow", "--no-show-signature", "--no-mailmap"]);
        git =
            git.args(["--name-only", "-z", "--format=tformat:/", MOST_COMMITS, "--ignore-missing"]);
        git = git.args([tip.as_str(), &format!("^{tip}~{depth}"), "--"]).args(paths);
        // In a partial clone, history that is not here is not worth a download.
        let output = git.env("GIT_LITERAL_PATHSPECS", "1").env("GIT_NO_LAZY_FETCH", "1").bytes()?;
        let names: Vec<&[u8]> = fields(&output).collect();
        let name = |field: &&[u8]| path_text(field.strip_prefix(b"\n").unwrap_or(field));
        let commits = names.split(|field| *field == b"/").skip(1);
        Ok(commits.map(|files| files.iter().map(name).collect()).collect())
    }
}
