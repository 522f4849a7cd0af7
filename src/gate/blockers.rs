//! The blocking findings that a push would publish or a merge would land.
//!
//! Every route asks here. The commits that the other side lacks are reviewed as one change, so a
//! finding that a later commit fixed is none, except for a secret that would be published.

mod refusal;

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

pub use self::refusal::{render, ways_out};
use super::{policy, prior_history};
use crate::config::Config;
use crate::config::review::Level;
use crate::context::{self, Context};
use crate::finding::Report;
use crate::git::{Commit, Oid, Side};
use crate::journal::findings::{FindingState, Stored};
use crate::paths;
use crate::review::change::Change;
use crate::review::clearance::Clearances;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{ledger, range, rules};
use crate::ui;

/// Commits on their way to a branch or a remote.
struct Arrival<'a> {
    tips: &'a [Oid],
    /// What the other side has already.
    known: Vec<Oid>,
    /// The tree that it would have afterwards.
    tree: &'a Oid,
    route: Route<'a>,
}

#[derive(Clone, Copy)]
enum Route<'a> {
    Push,
    Merge { onto: &'a Oid, is_pull: bool },
}

/// What stands against pushing `commit` to a remote that has `known`.
pub(super) fn of_push(
    cx: &Context,
    config: &Config,
    commit: &Commit,
    known: &[Oid],
) -> Result<Report> {
    let tips = std::slice::from_ref(&commit.id);
    let arrival = Arrival { tips, known: known.to_vec(), tree: &commit.tree, route: Route::Push };
    judge(cx, config, arrival)
}

/// What stands against pushing a tag that names a tree, all of which counts as new.
pub(super) fn of_tree(cx: &Context, tree: &Oid) -> Result<Report> {
    let judge = Judge::new(cx, cx.config_or_default());
    let diff_range = DiffRange::between(&cx.repo, None, tree.clone());
    let report = judge.review(&diff_range)?;
    judge.record("push", &diff_range, None, &report);
    Ok(report)
}

/// A merge whose result is known.
pub(super) struct Landing<'a> {
    pub branch: &'a str,
    /// The branch's tip.
    pub onto: &'a Oid,
    pub incoming: &'a [Oid],
    pub tree: &'a Oid,
    /// Whether the result's policy applies, and not the target's.
    pub accepts_policy: bool,
}

pub(super) fn of_merge(cx: &Context, landing: &Landing<'_>) -> Result<Report> {
    let &Landing { branch, onto, incoming: tips, tree, accepts_policy } = landing;
    let config = policy::review_config(cx, if accepts_policy { tree } else { onto });
    if config.fault.is_none()
        && let Err(error) = policy::config_at(cx, tree)
    {
        ui::warn_of("this merge brings a config that has an error", &error);
    }
    let mut known = vec![onto.clone()];
    known.extend(cx.repo.upstream_tip(branch)?);
    // Bringing a topic branch up to date lands nothing that the team does not have.
    if !policy::is_watched(&config, branch) {
        known.extend(cx.repo.remote_default_branch()?.map(|it| it.tip));
    }
    let route = Route::Merge { onto, is_pull: cx.repo.is_pulling(tips) };
    judge(cx, &config, Arrival { tips, known, tree, route })
}

