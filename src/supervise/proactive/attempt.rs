//! One attempt at one item: through the supervised loop, or for a guest by the model alone.

use anyhow::Result;

use super::build_log::Prevention;
use super::claims::{self, Ending};
use super::quota::Tier;
use super::status::Underway;
use super::{host, questions, record};
use crate::config::proactive::Proactive;
use crate::context::Context;
use crate::journal::loops::LoopVerdict;
use crate::journal::proactive::{Blocker, Hold, Item, ItemKind, Lifted, Stage};
use crate::llm::{self, Fault, Model, Prompt, Sendable};
use crate::supervise::loops::{self, Assignment, Halt, LoopReport};
use crate::{digest, outcome, process};

/// An item fails for good at this many errors.
const MOST_ERRORS: u32 = 3;
/// An item is set aside once this many passes in a row have died on it, so that the rest go on.
const MOST_CRASHES: u32 = 10;
/// The iterations that an item of own work gets when the quota is not FULL.
const BOUNDED_ITERATIONS: u32 = 5;
const GUEST_INSTRUCTIONS: &str = "Someone other than the owner of a software project has sent this \
    message. Answer it briefly, in words. You have no tools and cannot see or change the project. \
    If it asks for a change or an action, say that only the owner can ask for that.";

#[derive(Clone, Copy)]
pub struct Terms<'a> {
    pub settings: &'a Proactive,
    pub tier: Tier,
    pub underway: &'a Underway,
}

/// Takes an item as far as it can go now, and says whether any work was done on it.
pub fn attempt(cx: &Context, id: &str, terms: Terms) -> Result<bool> {
    let Some(item) = claims::claim_for_pass(cx, id)? else { return Ok(false) };
    if item.is_claimed_by_pass() && item.crashes + 1 >= MOST_CRASHES {
        let why =
            format!("{MOST_CRASHES} passes crashed on it; `jarvis tasks release {id}` tries again");
        let hold = Hold { blocker: Blocker::Owner, why, lifted: Lifted::Hand };
        return claims::hold(cx, id, &hold, None).map(|()| false);
    }
    terms.underway.say(&format!("{id}: {}", item.title()));
    if item.kind == ItemKind::Task && !item.is_owners_task() {
        answer_guest(cx, &item)
    } else {
        supervise(cx, &item, terms)
    }
}

fn answer_guest(cx: &Context, item: &Item) -> Result<bool> {
    let Some(model) = Model::configured(cx) else {
        let why = "only the model answers a task that is not the owner's, and no [model] is set";
        return fail(cx, item, why, "it needs a [model] section, which only the owner can add");
    };
    announce_claim(cx, item)?;
    let prompt =
        Prompt::new("task", GUEST_INSTRUCTIONS, Sendable::typed(&item.text).as_data("the message"));
    match model.text(&prompt) {
        Ok(answer) => {
            let (summary, result) =
                ("was answered without tools".into(), format!("{}\n", answer.trim()));
            claims::finish(
                cx,
                &item.id,
                Ending { stage: Stage::Done, summary, result, prevention: None },
            )?;
            Ok(true)
        }
        Err(error) if matches!(llm::fault(&error), Fault::Capped(_)) => {
            retry_later(cx, item, Blocker::Upstream, &error)
        }
        Err(error) => count_error(cx, item, error),
    }
}

/// A retry, or a resumption after a crash, is no news to other workers.
fn announce_claim(cx: &Context, item: &Item) -> Result<()> {
    let is_retry = item.hold.as_ref().is_some_and(|hold| hold.blocker == Blocker::Upstream);
    if is_retry || item.is_claimed_by_pass() {
        return Ok(());
    }
    claims::announce(cx, "claim", &item.id, &format!("by jarvis@{}", host()))
}

fn supervise(cx: &Context, item: &Item, terms: Terms) -> Result<bool> {
    let (id, is_full) = (&item.id, terms.tier == Tier::Full);
    // The same after a crash, and unlike that of any loop that a person started.
    let mark = digest::short(6, [id, &item.at.0.to_string()]);
    let fresh_name = || format!("{}-{mark}", loops::slug(id));
    let name = item.loop_name.clone().unwrap_or_else(fresh_name);
    let assignment = Assignment {
        name: name.clone(),
        task: item.text.clone(),
        contract: terms.settings.contract.clone(),
        context: record::for_agent(cx)?,
        base: item.base.clone(),
        parallel: (!is_full).then_some(1),
        max_iterations: (!is_full && item.kind != ItemKind::Task).then_some(BOUNDED_ITERATIONS),
    };
    if let Err(error) = loops::start(cx, &assignment) {
        return retry_later(cx, item, Blocker::Owner, &error);
    }
    cx.journal()?.change_item(id, |item| {
        item.loop_name = Some(name.clone());
        item.hold.take_if(|hold| hold.blocker == Blocker::Owner);
        Ok(())
    })?;
    announce_claim(cx, item)?;
    record::move_track(cx, &format!("working on {id}: {}", item.title()))?;
    match loops::run(cx, &name, &|step| terms.underway.say(&format!("{id}: {step}"))) {
        Ok(Some(report)) => settle(cx, item, &report),
        Ok(None) => claims::release(cx, id).map(|()| false),
        Err(error) => count_error(cx, item, error),
    }
}

