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
        let written = pipeline.text.lines().skip(step["if"].line.saturating_sub(2)).take(2);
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
        } else if key == "GITHUB_CONTEXT" && pipeline.text.contains("echo \"$GITHUB_CONTEXT\"\n") {
            found.push(fault(
                value.line,
                "The whole `github` context is printed, as for debugging.",
            ));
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
            && !crate::words::has_word(old.text, name)
    };
    let branches = scalars(&new.root["on"]["push"]["branches"]);
    let added = branches.filter_map(|it| Some((it.line, Node::text(it).filter(|it| is_work(it))?)));
    let message =
        |name| format!("This now runs on pushes to {name}, which looks like a work branch.");
    added.map(|(line, name)| fault(line, message(name))).collect()
}
