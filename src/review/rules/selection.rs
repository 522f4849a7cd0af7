//! The rules that are running on a change, and what they share.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use super::{Rule, Step};
use crate::review::change::Change;

pub(super) struct Selection {
    rules: Vec<&'static Rule>,
    /// The time that all of them have together.
    pub budget: Duration,
    /// Set once the shared pass over the changed code has ended.
    pub analysed: OnceLock<()>,
    /// The first failure of each rule that has one, by id.
    failures: Mutex<HashMap<&'static str, Failure>>,
}

#[derive(Clone)]
pub(super) enum Failure {
    /// With the panic's message.
    Crashed(String),
    Overran,
}

impl Selection {
    /// The first selection stays with the change, as the shared steps run only once.
    pub fn start<'a>(change: &'a Change, rules: &[&'static Rule], budget: Duration) -> &'a Self {
        change.rule_state.get_or_init(|| {
            let (rules, analysed) = (rules.to_vec(), OnceLock::new());
            Box::new(Self { rules, budget, analysed, failures: Mutex::default() })
        });
        Self::of(change)
    }

    pub fn of(change: &Change) -> &Self {
        change.rule_state.get().and_then(|it| it.downcast_ref()).expect("rules start in `run`")
    }

    pub fn has(&self, rule: &Rule) -> bool {
        self.rules.iter().any(|it| it.id == rule.id)
    }

    /// Every step of every running rule, in order.
    pub fn steps(&self) -> impl Iterator<Item = (&'static Rule, &'static Step)> {
        self.rules.iter().flat_map(|&rule| rule.steps.iter().map(move |step| (rule, step)))
    }

    /// Does work that `rules` depend on. If it panics, they have crashed and the result is `None`.
    /// So it is, and nothing is done, if all of them have overrun.
    pub fn guard<T>(&self, rules: &[&Rule], work: impl FnOnce() -> T) -> Option<T> {
        let overran = |rule: &&Rule| matches!(self.failure_of(rule), Some(Failure::Overran));
        if !rules.is_empty() && rules.iter().all(overran) {
            return None;
        }
        let panic = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => return Some(result),
            Err(panic) => panic,
        };
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        // The rest of the message may quote the file, which may be private.
        let cause = text.split([';', '\n', '`']).next().unwrap_or(text).trim();
        self.fail(rules, &Failure::Crashed(cause.to_owned()));
        None
    }

    pub fn fail(&self, rules: &[&Rule], failure: &Failure) {
        for rule in rules {
            self.failures().entry(rule.id).or_insert_with(|| failure.clone());
        }
    }

    pub fn failure_of(&self, rule: &Rule) -> Option<Failure> {
        self.failures().get(rule.id).cloned()
    }

    fn failures(&self) -> MutexGuard<'_, HashMap<&'static str, Failure>> {
        self.failures.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
