//! What linters print: SARIF, `path:line: message`, or a message above a `--> path:line` arrow.

use serde_json::Value;

use crate::finding::Severity;
use crate::text;

const LONGEST_MESSAGE: usize = 400;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Diagnostic {
    pub path: String,
    pub line: usize,
    pub message: String,
    pub severity: Option<Severity>,
}

pub(super) fn read(stdout: &str, stderr: &str) -> Vec<Diagnostic> {
    sarif(stdout).unwrap_or_else(|| [stdout, stderr].into_iter().flat_map(plain).collect())
}

impl Diagnostic {
    fn new(path: &str, line: usize, message: &str, severity: Option<Severity>) -> Self {
        // A secret is masked before the cut, which could leave too little of it to recognise.
        let message = crate::secrets::redact(message.trim());
        let message = text::shorten(&message, LONGEST_MESSAGE).replace('\n', " ");
        Self { path: path.to_owned(), line, message, severity }
    }
}

fn sarif(output: &str) -> Option<Vec<Diagnostic>> {
    let mut documents =
        serde_json::Deserializer::from_str(&output[output.find('{')?..]).into_iter();
    let log: Value = documents.next()?.ok()?;
    let results =
        log["runs"].as_array()?.iter().filter_map(|run| run["results"].as_array()).flatten();
    let diagnostic = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let uri = place["artifactLocation"]["uri"].as_str()?;
        let path = text::percent_decoded(uri.trim_start_matches("file://"));
        let line = usize::try_from(place["region"]["startLine"].as_u64().unwrap_or(1)).ok()?;
        let words = [result["ruleId"].as_str(), result["message"]["text"].as_str()];
        let severity = match result["level"].as_str() {
            Some("error") => Severity::High,
            Some("note" | "none") => Severity::Low,
            _ => Severity::Medium,
        };
        let message = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        Some(Diagnostic::new(&path, line, &message, Some(severity)))
    };
    let unsuppressed = results.filter(|it| it["suppressions"][0].is_null());
    Some(unsuppressed.filter_map(diagnostic).collect())
}

fn plain(output: &str) -> Vec<Diagnostic> {
    let previous = std::iter::once("").chain(output.lines());
    let diagnostic = |(line, previous): (&str, &str)| {
        let arrow = line.trim_start().strip_prefix("--> ");
        let (path, number, rest) = place(arrow.unwrap_or(line))?;
        let message = if arrow.is_some() { previous } else { rest };
        (!message.trim().is_empty()).then(|| Diagnostic::new(path, number, message, None))
    };
    output.lines().zip(previous).filter_map(diagnostic).collect()
}

/// Splits `path:line[:column][:] rest`.
fn place(line: &str) -> Option<(&str, usize, &str)> {
    line.match_indices(':').find_map(|(at, _)| {
        let (number, rest) = line[at + 1..].split_once([':', ' ']).unwrap_or((&line[at + 1..], ""));
        let rest = match rest.split_once([':', ' ']) {
            Some((column, rest)) if column.parse::<usize>().is_ok() => rest,
            _ => rest,
        };
        // The shell's own complaints and timestamps have this form too.
        let path =
            Some(&line[..at]).filter(|it| !it.ends_with(char::is_numeric) || it.contains('.'))?;
        Some((path, number.parse().ok()?, rest))
            .filter(|_| !path.is_empty() && !path.starts_with(' '))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_usual_forms_give_the_same_diagnostic() {
        let sarif = r#"{"runs": [{"results": [{"ruleId": "E1", "message": {"text": "too long"},
            "locations": [{"physicalLocation": {"artifactLocation": {"uri": "a%20b.py"},
            "region": {"startLine": 7}}}]}]}]}"#;
        for output in [
            "a b.py:7: E1 too long",
            "a b.py:7:80: E1 too long",
            "E1 too long\n --> a b.py:7:80\n  |",
            sarif,
        ] {
            let found: Vec<_> =
                read(output, "").into_iter().map(|it| (it.path, it.line, it.message)).collect();
            assert_eq!(found, [("a b.py".to_owned(), 7, "E1 too long".to_owned())], "{output}");
        }
        assert_eq!(read("", "sh: 1: ruff: not found\n12:30:01 started"), []);
    }

    proptest::proptest! {
        #![proptest_config(crate::testing::seeded())]

        #[test]
        fn no_output_crashes_the_reader(output in "(--> |[:{} \n]|é|a|7){0,30}") {
            read(&output, &output);
        }
    }
}
