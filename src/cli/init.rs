//! `jarvis init`.

mod detected;
mod questions;

use anyhow::Result;
use serde::Serialize;

use self::detected::{Lacking, Summary};
use crate::config::model::Backend;
use crate::config::watch::{Strength, format_arguments};
use crate::config::{Layer, PROJECT_FILE, Scope, trust};
use crate::context::Context;
use crate::gate::detect::{self, Detected};
use crate::journal::Fact;
use crate::journal::installation::Scheduler;
use crate::outcome::Exit;
use crate::setup::{Changes, hooks, starter, timer};
use crate::triggers::tick;
use crate::ui::{self, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};
use crate::{llm, notes};

#[derive(clap::Args)]
pub struct Args {
    /// Settings for the watch, as `jarvis tick` takes them
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    /// Print the entries that jarvis.toml lacks for this project's tools, and change nothing
    #[arg(long, conflicts_with_all = ["settings", "pre_push", "files", "no_timer"])]
    detect: bool,
    /// Install no timer, and leave alone one that is there
    #[arg(long)]
    no_timer: bool,
    #[command(flatten)]
    hooks: hooks::Options,
}

#[derive(Serialize)]
struct Initialized {
    tools: Vec<String>,
    #[serde(flatten)]
    summary: Summary,
    #[serde(flatten)]
    hooks: hooks::Installed,
    /// `None` where no timer could be installed, or none was wanted.
    scheduler: Option<Scheduler>,
    #[serde(skip)]
    no_timer: bool,
    /// Model backends on PATH, where none is configured.
    models: Vec<String>,
    unapproved: Vec<String>,
    /// The gates that this run guessed, which only warn until they have passed once.
    guessed: Vec<String>,
    /// The command of each.
    #[serde(skip)]
    gates: Vec<(String, String)>,
    #[serde(flatten)]
    changes: Changes,
    /// `None` when init had run before.
    tick: Option<tick::Ticked>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let Args { mut settings, detect, no_timer, hooks } = args;
    let root = cx.repo.work_tree()?;
    if detect {
        return ui.show(&Lacking::of(cx)?).map(|()| Exit::Passed);
    }
    let is_first = cx.journal()?.fact::<bool>(Fact::InitDone)?.is_none();
    if is_first && ui.is_interactive() {
        questions::greet();
    }
    let mut changes = Changes::default();
    let mut detected = detect::everything(cx)?;
    let has_config = root.join(PROJECT_FILE).symlink_metadata().is_ok();
    let chosen = if is_first { questions::strength(cx, ui, &settings) } else { None };
    if has_config {
        settings.extend(chosen.map(|it| format!("strength={}", it.name())));
    } else {
        let strength =
            chosen.unwrap_or_else(|| cx.config_or_default().watch.settings(&settings).strength);
        write_config(cx, ui, strength, &mut detected, &mut changes)?;
    }
    let unapproved = questions::approvals(&cx.at(root)?, ui)?;

    // Read again, with what was just written and approved.
    let cx = &cx.at(root)?;
    let hooks = if is_first { hooks::offer_pre_push(cx, ui, hooks)? } else { hooks };
    let hooks = hooks::install(cx, ui, hooks, &mut changes)?;
    if is_first {
        questions::plan(cx, ui, &settings)
            .unwrap_or_else(|it| ui::warn_of("no plan was adopted", &it));
    }
    // Before the timer, whose own first tick would hold the lock.
    let saved = cx.state()?.read("args").ok().flatten();
    let has_news = !settings.is_empty() && saved != Some(format_arguments(&settings));
    let tick = (is_first || has_news).then(|| tick::first(cx, ui, &settings)).transpose()?;
    let scheduler = (!no_timer).then(|| timer::choose(cx)).flatten().filter(|scheduler| {
        let installed = timer::install(cx, *scheduler, &mut changes);
        installed.inspect_err(|error| ui::warn_of("the timer was not installed", error)).is_ok()
    });
    if is_first {
        cx.journal()?.set_fact(Fact::InitDone, &true)?;
    }

