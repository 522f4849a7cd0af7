//! One run of a loop: from wherever it stands to its next stop.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::contract::{Checkpoint, Contract};
use super::decide::{self, Facts, Halt, Next};
use super::document::Document;
use super::report::LoopReport;
use super::state::{Iteration, Loop, Stage, Stop};
use super::workspace::{self, LoopWorkspace};
use super::{branch, model_diff, oversight, prompt};
use crate::clock;
use crate::context::Context;
use crate::git::Oid;
use crate::journal::alerts::{NewAlert, Priority};
use crate::journal::events::{EventType, Status};
use crate::llm::{self, Model};
use crate::supervise::availability::Unavailable;
use crate::text::count;
use crate::{files, outcome, secrets};

/// Whether a person has started this run, and waits for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Watched {
    /// The agent is tried at once, and a failure of no known kind is judged like any other turn.
    Yes,
    No,
}

/// The caller holds the loop's lock.
pub struct Session<'a> {
    pub cx: &'a Context,
    pub state: &'a mut Loop,
    pub document: &'a Document,
    pub on_step: &'a dyn Fn(&str),
    pub watched: Watched,
}

impl<'a> Session<'a> {
    pub fn contract(&self) -> &'a Contract {
        &self.document.contract
    }

    /// Each stage can be done twice, and is saved only once it is whole.
    pub fn drive(&mut self) -> Result<Stop> {
        branch::take_up_additions(&self.cx.repo, self.state)?;
        loop {
            self.state.save(self.cx)?;
            crate::logs::trim_if_written(self.cx);
            branch::publish(&self.cx.repo, self.state)?;
            if self.stop_file().is_some_and(|file| file.exists()) {
                return Ok(Stop::cancelled());
            }
            let stop = match self.state.progress.stage {
                Stage::Baseline => self.baseline(),
                Stage::Decide => self.decide(),
                Stage::Work => self.work(),
                Stage::Merge => self.merge(),
                Stage::Verify => self.verify(),
            };
            if let Some(stop) = stop? {
                return Ok(stop);
            }
        }
    }

    pub fn step(&mut self, doing: &str) -> Result<()> {
        self.state.progress.step = match self.state.progress.stage {
            Stage::Baseline => doing.to_owned(),
            _ => format!("iteration {}: {doing}", self.state.progress.iterations),
        };
        (self.on_step)(&self.state.progress.step);
        self.state.save(self.cx)
    }

    /// `None` while the work of a turn is on its way to the branch, which nothing cuts short.
    pub fn stop_file(&self) -> Option<PathBuf> {
        (self.state.progress.stage != Stage::Merge).then(|| stop_file(self.cx, &self.state.name))
    }

    pub fn folder(&self, name: &str) -> Result<PathBuf> {
        Ok(checkouts(self.cx, &self.state.name)?.join(name))
    }

    /// The checkout that commands are judged in. No agent works there.
    pub fn workspace(&self, commit: &Oid) -> Result<LoopWorkspace> {
        let (settings, folder) = (&self.cx.config()?.checkout, self.folder("verify")?);
        LoopWorkspace::prepare(
            &self.cx.repo,
            settings,
            &folder,
            commit,
            &self.state.base,
            &workspace::logs(self.cx),
            self.stop_file(),
        )
    }

    fn decide(&mut self) -> Result<Option<Stop>> {
        let (contract, progress) = (self.contract(), &self.state.progress);
        let facts = Facts {
            proven: progress.proven,
            unchanged: progress.unchanged,
            handed_in: self.state.assigned.is_some(),
            cancel_asked: self.cx.journal()?.loop_is_asked_to_cancel(&self.state.name)?,
            agent_asks: progress.agent_question.is_some(),
            at_checkpoint: progress.at_checkpoint,
            stalls: progress.stalls,
            iterations_left: self.state.iterations_left(contract),
            dollars_left: self.state.dollars_left(contract),
        };
        let diagnose = match decide::next(facts) {
            Next::Halt(halt) => return Ok(Some(Stop { halt, message: self.explain(halt) })),
            Next::Work { diagnose } => diagnose,
        };
        let most = match (contract.checkpoint, &self.state.assigned) {
            (Checkpoint::Item, _) => 1,
            (_, Some(assigned)) => contract.parallel.min(assigned.parallel.unwrap_or(usize::MAX)),
            (_, None) => contract.parallel,
        };
        let mut hindsight = prompt::hindsight(progress, diagnose);
        if diagnose && !progress.unchanged {
            hindsight += &self.diagnose(&hindsight)?;
        }
        let progress = &mut self.state.progress;
        if progress.items.all_done() {
            progress.items.reopen_for_the_gates();
        }
        progress.iteration = Iteration {
            hindsight,
            items: progress.items.take_turn(most.max(1)),
            attempts: Vec::new(),
            before: progress.evidence.clone(),
            done_before: progress.items.names(true),
        };
        progress.iterations += 1;
        progress.unchanged = false;
        progress.stage = Stage::Work;
        Ok(None)
    }

    /// The model's reading of a stall. Without it the turn goes ahead on what jarvis has `noticed`.
    fn diagnose(&mut self, noticed: &str) -> Result<String> {
        let Some(model) = Model::configured(self.cx) else { return Ok(String::new()) };
        self.step("diagnosing the stall")?;
        let mut cost = 0.0;
        let ask = || oversight::diagnosis(self.cx, model, self.state, noticed);
        let said = model_diff::paid(self.cx, &mut cost, ask);
        anyhow::ensure!(!crate::process::interrupted(), "it was interrupted");
        let progress = &mut self.state.progress;
        progress.cost_usd += cost;
        progress.tell(&match &said {
            Ok(said) => format!("The model's diagnosis: {said}"),
            Err(error) => format!("The model could not diagnose the stall: {error:#}."),
        });
        Ok(said
            .map(|it| format!("\n\n{}", llm::data("a model's diagnosis", &it)))
            .unwrap_or_default())
    }

    fn explain(&self, halt: Halt) -> String {
        let (contract, progress) = (self.contract(), &self.state.progress);
        let left = format!("{} to do", count(progress.items.names(false).len(), "item"));
        match halt {
            Halt::Passed if progress.unchanged_accepted => {
                "every gate passed, and a person accepted that nothing was changed".to_owned()
            }
            Halt::NoChange | Halt::Answered => {
                "the agent changed nothing, so the passing gates say nothing of the task".to_owned()
            }
            Halt::Passed => "every gate passed in a thorough run on the final tree".to_owned(),
            Halt::AgentAsks => {
                format!(
                    "the agent asks: {}",
                    progress.agent_question.as_deref().unwrap_or_default()
                )
            }
            Halt::Stuck => {
                format!("two iterations in a row made no progress: {}", prompt::obstacles(progress))
            }
            Halt::IterationLimit => {
                let limit = count(self.state.allowance(contract) as usize, "iteration");
                format!("the limit of {limit} is reached, with {left}")
            }
            Halt::BudgetLimit => {
                let budget = contract.budget_usd.unwrap_or_default();
                format!("the budget of ${budget:.2} is spent (${:.2} in all)", progress.cost_usd)
            }
            Halt::Checkpoint => {
                format!("the contract stops after each {}, with {left}", contract.checkpoint.name())
            }
            _ => Stop::cancelled().message,
        }
    }
}

