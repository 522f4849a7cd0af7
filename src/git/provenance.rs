//! Where commits came from: made in this clone, replayed by a rebase, or brought from elsewhere.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;

use super::refs::range_lines;
use super::{Oid, Repo};
use crate::clock::Timestamp;

/// How many of each reflog's newest entries are read.
const REFLOG_DEPTH: &str = "-n5000";
/// How many rebases of one branch are looked at, if there were more since the last look.
const MOST_REBASES: usize = 5;

/// The command that wrote a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Maker {
    /// `git commit`, which runs pre-commit unless it is told not to.
    Commit,
    Rebase,
    /// A merge, cherry-pick, revert or `am`, or plumbing.
    Other,
}

/// A finished rebase of a branch.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Rebase {
    pub old_tip: Oid,
    pub onto: Oid,
    pub new_tip: Oid,
}

/// What the reflogs say of recent commits.
#[derive(Debug, Default)]
pub struct Provenance {
    pub made: HashMap<Oid, Maker>,
    /// Tips that a pull, fetch or clone brought.
    pub pulled: HashSet<Oid>,
    /// Commits that were only checked out.
    visited: HashSet<Oid>,
}

impl Provenance {
    fn note(&mut self, commit: Oid, parents: &[Oid], subject: &str) {
        let (action, outcome) = subject.split_once(": ").unwrap_or((subject, ""));
        let command = action.split(' ').next().unwrap_or_default();
        let step = action.rsplit_once('(').map(|(_, step)| step.trim_end_matches(')'));
        let maker = match (command, step) {
            ("commit", _) => Some(Maker::Commit),
            (_, Some("pick" | "reword" | "edit" | "squash" | "fixup" | "continue" | "merge")) => {
                (outcome != "fast-forward").then_some(Maker::Rebase)
            }
            ("cherry-pick" | "revert" | "am", _) => {
                (outcome != "fast-forward").then_some(Maker::Other)
            }
            _ => outcome.starts_with("Merge made by").then_some(Maker::Other),
        };
        let is_pull = matches!(command, "pull" | "fetch" | "clone");
        match maker {
            Some(maker) => {
                self.pulled.extend(parents.iter().skip(1).filter(|_| is_pull).cloned());
                self.made.insert(commit, maker);
            }
            None if is_pull => drop(self.pulled.insert(commit)),
            None if command == "checkout" => drop(self.visited.insert(commit)),
            None => {}
        }
    }
}

impl Repo {
    /// Reads the reflogs of full ref names such as `HEAD` and `refs/heads/main`.
    pub fn provenance(&self, refs: &[String]) -> Result<Provenance> {
        let git =
            self.git(["log", "-g", REFLOG_DEPTH, "--no-show-signature", "--format=%H %P%x09%gs"]);
        let listing =
            git.args(["--ignore-missing", "--stdin"]).stdin(refs.join("\n") + "\n").output()?;
        let mut provenance = Provenance::default();
        for line in String::from_utf8_lossy(&listing.stdout).lines() {
            let (ids, subject) = line.split_once('\t').unwrap_or((line, ""));
            let ids: Vec<Oid> = ids.split_whitespace().filter_map(|id| id.parse().ok()).collect();
            if let Some((commit, parents)) = ids.split_first() {
                provenance.note(commit.clone(), parents, subject);
            }
        }
        Ok(provenance)
    }

    /// A branch's rebases since it was at `known`, oldest first, as far as its reflog tells.
    pub fn rebases(&self, branch: &str, known: Option<&Oid>) -> Result<Vec<Rebase>> {
        let git = self.git(["log", "-g", REFLOG_DEPTH, "--no-show-signature", "--format=%H %gs"]);
        let listing = git.arg(format!("refs/heads/{branch}")).arg("--").text()?;
        let entries: Vec<(&str, &str)> =
            listing.lines().filter_map(|it| it.split_once(' ')).collect();
        let since = entries.windows(2).take_while(|pair| Some(pair[0].0) != known.map(Oid::as_str));
        let rebase = |pair: &[(&str, &str)]| {
            let [(new_tip, subject), (old_tip, _)] = pair else { return None };
            let (_, onto) = subject.split_once("(finish): ")?.1.rsplit_once(" onto ")?;
            let (old_tip, new_tip) = (old_tip.parse().ok()?, new_tip.parse().ok()?);
            Some(Rebase { old_tip, onto: onto.parse().ok()?, new_tip })
        };
        let mut rebases: Vec<Rebase> = since.filter_map(rebase).take(MOST_REBASES).collect();
        rebases.reverse();
        Ok(rebases)
    }

