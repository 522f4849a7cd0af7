//! Reviewing several commits: as one change, and one by one for secrets that were removed again.

use anyhow::Result;

use super::change::Change;
use super::diff_range::DiffRange;
use super::engine::{self, Options};
use crate::context::Context;
use crate::finding::{Coverage, Finding, Report, SkipKind};
use crate::git::{Oid, Repo};
use crate::outcome::problem;

/// What `tip` has that `base` lacks, from where the two parted. With no `base`, all of history.
pub fn diff_range(repo: &Repo, base: Option<&Oid>, tip: &Oid) -> Result<DiffRange> {
    let fork = base.map(|base| repo.merge_base(base, tip)).transpose()?.flatten();
    if fork.is_none() && repo.is_shallow() {
        return Err(problem(
            "this clone is shallow, and lacks the commit where the change starts",
            crate::git::UNSHALLOW,
        ));
    }
    Ok(DiffRange::between(repo, fork, tip.clone()))
}

/// Gives findings in the merge result `merged` the lines that they have in `tip`, where a person
/// will look for them.
pub fn place_in(repo: &Repo, tip: &Oid, merged: &Oid, findings: &mut [Finding]) -> Result<()> {
    if findings.is_empty() {
        return Ok(());
    }
    for path in repo.paths_between(tip, merged)? {
        let here = |it: &Finding| it.path == path || it.related.iter().any(|it| it.path == path);
        if !findings.iter().any(here) {
            continue;
        }
        let text = |side: &Oid| repo.file_text(side.as_str(), &path);
        let (Some(from), Some(to)) = (text(merged)?, text(tip)?) else { continue };
        let hunks = crate::git::hunks(&from, &to)?;
        let moved = |line: usize| match hunks.iter().rfind(|it| it.removed.start <= line) {
            Some(hunk) if line < hunk.removed.end => hunk.added.start,
            Some(hunk) => line - hunk.removed.end + hunk.added.end,
            None => line,
        };
        for finding in &mut *findings {
            let related = finding.related.iter_mut().map(|it| (&it.path, &mut it.line));
            for (file, line) in related.chain([(&finding.path, &mut finding.line)]) {
                *line = line.map(|it| if *file == path { moved(it) } else { it });
            }
        }
    }
    Ok(())
}

/// Adds the secrets that some commit of the range holds and its end result does not.
pub fn add_passing_secrets(
    cx: &Context,
    range: &DiffRange,
    tip: &Oid,
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let commits = cx.repo.commits_between(&range.base, [tip])?;
    if commits.len() < 2 {
        return Ok(());
    }
    add_secrets_of(cx, &commits, options, report)
}

/// Adds the secrets that each of these commits introduced, unless the report has them.
pub fn add_secrets_of(
    cx: &Context,
    commits: &[Oid],
    options: &Options,
    report: &mut Report,
) -> Result<()> {
    let options = Options { only: Some(vec!["secret".to_owned()]), ..options.clone() };
    for commit in commits {
        let change = Change::of(&DiffRange::commit(&cx.repo, &cx.repo.commit(commit.as_str())?)?)?;
        let alone = engine::review(cx, &change, &options);
        let in_history = |it: Finding| {
            let message = format!(
                "{} It is no longer here, but commit {} holds it.",
                it.message,
                commit.short()
            );
            Finding { message, ..it }
        };
        let findings = alone.findings.into_iter().map(in_history).collect();
        let mut skipped = alone.coverage.skipped;
        skipped
            .retain(|it| it.kind == SkipKind::Incomplete && !report.coverage.skipped.contains(it));
        let coverage = Coverage { skipped, ..Coverage::default() };
        report.absorb(Report { findings, coverage, errors: alone.errors, ..Report::default() });
    }
    Ok(())
}
