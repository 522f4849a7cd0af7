//! The files that `status.showUntrackedFiles=no` hides, as in a home folder kept in git.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Repo;
use super::command::{fields, path_text};

/// Which files of the work tree are none of jarvis's business.
#[derive(Debug)]
pub struct Hidden {
    /// `None` where git shows untracked files.
    all_but: Option<BTreeSet<String>>,
}

impl Hidden {
    pub fn hides(&self, path: &str) -> bool {
        self.all_but.as_ref().is_some_and(|tracked| !tracked.contains(path))
    }

    /// Whether everything in a folder is hidden, so that it need not be listed.
    pub fn hides_folder(&self, folder: &str) -> bool {
        let prefix = format!("{folder}/");
        self.all_but.as_ref().is_some_and(|tracked| {
            !tracked.range(prefix.clone()..).next().is_some_and(|it| it.starts_with(&prefix))
        })
    }
}

impl Repo {
    pub fn hidden(&self) -> Result<Hidden> {
        if self.is_bare() || !self.hides_untracked()? {
            return Ok(Hidden { all_but: None });
        }
        let tracked = self.git(["ls-files", "-z"]).bytes()?;
        Ok(Hidden { all_but: Some(fields(&tracked).map(path_text).collect()) })
    }

    pub(super) fn hides_untracked(&self) -> Result<bool> {
        let value = self.git_settings(r"^status\.showuntrackedfiles$")?.pop();
        Ok(value.is_some_and(|setting| setting.means_no()))
    }
}
