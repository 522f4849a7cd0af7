//! Which files have changed together.

use std::path::Path;

use anyhow::Result;

use super::command::{fields, path_text};
use super::{Oid, Repo};
use crate::files;

/// How many first parents back history is read, however long it is.
const DEPTH: usize = 200;
/// Bounds the output where commits are very large.
const MOST_COMMITS: usize = 50;
/// A larger log is slower to read back than to ask for a part of.
const LARGEST_SAVED: usize = 1 << 20;

impl Repo {
    /// All the files of each recent commit that touched one of `paths`, newest first.
    ///
    /// A merge counts as what it brought in. Git is not asked if `saved` was written for `tip`.
    pub fn commits_touching(
        &self,
        tip: &Oid,
        paths: &[&str],
        saved: &Path,
    ) -> Result<Vec<Vec<String>>> {
        let saved = std::fs::read(saved).unwrap_or_default();
        Ok(match saved.strip_prefix(format!("{tip}\n").as_bytes()) {
            Some(log) => touching(log, paths),
            None => touching(&self.log(tip, paths, MOST_COMMITS)?, paths),
        })
    }

    /// Writes HEAD's recent history to a file, so that the next commit's review need not wait for it.
    /// After an ordinary commit, only that one is read.
    pub fn save_history(&self, saved: &Path) -> Result<()> {
        let Some(tip) = self.head()? else { return Ok(()) };
        let earlier = std::fs::read(saved).unwrap_or_default();
        let saved_for = |commit: &Oid| earlier.strip_prefix(format!("{commit}\n").as_bytes());
        if saved_for(&tip).is_some() {
            return Ok(());
        }
        let log = match self.commit(tip.as_str())?.parents.first().and_then(saved_for) {
            Some(rest) => [&self.log(&tip, &[], 1)?, first_commits(rest, DEPTH - 1)].concat(),
            None => self.log(&tip, &[], DEPTH)?,
        };
        if log.len() > LARGEST_SAVED {
            return Ok(());
        }
        files::write_atomically(saved, &[format!("{tip}\n").as_bytes(), &log].concat())
    }

    /// Up to `most` commits that changed a file on the way to `tips`, newest first.
    pub fn versions_of(&self, path: &str, tips: &[&str], most: usize) -> Result<Vec<Oid>> {
        let git = self.git(["rev-list", "--ignore-missing", &format!("--max-count={most}")]);
        git.args(tips).args(["--", path]).env("GIT_LITERAL_PATHSPECS", "1").oids()
    }

    /// A `/` for each commit and then its files, as `-z` fields.
    fn log(&self, tip: &Oid, paths: &[&str], most: usize) -> Result<Vec<u8>> {
        self.git(["log", "--first-parent", "--diff-merges=first-parent", "--full-diff", "--root"])
            .args(["--no-renames", "--no-follow", "--no-show-signature", "--no-mailmap"])
            .args(["--name-only", "-z", "--format=tformat:/", "--ignore-missing"])
            .args([&format!("--max-count={most}"), tip.as_str(), &format!("^{tip}~{DEPTH}"), "--"])
            .args(paths)
            .env("GIT_LITERAL_PATHSPECS", "1")
            // In a partial clone, history that is not here is not worth a download.
            .env("GIT_NO_LAZY_FETCH", "1")
            .bytes()
    }
}

fn touching(log: &[u8], paths: &[&str]) -> Vec<Vec<String>> {
    let names: Vec<&[u8]> = fields(log).map(|it| it.strip_prefix(b"\n").unwrap_or(it)).collect();
    let is_wanted = |name: &&[u8]| paths.iter().any(|path| path.as_bytes() == *name);
    let commits = names.split(|name| *name == b"/").filter(|files| files.iter().any(is_wanted));
    commits.take(MOST_COMMITS).map(|files| files.iter().copied().map(path_text).collect()).collect()
}

fn first_commits(log: &[u8], count: usize) -> &[u8] {
    let surplus = memchr::memmem::find_iter(log, b"/\0").nth(count);
    &log[..surplus.unwrap_or(log.len())]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Run;

    #[test]
    fn history_that_grows_by_a_commit_equals_history_read_whole() {
        let folder = tempfile::tempdir().unwrap();
        let (grown, whole) = (folder.path().join(".git/grown"), folder.path().join(".git/whole"));
        let sh = |line: &str| {
            let run = Run::shell(line, folder.path()).env("HOME", folder.path());
            assert!(run.env_remove("XDG_CONFIG_HOME").finish().unwrap().succeeded(), "{line}");
        };
        sh("git init -q && git config user.name a && git config user.email a@example.com");
        for edit in ["touch a b", "echo 1 > a", "true", "mkdir c && mv b c"] {
            sh(&format!("{edit} && git add -A && git commit -q --allow-empty -m x"));
            Repo::open(folder.path()).unwrap().save_history(&grown).unwrap();
        }
        let repo = Repo::open(folder.path()).unwrap();
        repo.save_history(&whole).unwrap();
        assert_eq!(std::fs::read(grown).unwrap(), std::fs::read(whole).unwrap());
        let head = repo.head().unwrap().unwrap();
        assert_eq!(
            first_commits(&repo.log(&head, &[], 9).unwrap(), 3),
            repo.log(&head, &[], 3).unwrap()
        );
    }
}
