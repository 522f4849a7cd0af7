//! A review as SARIF and as GitHub annotations.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::finding::{Finding, Place, Report, Severity, Skipped};
use crate::fix::{Action, Replacement};
use crate::text::{count, printable};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// `describe` gives the summary and the explanation of a rule that has them.
pub fn sarif(
    report: &Report,
    describe: impl Fn(&str) -> Option<(&'static str, &'static str)>,
) -> String {
    let findings = || report.findings.iter().chain(&report.past_cap);
    let ids: BTreeSet<&str> = findings().map(|it| it.rule.as_str()).collect();
    let rule = |id: &str| {
        let (summary, explanation) = describe(id).unwrap_or((id, id));
        json!({
            "id": id,
            "shortDescription": { "text": summary },
            "fullDescription": { "text": explanation },
            "help": { "text": explanation },
        })
    };
    let note = |level: &str, text: &str| json!({ "level": level, "message": { "text": text } });
    let mut notifications: Vec<Value> = report.errors.iter().map(|it| note("error", it)).collect();
    for skipped in report.incomplete() {
        let mut note = note("warning", &not_checked(skipped));
        if let Some(path) = skipped.file() {
            let place = Place { path: path.to_owned(), line: None };
            note["locations"] = json!([{ "physicalLocation": location(&place) }]);
        }
        notifications.push(note);
    }
    notifications.extend(not_run(report).map(|it| note("warning", &it)));
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "jarvis",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": ids.into_iter().map(rule).collect::<Vec<_>>(),
            } },
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": notifications,
            }],
            "results": findings().map(result).collect::<Vec<_>>(),
        }],
    });
    // A runner obeys `##[command]` anywhere in a line of its log.
    format!("{log:#}\n").replace("##[", "##\\u005b")
}

fn not_checked(skipped: &Skipped) -> String {
    format!("Not fully checked: {skipped}")
}

fn not_run(report: &Report) -> Option<String> {
    let rules = &report.coverage.skipped_rules;
    (!rules.is_empty()).then(|| format!("Not run, as SKIP asks: {}", rules.join(", ")))
}

fn result(finding: &Finding) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, place)| json!({ "id": id, "physicalLocation": location(place) }));
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding, "note"),
        "message": { "text": finding.message },
        "locations": [{ "physicalLocation": location(&finding.place()) }],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": { "primaryLocationLineHash": finding.id },
    });
    if let Some(fix) = &finding.fix {
        // SARIF's own form holds only edits of text.
        result["properties"] = json!({ "fix": fix, "fixCommand": fix.command(&finding.id) });
        if let Action::Edit { edits } = &fix.action {
            result["fixes"] = json!([{
                "description": { "text": fix.description },
                "artifactChanges": [{
                    "artifactLocation": location(&finding.place())["artifactLocation"],
                    "replacements": edits.iter().map(replacement).collect::<Vec<_>>(),
                }],
            }]);
        }
    }
    result
}

fn replacement(Replacement { start, end, text }: &Replacement) -> Value {
    json!({
        "deletedRegion": {
            "startLine": start.line, "startColumn": start.column,
            "endLine": end.line, "endColumn": end.column,
        },
        "insertedContent": { "text": text },
    })
}

fn location(place: &Place) -> Value {
    let mut uri = String::new();
    for byte in place.path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            uri.push(char::from(byte));
        } else {
            let _ = write!(uri, "%{byte:02X}");
        }
    }
    json!({ "artifactLocation": { "uri": uri }, "region": { "startLine": place.line.unwrap_or(1).max(1) } })
}

fn level(finding: &Finding, least: &'static str) -> &'static str {
    match finding.severity {
        _ if finding.blocking => "error",
        Severity::Low => least,
        Severity::Medium | Severity::High => "warning",
    }
}

pub fn github(report: &Report) -> String {
    let mut commands = String::new();
    for finding in &report.findings {
        let line = finding.line.map(|line| format!(",line={line}")).unwrap_or_default();
        let (level, file, rule) =
            (level(finding, "notice"), property(&finding.path), property(&finding.rule));
        let _ = writeln!(
            commands,
            "::{level} file={file}{line},title=jarvis {rule}::{}",
            data(&finding.message)
        );
    }
    if !report.past_cap.is_empty() {
        let more = count(report.past_cap.len(), "more finding");
        commands += &github_notice(&format!("No annotation for {more}; --format sarif lists all."));
    }
    for skipped in report.incomplete() {
        let file = skipped.file().map(|it| format!("file={},", property(it))).unwrap_or_default();
        let _ = writeln!(commands, "::warning {file}title=jarvis::{}", data(&not_checked(skipped)));
    }
    commands.extend(not_run(report).map(|it| github_notice(&it)));
    commands.extend(report.errors.iter().map(|error| github_error(error)));
    commands
}

/// An annotation that belongs to no file.
pub fn github_error(message: &str) -> String {
    format!("::error title=jarvis::{}\n", data(message))
}

/// Like [`github_error`], for what is only worth knowing.
pub fn github_notice(message: &str) -> String {
    format!("::notice title=jarvis::{}\n", data(message))
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
        .replace("##[", "## [")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_break_out_of_an_annotation() {
        assert_eq!(property("a,b::c%0A\n::error"), "a%2Cb%3A%3Ac%250A%0A%3A%3Aerror");
        assert_eq!(data("red\u{1b}[31m\r"), "red\\u{1b}[31m%0D");
    }
}