fn settle(cx: &Context, item: &Item, report: &LoopReport) -> Result<bool> {
    let (id, branch) = (&item.id, &report.branch);
    let is_unchanged = report.reason == Some(Halt::Answered);
    let (stage, summary, prevention) = match report.verdict {
        _ if is_unchanged && item.kind == ItemKind::Task => {
            (Stage::Done, "was answered in words, and nothing was changed".to_owned(), None)
        }
        _ if is_unchanged => {
            let why = "no gate can make an agent take on work".into();
            let summary = format!(
                "is not done: the agent changed nothing (`jarvis loop status {}` has its words)",
                report.name
            );
            (Stage::Failed, summary, Some(Prevention::None(why)))
        }
        LoopVerdict::Running => {
            anyhow::ensure!(!process::interrupted(), "the work on {id} was interrupted");
            return claims::release(cx, id).map(|()| false);
        }
        LoopVerdict::Escalated | LoopVerdict::Paused => return wait_for_answer(cx, item, report),
        LoopVerdict::Passed => {
            let gates =
                || Prevention::By("the gates that caught it, which guard that branch".into());
            let prevention = (item.kind == ItemKind::Regression).then(gates);
            (Stage::Done, format!("passed its contract on {branch}"), prevention)
        }
        LoopVerdict::Cancelled => {
            let prevention = match report.failing().join(", ") {
                none if none.is_empty() => Prevention::None("the owner chose to stop it".into()),
                gates => Prevention::By(format!("the contract's {gates}, which {branch} fails")),
            };
            (
                Stage::Cancelled,
                format!("was cancelled, and {branch} has what was done"),
                Some(prevention),
            )
        }
    };
    record::move_track(cx, &format!("{id} {summary}"))?;
    let result = if is_unchanged { report.answer() } else { report.markdown() };
    claims::finish(cx, id, Ending { stage, summary, result, prevention })?;
    Ok(true)
}

fn wait_for_answer(cx: &Context, item: &Item, report: &LoopReport) -> Result<bool> {
    let open = questions::open(cx.journal()?)?;
    let question = open.iter().find(|it| it.loop_name.as_ref() == Some(&report.name));
    let command = format!("jarvis questions answer {} TEXT", question.map_or("ID", |it| &it.id));
    let asked = report.question.clone().unwrap_or_default();
    let result = format!("Waiting for the owner: `{command}`\n\n{}", report.markdown());
    record::move_track(cx, &format!("{} waits for the owner: `{command}`", item.id))?;
    let hold = Hold { blocker: Blocker::Owner, why: asked, lifted: Lifted::Answer };
    claims::hold(cx, &item.id, &hold, Some(result)).map(|()| true)
}

fn retry_later(cx: &Context, item: &Item, blocker: Blocker, error: &anyhow::Error) -> Result<bool> {
    let hold = Hold { blocker, why: outcome::in_one_line(error), lifted: Lifted::Retry };
    let is_news = blocker == Blocker::Owner && item.hold.as_ref() != Some(&hold);
    let result = is_news.then(|| format!("Waiting for the owner: {}\n", hold.why));
    claims::hold(cx, &item.id, &hold, result).map(|()| false)
}

fn count_error(cx: &Context, item: &Item, error: anyhow::Error) -> Result<bool> {
    if process::interrupted() {
        return Err(error);
    }
    let errors = cx.journal()?.change_item(&item.id, |item| {
        item.errors += 1;
        Ok(item.errors)
    })?;
    if errors < MOST_ERRORS {
        return retry_later(cx, item, Blocker::Upstream, &error);
    }
    // The error itself is in the build log already, and is not a guest's business.
    let last = format!(", the last with: {error:#}");
    let why = format!(
        "{errors} attempts ended in an error{}",
        if item.is_owners_task() { &last } else { "" }
    );
    fail(cx, item, &why, "the error came before any gate, rule or test could judge the work")
}

fn fail(cx: &Context, item: &Item, why: &str, unprevented: &str) -> Result<bool> {
    let ending = Ending {
        stage: Stage::Failed,
        summary: format!("failed: {why}"),
        result: format!("Not done: {why}\n"),
        prevention: Some(Prevention::None(unprevented.to_owned())),
    };
    claims::finish(cx, &item.id, ending).map(|()| true)
}
