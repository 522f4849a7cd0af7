//! The linters, type checkers and formatters that a project already uses.

mod arguments;
mod commands;
mod convention;
mod entries;
mod lint_staged;
mod managers;
mod patterns;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use self::commands::{Use, run_by};
use self::entries::Evidence;
pub use self::entries::Proposal;
use self::managers::Step;
use super::make;
use super::top::{Layout, is_within, strings};
use crate::config::review::{Linter, presets};
use crate::context::Context;
use crate::{paths, text};

#[derive(Debug, Default)]
pub struct Tools {
    pub linters: Vec<Proposal>,
    pub convention: Option<convention::Keys>,
    /// The built-in rules that do the job of another manager's steps, with those steps.
    pub built_in: BTreeMap<&'static str, Vec<String>>,
    /// What other managers do that `jarvis.toml` will not.
    pub left_behind: Vec<String>,
    pub has_simple_git_hooks: bool,
}

impl Tools {
    pub(super) fn of(layout: &Layout<'_>) -> Self {
        let (steps, faults) = managers::configured(layout);
        let mut tools = Self {
            linters: proposals(layout, &steps),
            left_behind: faults.iter().map(|it| format!("all of {it}")).collect(),
            has_simple_git_hooks: !managers::simple_git_hooks(layout.top("")).is_null(),
            ..Self::default()
        };
        for step in &steps {
            tools.account_for(layout, step);
        }
        tools.convention = tools.convention.or_else(|| convention::of_config(layout));
        for Proposal { preset, is_provided, dropped, .. } in &tools.linters {
            if let Some(rule) = stand_in(preset).filter(|_| !is_provided) {
                tools.left_behind.push(format!(
                    "{preset}, which is neither installed nor a dependency; the rule {rule} does part of its job"
                ));
            } else if !dropped.is_empty() {
                tools.left_behind.push(format!("{} for {preset}", dropped.join(" ")));
            }
        }
        tools.linters.retain(|it| it.is_provided || stand_in(it.preset).is_none());
        tools.left_behind.dedup();
        tools
    }

    fn account_for(&mut self, layout: &Layout<'_>, step: &Step) {
        let Step { manager, hook, name, found, lost } = step;
        let place =
            if hook == "pre-commit" { (*manager).into() } else { format!("{manager}, {hook}") };
        if let Some(rule) = step.built_in() {
            self.built_in.entry(rule).or_default().extend(name.clone());
        } else if let Some(setting) = convention::of_step(layout, step) {
            self.convention = Some(setting);
        } else if let Some(name) = name.as_ref().filter(|_| !found.others.is_empty()) {
            self.left_behind.push(format!("{name} ({place})"));
        } else {
            let others = found.others.iter().map(|it| format!("`{}`", text::shorten(it, 60)));
            let presets: BTreeSet<&str> = found.uses.iter().map(|it| it.preset).collect();
            let lost = presets
                .iter()
                .flat_map(|it| lost.iter().map(move |what| format!("for {it}, {what}")));
            self.left_behind.extend(others.chain(lost).map(|it| format!("{it} ({place})")));
        }
    }
}

fn stand_in(preset: &str) -> Option<&'static str> {
    presets::named(preset)?.detect.built_in.as_deref()
}

