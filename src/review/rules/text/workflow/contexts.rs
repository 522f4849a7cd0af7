//! What the expressions of a workflow read, and whether it is there to read.

use std::collections::{HashMap, HashSet};

use super::super::data::Node;
use super::expression;
use super::pipeline::{Fault, Pipeline, System, all_entries, fault, is_map, resembled, scalars};
use crate::indexed::Indexed;
use crate::vocabulary::Vocabulary;
use crate::words::{listed, words};

const GITHUB: &str = "action action_path action_ref action_repository action_status actor actor_id \
    api_url base_ref env event event_name event_path graphql_url head_ref job path ref ref_name \
    ref_protected ref_type repository repository_id repository_owner repository_owner_id \
    repositoryurl retention_days run_id run_number run_attempt secret_source server_url sha token \
    triggering_actor workflow workflow_ref workflow_sha workspace";

/// A job, or the part of a workflow that is outside its jobs.
struct Scope<'a> {
    pipeline: &'a Pipeline<'a>,
    job: Option<&'a Node>,
}

pub fn faults(pipeline: &Pipeline) -> Vec<Fault> {
    let outside =
        pipeline.root.entries().filter(|(key, _)| listed("env run-name concurrency", key));
    let outside = outside.flat_map(|it| std::iter::once(it).chain(all_entries(it.1)));
    let mut entries: Vec<_> = outside.map(|entry| (None, entry)).collect();
    for job in pipeline.jobs() {
        entries.extend(all_entries(job).into_iter().map(|entry| (Some(job), entry)));
    }
    let mut found = Vec::new();
    for (job, (key, value)) in entries {
        let scope = Scope { pipeline, job };
        scalars(value).for_each(|node| found.extend(scope.in_value(key, node)));
    }
    found
}

fn named<'a>(map: &'a Node, name: &str) -> Option<&'a Node> {
    map.in_any_case(name).next().map(|(_, value)| value)
}