fn judge(cx: &Context, config: &Config, arrival: Arrival<'_>) -> Result<Report> {
    let Arrival { tips, mut known, tree, route } = arrival;
    let repo = &cx.repo;
    known.extend(prior_history::tips(cx)?);
    let new = repo.lacking(&known, tips)?;
    let Some(newest) = new.commits.last() else { return Ok(Report::default()) };
    let (trigger, onto) = match route {
        Route::Push => ("push", None),
        Route::Merge { onto, .. } => ("merge", Some(onto.clone())),
    };
    // A dismissal counts in the change that brings it, whoever's policy applies.
    let with_dismissals = config.clone().with_dismissals_of(repo, tree);
    for (id, it) in &with_dismissals.dismissed {
        if config.dismissed.get(id) != Some(it) {
            ui::note(&format!("this {trigger} dismisses {id}: {it}"));
        }
    }
    let judge = Judge { attributes_from: onto.clone(), ..Judge::new(cx, &with_dismissals) };
    let mut bases = repo.independent(onto.into_iter().chain(new.boundary).collect())?.into_iter();
    let diff_range = DiffRange {
        merged: bases.clone().skip(1).collect(),
        ..DiffRange::between(repo, bases.next(), tree.clone())
    };
    let commits = new.commits.iter().map(|id| repo.commit(id.as_str()));
    let commits = commits.collect::<Result<Vec<Commit>>>()?;
    let uncleared = judge.uncleared(&commits)?;
    // Changes that work apart can break together, so only one line of them adds up.
    let is_one_line = diff_range.merged.is_empty()
        && commits.iter().all(|commit| commit.parents.len() < 2)
        && commits.last().is_some_and(|last| last.tree == *tree);
    if is_one_line && uncleared.is_empty() && !judge.redeclares(&diff_range)? {
        return Ok(Report::default());
    }
    let mut report = if let Route::Merge { is_pull: true, .. } = route {
        judge.review_pull(&diff_range, &known, tips)?
    } else {
        let mut report = judge.review(&diff_range)?;
        report.absorb(judge.broken_together(&commits, tree)?);
        report
    };
    if matches!(route, Route::Push) && commits.len() > 1 {
        range::add_secrets_of(&judge.blocking, &uncleared, &judge.options, &mut report)?;
    }
    judge.record(trigger, &diff_range, Some(newest), &report);
    Ok(report)
}

struct Judge {
    /// Under the whole config, which is what stored reviews were made under.
    whole: Context,
    /// Under the part of it that can block.
    blocking: Context,
    options: Options,
    /// The target of a merge, whose `.gitattributes` say which files are generated.
    attributes_from: Option<Oid>,
}

impl Judge {
    fn new(cx: &Context, config: &Config) -> Self {
        Self {
            whole: cx.under(config.clone()),
            blocking: cx.under(only_blocking(config)),
            options: Options { skip: context::skipped_by_user(), ..Options::default() },
            attributes_from: None,
        }
    }