fn proposals(layout: &Layout<'_>, steps: &[Step]) -> Vec<Proposal> {
    let (early, late): (Vec<&Step>, Vec<&Step>) =
        steps.iter().partition(|it| it.hook == "pre-commit");
    let uses =
        |steps: Vec<&Step>| steps.iter().flat_map(|it| it.found.uses.clone()).collect::<Vec<_>>();
    let (before_commit, elsewhere) = (uses(early), [uses(late), in_scripts(layout)].concat());
    let (ci, actions) = in_workflows(layout);
    let mut all = Vec::new();
    for (name, preset) in presets::all() {
        let own = |uses: &[Use]| uses.iter().filter(|it| it.preset == name).cloned().collect();
        let is_action = |it: &String| actions.iter().any(|used| used.starts_with(it.as_str()));
        let in_ci = ci.contains(name) || preset.detect.actions.iter().any(is_action);
        let (before_commit, elsewhere) = (own(&before_commit), own(&elsewhere));
        all.extend(Evidence { layout, name, preset, before_commit, elsewhere, in_ci }.proposals());
    }
    let yields = |it: &Proposal| {
        let rival = presets::named(it.preset).and_then(|it| it.detect.yields_to.as_deref());
        let serves = |other: &Proposal| other.is_provided && is_within(&it.dir, &other.dir);
        !it.is_run && all.iter().any(|other| Some(other.preset) == rival && serves(other))
    };
    all.iter().filter(|it| !yields(it)).cloned().collect()
}

/// What package scripts and make targets run, those that are named like a check first.
fn in_scripts(layout: &Layout<'_>) -> Vec<Use> {
    let mut scripts: Vec<(String, String, &str)> = Vec::new();
    for dir in layout.projects() {
        let (top, package) = (layout.top(dir), layout.top(dir).data("package.json"));
        let own = package["scripts"].as_object().into_iter().flatten();
        scripts.extend(own.map(|(name, body)| (name.clone(), strings(body).concat(), &**dir)));
        for target in make::targets(&make::file(top).unwrap_or_default()) {
            scripts.push((target.to_owned(), make::recipes(top, &[target.to_owned()]), dir));
        }
    }
    scripts.sort_by_key(|(name, ..)| !["lint", "type", "check"].iter().any(|it| name.contains(it)));
    scripts.iter().flat_map(|(_, body, dir)| run_by(layout, body, dir).uses).collect()
}

/// The presets that GitHub's workflows run, and the actions that they use.
fn in_workflows(layout: &Layout<'_>) -> (BTreeSet<&'static str>, Vec<String>) {
    let (mut presets, mut actions) = (BTreeSet::new(), Vec::new());
    for file in layout.files().iter().filter(|it| paths::folder(it) == ".github/workflows") {
        let workflow = layout.top("").data(file);
        let jobs = workflow["jobs"].as_object().into_iter().flat_map(|it| it.values());
        for step in jobs.filter_map(|job| job["steps"].as_array()).flatten() {
            let found = run_by(layout, step["run"].as_str().unwrap_or_default(), "");
            presets.extend(found.uses.iter().map(|it| it.preset));
            actions.extend(strings(&step["uses"]));
        }
    }
    (presets, actions)
}

/// The presets whose job a linter does, whether it names one or has a command of its own.
pub(super) fn done_by(layout: &Layout<'_>, linter: &Linter) -> Vec<Use> {
    let dir = linter.dir.as_str();
    if let Some((preset, _)) =
        presets::all().find(|(name, _)| linter.preset.as_deref() == Some(name))
    {
        vec![Use { preset, dir: dir.to_owned(), ..Use::default() }]
    } else {
        let found = run_by(layout, &linter.run, dir);
        if found.others.is_empty() { found.uses } else { Vec::new() }
    }
}

/// Those of `linters` whose tool another hook manager runs before each commit in this clone.
pub fn run_by_another_manager<'a>(
    cx: &Context,
    linters: &[(&'a str, &Linter)],
) -> Result<Vec<&'a str>> {
    let layout = Layout::of(&cx.repo);
    let theirs = managers::installed(&layout, &cx.repo.hooks_folder()?);
    if theirs.is_empty() {
        return Ok(Vec::new());
    }
    let is_theirs =
        |own: &Use| theirs.iter().any(|it| it.preset == own.preset && is_within(&own.dir, &it.dir));
    let is_run = |linter: &Linter| {
        let own = done_by(&layout, linter);
        !own.is_empty() && own.iter().all(is_theirs)
    };
    Ok(linters.iter().filter(|(_, linter)| is_run(linter)).map(|(id, _)| *id).collect())
}
