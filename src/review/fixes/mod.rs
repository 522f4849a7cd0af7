//! `jarvis fix` and `[commit] fix`.
//!
//! What is to be done is `wanted`. It is done in memory, to a `draft` of each file that keeps the
//! staged version apart from the one on disk. Only `record` writes, and notes first how to undo it.

mod draft;
mod record;
mod wanted;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde::Serialize;

use self::draft::{Drafts, Side};
use self::wanted::Wanted;
use super::change::Change;
use super::diff_range::DiffRange;
use super::linters::{Contents, Fixer, Rewritten};
use crate::config::review::Linter;
use crate::context::Context;
use crate::files::Lock;
use crate::finding::{Finding, Source};
use crate::lang::Model;
use crate::outcome::in_one_line;
use crate::secrets::redact;
use crate::ui::{BAD, DIM, PLAIN, Page, WARN};

pub struct Request {
    /// Findings, by the start of their ids. With none, every fix that is certain.
    pub ids: Vec<String>,
    /// Whether every file counts as changed.
    pub all: bool,
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct Outcome {
    #[serde(rename = "fix")]
    pub fixed: Vec<Fixed>,
    pub left_alone: Vec<LeftAlone>,
    /// The commands that could not run, each with its cause.
    pub errors: Vec<String>,
    pub remarks: Vec<String>,
    /// Set in a dry run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Set in a dry run: the bytes of each file on disk, before and after. They are not redacted.
    #[serde(skip)]
    pub rewritten: BTreeMap<String, [Vec<u8>; 2]>,
}

#[derive(Debug, Serialize)]
pub struct Fixed {
    pub path: String,
    /// The rules and linters whose fixes changed it.
    pub by: BTreeSet<String>,
    pub work_tree: bool,
    pub index: bool,
}

#[derive(Debug, Serialize)]
pub struct LeftAlone {
    pub path: String,
    pub reason: String,
}

impl Outcome {
    /// A line for each file, and for whatever went wrong.
    pub fn describe(&self, page: &mut Page, verb: &str) {
        for Fixed { path, by, index, .. } in &self.fixed {
            let by = by.iter().map(String::as_str).collect::<Vec<_>>().join(", ");
            let staged = if *index { " · staged" } else { "" };
            page.parts(&[(PLAIN, &format!("{verb} {path}")), (DIM, &format!(" · {by}{staged}"))]);
        }
        for LeftAlone { path, reason } in &self.left_alone {
            page.parts(&[(WARN, "left alone: "), (PLAIN, &format!("{path}: {reason}"))]);
        }
        self.remarks.iter().for_each(|remark| page.line(remark));
        for error in &self.errors {
            page.parts(&[(BAD, "error: "), (PLAIN, error)]);
        }
    }

