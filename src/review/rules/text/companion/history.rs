//! Files that history says change along with the ones in this change.

use std::collections::BTreeMap;

use anyhow::Result;

use super::super::twin;
use crate::finding::Severity;
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, saved_history};
use crate::words::listed;

/// How many of a file's latest commits count.
const LATEST: usize = 10;
/// A commit of more files says nothing about any two of them.
const SWEEPING: usize = 20;

pub fn check(change: &Change) -> Result<Vec<Hit>> {
    let is_edit = |it: &&ChangedFile| {
        it.old.is_some() && it.lost_path().is_none() && it.fresh_lines().next().is_some()
    };
    if change.files.len() > SWEEPING || !change.diff_range.merged.is_empty() {
        return Ok(Vec::new());
    }
    let edited = change.reviewable().filter(is_edit).map(|it| it.path.as_str());
    let edited: Vec<&str> = edited.filter(|it| counts(it)).collect();
    let (commits, mut hits) = (history(change, &edited), Vec::<Hit>::new());
    for path in edited {
        for (other, habit) in habits(path, &commits) {
            let Some(severity) = habit.severity(path, other) else { continue };
            let is_told = hits.iter().any(|hit| hit.related.iter().any(|it| it.path == other));
            // A test is often improved with no change to what it tests.
            let is_test_alone = paths::is_test(path) && !paths::is_test(other);
            if is_told
                || is_test_alone
                || !counts(other)
                || change.file(other).is_some()
                || !change.has(other)?
            {
                continue;
            }
            // A file that changes with everything is nobody's companion.
            let theirs = history(change, &[other]);
            if habits(other, &theirs).get(path).is_some_and(|it| it.severity(other, path).is_some())
            {
                let Habit { together, total } = habit;
                let message = format!(
                    "{other} changed in {together} of the last {total} commits to this file, and not in this one."
                );
                hits.push(Hit::file(path, message).about(other).graded(severity).see(other, None));
            }
        }
    }
    Ok(hits)
}

fn counts(path: &str) -> bool {
    // Manifests move together at releases and apart in between.
    const MANIFESTS: &str = "package.json Cargo.toml pyproject.toml requirements.txt go.mod Gemfile \
        pom.xml composer.json";
    !(listed(MANIFESTS, paths::name(path))
        || paths::is_history(path)
        || paths::is_lockfile(path)
        || paths::is_translation(path))
}

/// The files of each recent commit to any of `paths`.
fn history(change: &Change, paths: &[&str]) -> Vec<Vec<String>> {
    let Some(base) = change.diff_range.base.as_ref().filter(|_| !paths.is_empty()) else {
        return Vec::new();
    };
    let repo = &change.diff_range.repo;
    let Ok(commits) = repo.commits_touching(base, paths, &saved_history(repo)) else {
        change.cut_short(".", "companion: this clone lacks part of its history");
        return Vec::new();
    };
    commits.into_iter().filter(|files| files.len() <= SWEEPING).collect()
}

/// In how many of one file's latest commits another came along.
#[derive(Clone, Copy)]
struct Habit {
    together: usize,
    total: usize,
}

fn habits<'a>(path: &str, commits: &'a [Vec<String>]) -> BTreeMap<&'a str, Habit> {
    let own = commits.iter().filter(|files| files.iter().any(|it| it == path));
    let own: Vec<_> = own.take(LATEST).collect();
    let mut habits = BTreeMap::new();
    for other in own.iter().copied().flatten().filter(|it| *it != path) {
        habits.entry(other.as_str()).or_insert(Habit { together: 0, total: own.len() }).together +=
            1;
    }
    habits
}

impl Habit {
    /// `None` if it may well be chance.
    fn severity(self, path: &str, other: &str) -> Option<Severity> {
        let Self { together, total } = self;
        let is_variant = paths::folder(path) == paths::folder(other)
            && twin::may_have_variants(path)
            && twin::are_variants(paths::name(path), paths::name(other));
        match total {
            _ if is_variant && together >= 3 && together * 4 >= total * 3 => Some(Severity::Medium),
            _ if together * 10 < total * 9 => None,
            // Code and prose change along with much, and a compiler ties code to its header.
            8.. if together == total
                && !(paths::is_code(path) && paths::is_code(other) || paths::is_prose(path)) =>
            {
                Some(Severity::Medium)
            }
            5.. => Some(Severity::Low),
            _ => None,
        }
    }
}
