//! The shell scripts in CI configuration.

use super::super::data::Node;
use super::expression;
use super::pipeline::{Fault, Pipeline, System, all_entries, fault, scalars};
use crate::indexed::Indexed;
use crate::lang::Model;
use crate::paths;
use crate::process::find_on_path;
use crate::words::listed;

const SCRIPT_KEYS: &str = "script before_script after_script install before_install after_success \
    before_deploy commands command run bash build_script test_script";

pub struct Script<'a> {
    /// The key's value: a text, or a list of texts.
    pub node: &'a Node,
    /// With a plain word in place of each of CI's own expressions.
    pub text: Indexed<'static>,
    /// Where in the tree it starts, if that is known.
    pub folder: Option<String>,
    /// Whether it may run among files from elsewhere.
    pub is_elsewhere: bool,
    pub is_shell: bool,
}

pub fn of<'a>(pipeline: &'a Pipeline) -> Vec<Script<'a>> {
    if pipeline.is_github() {
        return pipeline.jobs().flat_map(|job| of_job(pipeline, job)).collect();
    }
    let lower = pipeline.text.to_lowercase();
    let is_package = pipeline.system == System::Package;
    let is_shell = !pipeline.path.contains("appveyor")
        && !is_package
        && pipeline.system != System::Dockerfile
        && ["windows", "powershell", "pwsh", "<<", "{{", "!reference"]
            .iter()
            .all(|it| !lower.contains(it));
    let is_elsewhere =
        ["git clone", "tar x", "tar -x", "tar -z", "unzip "].iter().any(|it| lower.contains(it));
    let entries =
        all_entries(&pipeline.root).into_iter().filter(|(key, _)| listed(SCRIPT_KEYS, key));
    let script = |(key, node): (&str, &'a Node)| {
        let lines: Vec<&str> = scalars(node).filter_map(Node::text).collect();
        let is_whole = lines.len() >= node.items().len() && key != "command";
        Script {
            node,
            text: Indexed::new(lines.join("\n")),
            folder: is_package.then(|| paths::folder(pipeline.path).to_owned()),
            is_elsewhere,
            is_shell: is_shell && is_whole,
        }
    };
    entries.map(script).collect()
}

fn of_job<'a>(pipeline: &'a Pipeline, job: &'a Node) -> Vec<Script<'a>> {
    let runners = all_entries(&job["strategy"]).into_iter().map(|it| it.1).chain([&job["runs-on"]]);
    let runners =
        runners.flat_map(scalars).filter_map(Node::text).collect::<String>().to_lowercase();
    let is_unix = ["ubuntu", "macos", "linux"].iter().any(|it| runners.contains(it))
        && !runners.contains("windows");
    let is_elsewhere = pipeline.works_elsewhere(job);
    let script = |step: &'a Node| {
        let setting = |key: &str| {
            [step, &job["defaults"]["run"], &pipeline.root["defaults"]["run"]]
                .into_iter()
                .find_map(|it| it[key].text())
        };
        let (mut text, mut rest) = (String::new(), step["run"].text()?);
        for expression in expression::embedded(rest) {
            let (before, after) = rest.split_once(&format!("${{{{{}}}}}", expression?))?;
            text.extend([before, "$value"]);
            rest = after;
        }
        let text = Indexed::new(text + rest);
        let folder = setting("working-directory").unwrap_or_default();
        let is_known = !folder.contains('$') && !folder.starts_with(['/', '~']);
        Some(Script {
            node: &step["run"],
            text,
            folder: paths::join("", folder)
                .filter(|_| is_known && pipeline.system == System::Workflow),
            is_elsewhere,
            is_shell: setting("shell").map_or(is_unix, |it| it == "sh" || it.starts_with("bash")),
        })
    };
    job["steps"].items().iter().filter_map(script).collect()
}

pub fn faults(pipeline: &Pipeline, script: &Script) -> Vec<Fault> {
    let mut found: Vec<Fault> = refusal(pipeline, script).into_iter().collect();
    for line in script.text.lines().map(str::trim).filter(|_| script.is_shell) {
        let message = match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["echo", name, "|", ..] if is_variable(pipeline, name.trim_matches('"')) => {
                format!("This passes on the word {name}: its value needs a `$`.")
            }
            ["echo", .., ">" | ">>", file]
                if listed("GITHUB_ENV GITHUB_OUTPUT GITHUB_PATH", file) =>
            {
                format!("This writes to a file called {file}: it needs a `$`.")
            }
            [name] if script.text.trim() == name && is_script_name(name) => {
                format!("`{name}` is no program: a package script needs `npm run`.")
            }
            ["pip" | "pip3", "install", file] if paths::extension(file) == "txt" => {
                format!("pip takes {file} for a package: it needs `-r`.")
            }
            _ => continue,
        };
        found.push(fault(pipeline.line_of(script.node, line), message));
    }
    found
}

fn is_script_name(word: &str) -> bool {
    word.contains(':')
        && word.split(':').all(|it| !it.is_empty() && it.chars().all(char::is_lowercase))
}

fn is_variable(pipeline: &Pipeline, name: &str) -> bool {
    name.len() > 3
        && name.chars().all(|c| c.is_ascii_uppercase() || c == '_')
        && pipeline.text.contains(&format!(" {name}:"))
}

/// The shell itself has the last word, and is asked only where the grammar has doubts.
fn refusal(pipeline: &Pipeline, script: &Script) -> Option<Fault> {
    script.is_shell.then_some(())?;
    let text = format!("{}\n", &*script.text);
    let model = Model::whole("step.sh", &text).filter(Model::has_errors)?;
    let checker = model.language.mistakes.checker.as_ref()?;
    let (number, cause) = (checker.complaint)(&find_on_path(checker.program)?, &text)?;
    let line = text.lines().take(number).filter(|it| !it.trim().is_empty()).last()?;
    let start = line.split("$value").next().unwrap_or_default();
    let message = format!("{} refuses this script: {cause}.", checker.program);
    Some(fault(pipeline.line_of(script.node, start), message))
}
