//! `jarvis trust`.

use anyhow::Result;
use serde::Serialize;

use crate::config::Scope;
use crate::config::trust::{self, Entry};
use crate::context::Context;
use crate::outcome::{Exit, nearest, problem};
use crate::ui::{self, DIM, GOOD, PLAIN, Page, STRONG, Ui, View, WARN};

#[derive(clap::Args)]
pub struct Args {
    /// Entries to approve, such as gates.tests, or gates for all of them [default: ask about each]
    #[arg(value_name = "ENTRY")]
    names: Vec<String>,
}

#[derive(Serialize)]
struct Listing {
    trust: Vec<Listed>,
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    entry: Entry,
    approved: bool,
    #[serde(skip)]
    just_now: bool,
}

pub fn run(cx: &Context, ui: Ui, Args { names }: Args) -> Result<Exit> {
    let entries = all_entries(cx)?;
    let names_it = |name: &str, entry: &Entry| {
        entry.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    if let Some(unknown) = names.iter().find(|name| !entries.iter().any(|it| names_it(name, it))) {
        let near = nearest(unknown, entries.iter().map(|it| it.name.as_str()));
        let remedy = near
            .map_or("`jarvis trust` lists them".to_owned(), |it| format!("did you mean \"{it}\"?"));
        return Err(problem(format!("there is no entry \"{unknown}\""), remedy));
    }
    let mut trust = Vec::new();
    for entry in entries {
        let just_now = !cx.is_approved(&entry)
            && if names.is_empty() {
                agrees(ui, &entry)
            } else {
                names.iter().any(|name| names_it(name, &entry))
            };
        if just_now {
            cx.approve(&entry)?;
        }
        trust.push(Listed { approved: cx.is_approved(&entry), entry, just_now });
    }
    if trust.iter().any(|it| it.just_now) {
        crate::triggers::notices::after_approval(cx)?;
    }
    ui.show(&Listing { trust })?;
    Ok(Exit::Passed)
}

/// Everything in the repository that needs approval, approved or not.
fn all_entries(cx: &Context) -> Result<Vec<Entry>> {
    let layers = cx.layers()?;
    let project = layers.iter().filter(|layer| layer.scope == Scope::Project);
    let mut entries: Vec<Entry> = project.flat_map(|layer| trust::entries(&layer.table)).collect();
    for entry in crate::gate::note_entries(cx)? {
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    entries.extend(crate::supervise::loops::contract_entry(cx, "loop.md")?);
    Ok(entries)
}

fn agrees(ui: Ui, entry: &Entry) -> bool {
    if ui.is_interactive() && !ui.yes {
        let mut page = Page::default();
        page.styled(STRONG, &entry.name);
        content(&mut page, entry);
        ui::aside(&page);
    }
    ui.confirm(&format!("Approve {} in this clone?", entry.name))
}

fn content(page: &mut Page, entry: &Entry) {
    for line in entry.content.lines() {
        page.line(format!("    {line}"));
    }
}

impl View for Listing {
    fn render(&self, page: &mut Page) {
        for Listed { entry, approved, just_now } in &self.trust {
            let label = if *approved { (GOOD, "approved  ") } else { (WARN, "waiting   ") };
            page.parts(&[label, (PLAIN, &entry.name)]);
            if *just_now || !approved {
                content(page, entry);
            }
        }
        if self.trust.is_empty() {
            page.line("nothing in this repository needs approval");
        } else if self.trust.iter().any(|it| !it.approved) {
            page.styled(
                DIM,
                "approve one with `jarvis trust ENTRY`, or all with `jarvis trust --yes`",
            );
        }
    }
}
