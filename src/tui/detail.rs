//! The detail of one item. `jarvis ui --detail` makes it, in the item's repository.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::row;
use crate::context::Context;
use crate::finding::Source;
use crate::git::Blob;
use crate::journal::alerts::Alert;
use crate::journal::gates::Outcome;
use crate::journal::proactive::Question;
use crate::monitor::attention::{Item, Located, Remark};
use crate::monitor::work::{Activity, Stage, Work};
use crate::outcome::in_one_line;
use crate::review::{rules, source_lines};
use crate::secrets::redact;
use crate::supervise::logs::{self, Log};
use crate::supervise::{loops, ready};
use crate::text::{self, shorten};
use crate::ui::{BAD, DIM, PLAIN, Page, STRONG, View, WARN};

/// The lines of code shown above and below a finding's own.
const AROUND: usize = 4;
const LOG_LINES: usize = 1000;
const LONGEST_LINE: usize = 2000;
const LARGEST_FILE: u64 = 4 << 20;

/// What could be read comes first, and then why the rest could not.
pub fn of(cx: &Context, item: &Item) -> Page {
    let mut page = Page::default();
    let rendered = match item {
        Item::Problem(it) => {
            problem(&mut page, it);
            Ok(())
        }
        Item::Alert(it) => alert(cx, &mut page, it),
        Item::Finding(it) => {
            finding(cx, &mut page, it, item);
            Ok(())
        }
        Item::Question(it) => question(cx, &mut page, it),
        Item::Ready(it) => ready::show(cx, Some(&it.name)).map(|it| it.render(&mut page)),
        Item::Work(it) => work(cx, &mut page, it),
    };
    if let Err(error) = rendered {
        page.parts(&[(BAD, "error: "), (PLAIN, &in_one_line(&error))]);
    }
    page
}

/// It needs no repository, which may be the very thing that cannot be read.
pub fn problem(page: &mut Page, Remark { topic, text }: &Remark) {
    page.styled(BAD, topic);
    page.line(format!("\n{}", redact(text)));
}

fn alert(cx: &Context, page: &mut Page, alert: &Alert) -> Result<()> {
    let Alert { id, priority, message, fix, count, raised_at, .. } = alert;
    let repeats = if *count > 1 { format!(", {count} times") } else { String::new() };
    let style = if priority.is_urgent() { BAD } else { WARN };
    let facts = format!(" · {id} · raised {}{repeats}", raised_at.ago());
    page.parts(&[(style, &format!("{priority} alert")), (DIM, &facts)]);
    page.line(format!("\n{message}"));
    if !fix.is_empty() {
        page.parts(&[(DIM, "\nfix: "), (PLAIN, fix)]);
    }
    let named =
        logs::list(cx).into_iter().filter(|log| is_named(log, message) || is_named(log, fix));
    show_logs(page, named)
}

fn finding(cx: &Context, page: &mut Page, located: &Located, item: &Item) {
    let finding = &located.finding;
    let text = match (item.file(), &located.commit) {
        (Some(file), _) => text::read_typed(&file).map_err(Into::into),
        (None, Some(commit)) => committed(cx, &format!("{commit}:{}", finding.path)),
        (None, None) => Ok(None),
    };
    let known = text.as_ref().ok().and_then(Option::as_deref);
    let line = known.map_or(finding.line, |it| source_lines::line_in(it, finding));
    page.styled(STRONG, crate::finding::Place { line, ..finding.place() }.to_string());
    let by = match finding.source {
        Source::Rule => "",
        Source::Linter => " · from a linter",
        Source::Model => " · from the model",
    };
    let branch = finding.branch.as_ref().map(|it| format!(" · on branch {it}")).unwrap_or_default();
    page.parts(&[
        row::label_of(item),
        (DIM, &format!(" · {} · {}{by}{branch}", finding.rule, finding.id)),
    ]);
    page.line(format!("\n{}\n", finding.message.trim_end()));
    match (&text, line) {
        (Ok(Some(text)), Some(line)) => show_code(page, &finding.path, text, line, AROUND),
        (_, None) => {}
        (unread, Some(line)) => {
            finding.excerpt.iter().for_each(|it| page.line(format!("> {line} │ {it}")));
            let why = unread.as_ref().err().map_or("it is not there".to_owned(), in_one_line);
            page.styled(DIM, format!("The file cannot be shown: {why}."));
        }
    }
    if let Some(fix) = &finding.fix {
        page.parts(&[(DIM, "\nfix: "), (PLAIN, &fix.description)]);
    }
    for place in &finding.related {
        page.parts(&[(DIM, "\nsee also "), (STRONG, &place.to_string())]);
        let file = located.work_tree.as_ref().map(|it| std::path::Path::new(it).join(&place.path));
        // The place is worth naming even if its file cannot be read.
        if let Some((text, line)) = file.and_then(|it| text::read_typed(&it).ok()?).zip(place.line)
        {
            show_code(page, &place.path, &text, line, 1);
        }
    }
    if let Some(rule) = rules::named(&finding.rule).filter(|_| finding.source == Source::Rule) {
        page.styled(STRONG, format!("\n{}", rule.summary));
        page.styled(DIM, rule.explanation);
    }
}

