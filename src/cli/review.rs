//! `jarvis review`.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::formatted;
use crate::context::Context;
use crate::git::Oid;
use crate::model_review;
use crate::outcome::{Exit, in_one_line};
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{audit, ledger, range};
use crate::text::count;
use crate::ui::formats::Format;
use crate::ui::reviewed::Reviewed;
use crate::ui::{self, BAD, DIM, PLAIN, Page, STRONG, Ui, View};

#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Args {
    /// A commit, or a range such as main..HEAD [default: all uncommitted work]
    #[arg(value_name = "REV|A..B")]
    revision: Option<String>,
    /// With --all: the files and folders to audit [default: all]
    #[arg(value_name = "PATH", requires = "all")]
    paths: Vec<String>,
    /// Audit the tree as it stands, without the model; it opens no findings
    #[arg(long, conflicts_with_all = ["staged", "print_prompt"])]
    all: bool,
    /// Review what the next commit would contain
    #[arg(long, conflicts_with = "revision")]
    staged: bool,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Leave out the model
    #[arg(long)]
    no_model: bool,
    /// Print what would be sent to the model, and send nothing
    #[arg(long, conflicts_with = "no_model")]
    print_prompt: bool,
}

impl Args {
    pub fn wants_json(&self) -> bool {
        self.format == Format::Json
    }
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let options =
        Options { risk: cx.risk(), skip: crate::context::skipped_by_user(), ..Options::default() };
    if args.all {
        // With --all, the first word is a path like the others.
        let paths: Vec<String> = args.revision.into_iter().chain(args.paths).collect();
        let audit = Audit::of(cx, &paths, &options)?;
        return show(ui, args.format, &audit, &audit.reviewed);
    }
    let (subject, diff_range, tip) = match args.revision {
        Some(revision) => committed(cx, &revision)?,
        None if args.staged => ("staged changes".to_owned(), DiffRange::staged(&cx.repo)?, None),
        None => {
            ("uncommitted work".to_owned(), DiffRange::work(&cx.repo, &cx.repo.status()?)?, None)
        }
    };
    let progress = ui::progress::Slow::begin();
    let change = Change::of(&diff_range)?;
    let mut report = engine::review(cx, &change, &Options { hurried: true, ..options.clone() });
    drop(progress);
    if let Some(tip) = tip.as_ref().filter(|_| subject.contains("..")) {
        range::add_passing_secrets(cx, &diff_range, tip, &options, &mut report)?;
    }
    if args.print_prompt {
        ui.show(&Prompts { prompts: model_review::prompts(cx, &change, &report.findings)? })?;
        return Ok(Exit::Passed);
    }
    match cx.config() {
        Err(error) => report.errors.push(in_one_line(&error)),
        Ok(_) if args.no_model => {}
        Ok(_) => report.absorb(model_review::review(cx, &change, &report.findings)),
    }
    // They are kept so that `dismiss` knows them. A clean review leaves no trace in a repository.
    if !report.findings.is_empty() {
        let kept = cx.journal().and_then(|journal| {
            journal.save_findings(
                &report.findings,
                &ledger::observation(cx, &diff_range, tip.as_ref()),
            )?;
            ledger::mark_shown(journal, &report.findings)
        });
        kept.unwrap_or_else(|error| ui::warn_of("the findings were not recorded", &error));
    }
    let reviewed = Reviewed::new(subject, report);
    show(ui, args.format, &reviewed, &reviewed)
}

fn show(ui: Ui, format: Format, view: &impl View, reviewed: &Reviewed) -> Result<Exit> {
    match formatted::document(format, &reviewed.report, &[]) {
        Some(document) => ui::print_verbatim(&document),
        None => ui.show(view)?,
    }
    Ok(reviewed.verdict.exit())
}

fn committed(cx: &Context, revision: &str) -> Result<(String, DiffRange, Option<Oid>)> {
    let find = |name: &str| cx.repo.commit(if name.is_empty() { "HEAD" } else { name });
    if let Some((base, tip)) = revision.split_once("...").or(revision.split_once("..")) {
        let (base, tip) = (find(base)?.id, find(tip)?.id);
        let subject = format!("{}..{}", base.short(), tip.short());
        return Ok((subject, range::diff_range(&cx.repo, Some(&base), &tip)?, Some(tip)));
    }
    let commit = find(revision)?;
    Ok((
        format!("commit {}", commit.id.short()),
        DiffRange::commit(&cx.repo, &commit)?,
        Some(commit.id),
    ))
}

#[derive(Serialize)]
struct Prompts {
    prompts: Vec<String>,
}

impl View for Prompts {
    fn render(&self, page: &mut Page) {
        for prompt in &self.prompts {
            page.line(prompt);
        }
    }
}

#[derive(Serialize)]
struct Audit {
    #[serde(flatten)]
    reviewed: Reviewed,
    /// By rule.
    totals: BTreeMap<String, Total>,
}

#[derive(Default, Serialize)]
struct Total {
    findings: usize,
    blocking: usize,
}

impl Audit {
    fn of(cx: &Context, paths: &[String], options: &Options) -> Result<Self> {
        let mut report = audit::run(cx, paths, options)?;
        report.errors.extend(cx.config().err().map(|error| in_one_line(&error)));
        let mut totals: BTreeMap<String, Total> = BTreeMap::new();
        for finding in &report.findings {
            let total = totals.entry(finding.rule.clone()).or_default();
            total.findings += 1;
            total.blocking += usize::from(finding.blocking);
        }
        let subject = if paths.is_empty() { "the whole tree".to_owned() } else { paths.join(", ") };
        // The cap's remarks point to `jarvis findings`, which lists nothing of an audit.
        let remarks = report.remarks.clone();
        let mut reviewed = Reviewed::new(subject, report);
        reviewed.report.remarks = remarks;
        Ok(Self { reviewed, totals })
    }
}

impl View for Audit {
    fn render(&self, page: &mut Page) {
        let report = &self.reviewed.report;
        self.reviewed.render_findings(page);
        if let left_out @ 1.. = report.coverage.skipped.len() - report.incomplete().count() {
            let files = count(left_out, "file");
            page.styled(DIM, format!("skipped {files} as binary, generated or excluded"));
        }
        self.reviewed.render_gaps(page);
        let mut totals: Vec<_> = self.totals.iter().collect();
        totals.sort_by_key(|(_, total)| std::cmp::Reverse(total.findings));
        page.table(totals.into_iter().map(|(rule, Total { findings, blocking })| {
            let blocking =
                if *blocking > 0 { format!("{blocking} blocking") } else { String::new() };
            [(STRONG, format!("{findings:>6}")), (PLAIN, rule.clone()), (BAD, blocking)]
        }));
        if let more @ 1.. = report.past_cap.len() {
            page.styled(DIM, format!("{more} of them are not shown: name a PATH, or use --json"));
        }
        self.reviewed.render_verdict(page);
    }
}
