//! The jobs and stages that GitLab CI and CircleCI refer to by name.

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
    let mut stages: Vec<&str> = root["stages"].texts().collect();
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
            let is_meant = |key: &str| {
                it.text().is_some_and(|it| {
                    it.strip_prefix(key).is_some_and(|rest| {
                        rest.is_empty() || rest.starts_with(": [") || rest.contains('/')
                    })
                })
            };
            it.text().is_some_and(is_plain) && !root.entries().any(|(key, _)| is_meant(key))
        });
        // `!reference [job, key]` reads as a list of names.
        let is_list = |it: &&Node| {
            !pipeline.text.lines().nth(it.line - 1).is_some_and(|it| it.contains("!reference"))
        };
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
        for (name, run) in &runs {
            let is_elsewhere =
                name.contains('/') || run.get("type").is_some() || run.get("<<").is_some();
            if !is_elsewhere && is_plain(name) && root["jobs"].get(name).is_none() {
                found.push(fault(
                    run.line,
                    format!("{workflow} runs \"{name}\", and there is no such job."),
                ));
            }
            let is_run = |it: &Node| {
                runs.iter()
                    .any(|(name, run)| it.text() == Some(name) || it.text() == run["name"].text())
            };
            let unknown = scalars(&run["requires"]).filter(|it| is_spelt_out && !is_run(it));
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
