//! CI configuration that is valid YAML and still would not do its job.

mod actions;
mod contexts;
mod expression;
mod github;
mod neighbours;
mod others;
mod pipeline;
mod places;
mod recipes;
mod runner;
mod scripts;
mod targets;
mod trials;
mod versions;

use std::collections::HashSet;

use anyhow::Result;

use self::pipeline::{Fault, Pipeline, System};
use crate::finding::Severity;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "workflow",
    summary: "CI configuration that would fail, or that was changed for a trial",
    explanation: "Reads GitHub Actions, GitLab CI, CircleCI, Travis CI and the like, and the commands \
        of Dockerfiles and package scripts. Finds a misspelt or misplaced key; an expression or a \
        script that does not parse; a job, step, output, input, artifact or matrix key that does not \
        exist; a package script, a make, just, tox or nox target, a Compose service or a folder that \
        the tree lacks; a program that no step installs; a language version below the project's own \
        minimum, or `3.10` without quotes; and trial edits, such as a trigger on a work branch or \
        `if: false`. CI reports these only after the push, if at all.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(check)],
};

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = versions::left_behind(change)?;
    for file in change.reviewable().filter(|it| !it.hunks.is_empty()) {
        let hit = |Fault { line, message, other }| {
            let hit = Hit::at(&file.path, line, &message).about(message);
            // A shell stops where the damage shows, which may be below the edit that caused it.
            let edit =
                (line.saturating_sub(19)..line).rfind(|it| file.adds(*it) && !file.adds(line));
            let hit = edit.into_iter().fold(hit, |hit, it| hit.see(&file.path, Some(it)));
            other.iter().fold(hit, |hit, path| hit.see(path, None))
        };
        hits.extend(new_faults(change, file)?.into_iter().map(hit));
    }
    Ok(hits)
}

fn new_faults(change: &Change, file: &ChangedFile) -> Result<Vec<Fault>> {
    let runs = |line: &str| ["run ", "yarn ", "pnpm "].iter().any(|it| line.contains(it));
    if crate::paths::name(&file.path) == "package.json" && !file.added_lines().any(|it| runs(it.1))
    {
        return Ok(Vec::new());
    }
    let Some(new) = Pipeline::of(&file.path, file.new_text()) else { return Ok(Vec::new()) };
    let mut found = faults(change, &new)?;
    let old = Pipeline::of(&file.path, file.old_text()).filter(|_| file.old.is_some());
    if let Some(old) = &old {
        if !found.is_empty() {
            let known: HashSet<String> =
                faults(change, old)?.into_iter().map(|it| it.message).collect();
            found.retain(|fault| !known.contains(&fault.message));
        }
        found.extend(trials::new_branches(old, &new));
        if new.system != System::Package {
            found.extend(trials::new_probes(old, &new));
        }
    }
    found.extend(neighbours::faults(change, file, &new)?);
    let mut told = HashSet::new();
    found.retain(|fault| told.insert(fault.message.clone()));
    Ok(found)
}

fn faults(change: &Change, pipeline: &Pipeline) -> Result<Vec<Fault>> {
    let mut found = match pipeline.system {
        System::Workflow => github::faults(&pipeline.root),
        System::GitLab => others::in_gitlab(pipeline),
        System::Circle => others::in_circle(&pipeline.root),
        System::Action | System::Other | System::Dockerfile | System::Package => Vec::new(),
    };
    if pipeline.is_github() {
        found.extend(contexts::faults(pipeline));
        found.extend(actions::faults(change, pipeline)?);
        found.extend(places::faults(change, pipeline)?);
        found.extend(runner::faults(pipeline));
        found.extend(trials::faults(pipeline));
    }
    for script in scripts::of(pipeline) {
        found.extend(scripts::faults(pipeline, &script));
        found.extend(places::in_script(change, pipeline, &script)?);
        found.extend(targets::faults(change, pipeline, &script)?);
    }
    found.extend(versions::faults(change, pipeline)?);
    Ok(found)
}
