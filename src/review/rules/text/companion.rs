//! Files that history says change along with the ones in this change.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::finding::Severity;
use crate::review::change::{Change, paths};
use crate::review::rules::{Hit, Rule};

pub const RULE: Rule = Rule {
    id: "companion",
    summary: "A file that nearly always changes along with this one",
    explanation: "Advice from recent history: of the last five to ten commits to a file, nine in ten \
        changed another file that this change leaves alone. For two variants of one file, such as \
        app.dev.conf and app.prod.conf, three in four of at least three is enough. Changelogs, \
        lockfiles and sweeping commits do not count.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    check,
};

/// How many commits back history is read, however long it is.
const DEPTH: usize = 200;
/// How many of a file's latest commits count, and how many it takes.
const LATEST: usize = 10;
const FEWEST: usize = 5;
/// A commit of more files says nothing about any two of them.
const SWEEPING: usize = 20;

fn check(change: &Change) -> Result<Vec<Hit>> {
    let Some(base) = change.extent.base.as_ref().filter(|_| change.extent.merged.is_empty()) else {
        return Ok(Vec::new());
    };
    let edited = change.reviewable().filter(|it| {
        it.old.is_some() && it.lost_path().is_none() && it.fresh_lines().next().is_some()
    });
    let edited: Vec<&str> = edited.map(|it| it.path.as_str()).filter(|it| counts(it)).collect();
    if edited.is_empty() || change.files.len() > SWEEPING {
        return Ok(Vec::new());
    }
    let Ok(mut commits) = change.extent.repo.commits_touching(base, &edited, DEPTH) else {
        change.cut_short(".", "companion: this clone lacks part of its history");
        return Ok(Vec::new());
    };
    commits.retain(|files| files.len() <= SWEEPING);
    let mut hits: Vec<Hit> = Vec::new();
    for path in edited {
        for (other, together, total) in companions(path, &commits) {
            let is_told = hits.iter().any(|hit| hit.related.iter().any(|it| it.path == other));
            if counts(other) && change.file(other).is_none() && !is_told && change.has(other)? {
                let message = format!(
                    "{other} changed in {together} of the last {total} commits to this file, and not in this one."
                );
                hits.push(Hit::file(path, message).about(other).see(other, None));
            }
        }
    }
    Ok(hits)
}

fn counts(path: &str) -> bool {
    !paths::is_history(path) && !paths::is_lockfile(path) && !paths::is_translation(path)
}

/// The files that came with `path` nine times in ten, with how often and out of how many.
fn companions<'a>(path: &str, commits: &'a [Vec<String>]) -> Vec<(&'a str, usize, usize)> {
    let own = commits.iter().filter(|files| files.iter().any(|it| it == path));
    let own: Vec<_> = own.take(LATEST).collect();
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for other in own.iter().copied().flatten().filter(|it| *it != path) {
        *counts.entry(other).or_default() += 1;
    }
    let total = own.len();
    let usual = counts.into_iter().filter(|(other, count)| {
        let is_variant = paths::folder(path) == paths::folder(other)
            && !paths::is_code(path)
            && super::twin::are_variants(paths::name(path), paths::name(other));
        if is_variant {
            *count >= 3 && count * 4 >= total * 3
        } else {
            total >= FEWEST && count * 10 >= total * 9
        }
    });
    usual.map(|(other, count)| (other, count, total)).collect()
}
