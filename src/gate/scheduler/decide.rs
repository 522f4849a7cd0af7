//! When a tip's gates run, as pure functions of facts and time.

use crate::clock::{Span, Timestamp};
use crate::gate::report::{Basis, Verdict};
use crate::git::Oid;
use crate::journal::gates::{BranchGate, GateState};

/// All that decides whether a tip's gates are queued.
#[derive(Clone, Copy)]
#[expect(clippy::struct_excessive_bools, reason = "each is a separate fact")]
pub struct Tip {
    pub state: GateState,
    /// It differs from the last tip that the journal saw.
    pub moved: bool,
    /// It was not merely pulled.
    pub made_here: bool,
    /// Its policy, or the last readable one, gates the branch in the background.
    pub is_watched: bool,
    /// Its policy cannot be read.
    pub is_broken: bool,
    /// The tip before it had not passed, or a merge onto that tip was refused.
    pub unresolved: bool,
    /// A deploy waits for it.
    pub awaited: bool,
    pub queued: Option<Waits>,
}

/// What gates that are in the queue wait for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Waits {
    ForWorker,
    /// For the branch to stay put, and for mains power.
    ForQuiet,
}

impl Tip {
    pub fn needs_gates(self) -> bool {
        let is_ours = self.is_watched && (self.made_here || self.is_broken);
        match self.state {
            GateState::Untested => self.awaited || (self.moved && (self.unresolved || is_ours)),
            GateState::Pending => {
                self.queued.is_none_or(|it| it == Waits::ForQuiet && self.awaited)
            }
            GateState::Undecided => self.queued.is_none(),
            GateState::Passed | GateState::Ungated | GateState::Failed => false,
        }
    }
}

/// The record for a new tip.
pub fn successor(
    before: Option<&BranchGate>,
    branch: &str,
    tip: &Oid,
    now: Timestamp,
) -> BranchGate {
    let (last_good, base) = match before {
        None => (None, None),
        Some(it) => match it.state {
            GateState::Passed | GateState::Ungated => (Some(it.tip.clone()), Some(it.tip.clone())),
            GateState::Failed => (it.last_good.clone(), None),
            _ if it.is_baseline => (Some(it.tip.clone()), Some(it.tip.clone())),
            _ => (it.last_good.clone(), it.base.clone()),
        },
    };
    BranchGate {
        branch: branch.to_owned(),
        tip: tip.clone(),
        state: GateState::Untested,
        detail: String::new(),
        at: now,
        last_good,
        base,
        is_baseline: false,
    }
}

/// When to try again after a run. `None` if time alone changes nothing.
pub fn retry_after(verdict: Verdict, has: impl Fn(Basis) -> bool) -> Option<Span> {
    match verdict {
        Verdict::Error if has(Basis::Unapproved) => None,
        Verdict::Error if has(Basis::Displaced) => Some(Span::minutes(2)),
        Verdict::Error => Some(Span::hours(1)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NEW: Tip = Tip {
        state: GateState::Untested,
        moved: true,
        made_here: true,
        is_watched: true,
        is_broken: false,
        unresolved: false,
        awaited: false,
        queued: None,
    };

    #[test]
    fn a_pulled_tip_is_gated_only_for_a_reason() {
        let pulled = Tip { made_here: false, ..NEW };
        assert!(NEW.needs_gates() && !pulled.needs_gates());
        assert!(!Tip { is_watched: false, ..NEW }.needs_gates());
        for reason in [
            Tip { awaited: true, ..pulled },
            Tip { unresolved: true, ..pulled },
            Tip { is_broken: true, ..pulled },
        ] {
            assert!(reason.needs_gates());
        }
    }

    #[test]
    fn queued_gates_are_moved_up_only_for_a_deploy() {
        let lost = Tip { state: GateState::Pending, moved: false, ..NEW };
        let delayed = Tip { queued: Some(Waits::ForQuiet), ..lost };
        assert!(lost.needs_gates() && !delayed.needs_gates());
        assert!(Tip { awaited: true, ..delayed }.needs_gates());
        assert!(!Tip { awaited: true, queued: Some(Waits::ForWorker), ..lost }.needs_gates());
    }

    #[test]
    fn only_what_could_not_be_judged_is_tried_again() {
        assert_eq!(retry_after(Verdict::Fail, |_| false), None);
        assert_eq!(retry_after(Verdict::Error, |_| false), Some(Span::hours(1)));
        assert_eq!(retry_after(Verdict::Error, |it| it == Basis::Unapproved), None);
    }

    #[test]
    fn paths_are_measured_from_the_last_tip_that_was_good() {
        let id = |digit: &str| digit.repeat(40).parse::<Oid>().unwrap();
        let next = |before: BranchGate, state, digit| {
            successor(Some(&BranchGate { state, ..before }), "main", &id(digit), Timestamp(0))
        };
        let second = next(successor(None, "main", &id("1"), Timestamp(0)), GateState::Passed, "2");
        let third = next(second, GateState::Pending, "3");
        assert_eq!((&third.last_good, &third.base), (&Some(id("1")), &Some(id("1"))));
        let after_failure = next(third, GateState::Failed, "4");
        assert_eq!((after_failure.last_good, after_failure.base), (Some(id("1")), None));
    }
}
