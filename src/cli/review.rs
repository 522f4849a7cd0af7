//! `jarvis review`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::finding::{Report, SkipKind, Verdict};
use crate::git::Oid;
use crate::model_review;
use crate::outcome::Exit;
use crate::review::change::Change;
use crate::review::diff_range::DiffRange;
use crate::review::engine::{self, Options};
use crate::review::{ledger, range, rules};
use crate::text::count;
use crate::ui::formats::{self, Format};
use crate::ui::{self, BAD, DIM, GOOD, PLAIN, Page, Ui, View, WARN, frame};

#[derive(clap::Args)]
pub struct Args {
    /// A commit, or a range such as main..HEAD [default: all uncommitted work]
    #[arg(value_name = "REV|A..B")]
    revision: Option<String>,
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
    let (subject, diff_range, tip) = match args.revision {
        Some(revision) => committed(cx, &revision)?,
        None if args.staged => ("staged changes".to_owned(), DiffRange::staged(&cx.repo)?, None),
        None => {
            ("uncommitted work".to_owned(), DiffRange::work(&cx.repo, &cx.repo.status()?)?, None)
        }
    };
    let change = Change::of(&diff_range)?;
    let options =
        Options { risk: cx.risk(), skip: crate::context::skipped_by_user(), ..Options::default() };
    let mut report = engine::review(cx, &change, &options);
    if let Some(tip) = tip.as_ref().filter(|_| subject.contains("..")) {
        range::add_passing_secrets(cx, &diff_range, tip, &options, &mut report)?;
    }
    if args.print_prompt {
        ui.show(&Prompts { prompts: model_review::prompts(cx, &change, &report.findings)? })?;
        return Ok(Exit::Passed);
    }
    match cx.config() {
        Err(error) => report.errors.push(crate::outcome::in_one_line(&error)),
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
    match reviewed.as_document(args.format) {
        Some(document) => ui::print_verbatim(&document),
        None => ui.show(&reviewed)?,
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
pub struct Reviewed {
    pub verdict: Verdict,
    #[serde(flatten)]
    pub report: Report,
    #[serde(skip)]
    subject: String,
}

impl Reviewed {
    pub fn new(subject: String, mut report: Report) -> Self {
        report.cap();
        Self { verdict: report.verdict(), report, subject }
    }

    /// The review in a format that is meant for another program and is not jarvis's own JSON.
    pub fn as_document(&self, format: Format) -> Option<String> {
        let describe = |id: &str| rules::named(id).map(|rule| (rule.summary, rule.explanation));
        match format {
            Format::Sarif => Some(formats::sarif(&self.report, describe)),
            Format::Github => Some(formats::github(&self.report)),
            Format::Text | Format::Json => None,
        }
    }
}

impl View for Reviewed {
    fn render(&self, page: &mut Page) {
        const MOST_SKIPS: usize = 10;
        let Report { findings, past_cap, coverage, errors, remarks } = &self.report;
        frame::all_findings(page, &self.subject, findings);
        for remark in remarks {
            page.line(remark);
        }
        for (kind, style, suffix) in
            [(SkipKind::LeftOut, DIM, ""), (SkipKind::Incomplete, WARN, " (incomplete)")]
        {
            let mut skips = coverage.skipped.iter().filter(|it| it.kind == kind);
            for skipped in skips.by_ref().take(MOST_SKIPS) {
                page.styled(style, format!("skipped {}: {}{suffix}", skipped.path, skipped.reason));
            }
            if let more @ 1.. = skips.count() {
                page.styled(style, format!("skipped {more} more{suffix}; --json lists them"));
            }
        }
        if !coverage.skipped_rules.is_empty() {
            page.styled(
                WARN,
                format!("named in SKIP, so not checked: {}", coverage.skipped_rules.join(", ")),
            );
        }
        for error in errors {
            page.parts(&[(BAD, "error: "), (PLAIN, error)]);
        }
        if self.verdict == Verdict::Skipped && coverage.reviewed == 0 {
            let why =
                if coverage.skipped.is_empty() { "no changes" } else { "every file was skipped" };
            return page.line(format!("nothing to review in {}: {why}", self.subject));
        }
        let style = match self.verdict {
            Verdict::Pass => GOOD,
            Verdict::Warn | Verdict::Skipped => WARN,
            Verdict::Block | Verdict::Error => BAD,
        };
        let (files, findings) =
            (count(coverage.reviewed, "file"), count(findings.len() + past_cap.len(), "finding"));
        page.parts(&[
            (style, self.verdict.name()),
            (PLAIN, &format!(": {}, {files} reviewed, {findings}", self.subject)),
        ]);
    }
}
