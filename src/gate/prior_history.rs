//! The history from before jarvis was installed, for which no push or merge is refused.

use std::collections::HashSet;
use std::io::ErrorKind;

use anyhow::Result;

use crate::context::Context;
use crate::files;
use crate::git::Oid;
use crate::journal::Journal;
use crate::journal::findings::FindingState;
use crate::journal::queue::Lane;
use crate::outcome::problem;

/// In the store, where it outlives a damaged journal: one object id to a line.
const FILE: &str = "prior-history";

/// Notes the history that exists now, unless an earlier installation has done so.
pub fn record(cx: &Context) -> Result<()> {
    if read(cx)?.is_some() {
        return Ok(());
    }
    let heads = cx.repo.worktrees()?.into_iter().filter_map(|it| it.head);
    write(cx, &cx.repo.ref_tips()?.into_iter().chain(heads).collect::<Vec<_>>())
}

/// The tips of that history. There are none where jarvis was never installed.
pub(super) fn tips(cx: &Context) -> Result<Vec<Oid>> {
    Ok(read(cx)?.unwrap_or_default())
}

fn read(cx: &Context) -> Result<Option<Vec<Oid>>> {
    let path = cx.store().join(FILE);
    let tips = match std::fs::read_to_string(&path) {
        Ok(text) => text.lines().map(str::parse).collect(),
        Err(error) if error.kind() == ErrorKind::NotFound => return recover(cx),
        Err(error) => Err(error.into()),
    };
    tips.map(Some).map_err(|error| {
        let cause = format!("cannot read {}: {error:#}", path.display());
        problem(cause, "delete it; jarvis then works it out from the journal")
    })
}

fn write(cx: &Context, tips: &[Oid]) -> Result<()> {
    let lines: String = tips.iter().flat_map(|tip| [tip.as_str(), "\n"]).collect();
    files::write_atomically(&cx.store().join(FILE), lines.as_bytes())
}

/// For an installation that left no record: all that the journal has seen, up to the commits that
/// it holds something against or has yet to review.
fn recover(cx: &Context) -> Result<Option<Vec<Oid>>> {
    let Some(journal) = cx.existing_journal() else { return Ok(None) };
    if journal.installed_hooks()?.is_none() && journal.installed_timer()?.is_none() {
        return Ok(None);
    }
    // Read before the queue, which a commit enters before the tips come to hold it.
    let seen = journal.known_tips()?.unwrap_or_default().own_commits();
    let mut doubted = Vec::new();
    for id in doubted_commits(journal)? {
        doubted.extend(cx.repo.find_commit(id.as_str())?);
    }
    let parents = doubted.iter().flat_map(|commit| commit.parents.iter().cloned());
    let mut tips = Vec::new();
    'candidates: for candidate in seen.into_iter().chain(parents) {
        if cx.repo.resolve(candidate.as_str())?.is_none() {
            continue;
        }
        for commit in &doubted {
            if cx.repo.is_ancestor(&commit.id, &candidate)? {
                continue 'candidates;
            }
        }
        tips.push(candidate);
    }
    write(cx, &tips)?;
    Ok(Some(tips))
}

fn doubted_commits(journal: &Journal) -> Result<HashSet<Oid>> {
    let queue = journal.queue()?;
    let pending = queue.iter().filter(|it| it.lane == Lane::Review);
    let removed = journal.findings(FindingState::Fixed)?.into_iter();
    let secrets = removed.filter(|it| it.finding.rule == "secret");
    let found = journal.findings(FindingState::Open)?.into_iter().chain(secrets);
    let blocking = found.filter(|it| it.finding.blocking).filter_map(|it| it.seen.commit);
    Ok(pending.filter_map(|it| it.key.parse().ok()).chain(blocking).collect())
}