    fn leave(&mut self, path: &str, reason: impl Into<String>) {
        if self.left_alone.iter().all(|it| it.path != path) {
            self.left_alone.push(LeftAlone { path: path.to_owned(), reason: reason.into() });
        }
    }
}

const EDITED: &str = "it was edited meanwhile";

pub fn fix(cx: &Context, request: &Request) -> Result<Outcome> {
    let _lock = lock(cx)?;
    let work = DiffRange::work(&cx.repo, &cx.repo.status()?)?;
    let staged = Change::of(&DiffRange::staged(&cx.repo)?)?;
    let mut outcome = Outcome::default();
    let wanted = wanted::by_request(cx, request, &work, &staged, &mut outcome)?;
    carry_out(cx, &work, &staged, &wanted, request.dry_run, outcome)
}

/// Whether the finding brings a fix, or its linter has a command for that.
pub fn has_fix(cx: &Context, finding: &Finding) -> bool {
    let linter = cx.config_or_default().linters.get(&finding.rule);
    finding.fix.is_some()
        || (finding.source == Source::Linter && linter.is_some_and(|it| it.fix.is_some()))
}

/// Whether a model wrote one of these fixes, which a person should then see before it is applied.
pub fn is_by_model(cx: &Context, ids: &[String]) -> bool {
    let find = |id: &String| super::ledger::find(cx.existing_journal()?, id).ok();
    ids.iter().filter_map(find).any(|it| it.source == Source::Model)
}

/// Runs the formatters on what is being committed, but for those that `skip` names.
pub fn format_staged(cx: &Context, staged: &Change, skip: &[String]) -> Result<Outcome> {
    let wanted = wanted::formatters(cx, staged, skip);
    if wanted.linters.is_empty() {
        return Ok(Outcome::default());
    }
    let _lock = lock(cx)?;
    carry_out(cx, &staged.diff_range, staged, &wanted, false, Outcome::default())
}

pub fn undo(cx: &Context) -> Result<Outcome> {
    let _lock = lock(cx)?;
    record::undo(cx)
}

fn lock(cx: &Context) -> Result<Lock> {
    match crate::ui::wait_for_lock(&cx.lock_file("fix"), "another fix")? {
        Some(lock) => Ok(lock),
        None => bail!("interrupted; nothing was changed"),
    }
}

fn carry_out(
    cx: &Context,
    surroundings: &DiffRange,
    staged: &Change,
    wanted: &Wanted<'_>,
    dry_run: bool,
    mut outcome: Outcome,
) -> Result<Outcome> {
    let mut drafts = Drafts::read(&cx.repo, staged, wanted, &mut outcome)?;
    // The rules come first, since their edits are for the text that they reviewed.
    drafts.apply_rules(wanted, &mut outcome);
    let mut fixer = Fixer::new(cx, surroundings);
    for (id, linter, files) in &wanted.linters {
        if let Err(error) = run_linter(&mut fixer, id, linter, files, &mut drafts, &mut outcome) {
            outcome.errors.push(format!("the fix of {id} did not run: {}", in_one_line(&error)));
        }
        if crate::process::interrupted() {
            bail!("interrupted; nothing was changed");
        }
    }
    drop(fixer);
    if dry_run {
        outcome.diff = Some(redact(&drafts.diff()?).into_owned());
        outcome.fixed = drafts.summary();
        outcome.rewritten = drafts.into_rewritten();
    } else {
        record::apply(cx, drafts.into_steps(&cx.repo)?, &mut outcome)?;
    }
    Ok(outcome)
}

/// Runs one `fix` on the files as they are on disk, and on the staged version of those that differ.
fn run_linter(
    fixer: &mut Fixer<'_>,
    id: &str,
    linter: &Linter,
    files: &BTreeSet<String>,
    drafts: &mut Drafts,
    outcome: &mut Outcome,
) -> Result<()> {
    let mut rewrite = |given: &Contents| -> Result<Contents> {
        if given.is_empty() {
            return Ok(Contents::new());
        }
        let Rewritten { mut contents, failure, exit } = fixer.run(id, linter, given)?;
        contents.retain(|path, new| {
            *new != given[path] && (failure.is_none() || !is_damaged(path, &given[path], new))
        });
        // Some formatters fail because they changed a file, and linters with 1 for what is left.
        if let Some(said) = failure.filter(|_| contents.is_empty()) {
            let (list, what) = if linter.is_known_formatter() || exit != 1 {
                (&mut outcome.errors, "failed")
            } else {
                (&mut outcome.remarks, "changed nothing")
            };
            let line = redact(&format!("the fix of {id} {what}: {said}")).into_owned();
            if !list.contains(&line) {
                list.push(line);
            }
        }
        Ok(contents)
    };
    let (work, index) = (drafts.contents(Side::Work, files), drafts.contents(Side::Index, files));
    let (mut new_work, new_index) = (rewrite(&work)?, rewrite(&index)?);
    // Unstaged work may be half written and beyond the formatter. It must not undo the staged part.
    for (path, new) in new_index.iter().filter(|_| linter.may_be_formatter()) {
        if let Some(own) = work.get(path).filter(|_| !new_work.contains_key(path)) {
            let merged = crate::git::merge_texts(&index[path], new, own)?;
            new_work.extend(merged.filter(|it| it != own).map(|it| (path.clone(), it)));
        }
    }
    drafts.replace(Side::Work, new_work, id);
    drafts.replace(Side::Index, new_index, id);
    Ok(())
}

/// Whether a file has been emptied, or parsed before and does not now.
fn is_damaged(path: &str, before: &[u8], after: &[u8]) -> bool {
    let has_errors = |bytes| {
        let text = crate::text::decode(bytes)?;
        Some(Model::whole(path, &text)?.has_errors())
    };
    (after.is_empty() && !before.is_empty())
        || (has_errors(after) == Some(true) && has_errors(before) == Some(false))
}
