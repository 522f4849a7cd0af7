//! Findings and alerts as people read them.

use std::io::IsTerminal;

use super::{BAD, DIM, PLAIN, Page, STRONG, WARN};
use crate::finding::{Finding, Report, Severity};
use crate::journal::alerts::Alert;
use crate::text::count;

/// More than this in one frame would scroll the first ones away.
const MOST_SHOWN: usize = 30;

/// The frame around findings. With none, nothing is printed. `subject` says what was reviewed.
pub fn findings(page: &mut Page, subject: &str, findings: &[Finding]) {
    framed(page, subject, findings, MOST_SHOWN);
}

/// Like [`findings`], however many there are.
pub fn all_findings(page: &mut Page, subject: &str, findings: &[Finding]) {
    framed(page, subject, findings, usize::MAX);
}

fn framed(page: &mut Page, subject: &str, findings: &[Finding], most: usize) {
    if findings.is_empty() {
        return;
    }
    let blocking = findings.iter().filter(|finding| finding.blocking).count();
    let blocking = if blocking > 0 { format!(", {blocking} blocking") } else { String::new() };
    let summary =
        format!(" · {} · {}{blocking}", one_line(subject), count(findings.len(), "finding"));
    page.parts(&[(STRONG, "╭─🤖 JARVIS"), (PLAIN, &summary)]);
    for finding in findings.iter().take(most) {
        page.styled(DIM, "│");
        entry(page, finding);
    }
    if findings.len() > most {
        let rest = format!("and {} more: `jarvis findings` lists them all", findings.len() - most);
        page.styled(DIM, "│");
        page.parts(&[(DIM, "│ "), (PLAIN, &rest)]);
    }
    page.styled(DIM, "│");
    let is_advice = findings.iter().all(|finding| !finding.blocking) && is_read_by_a_person();
    let motto = if is_advice { " · you hold the keyboard · the call is yours" } else { "" };
    page.parts(&[(STRONG, "╰─🤖 JARVIS"), (DIM, motto)]);
}

/// Git gives a hook its own stderr as stdout, so this holds for hooks too. CI may have a terminal.
fn is_read_by_a_person() -> bool {
    std::io::stdout().is_terminal() && std::env::var_os("CI").is_none_or(|it| it.is_empty())
}

fn entry(page: &mut Page, finding: &Finding) {
    let (style, label) = match finding.severity {
        _ if finding.blocking => (BAD, "blocking"),
        Severity::High => (BAD, "high"),
        Severity::Medium => (WARN, "medium"),
        Severity::Low => (PLAIN, "low"),
    };
    let place = one_line(&finding.place().to_string());
    let branch = finding.branch.as_ref().map(|it| format!(" · on branch {it}")).unwrap_or_default();
    let tags = format!(" · {} · {}{branch}", one_line(&finding.rule), finding.id);
    page.parts(&[(DIM, "│ "), (STRONG, &place), (PLAIN, "  "), (style, label), (DIM, &tags)]);
    for line in finding.message.lines() {
        page.parts(&[(DIM, "│   "), (PLAIN, line)]);
    }
    if let (Some(excerpt), Some(line)) = (&finding.excerpt, finding.line) {
        page.parts(&[(DIM, &format!("│   {line} | ")), (PLAIN, &one_line(excerpt))]);
    }
    if !finding.related.is_empty() {
        let places: Vec<String> = finding.related.iter().map(ToString::to_string).collect();
        page.parts(&[(DIM, "│   see also "), (PLAIN, &one_line(&places.join(", ")))]);
    }
    if let Some(fix) = finding.fix.as_ref().filter(|_| !finding.message.contains("`jarvis fix`")) {
        let (command, effect) = (fix.command(&finding.id), one_line(&fix.description));
        page.parts(&[(DIM, "│   run "), (PLAIN, &command), (DIM, &format!(" to {effect}"))]);
    }
}

/// What a person can do about the findings that block, shown with the first of them.
pub fn ways_out(page: &mut Page, findings: &[Finding]) {
    let mut blocking = findings.iter().filter(|it| it.blocking).peekable();
    let Some(&first) = blocking.peek() else { return };
    let Finding { id, rule, .. } = first;
    if first.says_linter_could_not_run() {
        let ways = [
            ("mend it", format!("install or repair the tool of {rule}, then try again")),
            ("skip it", format!("put `SKIP={rule}` before the command, for this once")),
        ];
        return page.table(ways.map(|(way, how)| [(STRONG, format!("  {way}")), (PLAIN, how)]));
    }
    let place =
        if first.line.is_some() { "on the line or above it" } else { "on the file's first line" };
    let fix = blocking.find_map(|it| Some(it.fix.as_ref()?.command(&it.id)));
    let fix = fix.map_or_else(|| "edit the code".to_owned(), |it| format!("run `{it}`"));
    let ways = [
        ("fix it", format!("{fix}, then try again")),
        ("dismiss it", format!("`jarvis dismiss {id}`; with --shared, for the whole team")),
        ("allow it", format!("a comment `jarvis:allow {rule}` {place}")),
    ];
    page.table(ways.map(|(way, how)| [(STRONG, format!("  {way}")), (PLAIN, how)]));
}

/// What a hook's review did not check, and its remarks if it blocks.
pub fn gaps(page: &mut Page, report: &Report) {
    // They may say why something blocks, as when a linter could not run on the base.
    for remark in report.remarks.iter().filter(|_| report.findings.iter().any(|it| it.blocking)) {
        page.parts(&[(DIM, "jarvis: "), (PLAIN, remark)]);
    }
    if report.is_complete() {
        return;
    }
    let errors = report.errors.iter().map(|it| format!("{it} (the review is incomplete)"));
    for warning in errors.chain(report.incomplete_line()) {
        page.parts(&[(DIM, "jarvis: "), (WARN, "warning: "), (PLAIN, &warning)]);
    }
    let skipped = &report.coverage.skipped_rules;
    if !skipped.is_empty() {
        page.parts(&[
            (DIM, "jarvis: "),
            (PLAIN, "named in SKIP, and so not passed: "),
            (PLAIN, &skipped.join(", ")),
        ]);
    }
}

/// A line break in a file's name must not start a line of its own in the frame.
fn one_line(text: &str) -> String {
    text.replace('\n', "\\n")
}

/// An alert spelled out, with its fix.
pub fn alert(page: &mut Page, alert: &Alert) {
    let (priority, id) = (format!("{} ", alert.priority), format!(" [{}]", alert.id));
    page.parts(&[(BAD, &priority), (PLAIN, &alert.message), (DIM, &id)]);
    if !alert.fix.is_empty() {
        page.parts(&[(DIM, "   fix: "), (PLAIN, &alert.fix)]);
    }
}
