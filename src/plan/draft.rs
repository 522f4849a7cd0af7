//! A plan and its checklist, drafted from a source and not yet approved.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::checklist::{self, Item};
use super::source::Source;
use crate::outcome::problem;
use crate::secrets;
use crate::ui::{Page, STRONG};

pub const MOST_ITEMS: usize = 100;

#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    /// What `plan.md` will hold.
    pub plan: String,
    pub items: Vec<Item>,
}

impl Draft {
    /// From the source's own list items.
    pub fn verbatim(source: &Source) -> Result<Self> {
        let text = secrets::redact(source.text.trim());
        let items = checklist::items(&text);
        if items.is_empty() {
            return Err(problem(
                format!("{} has no list items to make a checklist of", source.name),
                "list the steps as `- step` lines, or configure [model] to draft them",
            ));
        }
        if items.len() > MOST_ITEMS {
            let cause = format!(
                "{} has {} list items; a checklist takes {MOST_ITEMS}",
                source.name,
                items.len()
            );
            return Err(problem(cause, "split the plan, or give the items that count a `[ ]` box"));
        }
        Ok(Self { plan: format!("Source: {}\n\n{text}\n", source.name), items })
    }

    pub fn render(&self, page: &mut Page) {
        for (name, text) in
            [(super::PLAN, &self.plan), (super::CHECKLIST, &checklist::render(&self.items))]
        {
            page.styled(STRONG, format!(".jarvis/{name}"));
            page.line(text);
        }
    }
}
