//! The team's `jarvis.toml`: in the work tree, in a commit, and in history.

use anyhow::Result;

use super::{Layer, PROJECT_FILE, Scope};
use crate::git::{Oid, Repo};
use crate::outcome::problem;

/// How many versions of the file are looked through.
const MOST_VERSIONS: usize = 100;

impl Layer {
    /// `None` means that there is no such file.
    pub fn in_work_tree(repo: &Repo) -> Option<Self> {
        match Self::read(Scope::Project, &repo.root().join(PROJECT_FILE), PROJECT_FILE) {
            Some(layer) => Some(layer.or_earlier(repo, "HEAD")),
            // With nothing checked out, the committed policy is the only one there is.
            None if !repo.git_dir().join("index").exists() => {
                let text = repo.head().and_then(|head| {
                    head.map_or(Ok(None), |head| committed_text(repo, &head, PROJECT_FILE))
                });
                let layer = Self::new(Scope::Project, PROJECT_FILE, text.transpose()?);
                Some(layer.or_earlier(repo, "HEAD"))
            }
            None => None,
        }
    }

    /// The file of a commit or tree. `None` means that it has none.
    pub fn committed(repo: &Repo, source: &Oid) -> Option<Self> {
        Some(Self::exactly_at(repo, source)?.or_earlier(repo, source.as_str()))
    }

    /// The versions that lead up to some revisions, newest first.
    pub fn history<'a>(
        repo: &'a Repo,
        tips: &[&str],
    ) -> Result<impl Iterator<Item = Self> + use<'a>> {
        let commits = repo.versions_of(PROJECT_FILE, tips, MOST_VERSIONS)?;
        Ok(commits.into_iter().filter_map(move |commit| Self::exactly_at(repo, &commit)))
    }

    /// The content of the file in each work tree, and in the recent history of each branch.
    pub fn every_version(repo: &Repo) -> Result<Vec<toml::Table>> {
        let typed = repo.worktrees()?.into_iter().filter_map(|tree| {
            Self::read(Scope::Project, &tree.root.join(PROJECT_FILE), PROJECT_FILE)
        });
        Ok(typed.chain(Self::history(repo, &["--branches", "HEAD"])?).map(|it| it.table).collect())
    }

    fn exactly_at(repo: &Repo, source: &Oid) -> Option<Self> {
        let text = committed_text(repo, source, PROJECT_FILE).transpose()?;
        Some(Self::new(Scope::Project, &format!("{}:{PROJECT_FILE}", source.short()), text))
    }

    /// Nothing can be kept of a file that is not TOML, so the last version that was stands in.
    fn or_earlier(mut self, repo: &Repo, tip: &str) -> Self {
        // Without history the fault is reported all the same.
        if !self.is_toml
            && let Ok(mut versions) = Self::history(repo, &[tip])
            && let Some(earlier) = versions.find(|it| it.is_toml)
        {
            self.table = earlier.table;
        }
        self
    }
}

/// A committed file as [`crate::text::read_typed`] would read it, so that one approval fits both.
///
/// `None` means that there is no such file. One that is there and cannot be read is an error.
pub fn committed_text(repo: &Repo, source: &Oid, path: &str) -> Result<Option<String>> {
    if let Some(text) = repo.file_text(source.as_str(), path)? {
        return Ok(Some(text.replace('\r', "\n")));
    }
    let place = format!("{}:{path}", source.short());
    if repo.resolve(&format!("{source}:{path}"))?.is_some() {
        let cause = format!("cannot read {place}: it is binary, too large or not a file");
        return Err(problem(cause, format!("commit {path} as text")));
    }
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
    if repo.folder(source, folder)?.iter().any(|child| child.name == name) {
        let cause = format!("cannot read {place}: this clone lacks its content");
        return Err(problem(cause, "fetch it, or check the repository with `git fsck`"));
    }
    Ok(None)
}
