//! What jarvis knows about a change that its diff does not show.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::Privacy;
use super::batch::Batch;
use crate::finding::Finding;
use crate::git::{Side, Tree};
use crate::lang::{self, Definition, DefinitionKind};
use crate::llm::Sendable;
use crate::review::change::Change;

const MOST_NAMES: usize = 20;
const MOST_MESSAGES: usize = 20;

/// The messages of the commits that make up a change, newest first. Empty for uncommitted work.
pub fn commit_messages(change: &Change, privacy: &Privacy) -> Result<Sendable> {
    let (repo, Side::Tree(after)) = (&change.diff_range.repo, &change.diff_range.after) else {
        return Ok(Sendable::default());
    };
    let Some(tip) = repo.find_commit(after.as_str())? else { return Ok(Sendable::default()) };
    let known = change.diff_range.base.iter().chain(&change.diff_range.merged);
    let commits = repo.commits_between(known, [&tip.id])?;
    let messages =
        commits.iter().rev().take(MOST_MESSAGES).map(|id| Ok(repo.commit(id.as_str())?.message));
    Ok(privacy.output(&messages.collect::<Result<Vec<String>>>()?.join("\n")))
}

/// What has been said of the batch's files already.
pub fn known_findings(batch: &Batch, known: &[Finding], privacy: &Privacy) -> Sendable {
    let here =
        known.iter().filter(|finding| batch.excerpts().any(|excerpt| excerpt.path == finding.path));
    let line =
        |it: &Finding| privacy.finding(it, |said| format!("{} {}: {said}", it.place(), it.rule));
    Sendable::joined(here.filter_map(line), "\n")
}

/// The lines elsewhere that use what the batch changes or removes.
pub fn callers(batch: &Batch, tree: &Tree, privacy: &Privacy) -> Result<Sendable> {
    let mut names: BTreeSet<&str> = BTreeSet::new();
    for piece in &batch.pieces {
        let excerpt = batch.excerpt_of(piece);
        let changed = touched(&excerpt.definitions, &piece.added);
        names.extend(changed.chain(touched(&excerpt.old_definitions, &piece.removed)));
    }
    let names: Vec<&str> =
        names.into_iter().filter(|name| name.len() > 3).take(MOST_NAMES).collect();
    let is_code = |path: &str| lang::of(path, "").is_some();
    privacy.uses(&names, tree, |path, line| is_code(path) && !batch.shows(path, line))
}

/// A class is not changed for its callers by every edit to one of its methods.
fn touched<'a>(
    definitions: &'a [Definition],
    lines: &Range<usize>,
) -> impl Iterator<Item = &'a str> {
    let Range { start, end } = *lines;
    let is_touched = move |it: &&Definition| {
        let last = if it.kind == DefinitionKind::Type { it.line } else { it.last_line };
        it.line < end && start <= last
    };
    definitions.iter().filter(is_touched).map(|it| it.name.as_str())
}
