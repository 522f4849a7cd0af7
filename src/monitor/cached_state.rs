//! The best state that there is now: the stored one, a new one, or whatever is left of either.

use serde::Serialize;

use super::collect::{Collected, Reuse};
use super::collector_result::explain;
use super::recorded::Recorded;
use crate::clock::Span;
use crate::context::Context;

pub(super) const FRESH: Span = Span::minutes(2);
const CACHED: Span = Span::minutes(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    /// Stored under two minutes ago.
    Fresh,
    /// Collected just now.
    Collected,
    /// Stored under five minutes ago, and collecting failed.
    Cached,
    /// Older than that, and collecting failed.
    Stale,
    /// Collecting failed and nothing is stored, so this is what could be checked directly.
    Direct,
}

#[derive(Debug, Serialize)]
pub struct CachedState {
    pub source: Source,
    /// Why collecting failed, or why the journal could not be read.
    pub problem: Option<String>,
    #[serde(flatten)]
    pub state: Collected,
}

impl CachedState {
    pub fn take(cx: &Context) -> Self {
        let stored = cx.state().ok().and_then(Collected::load);
        let is_fresh = |it: &Collected| it.age().is_some_and(|age| age < FRESH);
        let stored = match stored {
            Some(state) if is_fresh(&state) => {
                return Self { source: Source::Fresh, problem: None, state }.brought_up_to_date(cx);
            }
            other => other,
        };
        let state = Collected::gather(cx, Reuse::Probes);
        // Without a journal or a config the new state is mostly holes: it must not replace the old.
        let kept = cx.journal().and(cx.config()).and_then(|_| state.save(cx));
        match (kept, stored) {
            (Ok(()), _) => {
                super::dashboard::refresh(cx, &state);
                Self { source: Source::Collected, problem: None, state }
            }
            (Err(error), Some(stored)) => Self::of_old(stored, &error).brought_up_to_date(cx),
            (Err(error), None) => {
                Self { source: Source::Direct, problem: Some(explain(&error)), state }
            }
        }
    }

    /// A stored state, shown because of `error`.
    pub fn of_old(state: Collected, error: &anyhow::Error) -> Self {
        let is_recent = state.age().is_some_and(|age| age < CACHED);
        let source = if is_recent { Source::Cached } else { Source::Stale };
        Self { source, problem: Some(explain(error)), state }
    }

    /// Reads the journal again, and git too if the person has switched, staged or committed since.
    fn brought_up_to_date(mut self, cx: &Context) -> Self {
        if self.state.git.known().is_some_and(|git| git.stamp != cx.repo.activity_stamp())
            && let Ok(git) = cx.repo.overview(None)
        {
            self.state.git = Ok(git).into();
            if self.source == Source::Fresh {
                let _ = self.state.save(cx);
            }
        }
        match cx.journal() {
            Ok(_) => self.state.recorded = Recorded::read(cx, self.state.git.known()),
            Err(error) => return Self::of_old(self.state, &error),
        }
        self
    }
}
