//! When the watch reviews and when it looks again, as pure functions of facts and time.

use crate::clock::{Span, Timestamp};
use crate::config::watch::Settings;

/// The longest that steady editing can put a review off.
const PATIENCE: Span = Span::minutes(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Review,
    Defer,
    Idle,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// Whether there is content that no review has seen.
    pub is_new: bool,
    /// The newest file time, or prompt to an agent.
    pub last_edit: Option<Timestamp>,
    /// Whether no file has been written since the previous check.
    pub untouched: bool,
    pub deferred_since: Option<Timestamp>,
}

pub fn decide(work: Work, debounce: Span, now: Timestamp) -> Step {
    let being_edited = match work.last_edit {
        // A time in the future comes from a skewed clock, so only watching can tell.
        Some(edit) if edit > now => !work.untouched && debounce > Span::default(),
        Some(edit) => now - edit < debounce,
        None => false,
    };
    let out_of_patience =
        work.deferred_since.is_some_and(|since| since > now || now - since >= PATIENCE);
    match (work.is_new, being_edited && !out_of_patience) {
        (false, _) => Step::Idle,
        (true, true) => Step::Defer,
        (true, false) => Step::Review,
    }
}

/// `checks` is how many came before this one.
pub fn interval(step: Step, is_dirty: bool, checks: u32, settings: &Settings) -> Span {
    match step {
        Step::Defer => settings.debounce.min(PATIENCE),
        Step::Idle if !is_dirty && checks >= settings.warmup => settings.idle,
        Step::Idle | Step::Review => settings.active,
    }
}

/// The next check. One that follows a deferral never falls after the end of patience.
pub fn next_wake(interval: Span, deferred_since: Option<Timestamp>, now: Timestamp) -> Timestamp {
    deferred_since.map_or(now + interval, |since| (now + interval).min(since + PATIENCE))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::watch::Watch;

    const NOW: Timestamp = Timestamp(10_000);

    fn step(edited_ago: i64, work: Work) -> Step {
        let work = Work { is_new: true, last_edit: Some(Timestamp(NOW.0 - edited_ago)), ..work };
        decide(work, Span::seconds(90), NOW)
    }

    #[test]
    fn a_review_waits_for_quiet_but_not_for_ever() {
        let deferred =
            |ago: i64| Work { deferred_since: Some(Timestamp(NOW.0 - ago)), ..Work::default() };
        assert_eq!(step(89, Work::default()), Step::Defer);
        assert_eq!(step(90, Work::default()), Step::Review);
        assert_eq!(step(1, deferred(599)), Step::Defer);
        assert_eq!(step(1, deferred(600)), Step::Review);
    }

    #[test]
    fn a_file_dated_in_the_future_is_reviewed_once_it_stops_changing() {
        assert_eq!(step(-5000, Work::default()), Step::Defer);
        assert_eq!(step(-5000, Work { untouched: true, ..Work::default() }), Step::Review);
    }

    #[test]
    fn only_a_clean_tree_after_the_warm_up_gets_the_idle_interval() {
        let settings = Watch::default().settings(&[]);
        let seconds =
            |step, is_dirty, checks| interval(step, is_dirty, checks, &settings).as_secs();
        assert_eq!(seconds(Step::Idle, false, 3), 1500);
        assert_eq!(seconds(Step::Idle, false, 2), 240);
        assert_eq!(seconds(Step::Idle, true, 9), 240);
        assert_eq!(seconds(Step::Review, false, 9), 240);
        assert_eq!(seconds(Step::Defer, true, 9), 90);
    }
}
