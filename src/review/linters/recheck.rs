//! Whether a linter still reports the findings that it once did.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::Result;

use super::cache::Key;
use super::comparison::{Parent, without_numbers};
use super::failure::FAILED;
use super::output::{Diagnostic, Output};
use super::result::Ran;
use super::selection::{self, is_file, is_linted};
use super::{Job, News, Session, tools};
use crate::config::review::{Linter, When};
use crate::context::Context;
use crate::finding::{CANNOT_RUN, Finding};
use crate::git::{Delta, Oid};
use crate::journal::findings::Observation;
use crate::paths;
use crate::review::diff_range::DiffRange;
use crate::review::source_lines::{self, is_allowed};
use crate::words::has_word;

/// Files that configure a tool or list its dependencies, besides those that start with a dot.
const SETTINGS: [&str; 9] = ["toml", "json", "jsonc", "yaml", "yml", "ini", "cfg", "lock", "mod"];

/// The findings that are not proved to be gone.
#[derive(Default)]
pub struct Rechecked {
    /// Still reported, each at its present place, or their linter could not be asked.
    pub standing: Vec<Finding>,
    /// Their linter has no say here, so only the lines that they quote can tell.
    pub unproven: Vec<Finding>,
}

/// Judges one change's linter findings by the new side of `now`.
///
/// A linter runs again only if a file that it rests on has changed. One that cannot run clears nothing.
pub fn still_reported(
    cx: &Context,
    findings: &[&Finding],
    seen: &Observation,
    now: &DiffRange,
) -> Result<Rechecked> {
    let mut result = Rechecked::default();
    if findings.is_empty() {
        return Ok(result);
    }
    let existing = |commit: Option<&Oid>| -> Result<Option<Oid>> {
        Ok(commit.map(|it| now.repo.resolve(it.as_str())).transpose()?.flatten())
    };
    let diff_range =
        DiffRange { base: existing(seen.base.as_ref())?, merged: Vec::new(), ..now.clone() };
    let session = Session::new(cx, &diff_range);
    // With nothing left of the change, nothing is new.
    if session.parents.first().map(Parent::deltas).transpose()?.is_some_and(<[Delta]>::is_empty)
        && now.snapshot.as_ref().is_none_or(|it| it.left_out.is_empty())
    {
        return Ok(result);
    }
    let origin = existing(seen.commit.as_ref())?.unwrap_or_else(|| diff_range.before());
    let (entries, mut renames) = (session.now.tree.entries()?, HashMap::new());
    if findings.iter().any(|it| !is_file(entries, &it.path)) {
        let deltas = diff_range.repo.deltas(&origin, &diff_range.after)?.into_iter();
        renames.extend(deltas.filter_map(|it| Some((it.old?.path, it.new?.path))));
    }
    let mut by_linter: BTreeMap<&str, Vec<Finding>> = BTreeMap::new();
    for &finding in findings {
        let path = renames.get(&finding.path).unwrap_or(&finding.path).clone();
        if now.snapshot.as_ref().is_some_and(|it| it.leaves_out(&path)) {
            result.standing.push(finding.clone());
        } else if is_failure(finding) || is_file(entries, &path) {
            by_linter.entry(&finding.rule).or_default().push(Finding { path, ..finding.clone() });
        }
    }
    let is_slow =
        |id: &str| cx.config_or_default().linters.get(id).is_some_and(Linter::is_background);
    let (slow, quick): (Vec<_>, Vec<_>) = by_linter.into_iter().partition(|(id, _)| is_slow(id));
    for (id, findings) in quick {
        session.recheck(id, findings, &mut result)?;
    }
    drop(session);
    // No hook waits for a background linter: its findings stand until a worker has asked it.
    let (when, only_recalls) = (When::Background, tools::in_hook());
    let session = Session { when, only_recalls, ..Session::new(cx, &diff_range) };
    for (id, findings) in slow {
        session.recheck(id, findings, &mut result)?;
    }
    Ok(result)
}

/// Whether it is about the linter's run as a whole, and no diagnostic.
fn is_failure(finding: &Finding) -> bool {
    finding.line.is_none() && [FAILED, CANNOT_RUN].iter().any(|it| finding.message.starts_with(it))
}