    /// Without a journal nothing is stored, and everything is reviewed.
    fn clearances(&self) -> Option<Clearances<'_>> {
        Clearances::of(&self.whole).ok()
    }

    /// Whether a merge changes attributes. Stored reviews went by the new ones, and do not count.
    fn redeclares(&self, diff_range: &DiffRange) -> Result<bool> {
        let (Some(target), Side::Tree(tree)) = (&self.attributes_from, &diff_range.after) else {
            return Ok(false);
        };
        let changed = diff_range.repo.paths_between(target, tree)?;
        Ok(changed.iter().any(|it| paths::name(it) == ".gitattributes"))
    }

    /// The commits that no stored review vouches for.
    fn uncleared(&self, commits: &[Commit]) -> Result<Vec<Oid>> {
        let (repo, clearances) = (&self.whole.repo, self.clearances());
        let mut uncleared = Vec::new();
        for commit in commits {
            let diff_range = DiffRange::commit(repo, commit)?;
            let deltas = repo.deltas(&diff_range.before(), &diff_range.after)?;
            if !clearances.as_ref().is_some_and(|it| it.has(&diff_range, &deltas).unwrap_or(false))
            {
                uncleared.push(commit.id.clone());
            }
        }
        Ok(uncleared)
    }

    fn review(&self, diff_range: &DiffRange) -> Result<Report> {
        let deltas = diff_range.repo.deltas(&diff_range.before(), &diff_range.after)?;
        let (key, clearances) = (diff_range.key(&deltas), self.clearances());
        if !self.redeclares(diff_range)?
            && clearances.as_ref().is_some_and(|it| it.has(diff_range, &deltas).unwrap_or(false))
        {
            return Ok(Report::default());
        }
        let mut change = Change::of_deltas(diff_range, deltas)?;
        if let Some(target) = &self.attributes_from {
            change = change.by_attributes_of(target)?;
        }
        let mut report = engine::review(&self.blocking, &change, &self.options);
        report.findings.retain(|finding| finding.blocking);
        // A clearance that is not stored only costs another review.
        let _ = clearances.map(|it| it.note(diff_range, &key, &report));
        Ok(report)
    }

    /// The open blockers that a rebase or merge among `commits` caused, if `tree` still has them.
    ///
    /// Such a finding may show only from the other side, which is no base of the change.
    fn broken_together(&self, commits: &[Commit], tree: &Oid) -> Result<Report> {
        let (repo, mut report) = (&self.whole.repo, Report::default());
        let Some(journal) = self.whole.existing_journal() else { return Ok(report) };
        let mut sides: BTreeMap<Oid, HashSet<String>> = BTreeMap::new();
        for Stored { finding, seen, .. } in journal.findings(FindingState::Open)? {
            let commit = commits.iter().find(|it| Some(&it.id) == seen.commit.as_ref());
            if let (true, Some(commit), Some(side)) = (finding.blocking, commit, seen.base) {
                let was_merged = commit.parents.len() > 1 && commit.parents.contains(&side);
                let was_rebased = repo.is_ancestor(&side, &commit.id).is_ok_and(|it| !it);
                if was_merged || was_rebased {
                    sides.entry(side).or_default().insert(finding.id);
                }
            }
        }
        for (side, ids) in sides {
            let mut seen = self.review(&DiffRange::between(repo, Some(side), tree.clone()))?;
            seen.findings.retain(|finding| ids.contains(&finding.id));
            report.absorb(Report {
                findings: seen.findings,
                errors: seen.errors,
                ..Report::default()
            });
        }
        Ok(report)
    }

    /// A pull answers only for what commits made in this clone brought.
    fn review_pull(&self, diff_range: &DiffRange, known: &[Oid], tips: &[Oid]) -> Result<Report> {
        let repo = &diff_range.repo;
        let branches = repo.branches()?.into_iter().map(|it| format!("refs/heads/{}", it.name));
        let provenance =
            repo.provenance(&branches.chain(["HEAD".to_owned()]).collect::<Vec<_>>())?;
        let mut own = HashSet::new();
        for (commit, _) in repo.commits_made_here(known, tips, &provenance)? {
            let alone = self.review(&DiffRange::commit(repo, &repo.commit(commit.as_str())?)?)?;
            own.extend(alone.findings.into_iter().map(|finding| finding.id));
        }
        if own.is_empty() {
            return Ok(Report::default());
        }
        let mut report = self.review(diff_range)?;
        report.findings.retain(|finding| own.contains(&finding.id));
        Ok(report)
    }

    /// Journals what is not a plain pass, and lets `jarvis dismiss` know the findings.
    fn record(&self, trigger: &str, diff_range: &DiffRange, commit: Option<&Oid>, report: &Report) {
        if report.findings.is_empty() && report.is_complete() {
            return;
        }
        let cx = &self.whole;
        let recorded = cx.journal().and_then(|journal| {
            journal.atomically(|| {
                ledger::log(journal, trigger, report, commit)?;
                // One that is known stays tied to the commit that brought it.
                let mut unknown = Vec::new();
                for finding in &report.findings {
                    unknown
                        .extend(journal.finding(&finding.id)?.is_none().then(|| finding.clone()));
                }
                journal.save_findings(&unknown, &ledger::observation(cx, diff_range, commit))?;
                ledger::mark_shown(journal, &report.findings)
            })
        });
        recorded.unwrap_or_else(|error| ui::warn_of("this review was not recorded", &error));
    }
}

/// The config with every rule and linter off that cannot block. Advice was given at the commit.
fn only_blocking(config: &Config) -> Config {
    let built_in = rules::all().map(|rule| (rule.id, rule.blocks));
    let own = config.rules.iter().map(|rule| (rule.id.as_str(), rule.block));
    let linters = config.linters.iter().map(|(name, linter)| (name.as_str(), linter.block));
    let all: Vec<(&str, bool)> = built_in.chain(own).chain(linters).collect();
    let mut narrowed = config.clone();
    for (id, _) in &all {
        // Several of the user's rules may share an id.
        let blocks = all.iter().any(|(other, blocks)| other == id && *blocks);
        if !config.review.rules.get(*id).map_or(blocks, |level| *level == Level::Block) {
            narrowed.review.rules.insert((*id).to_owned(), Level::Off);
        }
    }
    narrowed
}
