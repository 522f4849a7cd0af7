//! The Markdown that GitHub Actions shows on the page of a run.

use std::fmt::Write as _;
use std::fs::File;
use std::io::Write as _;
use std::path::Path;

use anyhow::{Context, Result};

use super::formats::{self, Level, Notice};
use super::reviewed::Reviewed;
use crate::finding::Finding;
use crate::text::{count, printable, shorten};

/// GitHub drops a summary of more than 1 MiB whole. These keep it well under that.
const MOST_FINDINGS: usize = 100;
const MOST_NOTICES: usize = 50;
const LONGEST_TEXT: usize = 500;

/// Adds to the file that `GITHUB_STEP_SUMMARY` names, if it names one.
///
/// Each of `gates` is a name, an outcome, a time and remarks.
pub fn write(review: &Reviewed, gates: &[[String; 4]], notices: &[Notice]) -> Result<()> {
    let Some(path) = std::env::var_os("GITHUB_STEP_SUMMARY").filter(|it| !it.is_empty()) else {
        return Ok(());
    };
    let file = File::options().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(markdown(review, gates, notices).as_bytes()))
        .with_context(|| format!("cannot write {}", Path::new(&path).display()))
}

fn markdown(review: &Reviewed, gates: &[[String; 4]], notices: &[Notice]) -> String {
    let report = &review.report;
    let mut page =
        format!("\n## jarvis: {}\n\n{}\n", review.verdict.name(), text(&review.totals()));
    table(&mut page, ["Gate", "Outcome", "Time", "Remarks"], gates.iter().cloned());
    let row = |it: &Finding| {
        let weight = if it.blocking { "blocking" } else { it.severity.name() };
        [weight.into(), it.place().to_string(), it.rule.clone(), it.message.clone(), it.id.clone()]
    };
    let rows = report.findings.iter().take(MOST_FINDINGS).map(row);
    table(&mut page, ["Severity", "Place", "Rule", "Finding", "Id"], rows);
    if let more @ 1.. = report.findings.len().saturating_sub(MOST_FINDINGS) + report.past_cap.len()
    {
        let _ = writeln!(page, "\nAnd {}, which `--json` lists.", count(more, "more finding"));
    }
    let notices = [notices, &formats::gaps(report)].concat();
    for Notice { level, message, output, .. } in notices.iter().take(MOST_NOTICES) {
        let label = match level {
            Level::Error => "Error",
            Level::Warning => "Warning",
            Level::Note => "Note",
        };
        let _ = writeln!(page, "\n**{label}:** {}", text(message));
        if !output.is_empty() {
            let longest = output.split(|c| c != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(longest.max(2) + 1);
            let _ = writeln!(page, "\n{fence}text\n{}\n{fence}", printable(output));
        }
    }
    if let more @ 1.. = notices.len().saturating_sub(MOST_NOTICES) {
        let _ = writeln!(page, "\nAnd {more} more, which `--json` lists.");
    }
    page
}

fn table<const N: usize>(
    page: &mut String,
    head: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) {
    let mut rows = rows.peekable();
    if rows.peek().is_some() {
        let _ = writeln!(page, "\n| {} |\n|{}", head.join(" | "), "---|".repeat(N));
    }
    for row in rows {
        let _ = writeln!(page, "| {} |", row.map(|cell| text(&cell)).join(" | "));
    }
}

/// One line that Markdown shows as it is, whatever a file or a command put in it.
fn text(raw: &str) -> String {
    let mut escaped = String::new();
    for c in printable(&shorten(raw, LONGEST_TEXT)).chars() {
        if "\\`*_[]<>|&~$#!".contains(c) {
            escaped.push('\\');
        }
        escaped.push(if c == '\n' { ' ' } else { c });
    }
    escaped
}
