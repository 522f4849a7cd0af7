//! A review as SARIF, as GitHub's annotations and as GitLab's Code Quality report.

use std::collections::BTreeSet;
use std::fmt::Write;

use serde_json::{Value, json};

use crate::config::PROJECT_FILE;
use crate::digest;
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
    /// A Code Quality report for GitLab
    Gitlab,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Note,
}

impl Level {
    /// SARIF and GitHub differ only in their name for the `least`.
    fn name(self, least: &'static str) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Note => least,
        }
    }
}

/// What a CI service should show and is no finding, such as a failed gate.
#[derive(Clone, Debug)]
pub struct Notice {
    pub level: Level,
    /// What it is about, such as `gate tests`. It may be empty.
    pub topic: String,
    pub message: String,
    /// The end of what a command printed.
    pub output: String,
    pub path: Option<String>,
}

impl Notice {
    pub fn new(level: Level, topic: &str, message: String) -> Self {
        Self { level, topic: topic.to_owned(), message, output: String::new(), path: None }
    }

    /// A long annotation loses its end, which is where the failure is, so the start is cut here.
    pub fn with_output(self, output: &str) -> Self {
        const MOST_BYTES: usize = 3000;
        let start = output.ceil_char_boundary(output.len().saturating_sub(MOST_BYTES));
        Self { output: output[start..].trim_end().to_owned(), ..self }
    }

    fn text(&self) -> String {
        format!("{}\n{}", self.message, self.output).trim_end().to_owned()
    }
}

/// What a review did not check.
pub(super) fn gaps(report: &Report) -> Vec<Notice> {
    let not_checked = |skipped: &Skipped| Notice {
        path: skipped.file().map(str::to_owned),
        ..Notice::new(Level::Warning, "", format!("Not fully checked: {skipped}"))
    };
    let rules = &report.coverage.skipped_rules;
    let not_run = (!rules.is_empty()).then(|| {
        Notice::new(Level::Warning, "", format!("Not run, as SKIP asks: {}", rules.join(", ")))
    });
    let errors = report.errors.iter().map(|it| Notice::new(Level::Error, "", it.clone()));
    errors.chain(report.incomplete().map(not_checked)).chain(not_run).collect()
}

/// `describe` gives the summary and the explanation of a rule that has them.
pub fn sarif(
    report: &Report,
    notices: &[Notice],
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
    let notification = |notice: &Notice| {
        let mut note =
            json!({ "level": notice.level.name("note"), "message": { "text": notice.text() } });
        if let Some(path) = notice.path.clone() {
            note["locations"] =
                json!([{ "physicalLocation": location(&Place { path, line: None }) }]);
        }
        note
    };
    let notifications: Vec<Value> = gaps(report).iter().chain(notices).map(notification).collect();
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
    printed(&log)
}

fn printed(document: &Value) -> String {
    without_ci_commands(&format!("{document:#}\n"))
}

/// The same JSON, spelled so that a CI service that finds it in a log takes no order from it.
pub(super) fn without_ci_commands(json: &str) -> String {
    json.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")
}

fn result(finding: &Finding) -> Value {
    let related = finding
        .related
        .iter()
        .enumerate()
        .map(|(id, place)| json!({ "id": id, "physicalLocation": location(place) }));
    let mut result = json!({
        "ruleId": finding.rule,
        "level": level(finding).name("note"),
        "message": { "text": finding.message },
        "locations": [{ "physicalLocation": location(&finding.place()) }],
        "relatedLocations": related.collect::<Vec<_>>(),
        // `primaryLocationLineHash` is the uploader's to work out.
        "partialFingerprints": { "jarvisFindingId/v1": finding.id },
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

fn level(finding: &Finding) -> Level {
    match finding.severity {
        _ if finding.blocking => Level::Error,
        Severity::Low => Level::Note,
        Severity::Medium | Severity::High => Level::Warning,
    }
}

/// A step shows only ten annotations of each level, so the errors among `notices` come first.
pub fn github(report: &Report, notices: &[Notice]) -> String {
    let of_notice =
        |it: &Notice| annotation(it.level, it.path.as_deref(), None, &it.topic, &it.text());
    let of_finding =
        |it: &Finding| annotation(level(it), Some(&it.path), it.line, &it.rule, &it.message);
    let (first, last): (Vec<&Notice>, Vec<&Notice>) =
        notices.iter().partition(|it| it.level == Level::Error || it.topic == "dismissal");
    let mut commands: String = first.into_iter().map(of_notice).collect();
    commands.extend(report.findings.iter().map(of_finding));
    if !report.past_cap.is_empty() {
        let more = count(report.past_cap.len(), "more finding");
        let message = format!("No annotation for {more}; --format sarif lists all.");
        commands += &annotation(Level::Note, None, None, "", &message);
    }
    commands.extend(gaps(report).iter().chain(last).map(of_notice));
    commands
}

fn annotation(
    level: Level,
    file: Option<&str>,
    line: Option<usize>,
    topic: &str,
    text: &str,
) -> String {
    let file = file.map(|path| format!("file={},", property(path))).unwrap_or_default();
    let line = line.map(|line| format!("line={line},")).unwrap_or_default();
    let title = property(format!("jarvis {topic}").trim_end());
    format!("::{} {file}{line}title={title}::{}\n", level.name("notice"), data(text))
}

/// Every entry needs a file and a line, so what has none is put at the top of the config.
pub fn gitlab(report: &Report, notices: &[Notice]) -> String {
    let entry = |name: &str, text: &str, id: &str, severity: &str, Place { path, line }| {
        json!({
            "check_name": name,
            "description": text,
            "fingerprint": id,
            "severity": severity,
            "location": { "path": path, "lines": { "begin": line.unwrap_or(1).max(1) } },
        })
    };
    let of_finding = |it: &Finding| {
        let severity = match it.severity {
            _ if it.blocking => "blocker",
            Severity::High => "major",
            Severity::Medium => "minor",
            Severity::Low => "info",
        };
        entry(&it.rule, &it.message, &it.id, severity, it.place())
    };
    let of_notice = |it: &Notice| {
        let severity = match it.level {
            Level::Error => "blocker",
            Level::Warning => "minor",
            Level::Note => "info",
        };
        let path = it.path.clone().unwrap_or_else(|| PROJECT_FILE.to_owned());
        let (name, id) =
            (format!("jarvis {}", it.topic), digest::short(16, [&it.topic, &it.message]));
        entry(name.trim_end(), &it.text(), &id, severity, Place { path, line: None })
    };
    let findings = report.findings.iter().chain(&report.past_cap).map(of_finding);
    printed(&findings.chain(gaps(report).iter().chain(notices).map(of_notice)).collect())
}

fn data(text: &str) -> String {
    printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
        .replace("##[", "## [")
        .replace("##vso[", "##vso [")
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