impl Session<'_> {
    fn recheck(&self, id: &str, mut findings: Vec<Finding>, result: &mut Rechecked) -> Result<()> {
        let config = self.cx.config_or_default();
        findings.retain(|it| !config.review.turns_off(id, &it.path));
        if findings.is_empty() {
            return Ok(());
        }
        let Some(linter) = config.linters.get(id) else {
            if config.is_withheld(&format!("linters.{id}")) || self.cx.config().is_err() {
                result.standing.extend(findings);
            } else {
                result.unproven.extend(findings.into_iter().filter(|it| !is_failure(it)));
            }
            return Ok(());
        };
        let job = Job { id, linter, files: self.files_to_recheck(linter, &findings)? };
        let Ok(output) = self.run_if_changed(&job, &findings) else {
            result.standing.extend(findings);
            return Ok(());
        };
        // A linter that fails with nothing to read may have stopped before it came to them.
        let stopped_early = output.failed && output.diagnostics.is_empty();
        if !stopped_early && let Some(written) = self.without_base(&findings, &output)? {
            result.standing.extend(self.paired(findings, &written)?);
            return Ok(());
        }
        let News { diagnostics, failure, .. } = self.news(&job, output)?;
        let (failures, placed): (Vec<_>, Vec<_>) = findings.into_iter().partition(is_failure);
        result.standing.extend(failures.into_iter().filter(|finding| {
            finding.message.starts_with(FAILED)
                && failure.as_ref().is_some_and(|it| it.is_quoted_in(&finding.message))
        }));
        match (stopped_early, failure) {
            (true, Some(_)) => result.standing.extend(placed),
            // It fails on the base too, so it may never pass again.
            (true, None) => result.unproven.extend(placed),
            (false, _) => result.standing.extend(self.paired(placed, &diagnostics)?),
        }
        Ok(())
    }

    /// The diagnostics on lines written since the base, unless another could be one of `findings`.
    fn without_base(
        &self,
        findings: &[Finding],
        output: &Output,
    ) -> Result<Option<Vec<Diagnostic>>> {
        let parent = self.parents.first().filter(|_| !findings.iter().any(is_failure));
        let Some(parent) = parent else { return Ok(None) };
        let comparison = parent.compare(&self.now.tree)?;
        let said: BTreeSet<_> =
            findings.iter().map(|it| (&it.path, without_numbers(&it.message))).collect();
        let mut written = Vec::new();
        for diagnostic in &output.diagnostics {
            let Diagnostic { place, message, .. } = diagnostic;
            if place.line.is_some() && comparison.wrote(place)? {
                written.push(diagnostic.clone());
            } else if said.contains(&(&place.path, without_numbers(message))) {
                return Ok(None);
            }
        }
        Ok(Some(written))
    }

    /// The findings' own files, or what a review would pass if a finding came by way of others.
    fn files_to_recheck(&self, linter: &Linter, findings: &[Finding]) -> Result<Vec<String>> {
        let config = self.cx.config_or_default();
        let mut paths: BTreeSet<&str> = findings.iter().map(|it| it.path.as_str()).collect();
        if findings.iter().any(|it| is_failure(it) || !linter.covers(&it.path)) {
            match self.parents.first() {
                Some(parent) => paths.extend(parent.deltas()?.iter().map(Delta::path)),
                None => paths.extend(self.now.tree.entries()?.iter().map(|it| it.path.as_str())),
            }
        }
        let paths: Vec<&str> =
            paths.into_iter().filter(|it| is_linted(config, linter, it)).collect();
        selection::files(config, linter, &paths, &self.now.tree)
    }

    fn run_if_changed(&self, job: &Job<'_>, findings: &[Finding]) -> Ran {
        let rests_on = |path: &str| {
            let name = paths::name(path);
            job.linter.covers(path)
                || name.starts_with('.')
                || name.contains(".config.")
                || SETTINGS.contains(&paths::extension(path))
                || has_word(&job.linter.run, name)
                || findings.iter().any(|it| it.path == path || has_word(&it.message, name))
        };
        let key = Key::new(self.cx, job, &self.now, rests_on)?;
        let exact = self.recall(job, &self.now)?;
        if exact.is_none()
            && let Some(known) = key.recall()
        {
            return known;
        }
        let ran = exact.unwrap_or_else(|| self.run_all(&[job], &self.now, false).remove(0));
        if !crate::process::interrupted() && !self.only_recalls {
            key.keep(&ran);
        }
        ran
    }

    /// Gives each finding a diagnostic of its own: on the line that it quoted, or else on an edited one.
    fn paired(
        &self,
        mut findings: Vec<Finding>,
        diagnostics: &[Diagnostic],
    ) -> Result<Vec<Finding>> {
        let (mut standing, journal) = (Vec::new(), self.cx.journal()?);
        findings.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
        for same_file in findings.chunk_by(|a, b| a.path == b.path) {
            let Finding { rule, path, .. } = &same_file[0];
            let text = self.now.tree.text(path)?.unwrap_or_default();
            let lines: HashMap<usize, String> =
                (1..).zip(text.lines().map(str::to_owned)).collect();
            let here = diagnostics.iter().filter(|it| it.place.path == *path);
            let mut free = Vec::new();
            for diagnostic in here.filter(|it| !is_allowed(rule, &lines, it.place.line)) {
                let line = diagnostic.place.line.and_then(|number| lines.get(&number));
                let id = Finding::id_for(rule, path, line.map_or("", String::as_str));
                let has_own_finding = journal.finding(&id)?.is_some();
                let says = without_numbers(&diagnostic.message);
                free.push((
                    diagnostic,
                    says,
                    line.map(|it| source_lines::excerpt(path, it)),
                    has_own_finding,
                ));
            }
            let mut waiting: Vec<&Finding> = same_file.iter().collect();
            for on_same_line in [true, false] {
                waiting.retain(|&finding| {
                    let said = without_numbers(&finding.message);
                    let found = free.iter().position(|(it, says, excerpt, has_own_finding)| {
                        let is_same_line = *excerpt == finding.excerpt;
                        if on_same_line {
                            is_same_line && *says == said
                        } else {
                            // A message may be reworded, as when it names a type that has changed.
                            let is_edited = !has_own_finding || it.place.line.is_none();
                            is_same_line || (is_edited && *says == said)
                        }
                    });
                    let Some((now, ..)) = found.map(|at| free.remove(at)) else { return true };
                    let (line, message) = (now.place.line, now.message.clone());
                    let excerpt = line
                        .and_then(|it| lines.get(&it))
                        .map(|it| source_lines::excerpt(path, it));
                    standing.push(Finding { line, message, excerpt, ..finding.clone() });
                    false
                });
            }
        }
        Ok(standing)
    }
}
