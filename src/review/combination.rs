//! What a clean merge or rebase broke: findings that the result has and no side had alone.
//!
//! One side calls `old()` and the other renames it. Each side is therefore reviewed as a change to
//! the other, since a rule may notice the new call or the lost definition.

use std::collections::HashSet;

use anyhow::Result;

use super::change::Change;
use super::diff_range::DiffRange;
use super::engine::{self, Options};
use crate::config::review::Level;
use crate::context::Context;
use crate::finding::{Finding, Place, Report};
use crate::git::Oid;

/// For each side, what is new in `result` when that side is taken as the base, with the extent
/// that shows it. `sides` are a merge's parents, or a rebase's new base and old tip.
pub fn review(cx: &Context, sides: &[Oid], result: &Oid) -> Result<Vec<(DiffRange, Report)>> {
    let repo = &cx.repo;
    // It reads the history of the base, which differs between the reviews that are compared.
    let mut config = cx.config_or_default().clone();
    config.review.rules.insert("companion".to_owned(), Level::Off);
    let (risk, cx) = (cx.risk(), cx.under(config));
    let (mut reviews, mut places) = (Vec::new(), Vec::<Place>::new());
    for (at, base) in sides.iter().enumerate() {
        let mut apart = Vec::new();
        for other in sides.iter().filter(|other| *other != base) {
            let fork = repo.merge_base(base, other)?;
            // A side that holds the other has been combined with it before.
            if fork.as_ref().is_none_or(|fork| fork != base && fork != other) {
                apart.push(DiffRange::between(repo, fork, other.clone()));
            }
        }
        if apart.len() + 1 < sides.len() {
            continue;
        }
        // A linter reads the result, which is the same from every side.
        let options = Options { risk: risk.clone(), without_linters: at > 0, ..Options::default() };
        let run = |diff_range: &DiffRange| {
            Ok::<_, anyhow::Error>(engine::review(&cx, &Change::of(diff_range)?, &options))
        };
        let diff_range = DiffRange::between(repo, Some(base.clone()), result.clone());
        let mut report = run(&diff_range)?;
        for alone in &apart {
            if !report.findings.is_empty() {
                subtract(&mut report, run(alone)?);
            }
        }
        report.findings.retain(|finding| !is_at(finding, &places));
        places.extend(report.findings.iter().map(Finding::place));
        reviews.push((diff_range, report));
    }
    Ok(reviews)
}

fn subtract(report: &mut Report, before: Report) {
    let old: HashSet<&str> = before.findings.iter().map(|it| it.id.as_str()).collect();
    report.findings.retain(|finding| !old.contains(finding.id.as_str()));
    // Without the whole earlier review, an old finding would be taken for a new one.
    if !before.errors.is_empty() {
        report.findings.clear();
        report.errors.extend(before.errors);
    }
}

/// Whether another side has already led to this line, through another rule.
fn is_at(finding: &Finding, places: &[Place]) -> bool {
    !finding.blocking && finding.line.is_some() && places.contains(&finding.place())
}
