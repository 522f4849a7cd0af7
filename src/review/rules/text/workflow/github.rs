//! The keys and fixed values of a GitHub Actions workflow.

use std::collections::HashSet;

use super::super::data::Node;
use super::pipeline::{Fault, fault, is_map, resembled, scalars};
use crate::words::listed;

const TOP: &str = "name run-name description on permissions env defaults concurrency jobs";
const JOB: &str = "name permissions needs if runs-on environment concurrency outputs env defaults \
    steps timeout-minutes strategy continue-on-error container services uses with secrets snapshot";
const STEP: &str =
    "id if name uses run working-directory shell with env continue-on-error timeout-minutes";
const STRATEGY: &str = "matrix fail-fast max-parallel";
const EVENTS: &str = "branch_protection_rule check_run check_suite create delete deployment \
    deployment_status discussion discussion_comment fork gollum issue_comment issues label \
    merge_group milestone page_build project project_card project_column public pull_request \
    pull_request_review pull_request_review_comment pull_request_target push registry_package \
    release repository_dispatch schedule status watch workflow_call workflow_dispatch workflow_run";
const FILTERS: &str = "branches branches-ignore tags tags-ignore paths paths-ignore types";
const PERMISSIONS: &str = "actions attestations checks contents deployments discussions id-token \
    issues models packages pages pull-requests repository-projects security-events statuses";

pub fn faults(root: &Node) -> Vec<Fault> {
    let mut found = stray_keys(root, TOP, "a workflow");
    if is_map(&root["jobs"]) && root.get("on").is_none() {
        found.push(fault(root["jobs"].line, "This workflow has no `on`, so nothing starts it."));
    }
    found.extend(in_triggers(&root["on"]));
    found.extend(in_permissions(&root["permissions"]));
    for (name, job) in root["jobs"].entries().filter(|(_, job)| is_map(job)) {
        found.extend(stray_keys(job, JOB, "a job"));
        found.extend(stray_keys(&job["strategy"], STRATEGY, "a strategy"));
        found.extend(in_permissions(&job["permissions"]));
        found.extend(in_job(root, name, job));
        for step in job["steps"].items().iter().filter(|it| is_map(it)) {
            found.extend(stray_keys(step, STEP, "a step"));
            found.extend(in_step(name, step));
        }
    }
    found
}

fn in_job(root: &Node, name: &str, job: &Node) -> Vec<Fault> {
    let mut found = Vec::new();
    if ["runs-on", "uses", "<<"].iter().all(|key| job.get(key).is_none()) {
        found.push(fault(job.line, format!("The job {name} has no `runs-on`.")));
    }
    for key in ["runs-on", "steps", "env", "environment", "timeout-minutes"] {
        if let Some(value) = job.get(key).filter(|_| job.get("uses").is_some()) {
            let message = format!("The job {name} calls a workflow, so it cannot have `{key}`.");
            found.push(fault(value.line, message));
        }
    }
    let needs = &job["needs"];
    for needed in scalars(needs).filter_map(Node::text) {
        if root["jobs"].get(needed).is_none() {
            let message = format!("The job {name} needs \"{needed}\", and there is no such job.");
            found.push(fault(needs.line, message));
        } else if needed == name {
            found.push(fault(needs.line, format!("The job {name} needs itself.")));
        }
    }
    let steps = job["steps"].items();
    for (key, value) in steps.iter().chain([job, root]).flat_map(Node::entries) {
        if listed("env with", key)
            && value.text().is_some_and(|it| it.contains('=') && !it.starts_with('$'))
        {
            found
                .push(fault(value.line, format!("`{key}` takes `NAME: value`, not `NAME=value`.")));
        }
    }
    let mut ids = HashSet::new();
    for step in steps {
        found.extend(step["id"].text().filter(|id| !ids.insert(*id)).map(|id| {
            fault(step["id"].line, format!("Two steps of {name} have the id \"{id}\"."))
        }));
    }
    found
}