impl Scope<'_> {
    fn in_value(&self, key: &str, node: &Node) -> Vec<Fault> {
        let text = node.text().unwrap_or_default();
        let (mut found, mut expressions) = (Vec::new(), expression::embedded(text));
        let is_condition = key == "if" && self.has_condition(node);
        if is_condition && expressions.is_empty() {
            expressions.push(Some(text));
        } else if is_condition && !is_one_expression(text.trim(), &expressions) {
            let message = "This condition has text outside its `${{ }}`, so it is always true.";
            found.push(fault(node.line, message));
        }
        for expression in expressions {
            let Some(expression) = expression else {
                found.push(fault(self.pipeline.line_of(node, "${{"), "This `${{` is not closed."));
                continue;
            };
            let mut report = |part: &str, message: String| {
                found.push(fault(self.pipeline.line_of(node, part), message));
            };
            match expression::names(expression) {
                Err(cause) => report(expression, format!("This expression {cause}.")),
                Ok(names) => {
                    if let Some(message) = never_equal(expression) {
                        report(expression, message);
                    }
                    for name in names {
                        if is_condition && name.starts_with("secrets.") {
                            report(name, format!("An `if` cannot read `{name}`: use `env`."));
                        } else if let Some(message) = self.unknown(name) {
                            report(name, message);
                        }
                    }
                }
            }
        }
        found.extend(half_written(text).map(|part| {
            let message =
                format!("`{part}` is not filled in: it needs `${{{{` and `}}}}` around it.");
            fault(self.pipeline.line_of(node, part), message)
        }));
        found
    }

    /// An action may have an input that is called `if`.
    fn has_condition(&self, node: &Node) -> bool {
        let address = |node: &Node| std::ptr::from_ref(node).addr();
        self.job.is_some_and(|job| {
            let conditions = job["steps"].items().iter().chain([job]).map(|it| address(&it["if"]));
            self.pipeline.once(job, || conditions.collect::<HashSet<_>>()).contains(&address(node))
        })
    }

    fn unknown(&self, name: &str) -> Option<String> {
        let parts: Vec<&str> = name.split('.').take_while(|it| *it != "*").collect();
        match parts[..] {
            ["steps", id, ref rest @ ..] => self.unknown_step(id, rest),
            ["needs", job, ref rest @ ..] => self.unknown_need(job, rest),
            ["matrix", key, ..] => self.unknown_matrix_key(key),
            ["inputs", input, ..] | ["github", "event", "inputs", input, ..] => {
                self.unknown_input(input)
            }
            ["secrets", secret] => {
                let near = resembled(secret, ["GITHUB_TOKEN"])
                    .filter(|it| it != &secret.to_uppercase() && !secret.starts_with("GITLAB"))?;
                secret
                    .starts_with("GI")
                    .then(|| format!("`secrets.{secret}` is probably `secrets.{near}`."))
            }
            ["env", variable] => self.unknown_variable(variable),
            ["github", property, ..] => {
                let near = resembled(&property.to_lowercase(), GITHUB.split_whitespace())?;
                (!near.eq_ignore_ascii_case(property))
                    .then(|| format!("`github.{property}` is probably `github.{near}`."))
            }
            _ => None,
        }
    }

    fn unknown_step(&self, id: &str, rest: &[&str]) -> Option<String> {
        let steps = self.job?["steps"].items();
        let by_id = self.pipeline.once(self.job?, || {
            let ids = steps
                .iter()
                .enumerate()
                .rev()
                .filter_map(|(at, it)| Some((it["id"].text()?.to_ascii_lowercase(), at)));
            steps.iter().all(is_map).then(|| ids.collect::<HashMap<_, _>>())
        });
        let Some(step) = (*by_id).as_ref()?.get(&id.to_ascii_lowercase()).map(|at| &steps[*at])
        else {
            return Some(format!("No step of this job has the id \"{id}\"."));
        };
        match rest {
            ["outputs", output, ..] => {
                let run = self.pipeline.once(step, || with_known_outputs(step));
                (!(*run).as_ref()?.has_word(&output.to_lowercase()))
                    .then(|| format!("The step \"{id}\" writes no output \"{output}\"."))
            }
            [part, ..] if !listed("outputs outcome conclusion", part) => {
                Some(format!("A step has `outputs`, `outcome` and `conclusion`, and no `{part}`."))
            }
            _ => None,
        }
    }

    fn unknown_need(&self, name: &str, rest: &[&str]) -> Option<String> {
        let (job, jobs) = (self.job?, &self.pipeline.root["jobs"]);
        let needs = || scalars(&job["needs"]).filter_map(Node::text);
        let is_alias = job.get("needs").is_some() && needs().next().is_none();
        (self.pipeline.system == System::Workflow && !is_alias).then_some(())?;
        let needed = named(jobs, name);
        let direct = self
            .pipeline
            .once(job, || needs().map(str::to_ascii_lowercase).collect::<HashSet<_>>());
        if !direct.contains(&name.to_ascii_lowercase()) {
            // The jobs that a needed job needs can often be read too.
            let is_beyond = needed.is_some()
                && *self.pipeline.once(job, || needs().any(|it| jobs[it].get("needs").is_some()));
            return (!is_beyond).then(|| format!("\"{name}\" is not among this job's `needs`."));
        }
        let needed = needed.filter(|it| it.get("steps").is_some())?;
        let ["outputs", output, ..] = rest else { return None };
        (named(&needed["outputs"], output).is_none())
            .then(|| format!("The job {name} has no output \"{output}\"."))
    }

    fn unknown_matrix_key(&self, key: &str) -> Option<String> {
        (self.pipeline.system == System::Workflow).then_some(())?;
        let job = self.job?;
        let matrix = &job["strategy"]["matrix"];
        let included = matrix["include"].items();
        let keys = self.pipeline.once(job, || {
            let is_spelt_out = job.get("strategy").is_none()
                || is_map(matrix)
                    && matrix["include"].text().is_none()
                    && included.iter().all(is_map);
            let keys = included.iter().chain([matrix]).flat_map(Node::entries);
            is_spelt_out.then(|| keys.map(|it| it.0.to_ascii_lowercase()).collect::<HashSet<_>>())
        });
        (!(*keys).as_ref()?.contains(&key.to_ascii_lowercase()))
            .then(|| format!("This job's matrix has no \"{key}\"."))
    }

    fn unknown_input(&self, name: &str) -> Option<String> {
        let root = &self.pipeline.root;
        let declared = [root, &root["on"]["workflow_dispatch"], &root["on"]["workflow_call"]];
        let is_alias = |it: &&Node| it.get("inputs").is_some_and(|it| !is_map(it));
        // A called workflow also sees the event of its caller.
        let is_called = root["on"].get("workflow_call").is_some() || root.get("runs").is_some();
        let is_open = declared.iter().any(is_alias)
            || is_called && self.pipeline.text.contains(&format!("event.inputs.{name}"));
        (!is_open && declared.iter().all(|it| named(&it["inputs"], name).is_none()))
            .then(|| format!("No input \"{name}\" is declared in this file."))
    }

    /// Any action may set a variable, so only a near miss counts.
    fn unknown_variable(&self, name: &str) -> Option<String> {
        let text = &self.pipeline.text;
        let is_only_read =
            *text.once_for(name, || text.places(name).all(|it| it.0.ends_with("env.")));
        is_only_read.then_some(())?;
        let own = name.strip_prefix("GITHUB_").map(str::to_lowercase);
        if let Some(own) = own.filter(|it| listed(GITHUB, it) && it != "token") {
            return Some(format!("`env` does not hold {name}: read `github.{own}`."));
        }
        let keys = text.once(|| {
            let all = words(text).collect::<HashSet<_>>().into_iter();
            Vocabulary::new(all.filter(|it| text.contains(&format!("{it}:"))).map(str::to_owned), 2)
        });
        let set = keys.candidates(name).into_iter().filter(|it| *it != name);
        let near = resembled(name, set).filter(|it| !it.eq_ignore_ascii_case(name))?;
        Some(format!("Nothing here sets {name}: it is probably {near}."))
    }
}