fn committed(cx: &Context, name: &str) -> Result<Option<String>> {
    match cx.repo.blob(name, LARGEST_FILE)? {
        Blob::Bytes(bytes) => Ok(text::decode(&bytes)),
        Blob::TooLarge(_) => bail!("it is over 4 MiB"),
        Blob::Missing => Ok(None),
    }
}

fn show_code(page: &mut Page, path: &str, text: &str, line: usize, around: usize) {
    let (first, digits) = (line.saturating_sub(around), (line + around).to_string().len());
    // Whole, since a private key is known by lines that may not be among those shown.
    let text = redact(text);
    for (number, code) in (1..=line + around).zip(text.lines()).filter(|it| it.0 >= first) {
        let (mark, gutter, style) =
            if number == line { ('>', WARN, STRONG) } else { (' ', DIM, PLAIN) };
        let code = source_lines::without_value(path, code)
            .unwrap_or_else(|| shorten(code, 300).replace('\t', "    "));
        page.parts(&[(gutter, &format!("{mark} {number:digits$} │ ")), (style, &code)]);
    }
}

fn question(cx: &Context, page: &mut Page, question: &Question) -> Result<()> {
    let Question { id, text, asked_at, loop_name, .. } = question;
    page.parts(&[
        (WARN, &format!("question {id}")),
        (DIM, &format!(" · asked {}", asked_at.ago())),
    ]);
    page.line(format!("\n{text}\n"));
    let Some(name) = loop_name else { return Ok(()) };
    page.styled(
        DIM,
        "\"allow\" lets the loop go on, \"cancel\" ends it, and other words go to the agent.\n",
    );
    if let Some(report) = loops::report(cx, name)? {
        report.render_grounds(page, true);
        report.render_options(page);
    }
    show_logs(page, logs::of_loop(cx, name).into_iter().take(1))
}

fn work(cx: &Context, page: &mut Page, work: &Work) -> Result<()> {
    let is_loop = work.activity == Activity::Agent;
    if let Some(report) = is_loop.then(|| loops::report(cx, &work.name)).transpose()?.flatten() {
        report.render_as(page, report.verdict.name());
    } else {
        page.styled(STRONG, row::title_of(work));
        page.styled(if work.stage == Stage::Failed { BAD } else { PLAIN }, redact(&work.detail));
    }
    let failed = failed_logs(cx, work)?;
    let is_its = |log: &Log| match (work.activity, work.stage) {
        (Activity::Agent, _) => log.kind == "agent" && log.name == work.name,
        (_, Stage::Waiting) | (Activity::Model | Activity::Pass, _) => false,
        (Activity::Gates, Stage::Running) => {
            log.id.starts_with("gates/") && Some(log.at) >= work.since
        }
        (Activity::Gates, Stage::Failed) => is_named(log, &failed),
        (Activity::Deploy, _) => log.kind == "deploy",
        (Activity::Job, _) => log.kind == "job" && log.name == work.name,
    };
    // Gates run side by side, so each has its latest log. All else has one at a time.
    let (mut all, mut names) = (logs::list(cx), BTreeSet::new());
    all.retain(|log| is_its(log) && names.insert((log.kind == "gate").then(|| log.name.clone())));
    // The one last written to comes last, where the screen follows it.
    show_logs(page, all.into_iter().rev())
}

/// The paths of the logs of the gates that failed on a branch's tip, a line for each.
fn failed_logs(cx: &Context, work: &Work) -> Result<String> {
    let is_failure = (work.activity, work.stage) == (Activity::Gates, Stage::Failed);
    let gate = cx.journal()?.branch_gate(&work.name)?.filter(|_| is_failure);
    let Some(gate) = gate else { return Ok(String::new()) };
    let (tree, runs) = (cx.repo.commit(gate.tip.as_str())?.tree, cx.journal()?.gate_times(200)?);
    let failed = runs.into_iter().filter(|it| it.tree == tree && it.outcome == Outcome::Failed);
    Ok(failed.filter_map(|it| it.log).collect::<Vec<_>>().join("\n"))
}

fn is_named(log: &Log, text: &str) -> bool {
    text.contains(&format!("{}.log", log.id))
}

fn show_logs(page: &mut Page, logs: impl Iterator<Item = Log>) -> Result<()> {
    for log in logs {
        page.parts(&[(STRONG, &format!("\n{} {}", log.kind, log.name)), (DIM, " · log")]);
        logs::tail(&log, LOG_LINES)?.iter().for_each(|line| page.line(shorten(line, LONGEST_LINE)));
    }
    Ok(())
}
