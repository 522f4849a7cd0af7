//! The user's linters: run in a copy of the content under review, and kept to what is new.
//!
//! A [`Session`] runs a linter on the new side (`execution`), reads what it prints (`output`), and
//! runs it on a parent only if something that it said could be old (`comparison`, `failure`).

mod cache;
mod comparison;
mod copy;
mod execution;
mod failure;
mod fixing;
mod output;
mod recheck;
mod result;
pub mod selection;
mod tools;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use anyhow::Result;

use self::comparison::Parent;
use self::copy::Copy;
use self::failure::Failure;
pub use self::fixing::{Contents, Fixer, Rewritten};
use self::output::{Diagnostic, Output};
pub use self::recheck::still_reported;
use self::result::{Ran, Unable};
pub use self::tools::{allow_setup, is_installed, tools_stamp};
use super::diff_range::DiffRange;
use super::rules::Hit;
use crate::config::review::{Linter, LinterScope, When};
use crate::context::Context;
use crate::finding::Place;
use crate::fix::{Action, Fix};
use crate::git::{Side, Tree};

/// One linter, and the changed paths that call for it.
pub struct Call<'a> {
    pub id: &'a str,
    pub linter: &'a Linter,
    pub triggers: Vec<&'a str>,
}

/// What a review learns from one linter.
pub struct Linted {
    pub hits: Vec<Hit>,
    /// Why it could not run. One of the hits says so too, so that a blocking linter blocks.
    pub error: Option<String>,
    pub remarks: Vec<String>,
}

/// Runs the linters on the extent's new side. The results are in the order of `calls`.
pub fn lint(cx: &Context, diff_range: &DiffRange, calls: &[Call<'_>]) -> Vec<Linted> {
    let mut all = Vec::new();
    for when in [When::Commit, When::Background] {
        let of_kind = calls.iter().enumerate().filter(|(_, call)| call.linter.when == when);
        let (places, calls): (Vec<usize>, Vec<&Call<'_>>) = of_kind.unzip();
        let session = Session { when, ..Session::new(cx, diff_range) };
        all.extend(places.into_iter().zip(side_by_side(&session, &calls)));
    }
    all.sort_by_key(|(at, _)| *at);
    all.into_iter().map(|(_, linted)| linted).collect()
}

fn side_by_side<'a>(session: &Session<'_>, calls: &[&Call<'a>]) -> Vec<Linted> {
    let cx = session.cx;
    let job = |&&Call { id, linter, ref triggers }: &&Call<'a>| {
        let files = selection::files(cx.config_or_default(), linter, triggers, &session.now.tree);
        files.map(|files| Job { id, linter, files })
    };
    let jobs: Vec<Result<Job<'_>>> = calls.iter().map(job).collect();
    // All of them run on the new side first, so that the copy is rewritten as seldom as it can be.
    let mut ran =
        session.run_all(&jobs.iter().flatten().collect::<Vec<_>>(), &session.now, true).into_iter();
    let runs = jobs.into_iter().zip(calls).filter_map(|(job, Call { id, linter, .. })| match job {
        Ok(job) => Some((job, ran.next()?)),
        Err(error) => Some((Job { id, linter, files: Vec::new() }, Err(error.into()))),
    });
    let runs: Vec<(Job<'_>, Ran)> = runs.collect();
    session.run_on_the_base(&runs);
    let finish = |(job, ran): (Job<'_>, Ran)| {
        let linted = ran.and_then(|output| Ok(session.hits(&job, session.news(&job, output)?)?));
        let mut linted = linted.unwrap_or_else(|unable| {
            let hit = failure::cannot_run(&failure::place(cx, &job, &[]), &unable);
            // Being told to stop says nothing about the change, unless a commit hangs on it.
            let says_nothing = crate::process::interrupted() && !tools::in_hook();
            let hits = if says_nothing { Vec::new() } else { vec![hit] };
            Linted { hits, error: Some(unable.in_one_line()), remarks: Vec::new() }
        });
        for hit in &mut linted.hits {
            hit.severity = job.linter.severity.or(hit.severity);
        }
        linted
    };
    runs.into_iter().map(finish).collect()
}

/// One linter, and the files that it gets.
struct Job<'a> {
    id: &'a str,
    linter: &'a Linter,
    files: Vec<String>,
}

/// One state of the repository that linters run on.
struct Version {
    side: Side,
    tree: Tree,
}

impl Version {
    fn new(diff_range: &DiffRange, side: Side) -> Self {
        Self { tree: Tree::new(&diff_range.repo, side.clone()), side }
    }
}

/// What a linter says about the new side and about none of its parents.
struct News {
    diagnostics: Vec<Diagnostic>,
    failure: Option<Failure>,
    remarks: Vec<String>,
    /// The places of diagnostics that may be old, since the base was too broken to show them.
    of_unknown_age: Vec<Place>,
}

struct Session<'a> {
    cx: &'a Context,
    diff_range: &'a DiffRange,
    now: Version,
    parents: Vec<Parent>,
    /// Made, and locked, at the first run that the cache cannot answer.
    copy: RefCell<Option<Copy>>,
    is_set_up: Cell<bool>,
    /// Each kind has a copy of its own, so that no commit waits for a background linter's.
    when: When,
    /// Whether it may only look up earlier results.
    only_recalls: bool,
    /// By linter, its run on the first parent, if that was made ahead.
    on_the_base: RefCell<HashMap<String, Ran>>,
}

