//! Runs the rules over a change, and turns what they hit into findings as the user wants them.

mod findings;
mod linters;

use std::time::Duration;

use self::findings::{Author, Findings};
pub use self::linters::drop_echoes;
use super::change::{Change, Hides};
use super::rules::{self, Hit, Overran, Rule};
use crate::config::review::{Level, UserRule};
use crate::config::{Config, Globs};
use crate::context::Context;
use crate::finding::{Coverage, Report, Severity, Source, WHOLE_CHANGE};
use crate::outcome::nearest;
use crate::ui::progress::Slow;

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Findings on these paths are raised one severity, before the threshold is applied.
    pub risk: Globs,
    /// Rules and linters that `SKIP` names. Those that exist are listed in the coverage.
    pub skip: Vec<String>,
    /// Runs these rules alone, and no linter.
    pub only: Option<Vec<String>>,
    /// In place of `[review] threshold`.
    pub threshold: Option<Severity>,
    /// Leaves out the linters, which may be slow.
    pub without_linters: bool,
    pub linters: Linters,
    /// Whether someone waits for it. A rule that overruns then leaves the review incomplete, for a
    /// later one to make up. Otherwise that is an error, since a verdict may rest on it.
    pub hurried: bool,
}

/// How many times `[review] timeout` a review has that is not hurried.
const PATIENCE: u32 = 10;

/// Which linters a review runs, of those that the change calls for.
#[derive(Clone, Debug, Default)]
pub enum Linters {
    /// Both kinds.
    #[default]
    All,
    Except(Vec<String>),
    /// These and no rule: the second part of a review that left them out.
    Alone(Vec<String>),
}

/// The built-in review. Findings under the threshold and dismissed ones are left out.
///
/// The report holds all the others: [`Report::cap`] shortens it for a reader.
pub fn review(cx: &Context, change: &Change, options: &Options) -> Report {
    let config = cx.config_or_default();
    let _progress = Slow::begin();
    let (mut skipped_rules, mut overran) = (Vec::new(), Vec::new());
    let mut wanted = |id: &str| {
        let on = config.review.rules.get(id) != Some(&Level::Off)
            && options.only.as_ref().is_none_or(|only| has(only, id));
        let skipped = on && has(&options.skip, id);
        skipped_rules.extend(skipped.then(|| id.to_owned()));
        on && !skipped
    };
    if let Linters::Alone(ids) = &options.linters {
        let mut findings = Findings::new(cx, change, &options.risk, options.threshold);
        linters::check(cx, change, &mut |id| has(ids, id) && wanted(id), &mut findings);
        return findings.into_report();
    }
    change.has_notes.get_or_init(|| config.notes.is_some());
    let built_in: Vec<&Rule> = rules::all().filter(|rule| wanted(rule.id)).collect();
    let mut findings = Findings::new(cx, change, &options.risk, options.threshold);
    let budget = Duration::from(config.review.timeout) * if options.hurried { 1 } else { PATIENCE };
    for (rule, hits) in built_in.iter().zip(rules::run(&built_in, change, budget)) {
        let Rule { id, severity, blocks, .. } = **rule;
        if options.hurried && hits.as_ref().is_err_and(anyhow::Error::is::<Overran>) {
            overran.push(id.to_owned());
        } else {
            findings.add(&Author { id, severity, blocks, source: Source::Rule }, hits);
        }
    }
    if !overran.is_empty() {
        let reason = format!("{} {Overran}", overran.join(", "));
        change.cut_short_for(Hides::Everything, WHOLE_CHANGE, reason);
    }
    for rule in config.rules.iter().filter(|rule| wanted(&rule.id)) {
        let UserRule { id, severity, block, .. } = rule;
        let author = Author { id, severity: *severity, blocks: *block, source: Source::Rule };
        findings.add(&author, Ok(matches_of(rule, change)));
    }
    if options.only.is_none() && !options.without_linters {
        let is_left_out =
            |id: &str| matches!(&options.linters, Linters::Except(ids) if has(ids, id));
        linters::check(cx, change, &mut |id| !is_left_out(id) && wanted(id), &mut findings);
    }
    let mut report = findings.into_report();
    drop_echoes(config, &mut report.findings);
    skipped_rules.dedup();
    let coverage = change.coverage(&config.review.exclude, &report.findings);
    report.coverage = Coverage { skipped_rules, overran, ..coverage };
    report.remarks.extend(unknown_ids(config));
    report
}

fn has(ids: &[String], id: &str) -> bool {
    ids.iter().any(|it| it == id)
}

fn matches_of(rule: &UserRule, change: &Change) -> Vec<Hit> {
    // The line that defines a rule usually matches it.
    let files = change.files_of_any_size().filter(|file| file.path != crate::config::PROJECT_FILE);
    let files = files.filter(|file| file.left_out.is_none() && rule.paths.admits(&file.path));
    files
        .flat_map(|file| {
            let lines = change.pick_added(file, |line| rule.pattern.0.is_match(line).then_some(()));
            lines.into_iter().map(|(number, ())| Hit::at(&file.path, number, &rule.message))
        })
        .collect()
}

/// A word on each setting that names no rule, since a misspelt one would do nothing unnoticed.
pub fn unknown_ids(config: &Config) -> Vec<String> {
    let own = config.rules.iter().map(|rule| &rule.id).chain(config.linters.keys());
    let known: Vec<&str> = own.map(String::as_str).chain(rules::all().map(|it| it.id)).collect();
    let named = config.review.rules.keys().chain(config.review.ignore.keys());
    named
        // The model names its own kinds of finding.
        .filter(|id| !id.starts_with("model/"))
        .filter(|id| !known.contains(&id.as_str()) && !config.is_withheld(&format!("linters.{id}")))
        .map(|id| match nearest(id, known.iter().copied()) {
            Some(near) => format!("The config names no rule \"{id}\": did you mean \"{near}\"?"),
            None => format!("The config names no rule \"{id}\": `jarvis rules` lists them."),
        })
        .collect()
}
