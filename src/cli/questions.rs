//! `jarvis questions`.

use anyhow::Result;
use serde::Serialize;

use super::tasks::{Message, words};
use crate::clock;
use crate::context::Context;
use crate::journal::proactive::Question;
use crate::outcome::Exit;
use crate::supervise::proactive::{claims, questions};
use crate::ui::{DIM, Page, STRONG, Ui, View};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// List settled questions too, and those of other hosts
    #[arg(long)]
    all: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Answer a question, which resumes the work that waits for it
    Answer {
        /// The question, such as q3
        id: String,
        /// "allow" lets a loop go on, "cancel" ends it, and other words go to the agent
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Leave a question for the owner
    Ask {
        /// The question
        #[arg(required = true)]
        text: Vec<String>,
        /// Hold this task until the answer comes
        #[arg(long, value_name = "ID")]
        task: Option<String>,
        /// The worker that has claimed that task
        #[arg(long = "as", value_name = "NAME", default_value = "owner")]
        worker: String,
    },
}

pub fn run(cx: &Context, ui: Ui, args: Args) -> Result<Exit> {
    let cx = &cx.first_work_tree()?;
    let journal = cx.journal()?;
    match args.action {
        None => {
            let open = questions::open(journal)?;
            ui.show(&Questions {
                questions: if args.all { journal.all_questions()? } else { open },
            })?;
        }
        Some(Action::Answer { id, text }) => {
            let Question { id, loop_name, item, .. } = questions::answer(cx, &id, &words(&text)?)?;
            let resumed = loop_name.or(item).map(|name| format!(" It goes to {name}."));
            ui.show(&Message {
                message: format!("Answered {id}.{}", resumed.unwrap_or_default()),
                id,
            })?;
        }
        Some(Action::Ask { text, task, worker }) => {
            task.iter().try_for_each(|task| claims::ensure_may_change(cx, task, &worker))?;
            let id = questions::ask(cx, &words(&text)?, task.as_deref())?;
            ui.show(&Message { message: format!("Asked {id}."), id })?;
        }
    }
    Ok(Exit::Passed)
}

#[derive(Serialize)]
struct Questions {
    questions: Vec<Question>,
}

impl View for Questions {
    fn render(&self, page: &mut Page) {
        if self.questions.is_empty() {
            page.line("No questions are waiting for you.");
        }
        for question in &self.questions {
            let asker =
                question.loop_name.as_ref().or(question.item.as_ref()).unwrap_or(&question.host);
            let about =
                format!("  from {asker}, {} ago", (clock::now() - question.asked_at).roughly());
            page.parts(&[(STRONG, &question.id), (DIM, &about)]);
            question.text.lines().for_each(|line| page.line(format!("  {line}")));
            let next = match (&question.answer, question.closed_at) {
                (Some(answer), _) => format!("answered: {answer}"),
                (None, Some(_)) => "settled".to_owned(),
                (None, None) => format!("jarvis questions answer {} TEXT", question.id),
            };
            page.styled(DIM, format!("  {next}"));
        }
    }
}
