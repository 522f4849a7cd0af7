//! Whether a gate has to run on a tree, as a pure function of what is known.

use crate::gate::report::Weight;
use crate::gate::runner::Outcome;

/// Who asks, which decides how much of what is known may stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Requester {
    /// Also keeps to an earlier `SKIP`, and gives way to anyone else.
    Background,
    /// Also reuses the failure of a gate that only warns.
    Merge,
    /// Reuses passes.
    Person,
    /// `--no-cache`.
    Rerun,
}

#[derive(Clone, Copy)]
pub(super) struct Known<'a> {
    pub requester: Requester,
    pub weight: Weight,
    /// Of the earlier runs of this gate on this tree, newest first.
    pub outcomes: &'a [Outcome],
    /// The gate has `paths`, and none of them changed.
    pub paths_untouched: bool,
    pub named_in_skip: bool,
}

/// What stands in for a run.
#[derive(Debug, PartialEq, Eq)]
pub(super) enum Reuse {
    Nothing,
    /// The earlier run at this index.
    Run(usize),
    PathsUntouched,
    Skip,
}

impl Known<'_> {
    pub fn reuse(self) -> Reuse {
        let last = self.outcomes.iter().position(|it| *it != Outcome::Skipped);
        let stands = |at: &usize| match self.requester {
            Requester::Rerun => false,
            _ if self.outcomes[*at] == Outcome::Passed => true,
            Requester::Background => self.weight != Weight::Blocking,
            Requester::Merge => self.weight == Weight::Warn,
            Requester::Person => false,
        };
        let is_skipped = match self.requester {
            Requester::Background => self.outcomes.first() == Some(&Outcome::Skipped),
            _ => self.named_in_skip,
        };
        if let Some(at) = last.filter(stands) {
            Reuse::Run(at)
        } else if self.paths_untouched && last.is_none_or(|at| self.outcomes[at] != Outcome::Failed)
        {
            Reuse::PathsUntouched
        } else if is_skipped {
            Reuse::Skip
        } else {
            Reuse::Nothing
        }
    }
}

/// Whether two runs on one tree show that a gate is flaky.
pub(super) fn contradicts(one: Outcome, other: Outcome) -> bool {
    matches!((one, other), (Outcome::Failed, Outcome::Passed) | (Outcome::Passed, Outcome::Failed))
}

#[cfg(test)]
mod tests {
    use super::Outcome::{Failed, Passed, Skipped};
    use super::Requester::{Background, Merge, Person, Rerun};
    use super::*;

    fn known(requester: Requester, weight: Weight, outcomes: &[Outcome]) -> Known<'_> {
        Known { requester, weight, outcomes, paths_untouched: false, named_in_skip: false }
    }

    #[test]
    fn a_pass_stands_and_a_blocking_failure_never_does() {
        for requester in [Background, Merge, Person] {
            assert_eq!(
                known(requester, Weight::Blocking, &[Skipped, Passed]).reuse(),
                Reuse::Run(1)
            );
            assert_eq!(
                known(requester, Weight::Blocking, &[Failed, Passed]).reuse(),
                Reuse::Nothing
            );
        }
        assert_eq!(known(Rerun, Weight::Blocking, &[Passed]).reuse(), Reuse::Nothing);
        assert_eq!(known(Merge, Weight::Warn, &[Failed]).reuse(), Reuse::Run(0));
        assert_eq!(known(Person, Weight::Warn, &[Failed]).reuse(), Reuse::Nothing);
    }

    #[test]
    fn untouched_paths_do_not_excuse_a_tree_that_has_failed() {
        let untouched = |outcomes| {
            Known { paths_untouched: true, ..known(Merge, Weight::Blocking, outcomes) }.reuse()
        };
        assert_eq!((untouched(&[]), untouched(&[Failed])), (Reuse::PathsUntouched, Reuse::Nothing));
    }

    #[test]
    fn only_the_background_keeps_to_an_earlier_skip() {
        assert_eq!(known(Background, Weight::Blocking, &[Skipped]).reuse(), Reuse::Skip);
        assert_eq!(known(Person, Weight::Blocking, &[Skipped]).reuse(), Reuse::Nothing);
    }
}