    let config = cx.config().inspect_err(|error| ui::warn_of("the config is not in effect", error));
    let offers_model = is_first && config.as_ref().is_ok_and(|it| it.model.is_none());
    let models = if offers_model { models_on_path() } else { Vec::new() };
    let gates = config.iter().filter(|_| !has_config).flat_map(|config| &config.gates);
    let guessed = gates.filter(|(_, gate)| gate.guessed).map(|(name, _)| name.clone()).collect();
    let exit =
        if config.is_ok() && hooks.refused.is_empty() { Exit::Passed } else { Exit::Undecided };
    changes.shorten(root);
    let summary = Summary::of(&detected.tools, !has_config, is_first);
    let written = detected.project.checks.iter().filter(|_| !has_config);
    let gates = written.map(|it| (it.name.clone(), it.line())).collect();
    let tools = detected.project.tools;
    ui.show(&Initialized {
        tools,
        summary,
        hooks,
        scheduler,
        no_timer,
        models,
        unapproved,
        guessed,
        gates,
        changes,
        tick,
    })?;
    Ok(exit)
}

/// Writes the first `jarvis.toml`. Its gates are approved unless declined, and its linters only on a yes.
fn write_config(
    cx: &Context,
    ui: Ui,
    strength: Strength,
    detected: &mut Detected,
    changes: &mut Changes,
) -> Result<()> {
    let (mut agreed, mut declined) = (Vec::new(), Vec::new());
    detected.tools.linters.retain(|linter| {
        let answer = questions::linter(ui, linter);
        agreed.extend((answer == Some(true)).then(|| format!("linters.{}", linter.name)));
        declined.extend((answer == Some(false)).then(|| linter.name.clone()));
        answer != Some(false)
    });
    if !questions::gates(ui, &detected.project) {
        declined.extend(detected.project.checks.drain(..).map(|it| it.name));
    }
    if !declined.is_empty() {
        let remedy = "which you left out; `jarvis init --detect` prints their entries";
        detected.tools.left_behind.push(format!("{}, {remedy}", declined.join(", ")));
    }
    let notes = notes::preset_applies(cx).then(|| questions::notes(ui));
    let models = models_on_path();
    let (model, sections) = (models.first().map(String::as_str), &detected.whole());
    let text = starter::text(&starter::Choices { strength, sections, notes, model });
    let layer = Layer::parse(Scope::Project, PROJECT_FILE, &text)?;
    for entry in trust::entries(&layer.table) {
        if !entry.name.starts_with("linters.") || agreed.contains(&entry.name) {
            cx.approve(&entry)?;
        }
    }
    changes.write(&cx.repo.root().join(PROJECT_FILE), &text)
}

fn models_on_path() -> Vec<String> {
    llm::found_on_path().into_iter().map(Backend::name).collect()
}

impl View for Initialized {
    fn render(&self, page: &mut Page) {
        if !self.tools.is_empty() {
            page.parts(&[(GOOD, "tools: "), (PLAIN, &self.tools.join(", "))]);
        }
        self.summary.render(page);
        if !self.gates.is_empty() {
            page.styled(GOOD, "gates:");
            page.table(
                self.gates
                    .iter()
                    .map(|(name, run)| [(PLAIN, format!("  {name}")), (DIM, run.clone())]),
            );
            questions::GATES_RUN.lines().for_each(|line| page.line(format!("  {line}")));
        }
        self.hooks.render(page);
        if let Some(scheduler) = self.scheduler {
            page.parts(&[(GOOD, "timer: "), (PLAIN, &format!("{scheduler}, every minute"))]);
        } else if self.no_timer {
            page.parts(&[(DIM, "timer: "), (PLAIN, "left out; `jarvis install-timer` adds it")]);
        } else {
            page.parts(&[
                (WARN, "timer: "),
                (PLAIN, "none: no scheduler is running that can run it"),
            ]);
            page.line(format!(
                "       Hooks work without one. For the rest, {}.",
                timer::ALTERNATIVES
            ));
        }
        if !self.models.is_empty() {
            let offer = format!("off; found {}, which [model] turns on", self.models.join(", "));
            page.parts(&[(DIM, "model: "), (PLAIN, &offer)]);
        }
        if !self.unapproved.is_empty() {
            let names = format!("{}; `jarvis trust` shows them", self.unapproved.join(", "));
            page.parts(&[(WARN, "not approved: "), (PLAIN, &names)]);
        }
        self.changes.render(page);
        match &self.tick {
            Some(tick) => tick.render(page),
            None if self.changes.is_empty() => page.line("Already set up: nothing changed."),
            None => {}
        }
        if !self.guessed.is_empty() {
            let next = format!(
                "commit {PROJECT_FILE} and run `jarvis gate`. Until they have passed once, the guessed gates ({}) only warn, except in `jarvis check` and CI.",
                self.guessed.join(", ")
            );
            page.parts(&[(STRONG, "next: "), (PLAIN, &next)]);
        }
    }
}
