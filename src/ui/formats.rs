//! A review as SARIF and as GitHub annotations.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::finding::{Finding, Place, Report, Severity};
use crate::text::printable;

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
    let ids: BTreeSet<&str> = report.findings.iter().map(|it| it.rule.as_str()).collect();
    let rule = |id: &str| {
        let (summary, explanation) = describe(id).unwrap_or((id, id));
        json!({
            "id": id,
            "shortDescription": { "text": summary },
            "fullDescription": { "text": explanation },
            "help": { "text": explanation },
        })
    };
    let notification = |error| json!({ "level": "error", "message": { "text": error } });
    let log = json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": { "driver": {
                "name": "jarvis",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": ids.into_iter().map(rule).collect::<Vec<_>>(),
            } },
            "invocations": [{
                "executionSuccessful": report.errors.is_empty(),
                "toolExecutionNotifications": report.errors.iter().map(notification).collect::<Vec<_>>(),
            }],
            "results": report.findings.iter().map(result).collect::<Vec<_>>(),
        }],
    });
    format!("{log:#}\n")
}

fn result(finding: &Finding) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, place)| json!({ "id": id, "physicalLocation": location(place) }));
    json!({
        "ruleId": finding.rule,
        "level": level(finding, "note"),
        "message": { "text": finding.message },
        "locations": [{ "physicalLocation": location(&finding.place()) }],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": { "primaryLocationLineHash": finding.id },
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
    commands.extend(report.errors.iter().map(|error| github_error(error)));
    commands
}

/// An annotation that belongs to no file.
pub fn github_error(message: &str) -> String {
    format!("::error title=jarvis::{}\n", data(message))
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A")).into_owned()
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
