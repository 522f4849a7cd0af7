//! The rules that are running on a change, and what they share.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use super::{Rule, Step};
use crate::review::change::Change;

pub(super) struct Selection {
    rules: Vec<&'static Rule>,
    /// The first panic message of each rule that crashed, by id.
    crashes: Mutex<HashMap<&'static str, String>>,
}

impl Selection {
    /// The first selection stays with the change, as the shared steps run only once.
    pub fn start<'a>(change: &'a Change, rules: &[&'static Rule]) -> &'a Self {
        change.rule_state.get_or_init(|| {
            let rules = rules.to_vec();
            Box::new(Self { rules, crashes: Mutex::default() })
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
    pub fn guard<T>(&self, rules: &[&Rule], work: impl FnOnce() -> T) -> Option<T> {
        let panic = match catch_unwind(AssertUnwindSafe(work)) {
            Ok(result) => return Some(result),
            Err(panic) => panic,
        };
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        // The rest of the message may quote the file, which may be private.
        let cause = text.split([';', '\n', '`']).next().unwrap_or(text).trim();
        let mut crashes = self.crashes.lock().unwrap_or_else(PoisonError::into_inner);
        for rule in rules {
            crashes.entry(rule.id).or_insert_with(|| cause.to_owned());
        }
        None
    }

    pub fn crash_of(&self, rule: &Rule) -> Option<String> {
        self.crashes.lock().unwrap_or_else(PoisonError::into_inner).get(rule.id).cloned()
    }
}
