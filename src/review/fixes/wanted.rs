//! Which fixes a request comes to. No stored edit is trusted: the rules review the files again, and
//! a model's lines have to be found again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::{Outcome, Request};
use crate::config::review::Linter;
use crate::context::Context;
use crate::finding::{Finding, Severity, Source};
use crate::fix::Action;
use crate::git::Oid;
use crate::journal::findings::{FindingState, Stored};
use crate::outcome::{in_one_line, problem};
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::ledger;
use crate::review::linters::selection;

#[derive(Default)]
pub(super) struct Wanted<'a> {
    /// The rules' findings in the work tree.
    pub work: Found,
    /// The rules' findings in what is staged.
    pub index: Found,
    /// In the order to run them, each with its files.
    pub linters: Vec<(&'a str, &'a Linter, BTreeSet<String>)>,
}

#[derive(Default)]
pub(super) struct Found {
    pub findings: Vec<Finding>,
    /// The text that was reviewed, of each file that has a fix.
    pub texts: BTreeMap<String, String>,
}

impl Found {
    fn add(
        &mut self,
        cx: &Context,
        change: &Change,
        keep: impl Fn(&Finding) -> bool,
    ) -> Result<Vec<String>> {
        // Trailing space is too slight to report, and still worth fixing.
        let threshold = Some(Severity::Low);
        let skip = crate::context::skipped_by_user();
        let options = Options { threshold, skip, without_linters: true, ..Options::default() };
        let report = engine::review(cx, change, &options);
        for finding in report.findings.into_iter().filter(keep) {
            if finding.fix.is_some() && !self.texts.contains_key(&finding.path) {
                let text = change.text(&finding.path)?.unwrap_or_default();
                self.texts.insert(finding.path.clone(), text);
            }
            self.findings.push(finding);
        }
        Ok(report.errors)
    }

    /// Adds a model's finding, if the lines that its fix replaces are still there.
    fn add_stored(&mut self, change: &Change, finding: &Finding) -> Result<bool> {
        let text = change.text(&finding.path)?.unwrap_or_default();
        let Some(fix) = finding.fix.as_ref().and_then(|it| it.moved_to(&text)) else {
            return Ok(false);
        };
        self.texts.insert(finding.path.clone(), text);
        self.findings.push(Finding { fix: Some(fix), ..finding.clone() });
        Ok(true)
    }
}

pub(super) fn by_request<'a>(
    cx: &'a Context,
    request: &Request,
    work: &DiffRange,
    staged: &Change,
    outcome: &mut Outcome,
) -> Result<Wanted<'a>> {
    let config = cx.config()?;
    let since = |base: Option<Oid>| Change::of(&DiffRange { base, merged: vec![], ..work.clone() });
    let changed = if request.all { since(None) } else { Change::of(work) }?;
    let mut wanted = Wanted::default();
    outcome.errors.extend(wanted.work.add(cx, &changed, |_| true)?);
    outcome.errors.extend(wanted.index.add(cx, staged, |_| true)?);
    outcome.errors.dedup();

    let fresh = || wanted.work.findings.iter().chain(&wanted.index.findings);
    let named = request.ids.iter().map(|id| named(cx, id, fresh()));
    let named: Vec<Finding> = named.collect::<Result<_>>()?;
    let is_wanted = |finding: &Finding| match &finding.fix {
        Some(fix) if named.is_empty() => fix.automatic,
        Some(_) => named.iter().any(|it| it.id == finding.id),
        None => false,
    };
    // Advice does not stop a commit, so what is to be fixed is often committed by now.
    let mut open = open_here(cx)?;
    open.retain(|it| is_wanted(&it.finding));
    let is_by_rule = |it: &&Stored| it.finding.source == Source::Rule;
    let bases: BTreeSet<_> = open.iter().filter(is_by_rule).map(|it| &it.seen.base).collect();
    for base in bases.into_iter().filter(|base| **base != work.base) {
        let is_open = |finding: &Finding| open.iter().any(|it| it.finding.id == finding.id);
        match since(base.clone()).and_then(|change| wanted.work.add(cx, &change, is_open)) {
            Ok(errors) => outcome.errors.extend(errors),
            Err(error) => outcome.errors.push(in_one_line(&error)),
        }
    }
    wanted.work.findings.retain(is_wanted);
    wanted.index.findings.retain(is_wanted);

    for finding in named.iter().filter(|it| it.source == Source::Model) {
        if !wanted.work.add_stored(&changed, finding)? {
            outcome.leave(&finding.path, "the lines have changed since the model read them");
        } else if staged.file(&finding.path).is_some() {
            wanted.index.add_stored(staged, finding)?;
        }
    }

    let skip = crate::context::skipped_by_user();
    for (id, linter) in with_fix(cx, &skip) {
        let reported = open.iter().map(|it| &it.finding).chain(&named);
        let reported = reported.filter(|it| it.source == Source::Linter && it.rule == id);
        let mut files: BTreeSet<String> = reported.map(|it| it.path.clone()).collect();
        files.retain(|path| linter.covers(path));
        for change in [&changed, staged].into_iter().filter(|_| named.is_empty()) {
            files.extend(files_of(cx, change, id, linter));
        }
        wanted.linters.extend((!files.is_empty()).then_some((id, linter, files)));
    }
    for entry in &config.withheld {
        let Some(id) = entry.name.strip_prefix("linters.") else { continue };
        let is_asked_for = named.is_empty() || named.iter().any(|it| it.rule == id);
        if is_asked_for && entry.content.lines().any(|line| line.starts_with("fix = ")) {
            let cause = "it is not approved (`jarvis trust` approves it)";
            outcome.errors.push(format!("the fix of {id} did not run: {cause}"));
        }
    }
    for finding in named.iter().filter(|it| it.source == Source::Rule) {
        if wanted.work.findings.iter().chain(&wanted.index.findings).any(|it| it.id == finding.id) {
            continue;
        }
        match finding.fix.as_ref().map(|it| &it.action) {
            // `git commit -a` saw the gap in an index of its own, and neither tree shows it now.
            Some(Action::Add { path }) if staged.unstaged(path) => {
                wanted.index.findings.push(finding.clone());
            }
            _ => outcome.remarks.push(format!("{} is not in these files any more", finding.id)),
        }
    }
    Ok(wanted)
}

