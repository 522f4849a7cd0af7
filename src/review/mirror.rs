//! The authorship mirror: one line when most of a change looks written by an agent.

use std::collections::HashSet;

use anyhow::Result;

use super::change::Change;
use super::remarks::{self, Topic};
use crate::context::Context;
use crate::digest;
use crate::journal::Fact;

/// A change with fewer telling lines than this is trivial.
const LEAST_LINES: usize = 20;
/// The most lines of one edit that are recorded.
const EDIT_LIMIT: usize = 20_000;
/// In a `Co-authored-by` trailer, in lower case.
const AGENT_ADDRESSES: [&str; 5] = [
    "noreply@anthropic.com",
    "noreply@openai.com",
    "cursoragent@cursor.com",
    "+copilot@users.noreply.github.com",
    "gemini-code-assist[bot]",
];

/// Of the telling lines that a change adds, how many an agent wrote.
#[derive(Clone, Copy, Debug, Default)]
struct Share {
    agent: usize,
    all: usize,
}

#[derive(Debug, PartialEq, Eq)]
enum Step {
    Fire,
    Rearm,
    Stay,
}

fn decide(share: Share, has_fired: bool) -> Step {
    if share.agent * 2 < share.all && has_fired {
        Step::Rearm
    } else if share.agent * 2 > share.all && share.all >= LEAST_LINES && !has_fired {
        Step::Fire
    } else {
        Step::Stay
    }
}

/// The line to print for a change, at most once until the mirror is armed again.
pub fn remark(
    cx: &Context,
    change: &Change,
    commit_message: Option<&str>,
) -> Result<Option<String>> {
    // What a merge brings in was written, and committed, elsewhere.
    if !change.diff_range.merged.is_empty() {
        return Ok(None);
    }
    let by_trailer = commit_message.is_some_and(credits_an_agent);
    let share = share_of(cx, change, by_trailer)?;
    match decide(share, has_fired(cx)?) {
        Step::Stay => Ok(None),
        Step::Rearm => rearm(cx).map(|()| None),
        // Reading the settings starts git, which most commits need not wait for.
        Step::Fire if !cx.watch_settings()?.mirror => Ok(None),
        Step::Fire => {
            cx.journal()?.set_fact(Fact::MirrorFired(&cx.repo.worktree_id()), &true)?;
            // This line takes the place of an earlier one that nobody saw.
            remarks::withdraw(cx, &[Topic::Mirror])?;
            let grounds = if by_trailer {
                "its trailer credits one".to_owned()
            } else {
                format!("{} of {} new lines", share.agent, share.all)
            };
            let fate = if commit_message.is_some() { "is" } else { "will be" };
            Ok(Some(format!(
                "Most of this change looks agent-written ({grounds}). It {fate} committed under your name, so it is worth understanding."
            )))
        }
    }
}

/// Arms the mirror after a commit, or after the work was discarded.
pub fn rearm(cx: &Context) -> Result<()> {
    if has_fired(cx)? {
        cx.journal()?.clear_fact(Fact::MirrorFired(&cx.repo.worktree_id()))
    } else {
        Ok(())
    }
}

pub fn has_fired(cx: &Context) -> Result<bool> {
    Ok(cx.journal()?.fact(Fact::MirrorFired(&cx.repo.worktree_id()))?.unwrap_or(false))
}

/// Records that an agent wrote these lines of a file. Only their digests are kept.
pub fn record<'a>(cx: &Context, path: &str, lines: impl Iterator<Item = &'a str>) -> Result<()> {
    let digests: Vec<String> = lines.filter_map(line_digest).take(EDIT_LIMIT).collect();
    cx.journal()?.save_agent_lines(&cx.repo.worktree_id(), path, &digests)
}

fn share_of(cx: &Context, change: &Change, by_trailer: bool) -> Result<Share> {
    let mut share = Share::default();
    for file in change.reviewable() {
        let recorded: HashSet<String> =
            cx.journal()?.agent_lines(&cx.repo.worktree_id(), &file.path)?;
        for (_, line) in file.added_lines().filter(|(_, line)| is_telling(line)) {
            let is_recorded = || line_digest(line).is_some_and(|digest| recorded.contains(&digest));
            share.all += 1;
            share.agent += usize::from(by_trailer || (!recorded.is_empty() && is_recorded()));
        }
    }
    Ok(share)
}

/// Blank lines and lone brackets are anyone's.
fn is_telling(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

/// Of the letters and digits alone, so that a formatter's spacing, quotes and commas change no author.
fn line_digest(line: &str) -> Option<String> {
    is_telling(line).then(|| digest::short(12, [line.replace(|c: char| !c.is_alphanumeric(), "")]))
}

fn credits_an_agent(message: &str) -> bool {
    let message = message.to_lowercase();
    let mut credits =
        message.lines().filter_map(|line| line.trim().strip_prefix("co-authored-by:"));
    credits.any(|credit| AGENT_ADDRESSES.iter().any(|address| credit.contains(address)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_fires_once_for_a_large_share_of_a_large_change() {
        let step = |agent, all, has_fired| decide(Share { agent, all }, has_fired);
        assert_eq!(step(11, 20, false), Step::Fire);
        assert_eq!(step(11, 20, true), Step::Stay);
        assert_eq!(step(10, 20, false), Step::Stay);
        assert_eq!(step(19, 19, false), Step::Stay);
        assert_eq!(step(9, 20, true), Step::Rearm);
    }

    #[test]
    fn only_a_trailer_with_an_agents_address_credits_one() {
        assert!(credits_an_agent("Pay\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n"));
        assert!(!credits_an_agent("Pay\n\nCo-authored-by: Claude <claude@example.com>\n"));
        assert!(!credits_an_agent("Stop mailing noreply@anthropic.com"));
    }
}
