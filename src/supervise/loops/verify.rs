//! The verify stage: what the tip really does, in as deep a tier as the next decision needs.

use anyhow::{Context as _, Result};
use serde_json::json;

use super::appraisal::Appraisal;
use super::contract::{Checkpoint, Tier};
use super::decide::Halt;
use super::evidence::{Check, Kind, place_in_tiers};
use super::items::{Item, Origin, Tracked};
use super::session::Session;
use super::site::Site;
use super::state::{Stage, Stop};
use super::{judge, material, prompt};
use crate::git::Oid;
use crate::journal::events::Status;
use crate::llm::Model;
use crate::review::change::Change;
use crate::text::count;

impl Session<'_> {
    /// Runs every command before any work, so that the agent has the failures and gains show.
    pub fn baseline(&mut self) -> Result<()> {
        self.step("running the gates before any work")?;
        let site = self.site(&self.state.tip)?;
        self.run_gates(&site, |_| true)?;
        let course = &mut self.state.course;
        course.tell(&format!("Before any work: {}.", prompt::obstacles(course)));
        (course.stage, course.unchanged) = (Stage::Decide, false);
        Ok(())
    }

    pub fn verify(&mut self) -> Result<Option<Stop>> {
        self.step("verifying")?;
        let mut site = self.site(&self.state.tip)?;
        let has_leftovers = site.has_leftovers(&self.cx.repo)?;
        // A verification that was cut short may have left results, and each must be seen afresh.
        self.forget_the_tree();
        self.settle_attempted_items(&site)?;
        self.climb_tiers(&site)?;
        let mut proven = self.state.course.items.all_done() && self.commands_hold(&site)?;
        self.state.course.unchanged = proven && self.owes_a_change()?;
        proven &= !self.state.course.unchanged;
        if proven && has_leftovers {
            self.step("confirming in a fresh checkout")?;
            crate::files::remove_all(&site.folder).context("cannot clear the loop's checkout")?;
            site = self.site(&self.state.tip)?;
            self.forget_the_tree();
            self.run_gates(&site, |_| true)?;
            proven = self.commands_hold(&site)?;
        }
        if proven {
            let change = material::change(&self.cx.repo, &self.state.base, &self.state.tip)?;
            if let Some(stop) = self.judge(&site, &change)? {
                return Ok(Some(stop));
            }
            proven = self.state.course.evidence.gates().all(Check::passed);
            proven = proven && self.appraise(&change)?;
        }
        self.conclude(proven)?;
        Ok(None)
    }

    /// Gates that were green before the work prove nothing of an agent that did none.
    fn owes_a_change(&self) -> Result<bool> {
        let (state, course) = (&*self.state, &self.state.course);
        let tree = |commit: &Oid| self.cx.repo.commit(commit.as_str()).map(|it| it.tree);
        let start = course.round_base.as_ref().unwrap_or(&state.base);
        Ok(!course.unchanged_accepted && tree(start)? == tree(&state.tip)?)
    }

    fn forget_the_tree(&mut self) {
        self.state.course.evidence.checks.iter_mut().for_each(|check| check.tree = None);
    }

    /// An item with a command is done when that passes. Others wait for the gates and the review.
    fn settle_attempted_items(&mut self, site: &Site) -> Result<()> {
        for attempt in self.state.course.iteration.attempts.clone() {
            let Some(tracked) = self.state.course.items.get(&attempt.item).cloned() else {
                continue;
            };
            let may_need_no_change = matches!(tracked.origin, Origin::Gates | Origin::Feedback);
            let turn_is_over = attempt.failure.is_none() && attempt.question.is_none();
            let done = match &tracked.item.verify {
                Some(verify) => self.item_holds(site, &attempt.item, verify)?,
                None if attempt.question.is_some() => false,
                None => attempt.commit.is_some() || may_need_no_change && turn_is_over,
            };
            self.state.course.items.mark(&attempt.item, done);
        }
        Ok(())
    }

    fn item_holds(&mut self, site: &Site, name: &str, verify: &str) -> Result<bool> {
        let evidence = &mut self.state.course.evidence;
        if evidence.get(Kind::Item, name).is_none_or(|known| known.tree != site.tree()) {
            evidence.put(site.item(name, verify)?);
        }
        Ok(evidence.get(Kind::Item, name).is_some_and(Check::passed))
    }

    /// Stops at the first tier that shows both a gain and more work to do.
    fn climb_tiers(&mut self, site: &Site) -> Result<()> {
        let contract = self.contract();
        let stated = contract.pass.iter().map(|it| it.tier);
        let stated = stated.chain(contract.measure.iter().map(|it| it.tier));
        let times = self.state.course.evidence.gates().map(|check| check.seconds);
        let tiers = place_in_tiers(&stated.zip(times).collect::<Vec<_>>());
        for tier in Tier::ALL {
            self.run_gates(site, |at| tiers[at] == tier)?;
            let course = &mut self.state.course;
            let is_whole = tiers.iter().all(|it| *it <= tier);
            course.evidence.tier = Some(if is_whole { Tier::Thorough } else { tier });
            let failed = course.evidence.gates().any(|it| it.tree == site.tree() && !it.passed());
            if failed && course.items.all_done() {
                course.items.reopen_for_the_gates();
            }
            if !course.items.all_done() && !self.gains().is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// `wanted` gets each gate's position among the passes and then the measures.
    fn run_gates(&mut self, site: &Site, wanted: impl Fn(usize) -> bool) -> Result<()> {
        let (contract, evidence) = (self.contract(), &mut self.state.course.evidence);
        for (_, gate) in contract.pass.iter().enumerate().filter(|(at, _)| wanted(*at)) {
            evidence.put(site.pass(gate)?);
        }
        for (_, gate) in (contract.pass.len()..).zip(&contract.measure).filter(|it| wanted(it.0)) {
            evidence.put(site.measure(gate)?);
        }
        Ok(())
    }

    /// Whether every gate's command and every item's has passed on this very tree.
    fn commands_hold(&mut self, site: &Site) -> Result<bool> {
        let current = |it: &&Tracked| it.replaced_by.is_none();
        let items: Vec<Tracked> = self.state.course.items.iter().filter(current).cloned().collect();
        for Tracked { item, .. } in items {
            if let Some(verify) = &item.verify {
                let holds = self.item_holds(site, &item.name, verify)?;
                self.state.course.items.mark(&item.name, holds);
            }
        }
        let course = &self.state.course;
        let mut commands = course.evidence.gates().filter(|check| check.kind != Kind::Judge);
        Ok(course.items.all_done() && commands.all(|it| it.passed() && it.tree == site.tree()))
    }

    /// Scores each judge. With no model, it stops for the scores that a person has yet to give.
    fn judge(&mut self, site: &Site, change: &Change) -> Result<Option<Stop>> {
        let (cx, task, mut missing) = (self.cx, self.state.whole_task(), Vec::new());
        for gate in &self.contract().judge {
            self.step(&format!("judging {}", gate.name))?;
            let course = &mut self.state.course;
            let mut given = course.given.iter().filter(|it| site.tree().as_ref() == Some(&it.0));
            let check = match (given.rfind(|it| it.1.judge == gate.name), Model::configured(cx)) {
                (Some((_, given)), _) => given.check(gate),
                (None, Some(model)) => {
                    let ask = || judge::ask(cx, model, gate, &task, change);
                    material::paid(cx, &mut course.cost_usd, ask)
                        .with_context(|| format!("the model could not score {}", gate.name))?
                }
                (None, None) => {
                    missing.push(format!("{} ({})", gate.name, gate.question));
                    judge::unscored(gate)
                }
            };
            course.evidence.put(Check { tree: site.tree(), ..check });
        }
        let message = format!("no model is set, so a person must score {}", missing.join(", "));
        Ok((!missing.is_empty()).then_some(Stop { halt: Halt::NeedsScore, message }))
    }

    /// Reviews the whole change, opens an item for each blocker, and says whether there was none.
    fn appraise(&mut self, change: &Change) -> Result<bool> {
        self.step("reviewing the whole change")?;
        let (cx, task) = (self.cx, self.state.whole_task());
        let course = &mut self.state.course;
        let review = || Appraisal::of(cx, &task, change);
        let mut appraisal = material::paid(cx, &mut course.cost_usd, review)?;
        let waived = appraisal.blockers.extract_if(.., |it| course.waived.contains(&it.id));
        appraisal.warnings.extend(waived);
        for blocker in &appraisal.blockers {
            let action = format!("Resolve this blocker: {}", blocker.message);
            let criterion = "the review of the whole change no longer reports it";
            let item = Item::new(&format!("review-{}", blocker.id), &action, criterion);
            course.items.open(item, Origin::Review);
        }
        Ok(course.appraisal.insert(appraisal).blockers.is_empty())
    }

    fn finished_items(&self) -> Vec<String> {
        let course = &self.state.course;
        let mut finished = course.items.names(true);
        finished.retain(|name| !course.iteration.done_before.contains(name));
        finished
    }

    fn gains(&self) -> Vec<String> {
        let course = &self.state.course;
        if course.unchanged {
            return Vec::new();
        }
        let mut gains = course.evidence.gains_over(&course.iteration.before);
        gains.extend(self.finished_items().iter().map(|name| format!("{name} is done")));
        gains
    }

    fn conclude(&mut self, proven: bool) -> Result<()> {
        if !proven && self.state.course.items.all_done() {
            self.state.course.items.reopen_for_the_gates();
        }
        let (gains, finished_some) = (self.gains(), !self.finished_items().is_empty());
        let checkpoint = self.contract().checkpoint;
        let course = &mut self.state.course;
        course.proven = proven;
        course.stalls = if gains.is_empty() { course.stalls + 1 } else { 0 };
        course.at_checkpoint = match checkpoint {
            Checkpoint::None => false,
            Checkpoint::Wave => finished_some && course.items.wave_is_done(),
            Checkpoint::Item => finished_some,
        };
        let attempts = &course.iteration.attempts;
        course.agent_question = attempts.iter().find_map(|attempt| attempt.question.clone());
        let files = count(attempts.iter().map(|attempt| attempt.paths.len()).sum(), "file");
        let failures = attempts.iter().filter_map(|attempt| attempt.failure.as_ref());
        let failures: Vec<String> = failures.map(|it| format!(" ({})", first_line(it))).collect();
        let result = if gains.is_empty() { "nothing was gained".into() } else { gains.join(", ") };
        let summary = format!("{files} changed{}; {result}", failures.concat());
        course.tell(&format!("Iteration {}: {summary}.", course.iterations));
        course.stage = Stage::Decide;
        let details =
            json!({"loop": self.state.name, "iteration": course.iterations, "gains": gains});
        self.step(&summary)?;
        self.cx.journal()?.record("LOOP_ITERATION", Status::Ok, &details)
    }
}

fn first_line(text: &str) -> String {
    crate::text::shorten(text.lines().next().unwrap_or_default(), 160).into_owned()
}