pub(super) fn formatters<'a>(cx: &'a Context, staged: &Change, skip: &[String]) -> Wanted<'a> {
    let formatters = with_fix(cx, skip).into_iter().filter(|(_, it)| it.may_be_formatter());
    let with_files = formatters.map(|(id, linter)| (id, linter, files_of(cx, staged, id, linter)));
    let linters = with_files.filter(|(_, _, files)| !files.is_empty()).collect();
    Wanted { linters, ..Wanted::default() }
}

/// Formatters come last, since the others' fixes leave work for them.
fn with_fix<'a>(cx: &'a Context, skip: &[String]) -> Vec<(&'a str, &'a Linter)> {
    let linters = cx.config_or_default().linters.iter();
    let linters = linters.filter(|(id, linter)| linter.fix.is_some() && !skip.contains(id));
    let mut linters: Vec<_> = linters.map(|(id, linter)| (id.as_str(), linter)).collect();
    linters.sort_by_key(|(_, it)| (it.is_known_formatter(), it.may_be_formatter()));
    linters
}

fn files_of(cx: &Context, change: &Change, id: &str, linter: &Linter) -> BTreeSet<String> {
    let config = cx.config_or_default();
    let is_fixable = |path: &&str| {
        change.file(path).is_some_and(|it| it.new.is_some() && it.skipped.is_none())
            && !config.review.turns_off(id, path)
    };
    let files = selection::triggers(config, change, linter).into_iter().filter(is_fixable);
    files.map(str::to_owned).collect()
}

/// The finding that a person means, which has to have a fix.
fn named<'a>(cx: &Context, id: &str, fresh: impl Iterator<Item = &'a Finding>) -> Result<Finding> {
    let mut fresh = fresh.filter(|it| it.id == id.trim().to_lowercase());
    let finding = fresh.next().cloned().map_or_else(|| ledger::find(cx.journal()?, id), Ok)?;
    if super::has_fix(cx, &finding) {
        return Ok(finding);
    }
    Err(problem(
        format!("{} ({} at {}) has no fix", finding.id, finding.rule, finding.place()),
        format!("edit the file, or run `jarvis dismiss {}` if the finding is wrong", finding.id),
    ))
}

/// The open findings of this work tree and of its branch.
fn open_here(cx: &Context) -> Result<Vec<Stored>> {
    let Some(journal) = cx.existing_journal() else { return Ok(Vec::new()) };
    let mut open = journal.findings(FindingState::Open)?;
    open.retain(|it| {
        it.finding.fix.as_ref().is_some_and(|fix| !matches!(fix.action, Action::Add { .. }))
            && (it.seen.commit.is_some() || it.seen.worktree == cx.repo.worktree_id())
    });
    ledger::name_branches(cx, &mut open)?;
    open.retain(|it| it.finding.branch.is_none());
    Ok(open)
}