fn in_step(job: &str, step: &Node) -> Option<Fault> {
    let has = |key| step.get(key).is_some();
    if step.entries().all(|(key, _)| listed(STEP, key)) && has("run") == has("uses") {
        return Some(fault(step.line, format!("A step of {job} needs either `run` or `uses`.")));
    }
    let (kind, foreign) =
        if has("run") { ("run", "with") } else { ("uses", "shell working-directory") };
    if let Some((key, value)) = step.entries().find(|(key, _)| listed(foreign, key) && has(kind)) {
        return Some(fault(value.line, format!("A step with `{kind}` cannot have `{key}`.")));
    }
    if let Some(with) = step.get("with").filter(|it| !it.items().is_empty()) {
        return Some(fault(with.line, "`with` takes keys and values, not a list."));
    }
    let uses = step["uses"].text().filter(|it| !it.starts_with(['.', '$']) && !it.contains(':'))?;
    let is_whole = uses
        .split_once('@')
        .is_some_and(|it| it.0.contains('/') && !it.1.is_empty() && !it.1.starts_with('/'));
    let message = format!("\"{uses}\" is not of the form owner/action@version or ./folder.");
    (!is_whole).then(|| fault(step["uses"].line, message))
}

fn in_triggers(on: &Node) -> Vec<Fault> {
    let mut found = stray_keys(on, EVENTS, "`on`");
    for (event, name) in scalars(on).filter_map(|it| Some((it, it.text()?))) {
        let near = resembled(name, EVENTS.split_whitespace()).filter(|it| *it != name);
        found.extend(near.map(|near| {
            fault(event.line, format!("\"{name}\" is no event: it is probably \"{near}\"."))
        }));
    }
    for event in ["push", "pull_request", "pull_request_target"] {
        found.extend(stray_keys(&on[event], FILTERS, &format!("`{event}`")));
        for filter in ["branches", "tags", "paths"] {
            let ignored = on[event].get(&format!("{filter}-ignore"));
            found.extend(on[event].get(filter).and(ignored).map(|it| {
                fault(it.line, format!("`{event}` cannot have `{filter}` and `{filter}-ignore`."))
            }));
        }
    }
    for cron in on["schedule"].items().iter().map(|it| &it["cron"]) {
        let wrong = cron.text().filter(|it| it.split_whitespace().count() != 5);
        found.extend(wrong.map(|it| fault(cron.line, format!("\"{it}\" needs five fields."))));
    }
    found
}

fn in_permissions(permissions: &Node) -> Vec<Fault> {
    let mut found = stray_keys(permissions, PERMISSIONS, "`permissions`");
    let levels = permissions.children().map(|it| (it, "read write none"));
    for (node, known) in levels.chain([(permissions, "read-all write-all")]) {
        let wrong = node.text().filter(|it| !it.is_empty() && *it != "~" && !listed(known, it));
        found.extend(wrong.map(|it| {
            let known = known.replace(' ', ", ");
            fault(
                node.line,
                format!("\"{it}\" is no level of permission here: use one of {known}."),
            )
        }));
    }
    found
}

/// GitHub adds keys over time, so only those that resemble a known one or belong elsewhere count.
fn stray_keys(node: &Node, known: &str, place: &str) -> Vec<Fault> {
    let stray = node.entries().filter(|(key, _)| !listed(known, key)).filter_map(|(key, value)| {
        let is_misplaced = [TOP, JOB, STEP, STRATEGY, FILTERS, "push pull_request"]
            .iter()
            .any(|keys| listed(keys, key));
        let advice = if is_misplaced {
            "check its indentation".to_owned()
        } else {
            format!("it is probably \"{}\"", resembled(key, known.split_whitespace())?)
        };
        Some(fault(value.line, format!("\"{key}\" is not a key of {place}: {advice}.")))
    });
    stray.collect()
}
