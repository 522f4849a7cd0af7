//! `review --all`: the tree as it stands, read as if all of it were new.

use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;

use super::change::Change;
use super::diff_range::DiffRange;
use super::engine::{self, Linters, Options};
use crate::config::Config;
use crate::context::Context;
use crate::finding::{Report, SkipKind};
use crate::git::{Delta, Repo};
use crate::journal::Fact;
use crate::outcome::problem;
use crate::ui::{self, progress::Bar};

/// A review has limits on its text and its look-ups, so a tree is read in parts.
const FILES_AT_ONCE: usize = 100;
/// Each part costs a little for every file of the tree, so a large tree gets larger parts.
const MOST_PARTS: usize = 200;

/// Reviews the files at or below `typed` paths, or all. It opens no finding.
pub fn run(cx: &Context, typed: &[String], options: &Options) -> Result<Report> {
    let state = if cx.repo.is_bare() {
        DiffRange::between(&cx.repo, None, cx.repo.commit("HEAD")?.id)
    } else {
        DiffRange::work(&cx.repo, &cx.repo.status()?)?
    };
    let whole = DiffRange { base: None, merged: Vec::new(), ..state };
    let deltas = whole.repo.deltas(&whole.before(), &whole.after)?;
    let uncaptured = whole.snapshot.iter().flat_map(|it| &it.left_out).map(|(path, _)| &**path);
    let mut paths: Vec<&str> = deltas.iter().map(Delta::path).chain(uncaptured).collect();
    let places = typed.iter().map(|it| place(&cx.repo, it, &paths)).collect::<Result<Vec<_>>>()?;
    let is_chosen =
        |path: &str| places.is_empty() || places.iter().any(|it| Path::new(path).starts_with(it));
    paths.retain(|path| is_chosen(path));
    paths.sort_unstable();
    paths.dedup();

    let change = |part: &[&str]| {
        Change::of_some(&whole, deltas.clone(), |delta| part.binary_search(&delta.path()).is_ok())
    };
    let (bar, mut report) = (Bar::begin(paths.len(), "files"), Report::default());
    let rules_alone = Options { without_linters: true, ..options.clone() };
    for part in paths.chunks(FILES_AT_ONCE.max(paths.len().div_ceil(MOST_PARTS))) {
        let found = engine::review(cx, &change(part)?, &rules_alone);
        report.coverage.reviewed += found.coverage.reviewed;
        add(&mut report, found);
        bar.advance(part.len());
    }
    // Once for the whole tree, since many a linter reads all of it whatever it is given.
    let (config, linters) = (cx.config_or_default(), linters_of(cx.config_or_default()));
    if !linters.is_empty() {
        bar.say("files; now the linters");
        let skipped = linters.iter().filter(|id| options.skip.contains(id));
        report.coverage.skipped_rules.extend(skipped.cloned());
        let (all, linters) = (change(&paths)?, Linters::Alone(linters));
        add(&mut report, engine::review(cx, &all, &Options { linters, ..options.clone() }));
        // These say which linters lack approval.
        report
            .coverage
            .skipped
            .extend(all.coverage(&config.review.exclude, &report.findings).skipped);
    }
    report.findings.retain(|finding| is_chosen(&finding.path) || !report.errors.is_empty());
    report.coverage.skipped.retain(|it| it.kind == SkipKind::Incomplete || is_chosen(&it.path));
    without_repeats(&mut report);
    remember(cx, &report);
    Ok(report)
}

/// A path as typed in the current folder, from the top of the repository.
fn place(repo: &Repo, typed: &str, files: &[&str]) -> Result<PathBuf> {
    let mut whole = PathBuf::new();
    let start = if repo.is_bare() { repo.root().to_owned() } else { std::env::current_dir()? };
    for part in start.join(typed).components() {
        match part {
            Component::ParentDir => drop(whole.pop()),
            part => whole.push(part),
        }
    }
    let real = whole.canonicalize().unwrap_or_default();
    let inside = whole.strip_prefix(repo.root()).or(real.strip_prefix(repo.root())).ok();
    let found = inside.filter(|it| files.iter().any(|file| Path::new(file).starts_with(it)));
    found.map(Path::to_owned).ok_or_else(|| {
        problem(
            format!("\"{typed}\" names no file of this repository"),
            "give a file or a folder that git does not ignore; --all takes no revision",
        )
    })
}

/// Their names, approved or not.
fn linters_of(config: &Config) -> Vec<String> {
    let withheld = config.withheld.iter().filter_map(|it| it.name.strip_prefix("linters."));
    config.linters.keys().cloned().chain(withheld.map(str::to_owned)).collect()
}

fn add(report: &mut Report, part: Report) {
    report.findings.extend(part.findings);
    report.coverage.skipped.extend(part.coverage.skipped);
    report.coverage.skipped_rules.extend(part.coverage.skipped_rules);
    report.coverage.gave_up.extend(part.coverage.gave_up);
    report.errors.extend(part.errors);
    report.remarks.extend(part.remarks);
}

/// Each part says again what is true of the config or of the whole tree.
fn without_repeats(report: &mut Report) {
    fn distinct<T>(list: &mut Vec<T>, key: impl Fn(&T) -> String) {
        let mut seen = HashSet::new();
        list.retain(|it| seen.insert(key(it)));
    }
    distinct(&mut report.findings, |it| it.id.clone());
    distinct(&mut report.coverage.skipped, ToString::to_string);
    for list in [&mut report.coverage.skipped_rules, &mut report.errors, &mut report.remarks] {
        distinct(list, String::clone);
    }
}

/// Lets `jarvis dismiss` know the ids. A clean audit leaves no trace where jarvis is not set up.
fn remember(cx: &Context, report: &Report) {
    if !report.findings.is_empty() {
        cx.journal()
            .and_then(|journal| journal.set_fact(Fact::LastAudit, &report.findings))
            .unwrap_or_else(|error| ui::warn_of("`jarvis dismiss` will not know these", &error));
    }
}
