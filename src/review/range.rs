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