impl Stop {
    pub fn cancelled() -> Self {
        Self { halt: Halt::Cancelled, message: "a person cancelled it".to_owned() }
    }

    pub fn unavailable(agent: &Unavailable) -> Self {
        Self { halt: Halt::Unavailable, message: agent.line() }
    }

    pub fn fault(error: &anyhow::Error) -> Self {
        let remedy = outcome::remedy(error).map(|it| format!(" ({it})")).unwrap_or_default();
        Self { halt: Halt::Fault, message: format!("it cannot continue: {error:#}{remedy}") }
    }
}

/// Asks whoever runs a loop to end its turn or its commands at once.
pub fn stop_file(cx: &Context, name: &str) -> PathBuf {
    cx.store().join("loops").join(name).join("cancel-now")
}

pub fn checkouts(cx: &Context, name: &str) -> Result<PathBuf> {
    Ok(cx.cache()?.join("loops").join(name))
}

pub fn alert_cause(name: &str) -> String {
    format!("loop:{name}")
}

/// Ends a run: writes the report, and raises an alert if a person is needed.
pub fn end(cx: &Context, state: &mut Loop, mut stop: Stop) -> Result<LoopReport> {
    let (journal, name) = (cx.journal()?, state.name.clone());
    if stop.halt != Halt::Passed && journal.loop_is_asked_to_cancel(&name)? {
        stop = Stop::cancelled();
        if state.progress.waiting_violations().next().is_some() {
            let held = branch::held_ref(&name);
            stop.message = format!("{}; work that violates the fence is at {held}", stop.message);
        }
    }
    files::remove(&stop_file(cx, &name))?;
    stop.message = secrets::redact(&stop.message).into_owned();
    let (verdict, message) = (stop.halt.verdict(), stop.message.clone());
    let (is_waiting, is_empty) =
        (stop.halt == Halt::Unavailable, matches!(stop.halt, Halt::Answered | Halt::CheckPassed));
    let sentence = if is_waiting {
        "Waited for the agent, which was unavailable.".to_owned()
    } else {
        format!("Ended as {}: {message}.", verdict.name())
    };
    if state.progress.account.last() != Some(&sentence) {
        state.progress.tell(&sentence);
    }
    if is_waiting { &message } else { verdict.name() }.clone_into(&mut state.progress.step);
    state.progress.ended_at = Some(clock::now());
    state.progress.stop = Some(stop);
    let report = LoopReport::of(cx, state)?;
    report.write()?;
    journal.atomically(|| {
        state.save(cx)?;
        journal.ask_loop_to_cancel(&name, false)?;
        if state.question().is_some() {
            let message = format!("the loop {name} is waiting for you: {message}");
            let fix = format!("`jarvis loop status {name}` shows the options");
            journal
                .raise(&NewAlert::new(alert_cause(&name), Priority::P1, message, fix).steady())?;
        } else {
            journal.resolve(&alert_cause(&name))?;
        }
        let is_well = matches!(state.halt(), Some(Halt::Passed | Halt::Answered));
        let status = if is_well { Status::Ok } else { Status::Warn };
        let details = json!({"loop": name, "verdict": verdict, "reason": state.halt(),
            "iterations": report.iterations, "cost_usd": report.cost_usd});
        journal.record(EventType::LoopEnd, status, &details)
    })?;
    if verdict.is_over() {
        let _ = checkouts(cx, &name).map(|it| files::remove_all(&it));
    }
    if is_empty && state.tip == state.base {
        // It stays if a person has it checked out, or has committed on it.
        let _ = branch::remove(&cx.repo, &name, &state.base);
    }
    Ok(report)
}
