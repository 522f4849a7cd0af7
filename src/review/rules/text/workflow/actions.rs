//! What a step or a job hands to the action or the workflow that it uses.

use anyhow::Result;

use super::super::data::{self, Node};
use super::pipeline::{Fault, Pipeline, System, action, fault, is_map, resembled};
use crate::paths;
use crate::review::change::Change;

/// The inputs of the most used actions. They gain more over time, so only a near miss counts.
const INPUTS: [(&str, &str); 8] = [
    ("checkout", "repository ref token path fetch-depth fetch-tags submodules persist-credentials"),
    ("setup-node", "node-version node-version-file registry-url cache cache-dependency-path"),
    ("setup-python", "python-version python-version-file cache cache-dependency-path"),
    ("setup-go", "go-version go-version-file cache cache-dependency-path check-latest"),
    ("setup-java", "java-version java-version-file distribution cache"),
    ("setup-dotnet", "dotnet-version global-json-file cache"),
    ("cache", "path key restore-keys"),
    ("upload-artifact", "name path retention-days if-no-files-found"),
];

pub fn faults(change: &Change, pipeline: &Pipeline) -> Result<Vec<Fault>> {
    let mut found = Vec::new();
    for job in pipeline.jobs() {
        let steps = job["steps"].items();
        for user in steps.iter().chain([job]) {
            found.extend(misspelt_inputs(user));
            found.extend(in_local_call(change, user)?);
        }
        if pipeline.system == System::Action {
            let bare =
                steps.iter().filter(|it| it.get("run").is_some() && it.get("shell").is_none());
            found.extend(bare.map(|it| fault(it.line, "In an action, `run` needs a `shell`.")));
        } else {
            found.extend(before_checkout(steps));
        }
    }
    Ok(found)
}

fn misspelt_inputs(step: &Node) -> impl Iterator<Item = Fault> {
    let name = action(step).strip_prefix("actions/");
    let known = INPUTS.iter().find(|it| Some(it.0) == name).map_or("", |it| it.1);
    step["with"].entries().filter_map(move |(key, value)| {
        let near = resembled(key, known.split(' ')).filter(|it| !it.eq_ignore_ascii_case(key))?;
        Some(fault(value.line, format!("\"{key}\" is no input here: it is probably \"{near}\".")))
    })
}

fn in_local_call(change: &Change, caller: &Node) -> Result<Vec<Fault>> {
    let uses = action(caller);
    let Some(path) = paths::join("", uses).filter(|_| uses.starts_with("./")) else {
        return Ok(Vec::new());
    };
    let is_workflow = matches!(paths::extension(&path), "yml" | "yaml");
    let files = ["action.yml", "action.yaml"].map(|name| paths::child(&path, name));
    let root = change.once(&path, || {
        let mut root = None;
        for file in if is_workflow { std::slice::from_ref(&path) } else { &files } {
            root = root.or(change.text(file)?.and_then(|text| data::parse(file, &text)));
        }
        Ok(root)
    })?;
    let Some(root) = &*root else { return Ok(Vec::new()) };
    let line = caller["uses"].line;
    if is_workflow
        && root["on"].get("workflow_call").is_none()
        && !root["on"].texts().chain(root["on"].text()).any(|it| it == "workflow_call")
    {
        return Ok(vec![fault(line, format!("{path} is not started by `workflow_call`."))]);
    }
    let inputs = if is_workflow { &root["on"]["workflow_call"]["inputs"] } else { &root["inputs"] };
    let has = |map: &Node, name: &str| map.in_any_case(name).next().is_some();
    let unknown = caller["with"].entries().filter(|(key, _)| !has(inputs, key));
    let mut found: Vec<Fault> = (unknown.filter(|(key, _)| !matches!(*key, "args" | "entrypoint")))
        .map(|(key, value)| fault(value.line, format!("{uses} has no input \"{key}\".")))
        .collect();
    // GitHub enforces `required` only for a workflow.
    for (name, input) in inputs.entries().filter(|_| is_workflow) {
        let is_alias = caller.get("with").is_some_and(|it| !is_map(it));
        if input["required"].text() == Some("true") && !has(&caller["with"], name) && !is_alias {
            found.push(fault(line, format!("{uses} requires the input \"{name}\".")));
        }
    }
    Ok(found)
}

/// A step that reads the repository's files before any step can have fetched them.
fn before_checkout(steps: &[Node]) -> Option<Fault> {
    let may_fetch = |step: &Node| {
        let run = step["run"].text().unwrap_or_default();
        !is_map(step)
            || ["checkout", "download", "clone"].iter().any(|it| action(step).contains(it))
            || ["git ", "gh ", "tar ", "curl ", "wget ", "unzip "].iter().any(|it| run.contains(it))
    };
    steps.iter().take_while(|it| !may_fetch(it)).find_map(|step| {
        let is_setup = action(step).starts_with("actions/setup-");
        let reads = step["with"].entries().find(|(key, value)| {
            let text = value.text().unwrap_or_default();
            text.contains("hashFiles(")
                || is_setup && key.ends_with("-version-file")
                || is_setup && *key == "cache" && !matches!(text, "" | "false")
        });
        let run = step["run"].text().unwrap_or_default();
        let builds = ["npm ci", "npm run ", "./gradlew", "cargo build", "cargo test", "go test"];
        let node = match reads {
            _ if action(step).starts_with("./") => &step["uses"],
            _ if builds.iter().any(|it| run.starts_with(it)) => &step["run"],
            reads => reads?.1,
        };
        Some(fault(node.line, "This needs the repository's files, and comes before any checkout."))
    })
}
