//! `jarvis query`.

use anyhow::Result;
use serde::Serialize;

use crate::context::Context;
use crate::monitor::cached_state::CachedState;
use crate::monitor::query::{self, Answer};
use crate::outcome::{Exit, problem};
use crate::ui::{self, Page, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    /// Such as "which services are down?"
    #[arg(required = true)]
    question: Vec<String>,
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let Args { question } = args;
    let question = question.join(" ");
    if question.trim().is_empty() {
        return Err(problem("the question is empty", "try: jarvis query \"any alerts?\""));
    }
    let cached_state = CachedState::take(cx);
    if let Some(problem) = &cached_state.problem {
        ui::warn(&format!("the state may be out of date: {problem}"));
    }
    let answer = query::answer(cx, &cached_state.state, &question)?;
    ui.show(&Answered { question, answer })?;
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Answered {
    question: String,
    #[serde(flatten)]
    answer: Answer,
}

impl View for Answered {
    fn render(&self, page: &mut Page) {
        page.line(&self.answer.answer);
    }
}
