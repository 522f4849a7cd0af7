//! What jarvis knows about a change that its diff does not show.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::batch::Batch;
use super::privacy::Privacy;
use crate::finding::Finding;
use crate::git::{Side, Tree};
use crate::review::change::Change;
use crate::review::languages::Language;
use crate::review::languages::definitions::{Definition, Kind};
use crate::{secrets, text};

const MOST_NAMES: usize = 20;
const USES_OF_A_NAME: usize = 6;
const MOST_MATCHES: usize = 5000;
const MOST_MESSAGES: usize = 20;

/// The messages of the commits that make up a change, newest first. Empty for uncommitted work.
pub fn commit_messages(change: &Change) -> Result<String> {
    let (repo, Side::Tree(after)) = (&change.extent.repo, &change.extent.after) else {
        return Ok(String::new());
    };
    let Some(tip) = repo.find_commit(after.as_str())? else { return Ok(String::new()) };
    let known = change.extent.base.iter().chain(&change.extent.merged);
    let commits = repo.commits_between(known, [&tip.id])?;
    let messages =
        commits.iter().rev().take(MOST_MESSAGES).map(|id| Ok(repo.commit(id.as_str())?.message));
    Ok(messages.collect::<Result<Vec<String>>>()?.join("\n"))
}

/// What has been said of the batch's files already.
pub fn known_findings(batch: &Batch, known: &[Finding]) -> String {
    let here =
        known.iter().filter(|finding| batch.sheets().any(|sheet| sheet.path == finding.path));
    let lines = here.map(|it| format!("{} {}: {}", it.place(), it.rule, it.message));
    lines.collect::<Vec<_>>().join("\n")
}

/// The lines elsewhere that use what the batch changes or removes.
pub fn callers(batch: &Batch, tree: &Tree, privacy: &Privacy) -> Result<String> {
    let mut names: BTreeSet<&str> = BTreeSet::new();
    for piece in &batch.pieces {
        let sheet = batch.sheet_of(piece);
        let changed = touched(&sheet.definitions, &piece.added);
        names.extend(changed.chain(touched(&sheet.old_definitions, &piece.removed)));
    }
    let names: Vec<&str> =
        names.into_iter().filter(|name| name.len() > 3).take(MOST_NAMES).collect();
    let is_code = |path: &str| Language::of(path, "").is_some();
    uses(&names, tree, |path, line| {
        is_code(path) && privacy.allows(path) && !batch.shows(path, line)
    })
}

/// A few lines for each name, as `path:line: text`, where it stands as a whole word.
pub fn uses(names: &[&str], tree: &Tree, wanted: impl Fn(&str, usize) -> bool) -> Result<String> {
    let mut matches = tree.grep(names, &[], MOST_MATCHES)?;
    matches.retain(|it| wanted(&it.path, it.line));
    let mut chosen = BTreeSet::new();
    for name in names {
        let naming = matches.iter().enumerate().filter(|(_, it)| has_word(&it.text, name));
        chosen.extend(naming.map(|(at, _)| at).take(USES_OF_A_NAME));
    }
    let lines = chosen.into_iter().map(|at| &matches[at]).map(|it| {
        format!("{}:{}: {}", it.path, it.line, text::shorten(&secrets::redact(it.text.trim()), 200))
    });
    Ok(lines.collect::<Vec<_>>().join("\n"))
}

/// A class is not changed for its callers by every edit to one of its methods.
fn touched<'a>(
    definitions: &'a [Definition],
    lines: &Range<usize>,
) -> impl Iterator<Item = &'a str> {
    let Range { start, end } = *lines;
    let is_touched = move |it: &&Definition| {
        let last = if it.kind == Kind::Type { it.line } else { it.last_line };
        it.line < end && start <= last
    };
    definitions.iter().filter(is_touched).map(|it| it.name.as_str())
}

fn has_word(line: &str, word: &str) -> bool {
    let is_inner = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(word).any(|(at, _)| {
        !line[..at].ends_with(is_inner) && !line[at + word.len()..].starts_with(is_inner)
    })
}
