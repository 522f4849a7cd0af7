//! The jobs and stages that GitLab CI and CircleCI refer to by name.

use std::collections::HashSet;

use super::super::data::Node;
use super::pipeline::{Fault, Pipeline, fault, is_map, scalars};
use crate::words::listed;

pub fn in_gitlab(pipeline: &Pipeline) -> Vec<Fault> {
    const SETTINGS: &str = "stages variables default workflow image services cache spec";
    let root = &pipeline.root;
    // An included file may define anything.
    if root.get("include").is_some() {
        return Vec::new();
    }
    let mut stages: HashSet<&str> = root["stages"].texts().collect();
    if root.get("stages").is_none() {
        stages.extend(["build", "test", "deploy"]);
    }
    let mut found = Vec::new();
    for (name, job) in root.entries().filter(|(name, job)| !listed(SETTINGS, name) && is_map(job)) {
        let is_unknown = |it: &&str| !stages.is_empty() && !stages.contains(it) && is_plain(it);
        let stage = job["stage"].text().filter(is_unknown).filter(|_| !name.starts_with('.'));
        found.extend(
            stage
                .filter(|it| !listed(".pre .post", it))
                .map(|it| fault(job["stage"].line, format!("\"{it}\" is not among the `stages`."))),
        );
        let is_own = |it: &&Node| {
            ["project", "pipeline", "optional"].iter().all(|key| it.get(key).is_none())
        };
        let detailed = job["needs"].items().iter().filter(is_own).map(|it| &it["job"]);
        let lists =
            [&job["needs"], &job["dependencies"], &job["extends"]].into_iter().chain(detailed);
        let unknown = lists.flat_map(scalars).filter(|it| {
            // A parallel job is needed as `name 1/3` or `name: [value]`.
            let is_job = |name: &str| {
                let mut parts = (0..=name.len()).filter_map(|end| name.split_at_checked(end));
                parts.any(|(key, rest)| {
                    (rest.is_empty() || rest.starts_with(": [") || rest.contains('/'))
                        && root.get(key).is_some()
                })
            };
            it.text().is_some_and(|it| is_plain(it) && !is_job(it))
        });
        // `!reference [job, key]` reads as a list of names.
        let is_list = |it: &&Node| !pipeline.text.line(it.line).contains("!reference");
        found.extend(unknown.filter(is_list).map(|it| no_such_job(name, it)));
    }
    found
}

pub fn in_circle(root: &Node) -> Vec<Fault> {
    let mut found = Vec::new();
    for (workflow, jobs) in root["workflows"].entries().map(|(name, it)| (name, it["jobs"].items()))
    {
        let runs: Vec<(&str, &Node)> = jobs
            .iter()
            .filter_map(|it| it.entries().next().or(it.text().map(|name| (name, it))))
            .collect();
        let is_spelt_out = runs.len() == jobs.len()
            && runs.iter().all(|(_, it)| it.get("matrix").is_none() && it.get("<<").is_none());
        let names: HashSet<Option<&str>> =
            runs.iter().flat_map(|(name, run)| [Some(*name), run["name"].text()]).collect();
        for (name, run) in &runs {
            let is_elsewhere =
                name.contains('/') || run.get("type").is_some() || run.get("<<").is_some();
            if !is_elsewhere && is_plain(name) && root["jobs"].get(name).is_none() {
                found.push(fault(
                    run.line,
                    format!("{workflow} runs \"{name}\", and there is no such job."),
                ));
            }

            let unknown =
                scalars(&run["requires"]).filter(|it| is_spelt_out && !names.contains(&it.text()));
            found.extend(unknown.map(|it| no_such_job(name, it)));
        }
    }
    found
}

fn is_plain(name: &str) -> bool {
    !name.contains(['$', '<'])
}

fn no_such_job(job: &str, named: &Node) -> Fault {
    let name = named.text().unwrap_or_default();
    fault(named.line, format!("The job {job} refers to \"{name}\", and there is no such job."))
}
