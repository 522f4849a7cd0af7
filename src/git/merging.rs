//! Building a merge aside, moving a branch to it, and the state that git keeps during its own.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;

use super::command::{fields, line_text, path_text};
use super::{Layout, Oid, Repo, Worktree};
use crate::files;

pub enum MergedTree {
    Clean(Oid),
    Conflicts(Vec<String>),
}

/// Git's record of a merge, written early. Dropping it takes it back.
///
/// Git writes `MERGE_HEAD` only after pre-merge-commit has returned. Killed before that, it leaves
/// the result staged with no trace of a merge, and the next commit would have one parent.
pub struct MergeRecord(Vec<PathBuf>);

impl MergeRecord {
    /// Leaves the record for `git commit` or `git merge --abort`.
    pub fn keep(mut self) {
        self.0.clear();
    }
}

impl Drop for MergeRecord {
    fn drop(&mut self) {
        for path in self.0.iter().rev() {
            let _ = fs::remove_file(path);
        }
    }
}

/// What the running `git merge` brings in, each with the name that was typed.
pub fn incoming_heads() -> Vec<(Oid, String)> {
    std::env::vars_os()
        .filter_map(|(name, typed)| {
            let id = name.to_str()?.strip_prefix("GITHEAD_")?.parse().ok()?;
            Some((id, typed.to_string_lossy().into_owned()))
        })
        .collect()
}

impl Repo {
    /// Whether the next commit concludes a merge or a squash. It starts no process.
    pub fn is_concluding_merge(&self) -> bool {
        ["MERGE_HEAD", "SQUASH_MSG"].iter().any(|name| self.git_dir().join(name).exists())
    }

    /// The commits that `git merge --squash` has staged, as its draft of a message lists them.
    pub fn squashed_commits(&self) -> Vec<Oid> {
        let message = fs::read(self.git_dir().join("SQUASH_MSG")).unwrap_or_default();
        let message = String::from_utf8_lossy(&message);
        message.lines().filter_map(|line| line.strip_prefix("commit ")?.parse().ok()).collect()
    }

    pub fn record_merge(&self, heads: &[(Oid, String)]) -> Result<MergeRecord> {
        let mut record = MergeRecord(Vec::new());
        let ids: String = heads.iter().flat_map(|(id, _)| [id.as_str(), "\n"]).collect();
        let names: Vec<&str> = heads.iter().map(|(_, name)| name.as_str()).collect();
        let message = format!("Merge {}\n", names.join(", "));
        // Without `no-ff`, git would drop HEAD from the parents of a merge that could fast-forward.
        for (name, text) in [("MERGE_MODE", "no-ff"), ("MERGE_MSG", &message), ("MERGE_HEAD", &ids)]
        {
            let path = self.git_dir().join(name);
            if !heads.is_empty() && !path.exists() {
                files::write_atomically(&path, text.as_bytes())?;
                record.0.push(path);
            }
        }
        Ok(record)
    }

    pub fn branch_tip(&self, branch: &str) -> Result<Option<Oid>> {
        self.resolve(&format!("refs/heads/{branch}"))
    }

    /// Merges two commits without a work tree or an index.
    pub fn merge_aside(&self, ours: &Oid, theirs: &Oid) -> Result<MergedTree> {
        let git = self.git(["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"]);
        let mut git = git.args([ours, theirs]);
        let output = git.output()?;
        let mut parts = fields(&output.stdout).map(path_text);
        match (output.status.code(), parts.next()) {
            (Some(0), Some(tree)) => Ok(MergedTree::Clean(tree.parse()?)),
            (Some(1), Some(_)) => {
                Ok(MergedTree::Conflicts(parts.filter(|it| !it.is_empty()).collect()))
            }
            _ => Err(git.failure(&output)),
        }
    }

    /// Makes a commit that no branch points to, signed if the user's commits are.
    pub fn commit_aside(&self, tree: &Oid, parents: &[Oid], message: &str) -> Result<Oid> {
        let signs = self.git(["config", "--type=bool", "commit.gpgSign"]).answer()?;
        let mut git = self.git(["commit-tree", tree.as_str()]);
        for name in ["GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"] {
            if let Some(value) = std::env::var_os(name) {
                git = git.env(name, value);
            }
        }
        git.args(signs.filter(|it| line_text(it) == "true").map(|_| "-S"))
            .args(parents.iter().flat_map(|parent| ["-p", parent.as_str()]))
            .stdin(format!("{}\n", message.trim_end()))
            .oid()
    }

    /// The user's `merge.ff`: `true`, `false` or `only`.
    pub fn fast_forward_setting(&self) -> Result<Option<String>> {
        let setting = self.git(["config", "--type=bool-or-str", "merge.ff"]).answer()?;
        Ok(setting.map(|it| line_text(&it)))
    }

    /// Moves the checked-out branch and its files. Git refuses if that would lose anything local.
    pub fn fast_forward_checked_out(&self, to: &Oid, reason: &str) -> Result<()> {
        self.git(["merge", "-q", "--ff-only", "--no-squash", "--no-autostash"])
            .args(["--no-overwrite-ignore", "--no-verify-signatures", to.as_str()])
            .env("GIT_REFLOG_ACTION", reason)
            .bytes()
            .map(drop)
    }

    /// Moves a branch that is not checked out, unless it has left `from`.
    pub fn move_branch_from(&self, branch: &str, from: &Oid, to: &Oid, reason: &str) -> Result<()> {
        let git = self.git(["update-ref", "-m", reason]).arg(format!("refs/heads/{branch}"));
        git.args([to, from]).bytes().map(drop)
    }

    /// Every path that differs between two commits or trees. A rename counts as two.
    pub fn paths_between(&self, before: &Oid, after: &Oid) -> Result<Vec<String>> {
        let git = self.git(["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none"]);
        Ok(fields(&git.args([before, after]).arg("--").bytes()?).map(path_text).collect())
    }

    /// The tracked files that differ from HEAD, each with whether it differs from the index too.
    pub fn edited_files(&self) -> Result<Vec<(String, bool)>> {
        let git = self.git(["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"]);
        let listing = git.arg("--ignore-submodules=untracked").bytes()?;
        let edit = |record: &[u8]| Some((path_text(record.get(3..)?), record[1] != b' '));
        Ok(fields(&listing).filter_map(edit).collect())
    }

    /// `tip` and up to `most` commits in all before it, by first parent, newest first.
    pub fn mainline(&self, tip: &Oid, most: usize) -> Result<Vec<Oid>> {
        self.git(["rev-list", "--first-parent", &format!("--max-count={most}"), tip.as_str()])
            .oids()
    }

    /// The difference in some files, as a patch for people to read.
    pub fn patch_of(&self, before: &Oid, after: &Oid, paths: &[String]) -> Result<String> {
        let git = self.git(["diff-tree", "-p", "--text"]).args([before, after]).arg("--");
        git.args(paths.iter().map(|path| format!(":(literal){path}"))).text()
    }
}

impl Worktree {
    /// Whether a rebase here will set `branch` when it ends. Meanwhile HEAD is detached.
    pub fn is_rebasing(&self, branch: &str) -> bool {
        let Some(layout) = Layout::at(&self.root).filter(|_| self.replaying) else { return false };
        ["rebase-merge/head-name", "rebase-apply/head-name"]
            .iter()
            .filter_map(|name| fs::read_to_string(layout.git_dir.join(name)).ok())
            .any(|name| name.trim_end().strip_prefix("refs/heads/") == Some(branch))
    }
}
