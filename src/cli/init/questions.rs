//! What `init` asks a person at a terminal. Each question has to do without the manual.

use anyhow::Result;

use crate::config::PROJECT_FILE;
use crate::config::review::When;
use crate::config::watch::Strength;
use crate::context::Context;
use crate::gate::detect::{Check, Project, Proposal};
use crate::model_review::plan_draft;
use crate::ui::{self, DIM, PLAIN, Page, STRONG, Ui};

pub const GATES_RUN: &str = "They run in a copy of the files, before a merge and by themselves after each \
    commit on the default branch.\nThey reach the same databases and services as when you run them.";

pub fn greet() {
    let mut page = Page::default();
    page.styled(STRONG, "\n  J A R V I S");
    page.styled(DIM, "  reviews each change · gates each merge · never touches your work\n");
    ui::aside(&page);
}

/// `None` if the arguments or the config have settled it, or nobody answers.
pub fn strength(cx: &Context, ui: Ui, settings: &[String]) -> Option<Strength> {
    let names_one = |it: &String| it.starts_with("strength") || Strength::parse(it).is_some();
    if settings.iter().any(names_one) || cx.config_or_default().watch.strength.is_some() {
        return None;
    }
    let question = "While you edit, jarvis looks for mistakes in the work that you have not committed.\n\
        Strength: low (every 8 minutes), medium (every 4) or high (every 3)? [medium]";
    let answer = ui.ask(question).filter(|it| !it.is_empty())?;
    Strength::parse(&answer).or_else(|| {
        ui::warn(&format!("unknown strength \"{answer}\"; using medium"));
        None
    })
}

/// Whether a detected linter may run. `None` if there is nobody to ask.
pub fn linter(ui: Ui, proposal: &Proposal) -> Option<bool> {
    if ui.yes || !ui.is_interactive() {
        return ui.yes.then_some(true);
    }
    let linter = proposal.linter()?;
    let mut page = Page::default();
    let place =
        if proposal.dir.is_empty() { String::new() } else { format!(" in {}", proposal.dir) };
    page.parts(&[(PLAIN, "\nThis project uses "), (STRONG, proposal.preset), (PLAIN, &place)]);
    let when = match linter.when {
        When::Commit => "  at each commit:    ",
        When::Background => "  after each commit: ",
    };
    page.parts(&[(DIM, when), (PLAIN, &linter.run)]);
    if let Some(fix) = &linter.fix {
        page.parts(&[(DIM, "  for `jarvis fix`:  "), (PLAIN, fix)]);
    }
    ui::aside(&page);
    let answer =
        ui.ask("It can run code from this repository. Type y to let jarvis run it: [y/N]")?;
    Some(matches!(answer.to_lowercase().as_str(), "y" | "yes"))
}

/// Whether the guessed gates may run. With nobody to ask they may, and the summary shows them.
pub fn gates(ui: Ui, project: &Project) -> bool {
    if ui.yes || !ui.is_interactive() || project.checks.is_empty() {
        return true;
    }
    let mut page = Page::default();
    page.line("\nThese look like the commands that test this project:");
    for command in project.setup.iter().cloned().chain(project.checks.iter().map(Check::line)) {
        page.line(format!("  {command}"));
    }
    page.line(GATES_RUN);
    ui::aside(&page);
    let answer = ui.ask("Let jarvis run them? [Y/n]").unwrap_or_default();
    !matches!(answer.to_lowercase().as_str(), "n" | "no")
}

pub fn notes(ui: Ui) -> bool {
    let question = "This repository has Markdown files that are agent skills, prompts or project notes.\n\
        Keep a list of those that change, so that someone reads each one (`jarvis reviews`)?";
    !ui.yes && ui.confirm(question)
}

/// Asks about each entry of an existing config. Returns the names of those that stay unapproved.
pub fn approvals(cx: &Context, ui: Ui) -> Result<Vec<String>> {
    let mut unapproved = Vec::new();
    for entry in &cx.config_or_default().withheld {
        let (name, content) = (&entry.name, entry.content.replace('\n', "\n    "));
        let question = format!(
            "{PROJECT_FILE} has [{name}]\n    {content}\nLet it take effect on this machine?"
        );
        if ui.confirm(&question) {
            cx.approve(entry)?;
        } else {
            unapproved.push(name.clone());
        }
    }
    Ok(unapproved)
}

/// The tick itself takes up a `plan=` among the settings.
pub fn plan(cx: &Context, ui: Ui, settings: &[String]) -> Result<()> {
    let configured = cx.config_or_default().watch.plan.as_deref();
    let is_settled = configured == Some("off") || settings.iter().any(|it| it.starts_with("plan="));
    if is_settled || cx.state()?.exists("plan.md") {
        return Ok(());
    }
    let example = configured.map(|it| format!(", such as {it}")).unwrap_or_default();
    let question = format!(
        "A plan is a file or an issue that lists what you are about to build. jarvis can remind you of what is left.\n\
         Type its path or address{example}, or press Enter for none:"
    );
    match ui.ask(&question).as_deref() {
        None | Some("" | "off" | "none" | "n" | "no") => Ok(()),
        Some(source) => plan_draft::adopt(cx, ui, source),
    }
}
