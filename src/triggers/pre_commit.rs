//! The review of exactly what is being committed.

use std::path::Path;

use anyhow::Result;

use super::commits::{LeftOut, partly};
use crate::clock;
use crate::context::{self, Context};
use crate::finding::{Coverage, Finding, Report, Verdict};
use crate::git::Delta;
use crate::journal::findings::Shown;
use crate::outcome::Exit;
use crate::process;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Linters, Options};
use crate::review::{fixes, ledger, mirror};
use crate::ui::{self, DIM, PLAIN, Page, frame, progress::Slow};

/// Blocks only for a blocking finding. The journal failing does not change the answer.
pub(super) fn review(cx: &Context) -> Result<Exit> {
    if cx.config_or_default().commit.fix {
        format(cx).unwrap_or_else(|error| ui::warn_of("the formatters were not applied", &error));
    }
    let progress = Slow::begin();
    let (diff_range, deltas) = being_committed(cx)?;
    let key = diff_range.key(&deltas);
    let change = Change::of_deltas(&diff_range, deltas)?;
    let left_out = LeftOut::of(cx, &change);
    let (skip, linters) = (context::skipped_by_user(), left_out.the_rest());
    let options = Options { risk: cx.risk(), skip, linters, hurried: true, ..Options::default() };
    let report = engine::review(cx, &change, &options);
    drop(progress);
    let to_show = record(cx, &diff_range, &key, &report, &left_out).unwrap_or_else(|error| {
        ui::warn_of("this review was not recorded", &error);
        report.findings.clone()
    });

    let mut page = Page::default();
    frame::findings(&mut page, "this commit", &to_show);
    let blocked = report.verdict() == Verdict::Block;
    if !blocked && let Ok(Some(line)) = mirror::remark(cx, &change, None) {
        page.styled(DIM, line);
    }
    frame::gaps(&mut page, &report);
    if blocked {
        page.parts(&[(DIM, "jarvis: "), (PLAIN, "commit blocked. The ways out:")]);
        frame::ways_out(&mut page, &report.findings);
    }
    ui::aside(&page);
    Ok(if blocked { Exit::Failed } else { Exit::Passed })
}

/// `[commit] fix`. The review that follows reads the index again.
fn format(cx: &Context) -> Result<()> {
    let staged = Change::of(&DiffRange::staged(&cx.repo)?)?;
    let (mut page, mut skip) = (Page::default(), context::skipped_by_user());
    if let Linters::Except(left_out) = LeftOut::of(cx, &staged).the_rest() {
        skip.extend(left_out);
    }
    fixes::format_staged(cx, &staged, &skip)?.describe(&mut page, "formatted");
    ui::aside(&page);
    Ok(())
}

/// Journals the review, and returns the findings to show: the blocking and the not yet shown.
fn record(
    cx: &Context,
    diff_range: &DiffRange,
    key: &str,
    report: &Report,
    left_out: &LeftOut,
) -> Result<Vec<Finding>> {
    let journal = cx.journal()?;
    journal.atomically(|| {
        ledger::record(journal, "pre-commit", report, &ledger::observation(cx, diff_range, None))?;
        journal.note_activity(clock::now())?;
        // A commit that is made regardless, or with a part left out, still needs a whole review.
        // An incomplete review is not: a second one would meet the same limits.
        if report.verdict() != Verdict::Block {
            let Coverage { skipped_rules, overran, .. } = &report.coverage;
            let is_whole =
                report.errors.is_empty() && skipped_rules.is_empty() && overran.is_empty();
            let ids: Vec<String> = report.findings.iter().map(|it| it.id.clone()).collect();
            journal.mark_reviewed(&if is_whole { key.to_owned() } else { partly(key) }, &ids)?;
        }
        left_out.note(cx, diff_range, key, report)?;
        let mut to_show = Vec::new();
        for finding in &report.findings {
            if finding.blocking
                || journal.finding(&finding.id)?.is_none_or(|it| it.shown != Shown::Finally)
            {
                journal.mark_shown(&finding.id, Shown::Finally)?;
                to_show.push(finding.clone());
            }
        }
        Ok(to_show)
    })
}

fn being_committed(cx: &Context) -> Result<(DiffRange, Vec<Delta>)> {
    let repo = &cx.repo;
    // git compares the index while the journal is opened and the rest is found out.
    let (staged, is_amend, against_head) = std::thread::scope(|scope| {
        let comparing = scope.spawn(|| repo.staged_deltas().ok());
        let (staged, is_amend, _) = (DiffRange::staged(repo), is_amend(), cx.journal());
        (staged, is_amend, comparing.join().ok().flatten())
    });
    let mut diff_range = staged?;
    // An amended commit replaces HEAD, so it is compared with HEAD's parents. Where a shallow
    // clone lacks them, only what the amend adds can be read.
    let replaced = is_amend.then(|| DiffRange::commit(repo, &repo.commit("HEAD")?));
    if let Some(Ok(replaced)) = replaced {
        (diff_range.base, diff_range.merged) = (replaced.base, replaced.merged);
    } else if let Some(deltas) = against_head {
        return Ok((diff_range, deltas));
    }
    let deltas = repo.deltas(&diff_range.before(), &diff_range.after)?;
    Ok((diff_range, deltas))
}

fn is_amend() -> bool {
    let is_git =
        |words: &Vec<String>| words.first().is_some_and(|it| Path::new(it).ends_with("git"));
    process::ancestor_commands().take(8).find(is_git).is_some_and(|words| amends(&words))
}

fn amends(git_command: &[String]) -> bool {
    let mut words = git_command.iter().map(String::as_str).skip_while(|word| *word != "commit");
    let mut amends = false;
    while let Some(word) = words.next() {
        let short = word.strip_prefix('-').filter(|letters| !letters.starts_with('-'));
        let ends_in_valued = short.is_some_and(|it| {
            it.find(['m', 'F', 'C', 'c', 't']).is_some_and(|at| at + 1 == it.len())
        });
        match word {
            "--" => break,
            "--no-amend" => amends = false,
            "--am" | "--ame" | "--amen" | "--amend" => amends = true,
            "--message" | "--file" | "--trailer" | "--author" => drop(words.next()),
            _ if ends_in_valued => drop(words.next()),
            _ => {}
        }
    }
    amends
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amend_is_an_option_and_never_a_message_or_a_path() {
        let check = |line: &str| amends(&shlex::split(line).unwrap());
        assert!(check("git -C shop commit -q --amend --no-edit"));
        assert!(check("git commit -mfirst --amen"));
        assert!(!check("git commit -am --amend"));
        assert!(!check("git commit -m x -- --amend"));
        assert!(!check("git commit --amend --no-amend"));
    }
}