    /// The commits that `tips` reach and `known` do not and that were made here, oldest first.
    pub fn commits_made_here(
        &self,
        known: &[Oid],
        tips: &[Oid],
        provenance: &Provenance,
    ) -> Result<Vec<(Oid, Maker)>> {
        // Most tips have not moved, and git would read each of them.
        let old: HashSet<&Oid> = known.iter().collect();
        let tips: Vec<&Oid> = tips.iter().filter(|tip| !old.contains(tip)).collect();
        if tips.is_empty() {
            return Ok(Vec::new());
        }
        let new = self.commits_between(known, tips.iter().copied())?;
        let mut unexplained = HashSet::new();
        if new.iter().any(|commit| !provenance.made.contains_key(commit)) {
            let fetched = std::fs::read(self.git_dir().join("FETCH_HEAD")).unwrap_or_default();
            let fetched = String::from_utf8_lossy(&fetched).into_owned();
            let fetched: Vec<Oid> =
                fetched.lines().filter_map(|it| it.split('\t').next()?.parse().ok()).collect();
            let arrived = provenance.pulled.iter().chain(&provenance.visited).chain(&fetched);
            let arrived = arrived.filter(|commit| !provenance.made.contains_key(commit));
            let git = self.git([
                "rev-list",
                "--ignore-missing",
                "--stdin",
                "--not",
                "--remotes",
                "--tags",
            ]);
            unexplained.extend(git.stdin(range_lines(known.iter().chain(arrived), tips)).oids()?);
        }
        let maker = |commit: &Oid| {
            provenance
                .made
                .get(commit)
                .copied()
                .or(unexplained.contains(commit).then_some(Maker::Other))
        };
        Ok(new
            .into_iter()
            .filter_map(|commit| maker(&commit).map(|maker| (commit, maker)))
            .collect())
    }

    /// Whether some remote's branch of this name already holds a commit.
    pub fn is_published_on(&self, branch: &str, commit: &Oid) -> Result<bool> {
        let git = self.git(["for-each-ref", "--count=1", "--contains"]).arg(commit);
        Ok(!git.arg(format!("refs/remotes/*/{branch}")).bytes()?.is_empty())
    }

    /// For each of `commits`, none of which `outside` reaches, the first of `tips` that does.
    ///
    /// History from before `since` is not read, which is much quicker and trusts the commits' dates.
    pub fn holders(
        &self,
        commits: &BTreeSet<Oid>,
        tips: &[&Oid],
        outside: Option<&Oid>,
        since: Option<Timestamp>,
    ) -> Result<BTreeMap<Oid, Oid>> {
        // One walk for all. `for-each-ref --contains` walks once for each branch.
        let git = self.git(["rev-list", "--parents", "--ignore-missing", "--stdin"]);
        let git = git.args(since.map(|it| format!("--max-age={}", it.0.max(0))));
        // Given a commit to leave out, git goes back to the oldest tip whatever the age.
        let outside = outside.filter(|_| since.is_none());
        let listing = git.stdin(range_lines(outside, tips.iter().copied())).text()?;
        let pair = |line| str::split_once(line, ' ').unwrap_or((line, ""));
        let mut parents: HashMap<&str, &str> = listing.lines().map(pair).collect();
        let wanted: HashMap<&str, &Oid> = commits.iter().map(|it| (it.as_str(), it)).collect();
        let mut holders = BTreeMap::new();
        for tip in tips {
            let mut pending = vec![tip.as_str()];
            while let Some(commit) = pending.pop() {
                if let Some(held) = wanted.get(commit) {
                    holders.entry((*held).clone()).or_insert_with(|| (*tip).clone());
                }
                pending.extend(parents.remove(commit).unwrap_or_default().split_whitespace());
            }
        }
        Ok(holders)
    }

    /// An id for each commit's patch that survives a rebase. Merges and empty commits have none.
    pub fn patch_ids(&self, commits: &[&Oid]) -> Result<HashMap<Oid, Oid>> {
        let mut ids = HashMap::new();
        for batch in commits.chunks(200) {
            let git =
                self.git(["diff-tree", "--stdin", "--root", "-r", "-p", "-U0", "--full-index"]);
            let patches = git.stdin(range_lines([], batch.iter().copied())).bytes()?;
            let listing = self.git(["patch-id", "--verbatim"]).stdin(patches).text()?;
            for (patch, commit) in listing.lines().filter_map(|line| line.split_once(' ')) {
                ids.insert(commit.parse()?, patch.parse()?);
            }
        }
        Ok(ids)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(subject: &str) -> (Option<Maker>, bool) {
        let commit: Oid = "1".repeat(40).parse().unwrap();
        let mut provenance = Provenance::default();
        provenance.note(commit.clone(), &[], subject);
        (provenance.made.get(&commit).copied(), provenance.pulled.contains(&commit))
    }

    #[test]
    fn reflog_subjects_tell_made_from_pulled() {
        assert_eq!(read("commit (merge): Join"), (Some(Maker::Commit), false));
        assert_eq!(read("pull --rebase (pick): Mine"), (Some(Maker::Rebase), false));
        assert_eq!(read("pull -q: Merge made by the 'ort' strategy."), (Some(Maker::Other), false));
        assert_eq!(read("pull --rebase (start): checkout 1234"), (None, true));
        assert_eq!(read("pull: Fast-forward"), (None, true));
        assert_eq!(read("merge feature: Fast-forward"), (None, false));
    }
}
