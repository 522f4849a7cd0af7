//! `jarvis init`.

use anyhow::Result;
use serde::Serialize;

use crate::config::model::Backend;
use crate::config::watch::{Strength, format_arguments};
use crate::config::{Layer, PROJECT_FILE, Scope, trust};
use crate::context::Context;
use crate::journal::Fact;
use crate::journal::installation::Scheduler;
use crate::model_review::plan_draft;
use crate::outcome::Exit;
use crate::setup::{Changes, hooks, starter, timer};
use crate::triggers::tick;
use crate::ui::{self, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};
use crate::{gate, llm, notes};

#[derive(clap::Args)]
pub struct Args {
    /// Settings for the watch, as `jarvis tick` takes them
    #[arg(value_name = "KEY=VALUE")]
    settings: Vec<String>,
    #[command(flatten)]
    hooks: hooks::Options,
}

#[derive(Serialize)]
struct Initialized {
    tools: Vec<String>,
    #[serde(flatten)]
    hooks: hooks::Installed,
    /// `None` where no timer could be installed.
    scheduler: Option<Scheduler>,
    /// Model backends on PATH, where none is configured.
    models: Vec<String>,
    unapproved: Vec<String>,
    /// The gates that this run guessed, which only warn until they have passed once.
    guessed: Vec<String>,
    #[serde(flatten)]
    changes: Changes,
    /// `None` when init had run before.
    tick: Option<tick::Ticked>,
}

pub fn run(cx: &Context, ui: Ui, Args { mut settings, hooks }: Args) -> Result<Exit> {
    let root = cx.repo.work_tree()?;
    let is_first = cx.journal()?.fact::<bool>(Fact::InitDone)?.is_none();
    if is_first && ui.is_interactive() {
        greet();
    }
    let mut changes = Changes::default();
    let detected = gate::detect::starter(cx)?;
    let has_config = root.join(PROJECT_FILE).symlink_metadata().is_ok();
    let chosen = if is_first { ask_strength(cx, ui, &settings) } else { None };
    if has_config {
        settings.extend(chosen.map(|it| format!("strength={}", it.name())));
    } else {
        let strength =
            chosen.unwrap_or_else(|| cx.config_or_default().watch.settings(&settings).strength);
        write_config(cx, ui, strength, &detected.sections, &mut changes)?;
    }
    let unapproved = ask_for_approvals(&cx.at(root)?, ui)?;

    // Read again, with what was just written and approved.
    let cx = &cx.at(root)?;
    let hooks = hooks::install(cx, ui, hooks, &mut changes)?;
    if is_first {
        offer_plan(cx, ui, &settings).unwrap_or_else(|it| ui::warn_of("no plan was adopted", &it));
    }
    // Before the timer, whose own first tick would hold the lock.
    let saved = cx.state()?.read("args").ok().flatten();
    let has_news = !settings.is_empty() && saved != Some(format_arguments(&settings));
    let tick = (is_first || has_news).then(|| tick::first(cx, ui, &settings)).transpose()?;
    let scheduler = timer::choose(cx).filter(|scheduler| {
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
    let tools = detected.tools;
    ui.show(&Initialized { tools, hooks, scheduler, models, unapproved, guessed, changes, tick })?;
    Ok(exit)
}

fn models_on_path() -> Vec<String> {
    llm::found_on_path().into_iter().map(Backend::name).collect()
}

fn greet() {
    let mut page = Page::default();
    page.styled(STRONG, "\n  J A R V I S");
    page.styled(DIM, "  reviews each change · gates each merge · never touches your work\n");
    ui::aside(&page);
}

/// `None` if the arguments or the config have settled it, or nobody answers.
fn ask_strength(cx: &Context, ui: Ui, settings: &[String]) -> Option<Strength> {
    let names_one = |it: &String| it.starts_with("strength") || Strength::parse(it).is_some();
    if settings.iter().any(names_one) || cx.config_or_default().watch.strength.is_some() {
        return None;
    }
    let question =
        "Strength: review work in progress every 8 (low), 4 (medium) or 3 (high) minutes?";
    let answer = ui.ask(&format!("{question} [medium]")).filter(|it| !it.is_empty())?;
    Strength::parse(&answer).or_else(|| {
        ui::warn(&format!("unknown strength \"{answer}\"; using medium"));
        None
    })
}

fn write_config(
    cx: &Context,
    ui: Ui,
    strength: Strength,
    sections: &str,
    changes: &mut Changes,
) -> Result<()> {
    let wants_notes = || !ui.yes && ui.confirm("Route the Markdown notes here to review?");
    let notes = notes::preset_applies(cx).then(wants_notes);
    let models = models_on_path();
    let model = models.first().map(String::as_str);
    let text = starter::text(&starter::Choices { strength, sections, notes, model });
    let layer = Layer::parse(Scope::Project, PROJECT_FILE, &text)?;
    trust::entries(&layer.table).iter().try_for_each(|entry| cx.approve(entry))?;
    changes.write(&cx.repo.root().join(PROJECT_FILE), &text)
}

/// Returns the names of the entries that stay unapproved.
fn ask_for_approvals(cx: &Context, ui: Ui) -> Result<Vec<String>> {
    let mut unapproved = Vec::new();
    for entry in &cx.config_or_default().withheld {
        let content = entry.content.replace('\n', "\n    ");
        if ui.confirm(&format!("{PROJECT_FILE} has [{}]\n    {content}\nApprove it?", entry.name)) {
            cx.approve(entry)?;
        } else {
            unapproved.push(entry.name.clone());
        }
    }
    Ok(unapproved)
}

/// The tick itself takes up a `plan=` among the settings.
fn offer_plan(cx: &Context, ui: Ui, settings: &[String]) -> Result<()> {
    let configured = cx.config_or_default().watch.plan.as_deref();
    let is_settled = configured == Some("off") || settings.iter().any(|it| it.starts_with("plan="));
    if is_settled || cx.state()?.exists("plan.md") {
        return Ok(());
    }
    let example = configured.unwrap_or("a file or an issue");
    match ui.ask(&format!("A plan to review against ({example})? [none]")).as_deref() {
        None | Some("" | "off" | "none" | "n" | "no") => Ok(()),
        Some(source) => plan_draft::adopt(cx, ui, source),
    }
}

impl View for Initialized {
    fn render(&self, page: &mut Page) {
        if !self.tools.is_empty() {
            page.parts(&[(GOOD, "tools: "), (PLAIN, &self.tools.join(", "))]);
        }
        self.hooks.render(page);
        if let Some(scheduler) = self.scheduler {
            page.parts(&[(GOOD, "timer: "), (PLAIN, &format!("{scheduler}, every minute"))]);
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
                "commit {PROJECT_FILE} and run `jarvis gate`. Until they have passed once, the guessed gates ({}) only warn.",
                self.guessed.join(", ")
            );
            page.parts(&[(STRONG, "next: "), (PLAIN, &next)]);
        }
    }
}
