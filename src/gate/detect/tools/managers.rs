//! The steps of other hook managers: pre-commit and prek, lefthook, husky and simple-git-hooks.

use std::path::Path;

use serde_json::Value;

use super::super::top::{Layout, Top, strings};
use super::commands::{Found, Use, run_by};
use super::patterns;
use crate::config::review::presets;
use crate::git::{Occupant, is_executable};
use crate::words::listed;
use crate::{paths, text};

const PRE_COMMIT_FILE: &str = ".pre-commit-config.yaml";
const HOOKS: [&str; 3] = ["pre-commit", "commit-msg", "pre-push"];

/// One thing that a manager does in one of git's hooks.
#[derive(Debug, Default)]
pub struct Step {
    pub manager: &'static str,
    pub hook: String,
    /// Its name in the manager's config. A hook that is one script has none.
    pub name: Option<String>,
    pub found: Found,
    /// The settings that have no equal in `jarvis.toml`.
    pub lost: Vec<&'static str>,
}

/// The steps that the project configures, and the config files that cannot be read.
pub fn configured(layout: &Layout<'_>) -> (Vec<Step>, Vec<String>) {
    let top = layout.top("");
    let mut steps: Vec<Step> = pre_commit(layout).into_iter().chain(lefthook(layout)).collect();
    let (simple, package) = (simple_git_hooks(top), top.data("package.json"));
    for hook in HOOKS {
        let scripts = [
            ("husky", top.text(&format!(".husky/{hook}"))),
            ("husky", strings(&package["husky"]["hooks"][hook]).concat()),
            ("simple-git-hooks", strings(&simple[hook]).concat()),
        ];
        steps.extend(scripts.map(|(manager, script)| script_step(layout, manager, hook, &script)));
    }
    // Whatever starts it, it is meant for the commit.
    if !steps.iter().any(|step| step.found.uses.iter().any(|it| !it.scope.is_empty())) {
        let staged = script_step(layout, "lint-staged", "pre-commit", "lint-staged");
        steps.extend((!staged.found.uses.is_empty()).then_some(staged));
    }
    let files = lefthook_files().chain([PRE_COMMIT_FILE.to_owned()]);
    let faults = files.filter_map(|name| Some(format!("{name}: {:#}", top.parse(&name).err()?)));
    (steps, faults.collect())
}

/// What runs before each commit in this clone, besides jarvis. `hooks` is git's folder of them.
pub fn installed(layout: &Layout<'_>, hooks: &Path) -> Vec<Use> {
    let mut file = hooks.join("pre-commit");
    if Occupant::of(&file) == Occupant::Jarvis {
        file = hooks.with_added_extension("before-jarvis").join("pre-commit");
    }
    if !is_executable(&file) {
        return Vec::new();
    }
    let read = |path: &Path| text::read_typed(path).ok().flatten().unwrap_or_default();
    let steps = match Occupant::of(&file) {
        Occupant::PreCommit => pre_commit(layout),
        Occupant::Lefthook => lefthook(layout),
        occupant => {
            let is_husky = occupant == Occupant::Husky || hooks.ends_with(".husky/_");
            let script = read(&if is_husky { hooks.with_file_name("pre-commit") } else { file });
            let step = script_step(layout, "", "pre-commit", &script);
            let starts = |words: &str| step.found.others.iter().any(|it| it.contains(words));
            let mut steps = Vec::new();
            if starts("pre-commit run") || starts("prek run") {
                steps.extend(pre_commit(layout));
            }
            if starts("lefthook run") {
                steps.extend(lefthook(layout));
            }
            steps.into_iter().chain([step]).collect()
        }
    };
    steps.into_iter().filter(|it| it.hook == "pre-commit").flat_map(|it| it.found.uses).collect()
}

/// Its config, or null. One that is a script is not read, and counts as empty.
pub fn simple_git_hooks(top: Top<'_>) -> Value {
    let names = |extension: &str| ["", "."].map(|it| format!("{it}simple-git-hooks.{extension}"));
    let data = names("json").map(|name| top.data(&name));
    let has_script = ["js", "cjs", "mjs"].into_iter().flat_map(names).any(|name| top.has(&name));
    let mut configs = [top.data("package.json")["simple-git-hooks"].take()].into_iter().chain(data);
    configs.find(|it| !it.is_null()).or(has_script.then(|| true.into())).unwrap_or_default()
}

fn script_step(layout: &Layout<'_>, manager: &'static str, hook: &str, script: &str) -> Step {
    Step { manager, hook: hook.to_owned(), found: run_by(layout, script, ""), ..Step::default() }
}