/// A step's script in lower case, if it spells all the outputs that it writes.
fn with_known_outputs(step: &Node) -> Option<Indexed<'static>> {
    let run = step["run"].text()?.to_lowercase();
    // Any other way to write may give any output.
    let writes: Vec<&str> = run
        .lines()
        .filter(|it| it.contains("github_output") || it.contains("::set-output"))
        .collect();
    let is_plain = |line: &&str| {
        let written = line.trim().strip_prefix("echo ").and_then(|it| it.split_once('='));
        written.is_some_and(|(name, _)| !name.contains('$')) && !line.contains("name=$")
    };
    (!writes.is_empty() && writes.iter().all(is_plain)).then(|| Indexed::new(run))
}

/// `ref` is always a whole name, and the others are always short.
fn never_equal(expression: &str) -> Option<String> {
    ["ref", "ref_name", "base_ref", "head_ref"].into_iter().find_map(|property| {
        let rest = expression.split_once(&format!("github.{property} == '"))?.1;
        let value = rest.split_once('\'')?.0;
        let is_whole =
            ["refs/heads/", "refs/tags/", "refs/pull/"].iter().any(|it| value.starts_with(it));
        (!value.is_empty() && (is_whole != (property == "ref") || value.contains('*')))
            .then(|| format!("`github.{property}` never equals '{value}'."))
    })
}

fn is_one_expression(text: &str, expressions: &[Option<&str>]) -> bool {
    matches!(expressions, [Some(only)] if only.len() + "${{}}".len() == text.len())
        || expressions.contains(&None)
}

/// A context between braces that lack their `$`, or one of their pair.
fn half_written(text: &str) -> Option<&str> {
    let mut starts = ["secrets.", "github.", "matrix.", "steps.", "needs."]
        .into_iter()
        .flat_map(|context| text.match_indices(context));
    starts.find_map(|(at, _)| {
        let before = text[..at].trim_end();
        let is_half = before.ends_with("${") || before.ends_with("{{") && !before.ends_with("${{");
        let name = text[at..].split(['}', ' ']).next()?;
        // JavaScript has `${github.x}` too.
        (is_half && !text.contains('`')).then_some(name)
    })
}
