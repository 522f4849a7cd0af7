//! What remotes are known to hold, and which commits a place lacks.

use std::collections::BTreeSet;

use anyhow::Result;

use super::refs::range_lines;
use super::{Branch, Oid, Repo};

/// The commits that some tips reach and a place does not have.
#[derive(Debug, Default)]
pub struct Lacking {
    /// Oldest first.
    pub commits: Vec<Oid>,
    /// Their parents that the place does have.
    pub boundary: Vec<Oid>,
}

impl Repo {
    /// What `tips` reach and `known` do not. Lost ids are ignored.
    pub fn lacking(&self, known: &[Oid], tips: &[Oid]) -> Result<Lacking> {
        let git = self.git(["rev-list", "--topo-order", "--reverse", "--boundary"]);
        let git = git.args(["--ignore-missing", "--stdin"]).stdin(range_lines(known, tips));
        let mut lacking = Lacking::default();
        for line in git.text()?.lines() {
            match line.strip_prefix('-') {
                Some(id) => lacking.boundary.push(id.parse()?),
                None => lacking.commits.push(line.parse()?),
            }
        }
        Ok(lacking)
    }

    /// The commits that are no ancestor of another, in the given order and once each.
    pub fn independent(&self, mut commits: Vec<Oid>) -> Result<Vec<Oid>> {
        if commits.len() > 1 {
            let mut left = self.git(["merge-base", "--independent"]).args(&commits).oids()?;
            commits.retain(|commit| left.extract_if(.., |it| it == commit).count() > 0);
        }
        Ok(commits)
    }

    /// The objects that all branches, tags and remote-tracking branches point to.
    pub fn ref_tips(&self) -> Result<Vec<Oid>> {
        self.git([
            "for-each-ref",
            "--format=%(objectname)",
            "refs/heads",
            "refs/tags",
            "refs/remotes",
        ])
        .oids()
    }

    /// The remote-tracking branches of a remote, given by its name or its URL.
    pub fn remote_branches(&self, remote: &str) -> Result<Vec<Branch>> {
        let urls = self.git_settings(r"^remote\..*\.(push)?url$")?;
        let names = urls.iter().filter_map(|setting| {
            let (name, _) = setting.key.strip_prefix("remote.")?.rsplit_once('.')?;
            (name == remote || setting.value == remote).then(|| format!("refs/remotes/{name}/"))
        });
        let mut branches = Vec::new();
        for prefix in names.collect::<BTreeSet<String>>() {
            let git = self.git(["for-each-ref", "--format=%(objectname) %(refname)", &prefix]);
            for (tip, name) in git.text()?.lines().filter_map(|line| line.split_once(' ')) {
                if let Some(name) = name.strip_prefix(&prefix).filter(|it| *it != "HEAD") {
                    branches.push(Branch { name: name.to_owned(), tip: tip.parse()? });
                }
            }
        }
        Ok(branches)
    }

    /// The names of the remotes, with `origin` first.
    pub fn remotes(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = self.git(["remote"]).text()?.lines().map(Into::into).collect();
        names.sort_by_key(|name| name != "origin");
        Ok(names)
    }

    /// The full name of the remote branch that a branch follows. A local upstream has published nothing.
    pub fn upstream(&self, branch: &str) -> Result<Option<String>> {
        let git = self.git(["for-each-ref", "--format=%(upstream)"]);
        let name = git.arg(format!("refs/heads/{branch}")).text()?;
        Ok(name.lines().find(|name| name.starts_with("refs/remotes/")).map(str::to_owned))
    }

    pub fn upstream_tip(&self, branch: &str) -> Result<Option<Oid>> {
        self.upstream(branch)?.map_or(Ok(None), |name| self.resolve(&name))
    }

    /// Whether `git pull` started the merge of `heads`, now or before it stopped at a conflict.
    pub fn is_pulling(&self, heads: &[Oid]) -> bool {
        let action = std::env::var("GIT_REFLOG_ACTION").unwrap_or_default();
        let read = |name| std::fs::read_to_string(self.git_dir().join(name)).unwrap_or_default();
        let (fetched, message) = (read("FETCH_HEAD"), read("MERGE_MSG"));
        // Only a pull words its message after `FETCH_HEAD`: "Merge branch 'main' of URL".
        let is_named = |head: &Oid| {
            let mut sources = fetched.lines().filter_map(|it| it.strip_prefix(head.as_str()));
            sources.any(|source| {
                let source = source.trim_start_matches('\t');
                source.contains(" of ") && message.contains(source)
            })
        };
        action.split(' ').next() == Some("pull") || heads.iter().any(is_named)
    }
}