fn pre_commit(layout: &Layout<'_>) -> Vec<Step> {
    let config = layout.top("").data(PRE_COMMIT_FILE);
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut steps = Vec::new();
    for hook in list(&config["repos"]).iter().flat_map(|repo| list(&repo["hooks"])) {
        let (id, words) = (strings(&hook["id"]).concat(), strings(&hook["args"]));
        let mut found = Found::default();
        if let Some(entry) = hook["entry"].as_str() {
            let quoted = words.iter().map(|word| text::shell_quote(word));
            found =
                run_by(layout, &format!("{entry} {}", quoted.collect::<Vec<_>>().join(" ")), "");
        } else {
            let known = presets::all().filter(|(_, it)| it.detect.hooks.contains(&id));
            let used = |(preset, _)| Use { preset, words: words.clone(), ..Use::default() };
            found.uses.extend(known.map(used));
            found.others.extend(found.uses.is_empty().then(|| id.clone()));
        }
        let mut stages = [&hook["stages"], &config["default_stages"]].into_iter().map(strings);
        let stages = stages.find(|it| !it.is_empty()).unwrap_or_else(|| vec!["commit".into()]);
        let runs_in =
            |name: &&str| stages.iter().any(|it| it == name || format!("pre-{it}") == *name);
        let Some(stage) = HOOKS.into_iter().find(runs_in) else { continue };
        let mut step = Step {
            manager: "pre-commit",
            hook: stage.into(),
            name: Some(id),
            found,
            lost: Vec::new(),
        };
        let files = hook["files"].as_str().or(config["files"].as_str()).filter(|it| !it.is_empty());
        let excluded = [&config, &hook].into_iter().filter_map(|it| it["exclude"].as_str());
        let excluded = excluded.filter(|it| *it != "^$").map(patterns::from_regex);
        step.limit(files.map(patterns::from_regex), excluded);
        steps.push(step);
    }
    steps
}

fn lefthook_files() -> impl Iterator<Item = String> {
    let extensions = ["yml", "yaml", "toml", "json"];
    let stems = ["lefthook", ".lefthook", ".config/lefthook"].into_iter();
    stems.flat_map(move |stem| extensions.map(|it| format!("{stem}.{it}")))
}

fn lefthook(layout: &Layout<'_>) -> Vec<Step> {
    let mut configs = lefthook_files().map(|name| layout.top("").data(&name));
    let (config, mut steps) = (configs.find(Value::is_object).unwrap_or_default(), Vec::new());
    for hook in HOOKS.into_iter().filter(|hook| config[hook]["skip"] != true) {
        let named =
            ["commands", "scripts"].into_iter().filter_map(|it| config[hook][it].as_object());
        for (name, job) in named.flatten() {
            lefthook_job(layout, hook, Some(name), job, &Value::Null, &mut steps);
        }
        for job in config[hook]["jobs"].as_array().into_iter().flatten() {
            lefthook_job(layout, hook, None, job, &Value::Null, &mut steps);
        }
    }
    steps
}

fn lefthook_job(
    layout: &Layout<'_>,
    hook: &str,
    name: Option<&str>,
    job: &Value,
    group: &Value,
    steps: &mut Vec<Step>,
) {
    if job["skip"] == true {
        return;
    }
    if let Some(jobs) = job["group"]["jobs"].as_array() {
        return jobs.iter().for_each(|inner| lefthook_job(layout, hook, None, inner, job, steps));
    }
    let setting = |key: &str| strings(if job[key].is_null() { &group[key] } else { &job[key] });
    let name = name.or(job["name"].as_str()).or(job["script"].as_str()).map(str::to_owned);
    let dir = paths::join("", &setting("root").concat()).unwrap_or_default();
    let found = match job["run"].as_str() {
        Some(line) => run_by(layout, line, &dir),
        None => Found { uses: Vec::new(), others: name.iter().cloned().collect() },
    };
    let mut step = Step { manager: "lefthook", hook: hook.into(), name, found, lost: Vec::new() };
    // Its globs are named from the top, and their `*` crosses slashes.
    let glob =
        |it: &String| patterns::from_glob(&it.replace("/*.", "/**/*.").replace("**/**", "**"), "");
    let globs: Option<Vec<Vec<String>>> = setting("glob").iter().map(glob).collect();
    let is_regex = job["exclude"].is_string();
    let excluded = setting("exclude");
    let excluded =
        excluded.iter().map(|it| if is_regex { patterns::from_regex(it) } else { glob(it) });
    step.limit(Some(globs.map(|it| it.concat())), excluded);
    steps.push(step);
}

/// Globs, or `None` for a pattern that cannot be written as any.
type Converted = Option<Vec<String>>;

impl Step {
    fn limit(&mut self, files: Option<Converted>, excluded: impl Iterator<Item = Converted>) {
        let excluded: Vec<Converted> = excluded.collect();
        self.lost.extend((files == Some(None)).then_some("its pattern of files"));
        self.lost.extend(excluded.contains(&None).then_some("its `exclude`"));
        // The files that start a longer script are not those that the tools in it read.
        let scope = files.flatten().filter(|_| self.found.others.is_empty()).unwrap_or_default();
        for used in &mut self.found.uses {
            if used.scope.is_empty() {
                used.scope.clone_from(&scope);
            }
            used.excluded.extend(excluded.iter().flatten().flatten().cloned());
        }
    }

    /// The built-in rule that does this step's job.
    pub fn built_in(&self) -> Option<&'static str> {
        const RULES: [(&str, &str); 9] = [
            ("conflict-marker", "check-merge-conflict"),
            ("debugger", "debug-statements"),
            ("whitespace", "trailing-whitespace end-of-file-fixer"),
            ("large-file", "check-added-large-files"),
            ("case-collision", "check-case-conflict"),
            ("syntax", "check-ast check-json check-toml check-yaml check-xml"),
            (
                "secret",
                "detect-private-key detect-aws-credentials detect-secrets gitleaks trufflehog",
            ),
            ("executable-bit", "check-shebang-scripts-are-executable"),
            ("lockfile", "uv-lock poetry-lock"),
        ];
        let name = self.name.as_deref()?;
        RULES.iter().find(|(_, hooks)| listed(hooks, name)).map(|(rule, _)| *rule)
    }
}
