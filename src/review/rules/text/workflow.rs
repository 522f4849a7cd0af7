//! GitHub Actions workflows that are valid YAML and still would not start.

use super::data::{Format, Node};
use crate::finding::Severity;
use crate::outcome::nearest;
use crate::paths;
use crate::review::change::ChangedFile;
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "workflow",
    summary: "A GitHub Actions workflow that would not start",
    explanation: "Finds a misspelt or misplaced key, a job with no runner, a step with both or \
        neither of `run` and `uses`, and a reference to a job or step that does not exist. GitHub \
        reports these only after the push.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(|change| Ok(change.reviewable().flat_map(new_faults).collect()))],
};

const TOP: &[&str] = &[
    "name",
    "run-name",
    "description",
    "on",
    "permissions",
    "env",
    "defaults",
    "concurrency",
    "jobs",
];
const JOB: &[&str] = &[
    "name",
    "permissions",
    "needs",
    "if",
    "runs-on",
    "environment",
    "concurrency",
    "outputs",
    "env",
    "defaults",
    "steps",
    "timeout-minutes",
    "strategy",
    "continue-on-error",
    "container",
    "services",
    "uses",
    "with",
    "secrets",
    "snapshot",
];
const STEP: &[&str] = &[
    "id",
    "if",
    "name",
    "uses",
    "run",
    "working-directory",
    "shell",
    "with",
    "env",
    "continue-on-error",
    "timeout-minutes",
];
/// Keys that belong one level down, and end up here when indented wrongly.
const NESTED: &[&str] =
    &["matrix", "fail-fast", "branches", "paths", "tags", "push", "pull_request"];

fn new_faults(file: &ChangedFile) -> Vec<Hit> {
    if paths::folder(&file.path) != ".github/workflows"
        || Format::of(&file.path) != Some(Format::Yaml)
    {
        return Vec::new();
    }
    let mut found = faults(file.new_text());
    if !found.is_empty() {
        let old = faults(file.old_text());
        found.retain(|(_, message)| old.iter().all(|(_, known)| known != message));
    }
    found
        .into_iter()
        .map(|(line, message)| Hit::at(&file.path, line, &message).about(message))
        .collect()
}

fn faults(text: &str) -> Vec<(usize, String)> {
    let Ok(root) = Format::Yaml.parse(text) else { return Vec::new() };
    let mut found = stray_keys(&root, TOP, "a workflow");
    for (name, job) in root["jobs"].entries().filter(|(_, job)| job.entries().next().is_some()) {
        found.extend(stray_keys(job, JOB, "a job"));
        if ["runs-on", "uses", "<<"].iter().all(|key| job.get(key).is_none()) {
            found.push((job.line, format!("The job {name} has no `runs-on`.")));
        }
        let needs = &job["needs"];
        let unknown = needs.texts().chain(needs.text()).filter(|it| root["jobs"].get(it).is_none());
        found.extend(unknown.map(|it| {
            (needs.line, format!("The job {name} needs \"{it}\", and there is no such job."))
        }));
        let steps = job["steps"].items();
        for step in steps.iter().filter(|step| step.entries().next().is_some()) {
            found.extend(stray_keys(step, STEP, "a step"));
            let is_usual = step.entries().all(|(key, _)| STEP.contains(&key));
            if is_usual && step.get("run").is_some() == step.get("uses").is_some() {
                found.push((step.line, format!("A step of {name} needs either `run` or `uses`.")));
            }
        }
        if steps.iter().all(|step| step.entries().next().is_some()) {
            let ids: Vec<&str> = steps.iter().filter_map(|step| step["id"].text()).collect();
            unknown_steps(job, &ids, &mut found);
        }
    }
    found
}

/// GitHub adds keys over time, so only those that resemble a known one or belong elsewhere count.
fn stray_keys(node: &Node, known: &[&str], place: &str) -> Vec<(usize, String)> {
    let stray =
        node.entries().filter(|(key, _)| !known.contains(key)).filter_map(|(key, value)| {
            let near = nearest(key, known.iter().copied())
                .filter(|it| strsim::damerau_levenshtein(it, key) <= 2);
            let is_misplaced = [TOP, JOB, STEP, NESTED].iter().any(|keys| keys.contains(&key));
            let advice = match near {
                _ if is_misplaced => "check its indentation".to_owned(),
                Some(near) => format!("it is probably \"{near}\""),
                None => return None,
            };
            Some((value.line, format!("\"{key}\" is not a key of {place}: {advice}.")))
        });
    stray.collect()
}

fn unknown_steps(node: &Node, ids: &[&str], found: &mut Vec<(usize, String)>) {
    for rest in node.text().unwrap_or_default().split(" steps.").skip(1) {
        let id = rest.split_once(".out").map(|(id, _)| id).filter(|it| !it.contains([' ', '*']));
        if let Some(id) = id.filter(|id| !ids.iter().any(|it| it.eq_ignore_ascii_case(id))) {
            found.push((node.line, format!("No step of this job has the id \"{id}\".")));
        }
    }
    node.children().for_each(|child| unknown_steps(child, ids, found));
}
