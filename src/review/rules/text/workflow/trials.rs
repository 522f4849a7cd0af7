//! Edits that serve to try a workflow out, and are not meant to stay.

use super::super::data::Node;
use super::pipeline::{Fault, Pipeline, action, all_entries, fault, scalars};
use crate::words::{listed, split_identifier};

/// Words in the names of branches that last.
const LASTING: &str = "main master trunk default dev devel develop development next beta alpha \
    canary nightly edge stable release releases staging stage prod production preview rc lts \
    maintenance legacy pages latest hotfix trying auto renovate dependabot l10n weblate unstable";

pub fn faults(pipeline: &Pipeline) -> Vec<Fault> {
    let mut found = Vec::new();
    for step in pipeline.jobs().flat_map(|job| job["steps"].items().iter().chain([job])) {
        let condition = step["if"].text().unwrap_or_default().trim_matches(['$', '{', '}', ' ']);
        let is_off = condition == "false" || condition.starts_with("false &&");
        let above = step["if"].line.max(2) - 1;
        let written = [above, above + 1].map(|it| pipeline.text.line(it));
        if is_off && !written.into_iter().any(|line| line.contains("# ")) {
            let name = step["name"].text().unwrap_or("This");
            found
                .push(fault(step["if"].line, format!("{name} is switched off, with no note why.")));
        }
        let opens_shell =
            ["action-tmate", "action-upterm"].iter().any(|it| action(step).ends_with(it));
        if opens_shell && !condition.contains("inputs") && !condition.contains("debug") {
            found.push(fault(step["uses"].line, "This step holds the run open for debugging."));
        }
    }
    for (key, value) in all_entries(&pipeline.root) {
        let text = value.text().unwrap_or_default();
        if text == "true" && listed("debug-only ACTIONS_STEP_DEBUG ACTIONS_RUNNER_DEBUG", key) {
            found.push(fault(value.line, format!("`{key}` is on, as for a trial run.")));
        } else if key == "cron" && text.starts_with("* * ") {
            found.push(fault(value.line, "This schedule is for every minute, as for a trial run."));
        }
    }
    found
}

/// A workflow that ran on some branches now also runs on one that is named like a piece of work.
pub fn new_branches(old: &Pipeline, new: &Pipeline) -> Vec<Fault> {
    let is_work = |name: &str| {
        let words = split_identifier(name);
        !name.contains(['*', '$', '[', '!'])
            && !name.trim_start_matches('v').starts_with(|c: char| c.is_ascii_digit())
            && !words.iter().any(|it| listed(LASTING, it))
            && !old.text.has_word(name)
    };
    let branches = scalars(&new.root["on"]["push"]["branches"]);
    let added = branches.filter_map(|it| Some((it.line, Node::text(it).filter(|it| is_work(it))?)));
    let message =
        |name| format!("This now runs on pushes to {name}, which looks like a work branch.");
    added.map(|(line, name)| fault(line, message(name))).collect()
}

/// A step that only looks around, put into a file that did without it.
pub fn new_probes(old: &Pipeline, new: &Pipeline) -> Vec<Fault> {
    let probes = |pipeline: &Pipeline| -> Vec<usize> {
        let runs = all_entries(&pipeline.root).into_iter().filter(|(key, _)| *key == "run");
        runs.filter(|(_, run)| run.text().is_some_and(only_looks))
            .map(|(_, run)| run.line)
            .collect()
    };
    let first = probes(new).into_iter().take(usize::from(probes(old).is_empty()));
    first.map(|line| fault(line, "This step only looks around, as for debugging.")).collect()
}

fn only_looks(script: &str) -> bool {
    let mut commands =
        script.split(['\n', '&', ';']).map(str::trim).filter(|it| !it.is_empty()).peekable();
    let looks = |command: &str| {
        !command.contains(['>', '|'])
            && (listed("pwd env printenv whoami", command)
                || command.split(' ').next().is_some_and(|it| listed("ls tree", it))
                || command == "echo \"$GITHUB_CONTEXT\"")
    };
    commands.peek().is_some() && commands.all(looks)
}
