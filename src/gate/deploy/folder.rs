//! The folder that `redeploy.dir` names: whose it is, and how far its last deploy came.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use crate::config::redeploy::DeployDir;
use crate::context::Context;
use crate::files;
use crate::git::{DeployFolder, Oid};
use crate::outcome::problem;

/// It lies in the folder, so that it outlasts the journal and other clones see it.
const CLAIM: &str = "claim.json";

/// What a deploy has begun to change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Changed {
    Files,
    Service,
}

#[derive(Serialize, Deserialize)]
struct Claim {
    /// Git's common directory.
    repository: String,
    branch: String,
    /// The last commit that was healthy here.
    good: Option<Oid>,
    /// Set while a deploy runs, and so after one that was killed.
    unfinished: Option<Changed>,
}

pub(super) struct Folder {
    pub files: DeployFolder,
    /// The repository's first work tree.
    pub home: PathBuf,
    claim: Claim,
    is_adopted: bool,
}

impl Folder {
    /// Fails for a folder that `branch` may not deploy to. It changes nothing.
    pub fn open(cx: &Context, dir: &DeployDir, branch: &str) -> Result<Self> {
        let common = cx.repo.common_dir();
        // The same folder, whichever work tree asks.
        let first = cx.repo.worktrees()?.into_iter().find(|it| it.id.0.is_empty());
        let home = first.map_or_else(|| common.to_owned(), |it| it.root);
        let files = DeployFolder::new(&cx.repo, &dir.resolve(&home)?);
        let (shown, record) = (dir.as_str(), files.private_file(CLAIM));
        let found: Option<Claim> = match fs::read(&record) {
            Ok(bytes) => Some(serde_json::from_slice(&bytes).map_err(|error| {
                let cause = format!("{} is damaged: {error}", record.display());
                problem(cause, "move the folder away, and run `jarvis redeploy`")
            })?),
            Err(it) if [ErrorKind::NotFound, ErrorKind::NotADirectory].contains(&it.kind()) => None,
            Err(error) => return Err(error).context(format!("cannot read {shown}")),
        };
        let (repository, branch) = (common.to_string_lossy().into_owned(), branch.to_owned());
        let is_adopted = found.as_ref().is_some_and(|it| it.repository == repository);
        let claim = match found {
            None if files.is_empty()? => Claim { repository, branch, good: None, unfinished: None },
            None => {
                let remedy = "set redeploy.dir to a new or empty folder, and add your own files after the first deploy";
                return Err(problem(format!("{shown} is not an empty folder"), remedy));
            }
            // A repository that has moved takes its folder along.
            Some(it) if !is_adopted && Path::new(&it.repository).exists() => {
                let cause = format!("{shown} belongs to the repository {}", it.repository);
                return Err(problem(cause, "set another redeploy.dir in .git/jarvis/config.toml"));
            }
            Some(it) if it.branch != branch => {
                let remedy =
                    "name one branch in redeploy.branches, or give this one another redeploy.dir";
                return Err(problem(
                    format!("{shown} belongs to the branch {}", it.branch),
                    remedy,
                ));
            }
            Some(it) => Claim { repository, ..it },
        };
        Ok(Self { files, home, claim, is_adopted })
    }

    pub fn adopt(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.is_adopted, true) {
            self.save()?;
        }
        self.files.exclude_from(&self.home)
    }

    pub fn is_adopted(&self) -> bool {
        self.is_adopted
    }

    pub fn good(&self) -> Option<&Oid> {
        self.claim.good.as_ref()
    }

    pub fn unfinished(&self) -> Option<Changed> {
        self.claim.unfinished
    }

    /// Comes before the change, so that a kill cannot hide it.
    pub fn begin(&mut self, changed: Changed) -> Result<()> {
        self.claim.unfinished = self.claim.unfinished.max(Some(changed));
        self.save()
    }

    /// `healthy` is the commit that runs there, if one is known to.
    pub fn finish(&mut self, healthy: Option<&Oid>) -> Result<()> {
        self.claim.good = healthy.or(self.good()).cloned();
        self.claim.unfinished = None;
        self.save()
    }

    fn save(&self) -> Result<()> {
        files::write_atomically(&self.files.private_file(CLAIM), &serde_json::to_vec(&self.claim)?)
    }
}
