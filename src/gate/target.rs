//! The branch that a change is meant for, and where that branch stands.

use anyhow::Result;

use super::policy;
use crate::context::Context;
use crate::git::{Oid, Repo};
use crate::outcome::{nearest, problem};

#[derive(Clone, Debug)]
pub struct Target {
    /// The name that `[[merge]]` rules match, such as `main`.
    pub branch: String,
    /// Where the tip was read, such as `origin/main`.
    pub source: String,
    pub tip: Oid,
}

impl Target {
    /// The branch that was named. One that does not exist is an error.
    pub fn named(repo: &Repo, name: &str) -> Result<Self> {
        if let Some(target) = Self::find(repo, name)? {
            return Ok(target);
        }
        let mut known = repo.branches()?;
        for remote in repo.remotes()? {
            known.extend(repo.remote_branches(&remote)?);
        }
        let remedy = match nearest(name, known.iter().map(|it| &*it.name)) {
            Some(near) => format!("did you mean \"{near}\"?"),
            None if repo.is_shallow() => crate::git::UNSHALLOW.to_owned(),
            None => "fetch it first, or name another with --into".to_owned(),
        };
        Err(problem(format!("there is no branch \"{name}\" in this clone"), remedy))
    }

    /// The remote's default branch, else main, master or the first that `tip` has a rule for.
    pub fn usual(cx: &Context, tip: &Oid) -> Result<Option<Self>> {
        let (config, default) = (policy::review_config(cx, tip), cx.repo.remote_default_branch()?);
        let ruled = config.merge.iter().filter_map(|rule| rule.into.first());
        for name in default.iter().map(|it| &*it.name).chain(["main", "master"]).chain(ruled) {
            if let Some(target) = Self::find(&cx.repo, name)? {
                return Ok(Some(target));
            }
        }
        Ok(None)
    }

    /// A pull request is made against the remote's branch, so that goes before the local one.
    fn find(repo: &Repo, name: &str) -> Result<Option<Self>> {
        // Git would read these as a revision, and they are in no branch's name.
        if name.is_empty() || name.contains(['~', '^', ':', '*', '?', '[', '\n']) {
            return Ok(None);
        }
        let remotes = repo.remotes()?;
        let mut places: Vec<(&str, String)> = Vec::new();
        if let Some(local) = name.strip_prefix("refs/heads/").or(name.strip_prefix("heads/")) {
            places.push((local, format!("refs/heads/{local}")));
        }
        // A branch that was started from `origin/main` follows it, and is not it.
        let upstream = repo.upstream(name)?.filter(|it| it.ends_with(&format!("/{name}")));
        places.extend(upstream.map(|it| (name, it)));
        places.extend(remotes.first().map(|it| (name, format!("refs/remotes/{it}/{name}"))));
        places.push((name, format!("refs/heads/{name}")));
        let short = name.trim_start_matches("refs/remotes/");
        let on_remote = remotes.iter().find_map(|it| short.strip_prefix(it)?.strip_prefix('/'));
        places.extend(on_remote.map(|branch| (branch, format!("refs/remotes/{short}"))));
        // `origin/HEAD` has none of the rules of the branch that it stands for.
        for (branch, place) in places.into_iter().filter(|(branch, _)| *branch != "HEAD") {
            if let Some(tip) = repo.resolve(&place)? {
                let source = place.splitn(3, '/').last().unwrap_or(branch).to_owned();
                return Ok(Some(Self { branch: branch.to_owned(), source, tip }));
            }
        }
        Ok(None)
    }
}
