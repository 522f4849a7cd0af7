//! `jarvis reset`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::outcome::Exit;
use crate::triggers::watch;
use crate::ui::{DIM, Page, Ui, View};

#[derive(Serialize)]
struct Reset {
    /// The files removed from `.jarvis/`.
    reset: Vec<&'static str>,
    plan_kept: bool,
}

pub fn run(cx: &Context, ui: Ui) -> Result<Exit> {
    let state = cx.state()?;
    let has_plan = state.exists("plan.md") || state.exists("checklist.md");
    let with_plan = has_plan && ui.confirm("Delete the plan and its checklist too?");
    ui.show(&Reset { reset: watch::reset(cx, with_plan)?, plan_kept: has_plan && !with_plan })?;
    Ok(Exit::Passed)
}

impl View for Reset {
    fn render(&self, page: &mut Page) {
        let removed =
            if self.reset.is_empty() { "nothing".to_owned() } else { self.reset.join(", ") };
        page.line(format!("the watch was reset; removed from .jarvis/: {removed}"));
        if self.plan_kept {
            page.styled(DIM, "the plan is kept; `jarvis reset --yes` deletes it too");
        }
    }
}
