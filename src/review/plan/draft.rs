//! A plan and its checklist, drafted from a source and not yet approved.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checklist::{self, Item};
use super::source::{self, Source};
use crate::context::Context;
use crate::llm::{Model, Prompt, Sendable, estimate_tokens};
use crate::model_review::Privacy;
use crate::outcome::problem;
use crate::review::navigator::tidy;
use crate::ui::{self, Page, STRONG};
use crate::{digest, secrets};

const INSTRUCTIONS: &str = "\
You turn a ticket or a note into a plan for a change to a code base. Use only what the source says: \
what it leaves unclear goes into open_questions, and is never guessed. Each checklist item is one \
outcome that a reader of the code can verify, in the order in which it is best built.";
const MOST_ITEMS: usize = 100;

#[derive(Deserialize, JsonSchema)]
struct Reply {
    #[schemars(length(max = 300))]
    goal: String,
    #[schemars(length(max = 8), inner(length(max = 200)))]
    scope: Vec<String>,
    #[schemars(length(max = 8), inner(length(max = 200)))]
    approach: Vec<String>,
    #[schemars(length(max = 8), inner(length(max = 200)))]
    open_questions: Vec<String>,
    #[schemars(length(min = 1, max = 20), inner(length(max = 200)))]
    checklist: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Draft {
    /// What `plan.md` will hold.
    pub plan: String,
    pub items: Vec<Item>,
}

impl Draft {
    /// By the model if there is one, and otherwise from the source's own list items.
    pub fn of(cx: &Context, source: &Source, model: Option<Model>) -> Result<Self> {
        let Some(model) = model else { return Self::verbatim(source) };
        if let Some(reason) = source::withheld(cx, &Privacy::of(cx)?, &source.name) {
            ui::note(&format!("{} is private ({reason}), so the model is not asked", source.name));
            return Self::verbatim(source);
        }
        // Kept, so that what is approved by a second run with --yes is what the first one showed.
        let key = digest::short(32, ["draft", &source.name, &source.text, &model.identity()]);
        if let Some(draft) = cx.journal()?.model_read(&key)? {
            return Ok(draft);
        }
        let draft = Self::by_model(source, model)?;
        cx.journal()?.save_model_reads(&[(key, &draft)])?;
        Ok(draft)
    }

    fn verbatim(source: &Source) -> Result<Self> {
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

    fn by_model(source: &Source, model: Model) -> Result<Self> {
        let overhead =
            estimate_tokens(&model.preview::<Reply>(&Prompt::new("plan", INSTRUCTIONS, "")));
        let room = model.room().saturating_sub(overhead + 10);
        let body = Sendable::typed(&source.text).fitted("the source", room);
        let body = body.ok_or_else(|| {
            problem("the model's context window is too small", "raise model.context")
        })?;
        if body.as_str().len() < secrets::redact(&source.text).trim_end().len() {
            ui::warn(&format!("only the start of {} fits the model's context window", source.name));
        }
        let reply: Reply = model.structured(&Prompt::new("plan", INSTRUCTIONS, body))?;
        let tidied = |lines: &[String]| -> Vec<String> {
            lines
                .iter()
                .map(|line| tidy(line))
                .filter(|line| !line.is_empty())
                .take(MOST_ITEMS)
                .collect()
        };
        let section = |heading: &str, lines: &[String]| {
            let list = if lines.is_empty() {
                "None.".to_owned()
            } else {
                format!("- {}", tidied(lines).join("\n- "))
            };
            format!("\n## {heading}\n\n{list}\n")
        };
        let plan = [
            format!("# Plan\n\nSource: {}\n\n## Goal\n\n{}\n", source.name, tidy(&reply.goal)),
            section("Scope", &reply.scope),
            section("Approach", &reply.approach),
            section("Open questions", &reply.open_questions),
        ];
        let items: Vec<Item> =
            tidied(&reply.checklist).into_iter().map(|text| Item { text, ticked: false }).collect();
        if items.is_empty() {
            return Err(problem(
                "the model drafted no checklist",
                "say more in the source, or use --no-model",
            ));
        }
        Ok(Self { plan: plan.concat(), items })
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