impl<'a> Session<'a> {
    fn new(cx: &'a Context, diff_range: &'a DiffRange) -> Self {
        let parents = diff_range.base.iter().chain(&diff_range.merged);
        Self {
            cx,
            diff_range,
            now: Version::new(diff_range, diff_range.after.clone()),
            parents: parents.map(|id| Parent::new(diff_range, id)).collect(),
            copy: RefCell::default(),
            is_set_up: Cell::default(),
            when: When::Commit,
            only_recalls: false,
            on_the_base: RefCell::default(),
        }
    }

    /// Makes, side by side, the runs on the first parent that [`Session::news`] is going to ask for.
    fn run_on_the_base(&self, runs: &[(Job<'_>, Ran)]) {
        let Some(parent) = self.parents.first().filter(|_| runs.len() > 1) else { return };
        // What fails here fails again there, and is reported then.
        let Ok(comparison) = parent.compare(&self.now.tree) else { return };
        let mut jobs = Vec::new();
        for (job, output) in runs.iter().filter_map(|(job, ran)| Some((job, ran.as_ref().ok()?))) {
            let mut is_new = vec![true; output.diagnostics.len()];
            if comparison.needs_run(job.linter, output, &mut is_new).unwrap_or(false)
                && let Ok(files) = comparison.files_before(job, &output.diagnostics)
            {
                jobs.push(Job { files, ..*job });
            }
        }
        jobs.retain(|job| matches!(self.recall(job, &parent.version), Ok(None)));
        let ran = self.run_all(&Vec::from_iter(&jobs), &parent.version, false);
        self.on_the_base.replace(jobs.iter().map(|job| job.id.to_owned()).zip(ran).collect());
    }

    fn news(&self, job: &Job<'_>, output: Output) -> Result<News> {
        let by_lines = job.linter.scope == LinterScope::Lines;
        let (mut is_new, mut remarks) = (vec![true; output.diagnostics.len()], Vec::new());
        let (mut failure, mut of_unknown_age) = (Failure::of(&output), Vec::new());
        let was_stopped = |it: &Output| it.diagnostics.iter().any(Diagnostic::stops_the_tool);
        for parent in &self.parents {
            let comparison = parent.compare(&self.now.tree)?;
            if !comparison.needs_run(job.linter, &output, &mut is_new)? {
                continue;
            }
            let files = comparison.files_before(job, &output.diagnostics)?;
            let lacks_files = files.is_empty() && !job.files.is_empty();
            let ahead = self.on_the_base.borrow_mut().remove(job.id);
            match ahead
                .unwrap_or_else(|| self.recall_or_run(&Job { files, ..*job }, &parent.version))
            {
                Ok(before) => {
                    if !by_lines {
                        comparison.strike_old(&output.diagnostics, &before, &mut is_new)?;
                    }
                    if !by_lines && was_stopped(&before) && !was_stopped(&output) {
                        for (it, _) in output.diagnostics.iter().zip(&is_new).filter(|it| *it.1) {
                            of_unknown_age
                                .extend((!comparison.wrote(&it.place)?).then(|| it.place.clone()));
                        }
                    }
                    if let Some(known) = &mut failure {
                        known.strike_old(&comparison, &before, lacks_files)?;
                    }
                }
                Err(unable) => remarks.push(format!(
                    "{}: all that it reports counts as new, because on the base {}.",
                    job.id, unable.cause
                )),
            }
        }
        let mut stops = output.diagnostics.iter().zip(&is_new).filter(|it| it.0.stops_the_tool());
        if let Some((old, _)) = stops.find(|it| !it.1).filter(|_| job.linter.is_background()) {
            remarks.push(format!(
                "{}: an error that the base has too may keep it from checking this change: {}: {}",
                job.id, old.place, old.message
            ));
        }
        let had_diagnostics = !output.diagnostics.is_empty();
        let diagnostics = output.diagnostics.into_iter().zip(is_new);
        let diagnostics: Vec<_> = diagnostics.filter_map(|(it, new)| new.then_some(it)).collect();
        let is_explained = (by_lines && had_diagnostics) || !diagnostics.is_empty();
        if failure.take_if(|it| !it.is_new(is_explained)).is_some() && !had_diagnostics {
            remarks.push(format!("{}: it fails, and fails in the same way on the base.", job.id));
        }
        if !of_unknown_age.is_empty() {
            remarks.push(format!("{}: it stopped early on the base, so what it reports on unchanged lines may be old, and does not block.", job.id));
        }
        Ok(News { diagnostics, failure, remarks, of_unknown_age })
    }

    fn hits(&self, job: &Job<'_>, news: News) -> Result<Linted> {
        let mut hits = Vec::new();
        for Diagnostic { place, message, severity, related } in news.diagnostics {
            // The id of a finding about a whole file is made from the file's first line.
            let anchor = match place.line {
                Some(_) => None,
                None => self
                    .now
                    .tree
                    .text(&place.path)?
                    .and_then(|text| text.lines().next().map(str::to_owned)),
            };
            let hit = Hit::file(&place.path, message);
            let blocks = news.of_unknown_age.contains(&place).then_some(false);
            hits.push(Hit { line: place.line, blocks, severity, related, anchor, ..hit });
        }
        hits.extend(news.failure.map(|failure| failure.hit(self.cx, job)));
        for hit in hits.iter_mut().filter(|hit| job.linter.may_fix(&hit.message)) {
            let description = if job.linter.is_known_formatter() {
                "format the file".to_owned()
            } else {
                format!("run the fixes that {} has", job.id)
            };
            hit.fix = Some(Fix::certain(description, Action::Linter));
        }
        Ok(Linted { hits, error: None, remarks: news.remarks })
    }
}

impl From<anyhow::Error> for Unable {
    fn from(error: anyhow::Error) -> Self {
        Self::because(crate::outcome::in_one_line(&error))
    }
}
