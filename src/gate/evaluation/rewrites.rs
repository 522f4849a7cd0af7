//! Noticing that a gate changed tracked files, and so did not judge the tree that lands.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::config::gates::Gate;
use crate::gate::report::describe_rewrites;
use crate::gate::runner::{Outcome, Ran};
use crate::git::{Oid, Repo};
use crate::{digest, outcome};

/// The tracked files of a folder that differ from a tree, each with a digest of its content.
pub(super) struct Edits(BTreeMap<String, String>);

impl Edits {
    pub fn in_folder(folder: &Path, tree: &Oid) -> Result<Self> {
        ensure!(folder.join(".git").exists(), "{} is no longer a repository", folder.display());
        Self::of(&Repo::open(folder)?, tree)
    }

    pub fn of(repo: &Repo, tree: &Oid) -> Result<Self> {
        let mut paths: Vec<String> = repo.edited_files()?.into_iter().map(|it| it.0).collect();
        // A gate may commit what it wrote.
        if let Some(head) = repo.resolve("HEAD^{tree}")?.filter(|head| head != tree) {
            paths.extend(repo.paths_between(tree, &head)?);
        }
        let with_content = |path: String| {
            let file = repo.root().join(&path);
            let content = file.is_file().then(|| std::fs::read(file).ok()).flatten();
            (path, digest::of(content))
        };
        Ok(Self(paths.into_iter().map(with_content).collect()))
    }

    /// The files that are not as they were `before`.
    pub fn since(&self, before: &Self) -> Vec<String> {
        let changed = self.0.iter().filter(|(path, content)| before.0.get(*path) != Some(content));
        changed.map(|(path, _)| path.clone()).collect()
    }
}

/// Adds to a gate's result what it rewrote. A frozen gate passes only if that is known to be nothing.
pub(super) fn charge(ran: &mut Ran, gate: &Gate, rewritten: &Result<Vec<String>>) {
    let (outcome, detail) = match rewritten {
        _ if ran.stopped || ran.log.is_none() => return,
        Ok(files) if !files.is_empty() => {
            ran.rewrote.clone_from(files);
            (Outcome::Failed, describe_rewrites(files))
        }
        Err(error) if gate.frozen => {
            let cause = outcome::in_one_line(error);
            (Outcome::Error, format!("may have rewritten tracked files: {cause}"))
        }
        _ => return,
    };
    if gate.frozen && ran.outcome == Outcome::Passed {
        ran.outcome = outcome;
    }
    ran.detail =
        if ran.detail.is_empty() { detail } else { format!("{} and {detail}", ran.detail) };
}
