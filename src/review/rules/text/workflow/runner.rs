//! What a job takes for granted on GitHub's own machines, and from one step to the next.

use std::collections::{HashMap, HashSet};

use super::super::data::Node;
use super::pipeline::{Fault, Pipeline, action, all_entries, fault, is_map, scalars};
use crate::words::{listed, places};

/// Programs that no hosted runner has until a step installs them.
const NOT_INSTALLED: &str = "pnpm bun poetry uv deno just";
/// Inputs that actions take as they are, with no shell to fill in a variable.
const PLAIN_INPUTS: &str =
    "name tag tags tag_name path file files key version asset_path asset_name";

pub fn faults(pipeline: &Pipeline) -> Vec<Fault> {
    let mut found = unknown_artifacts(pipeline);
    for job in pipeline.root["jobs"].children() {
        let steps = job["steps"].items();
        let is_hosted = job.get("container").is_none()
            && job["runs-on"].text().is_some_and(|it| it.starts_with("ubuntu-"))
            && pipeline.path.starts_with(".github/");
        let mut installers = HashMap::new();
        for (at, step) in steps.iter().enumerate() {
            found.extend(unexpanded(step));
            found.extend(lost_with_its_shell(pipeline, step, &steps[at + 1..]));
            found.extend(
                is_hosted.then(|| not_at_hand(pipeline, steps, at, &mut installers)).flatten(),
            );
        }
        found.extend(unread_matrix_keys(job));
    }
    found
}

fn run(step: &Node) -> &str {
    step["run"].text().unwrap_or_default()
}

fn mentions(node: &Node, test: impl Fn(&str) -> bool) -> bool {
    all_entries(node).into_iter().flat_map(|it| scalars(it.1)).filter_map(Node::text).any(test)
}

/// `installers` keeps the first step that may install each program.
fn not_at_hand<'a>(
    pipeline: &Pipeline,
    steps: &'a [Node],
    at: usize,
    installers: &mut HashMap<&'a str, Option<usize>>,
) -> Option<Fault> {
    let step = &steps[at];
    let first = run(step).lines().next().unwrap_or_default();
    let program = first.split(' ').next().filter(|it| listed(NOT_INSTALLED, it));
    if listed("apt apt-get", first.split(' ').next()?) && step.get("shell").is_none() {
        let message = "apt needs `sudo` here, since the job does not run as root.";
        return (first.contains(" install") || first.contains(" update"))
            .then(|| fault(pipeline.line_of(&step["run"], first), message));
    }
    let cache = &step["with"]["cache"];
    let cached =
        cache.text().filter(|it| listed("pnpm poetry", it) && action(step).starts_with("actions/"));
    let (program, line) = match cached {
        Some(program) => (program, cache.line),
        None => (program?, pipeline.line_of(&step["run"], first)),
    };
    // Only GitHub's own actions are known not to install it.
    let may_install = |step: &Node| {
        !is_map(step)
            || step.get("uses").is_some() && !action(step).starts_with("actions/")
            || [program, "corepack", "install", ".sh", "make", "PATH"]
                .iter()
                .any(|it| run(step).contains(it))
    };
    let installer = installers.entry(program).or_insert_with(|| steps.iter().position(may_install));
    installer
        .is_none_or(|it| it >= at)
        .then(|| fault(line, format!("No step before this one installs {program}.")))
}

/// Each step has a shell of its own.
fn lost_with_its_shell(pipeline: &Pipeline, step: &Node, later: &[Node]) -> Option<Fault> {
    let last = run(step).trim_end().lines().last()?;
    let message = match last.split_once(' ')? {
        _ if later.is_empty() || last.contains([';', '&']) => return None,
        ("cd", _) if run(step).trim() == last => {
            "This `cd` ends with its step: use `working-directory`.".to_owned()
        }
        ("export", setting) => {
            let name = setting.split_once('=')?.0;
            format!("{name} is lost when this step ends: write it to $GITHUB_ENV.")
        }
        _ => return None,
    };
    Some(fault(pipeline.line_of(&step["run"], last), message))
}

fn unexpanded(step: &Node) -> Option<Fault> {
    step["with"].entries().filter(|(key, _)| listed(PLAIN_INPUTS, key)).find_map(|(_, value)| {
        let name = value.text()?.split_once('$')?.1.trim_start_matches('{');
        let name = name.split(|c: char| !c.is_ascii_uppercase() && c != '_').next()?;
        let is_plain =
            !value.text()?.contains("{{") && name.len() > 2 && !action(step).starts_with('.');
        let message = format!("No shell fills in ${name} here: write `${{{{ env.{name} }}}}`.");
        // Release Drafter has variables of its own.
        (is_plain && !action(step).contains("drafter")).then(|| fault(value.line, message))
    })
}

/// A system or a version in a matrix that the job never reads makes the same run several times.
fn unread_matrix_keys(job: &Node) -> Vec<Fault> {
    let is_read = |key: &str| {
        mentions(job, |text| {
            places(text, "matrix").any(|(_, after)| {
                after.strip_prefix('.').is_none_or(|it| {
                    it.get(..key.len()).is_some_and(|it| it.eq_ignore_ascii_case(key))
                })
            })
        })
    };
    let keys = job["strategy"]["matrix"].entries().filter(|(key, values)| {
        (*key == "os" || key.ends_with("version"))
            && values.items().len() > 1
            && job["strategy"]["matrix"].get("include").is_none()
            && job["steps"].items().iter().all(is_map)
            && !is_read(key)
    });
    keys.map(|(key, it)| {
        fault(it.line, format!("Nothing reads `matrix.{key}`, so each run is the same."))
    })
    .collect()
}

fn unknown_artifacts(pipeline: &Pipeline) -> Vec<Fault> {
    let steps = || pipeline.jobs().flat_map(|job| job["steps"].items());
    let uploads = steps().filter(|it| action(it) == "actions/upload-artifact");
    let names: Vec<&str> =
        uploads.map(|it| it["with"]["name"].text().unwrap_or("artifact")).collect();
    let is_open = names.is_empty()
        || pipeline.text.has_word("workflow_call")
        || ["uses: ./", "run-id", "upload-artifact/merge", ".yml@"]
            .iter()
            .any(|it| pipeline.text.contains(it));
    let starts: HashSet<&str> = names.iter().filter_map(|it| Some(it.split_once('$')?.0)).collect();
    let names: HashSet<&str> = names.into_iter().collect();
    let is_uploaded = |name: &str| {
        names.contains(name)
            || (0..=name.len()).filter_map(|end| name.get(..end)).any(|it| starts.contains(it))
    };
    let downloads = steps().filter(|it| !is_open && action(it) == "actions/download-artifact");
    let unknown = downloads.map(|it| &it["with"]["name"]).filter_map(|node| {
        let name = node.text().filter(|it| !it.contains('$') && !is_uploaded(it))?;
        Some(fault(node.line, format!("No step uploads an artifact called \"{name}\".")))
    });
    unknown.collect()
}
