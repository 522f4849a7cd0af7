//! SARIF 2.1 logs.

use serde_json::Value;

use super::{Diagnostic, Locate, Output};
use crate::finding::{Place, Severity};
use crate::text;

/// How many base addresses may lead to one another, so that a circle of them ends.
const MOST_BASES: usize = 8;

/// Reads every log in `text`, and returns the text around them.
pub(super) fn read(mut text: &str, locate: Locate<'_>, output: &mut Output) -> String {
    let mut around = String::new();
    while let Some(start) = text.find('{').filter(|_| text.contains("\"runs\"")) {
        let mut documents = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let document = documents.next().and_then(Result::ok);
        let length = if document.is_some() { documents.byte_offset() } else { 1 };
        let runs = document.as_ref().and_then(|log| log["runs"].as_array());
        around.push_str(&text[..if runs.is_some() { start } else { start + length }]);
        for run in runs.into_iter().flatten() {
            Run { run, locate }.read(output);
        }
        text = &text[start + length..];
    }
    around + text
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn number(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

struct Run<'a> {
    run: &'a Value,
    locate: Locate<'a>,
}

impl Run<'_> {
    fn read(&self, output: &mut Output) {
        let known = output.unplaced.len();
        for result in each(&self.run["results"]).filter(|result| is_problem(result)) {
            self.read_result(result, output);
        }
        for invocation in each(&self.run["invocations"]) {
            let notes = each(&invocation["toolExecutionNotifications"])
                .chain(each(&invocation["toolConfigurationNotifications"]));
            let errors = notes.filter(|note| note["level"] == "error");
            output.unplaced.extend(errors.map(|note| self.message(&note["message"], &Value::Null)));
            if invocation["executionSuccessful"] == false && output.diagnostics.is_empty() {
                output.unplaced.push("The SARIF log says that the run did not succeed.".to_owned());
            }
        }
        output.failed |= output.unplaced.len() > known;
    }

    fn read_result(&self, result: &Value, output: &mut Output) {
        let rule = self.rule(result);
        let id = [&result["ruleId"], &result["rule"]["id"], &rule["id"]];
        let id = id.into_iter().find_map(Value::as_str).unwrap_or_default();
        let message = format!("{id} {}", self.message(&result["message"], rule));
        let mut places = each(&result["locations"]).filter_map(|it| self.place(it));
        let target = || self.file(&result["analysisTarget"]).map(|path| Place { path, line: None });
        let Some(Place { path, line }) = places.next().or_else(target) else {
            let named = &result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"];
            let named = named.as_str().map(|uri| format!("{uri}: ")).unwrap_or_default();
            return output.unplaced.push(format!("{named}{}", message.trim()));
        };
        let level = result["level"].as_str().or(rule["defaultConfiguration"]["level"].as_str());
        let severity = match level {
            Some("error") => Severity::High,
            Some("note" | "none") => Severity::Low,
            _ => Severity::Medium,
        };
        let related = each(&result["relatedLocations"]).filter_map(|it| self.place(it));
        output.diagnostics.push(Diagnostic {
            severity: Some(severity),
            related: places.chain(related).collect(),
            ..Diagnostic::new(path, line, &message)
        });
    }

    fn rule(&self, result: &Value) -> &Value {
        let tool = &self.run["tool"];
        let component = number(&result["rule"]["toolComponent"]["index"]);
        let rules = &component.map_or(&tool["driver"], |at| &tool["extensions"][at])["rules"];
        if let Some(at) = number(&result["ruleIndex"]).or(number(&result["rule"]["index"])) {
            return &rules[at];
        }
        let id = result["ruleId"].as_str().or(result["rule"]["id"].as_str());
        each(rules).find(|rule| rule["id"].as_str() == id).unwrap_or(&Value::Null)
    }

    fn message(&self, message: &Value, rule: &Value) -> String {
        let id = message["id"].as_str().unwrap_or_default();
        let forms = [
            &message["text"],
            &message["markdown"],
            &rule["messageStrings"][id]["text"],
            &self.run["tool"]["driver"]["globalMessageStrings"][id]["text"],
            &rule["shortDescription"]["text"],
        ];
        let form = forms.into_iter().find_map(Value::as_str).unwrap_or("(no message)");
        let arguments = each(&message["arguments"]).filter_map(Value::as_str).enumerate();
        arguments.fold(form.to_owned(), |text, (at, it)| text.replace(&format!("{{{at}}}"), it))
    }

    fn place(&self, location: &Value) -> Option<Place> {
        let physical = &location["physicalLocation"];
        let line = number(&physical["region"]["startLine"]);
        Some(Place { path: self.file(&physical["artifactLocation"])?, line })
    }

    fn file(&self, artifact: &Value) -> Option<String> {
        let artifact = match number(&artifact["index"]) {
            Some(at) if artifact["uri"].is_null() => &self.run["artifacts"][at]["location"],
            _ => artifact,
        };
        let own = artifact["uri"].as_str()?;
        let (mut uri, mut base) = (own.to_owned(), artifact);
        for _ in 0..MOST_BASES {
            let is_relative = !uri.starts_with("file:") && !uri.starts_with('/');
            let Some(id) = base["uriBaseId"].as_str().filter(|_| is_relative) else { break };
            base = &self.run["originalUriBaseIds"][id];
            if let Some(folder) = base["uri"].as_str() {
                uri = format!("{}/{uri}", folder.trim_end_matches('/'));
            }
        }
        // A tool in a container gives a base that does not exist here.
        [uri.as_str(), own].into_iter().find_map(|uri| {
            let schemes = ["file://localhost", "file://", "file:"];
            let path = schemes.iter().find_map(|it| uri.strip_prefix(it)).unwrap_or(uri);
            (self.locate)(&text::percent_decoded(path)).or_else(|| (self.locate)(path))
        })
    }
}

fn is_problem(result: &Value) -> bool {
    let holds = |it: &Value| it["status"].is_null() || it["status"] == "accepted";
    !matches!(result["kind"].as_str(), Some("pass" | "notApplicable" | "informational"))
        && result["baselineState"] != "absent"
        && !each(&result["suppressions"]).any(holds)
}
