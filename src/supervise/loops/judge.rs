//! Scores out of 10, from the review model or a person. One without grounds and an action fails.

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::contract::Judge;
use super::evidence::{Check, EvidenceKind, Reading};
use super::model_diff::{self, Ground};
use crate::context::Context;
use crate::gate::runner::Outcome;
use crate::llm::{Model, Prompt, Sendable};
use crate::model_review::WholeDiff;
use crate::outcome::problem;
use crate::review::change::Change;
use crate::secrets;

const INSTRUCTIONS: &str = "You judge a change that another agent made. Answer the one question \
    with a score from 0 to 10. Give grounds: lines copied exactly from the change, each with its \
    file. Give one action that would raise the score, or that keeps it. A score whose grounds \
    cannot be found in the files counts as a failure.";

#[derive(Deserialize, JsonSchema)]
struct Reply {
    /// From 0 to 10.
    score: f64,
    /// The lines that the score rests on.
    #[serde(default)]
    grounds: Vec<Ground>,
    /// What to do next about it.
    #[serde(default)]
    action: String,
}

/// A person's score.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Given {
    pub judge: String,
    pub score: f64,
    pub grounds: String,
    pub action: String,
}

impl Given {
    /// Reads `9 GROUNDS; ACTION`.
    pub fn parse(judge: &str, text: &str) -> Option<Self> {
        let (score, rest) = text.trim().split_once(' ')?;
        let (grounds, action) = rest.rsplit_once(';').unwrap_or((rest, ""));
        let score = score.trim_end_matches([':', ',']).trim_end_matches("/10").parse().ok()?;
        Some(Self { judge: judge.into(), score, grounds: grounds.into(), action: action.into() })
    }

    pub(super) fn validate(&self) -> Result<()> {
        let cause = if !(0.0..=10.0).contains(&self.score) {
            "a score is from 0 to 10"
        } else if self.grounds.trim().is_empty() || self.action.trim().is_empty() {
            "a score needs grounds and an action"
        } else {
            return Ok(());
        };
        Err(problem(cause, "give the score, what in the change it rests on, and what to do next"))
    }

    pub(super) fn check(&self, judge: &Judge) -> Check {
        scored(judge, self.score, &[self.grounds.trim().to_owned()], &self.action, "a person")
    }
}

pub(super) fn unscored(judge: &Judge) -> Check {
    let reading = Reading { value: None, at_least: Some(judge.at_least), at_most: None };
    Check { reading, ..Check::not_run(EvidenceKind::Judge, &judge.name, &judge.question) }
}

fn scored(judge: &Judge, score: f64, grounds: &[String], action: &str, by: &str) -> Check {
    let mut check = unscored(judge);
    check.reading.value = Some(score);
    check.result = check.reading.outcome();
    check.detail =
        format!("{by} gave it {score} out of 10, and it needs at least {}", judge.at_least);
    check.grounds = grounds.iter().map(|it| secrets::redact(it).into_owned()).collect();
    check.action = Some(secrets::redact(action.trim()).into_owned());
    check
}

/// The model's score. A change that is shown in parts gets that of its worst part.
pub(super) fn ask(
    cx: &Context,
    model: Model,
    judge: &Judge,
    task: &str,
    change: &Change,
) -> Result<Check> {
    let question = Sendable::typed(format!("Question: {}\n\n", judge.question));
    let lead = Sendable::from_iter([question, Sendable::typed(task).as_data("the task")]);
    let (diff, mut checks) = (WholeDiff::of(cx, change)?, Vec::new());
    for body in model_diff::parts(model, &lead, &diff)? {
        let reply: Reply = model.structured(&Prompt::new("judge", INSTRUCTIONS, body))?;
        let found = reply.grounds.iter().filter(|it| diff.has_quote(&it.path, &it.quote));
        let grounds: Vec<String> = found.map(|it| format!("{}: {}", it.path, it.quote)).collect();
        let mut check = scored(
            judge,
            reply.score,
            &grounds,
            &reply.action,
            &format!("the model ({})", model.label()),
        );
        let flaws = [
            (!(0.0..=10.0).contains(&reply.score), "is not between 0 and 10"),
            (grounds.is_empty(), "has no grounds (it quotes no line that is in the files)"),
            (reply.action.trim().is_empty(), "comes with no action"),
        ];
        if let Some((_, flaw)) = flaws.iter().find(|(holds, _)| *holds) {
            check.detail = format!("the score of {} {flaw}, so it does not count", reply.score);
            (check.result, check.reading.value) = (Outcome::Failed, None);
        }
        if let Some(withheld) = diff.withheld() {
            check.detail = format!("{}; {withheld}", check.detail);
        }
        checks.push(check);
    }
    let rank = |check: &Check| check.reading.value.unwrap_or(-1.0);
    Ok(checks.into_iter().min_by(|a, b| rank(a).total_cmp(&rank(b))).unwrap_or(unscored(judge)))
}
