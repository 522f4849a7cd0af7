//! A work tree with the folder that git takes its hooks from, and whose folder that is.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{block, shim};
use crate::files;
use crate::git::{LAUNCHERS, Repo};

#[derive(Clone, Debug)]
pub enum Owner {
    /// In git's own directory.
    Clone,
    /// In this work tree, where files may be the team's.
    Project(Repo),
    /// Anywhere else, where other repositories may use it too.
    Shared,
}

pub struct HookLocation {
    pub repo: Repo,
    pub folder: PathBuf,
    pub owner: Owner,
}

impl HookLocation {
    /// One for each work tree, since a relative `core.hooksPath` means another folder in each.
    pub fn all(repo: &Repo) -> Result<Vec<Self>> {
        let trees = work_trees(repo)?;
        let location = |repo: &Repo| {
            let folder = repo.hooks_folder()?;
            let setting = repo.git_settings(r"^core\.hookspath$")?.pop();
            let for_all =
                setting.is_some_and(|it| it.is_global && it.value.starts_with(['/', '~']));
            let homes = trees.iter().filter(|tree| folder.starts_with(tree.root()));
            let owner = match homes.max_by_key(|tree| tree.root().as_os_str().len()) {
                _ if for_all => Owner::Shared,
                _ if folder.starts_with(repo.common_dir()) => Owner::Clone,
                Some(tree) => Owner::Project(tree.clone()),
                None => Owner::Shared,
            };
            Ok(Self { repo: repo.clone(), folder, owner })
        };
        trees.iter().map(location).collect()
    }

    /// The folder in a form that stays right when the repository is moved or copied.
    pub fn portable_folder(&self) -> Option<&Path> {
        match &self.owner {
            Owner::Clone => None,
            Owner::Project(tree) => self.folder.strip_prefix(tree.root()).ok(),
            Owner::Shared => Some(&self.folder),
        }
    }
}

/// Every work tree, or the repository itself if it has none.
pub fn work_trees(repo: &Repo) -> Result<Vec<Repo>> {
    let trees = repo.worktrees()?;
    let trees: Vec<Repo> = trees.iter().filter_map(|tree| Repo::open(&tree.root).ok()).collect();
    Ok(if trees.is_empty() { vec![repo.clone()] } else { trees })
}

/// The repositories that rely on the shims in a shared folder. The last to leave removes them.
pub struct Users {
    file: PathBuf,
    own: String,
    others: Vec<String>,
}

impl Users {
    pub fn of(folder: &Path, repo: &Repo) -> Result<Self> {
        let file = shim::kept_folder(folder).join(".used-by");
        let own = repo.common_dir().display().to_string();
        let listed = block::read(&file)?;
        let others =
            listed.lines().filter(|it| *it != own && Path::new(it).join(LAUNCHERS).is_dir());
        let others = others.map(str::to_owned).collect();
        Ok(Self { file, own, others })
    }

    pub fn join(mut self) -> Result<()> {
        self.others.push(self.own);
        files::write_atomically(&self.file, self.others.join("\n").as_bytes())
    }

    /// Says whether the shims are still needed.
    pub fn leave(self) -> Result<bool> {
        if self.others.is_empty() {
            return files::remove(&self.file).map(|_| false);
        }
        files::write_atomically(&self.file, self.others.join("\n").as_bytes()).map(|()| true)
    }
}
