//! Whether the owner has paused jarvis, and when they were last seen at work.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Fact;
use super::Journal;
use crate::clock::{self, Timestamp};
use crate::git::WorktreeId;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pause {
    /// `None` lasts until `jarvis resume`.
    pub until: Option<Timestamp>,
    /// Presenter mode holds notifications and the agent's own work, and leaves the watch running.
    pub presenter: bool,
}

impl Journal {
    /// The pause in force now.
    pub fn pause(&self) -> Result<Option<Pause>> {
        let pause = self.fact::<Pause>(Fact::Pause)?;
        Ok(pause.filter(|pause| pause.until.is_none_or(|until| until > clock::now())))
    }

    pub fn set_pause(&self, pause: Option<Pause>) -> Result<()> {
        pause.map_or_else(
            || self.clear_fact(Fact::Pause),
            |pause| self.set_fact(Fact::Pause, &pause),
        )?;
        super::wake(&self.store);
        Ok(())
    }

    /// Records a commit, an edit or a prompt by the owner.
    pub fn note_activity(&self, at: Timestamp) -> Result<()> {
        let later = self.last_activity()?.is_none_or(|last| last < at);
        if later { self.set_fact(Fact::OwnerActive, &at) } else { Ok(()) }
    }

    /// A time in the future, left by a clock that has since been set back, counts as never.
    pub fn last_activity(&self) -> Result<Option<Timestamp>> {
        Ok(self.fact(Fact::OwnerActive)?.filter(|at| *at <= clock::now()))
    }

    /// Records that a prompt went to a coding agent, which the debounce counts as editing.
    pub fn note_prompt(&self, worktree: &WorktreeId) -> Result<()> {
        self.set_fact(Fact::LastPrompt(worktree), &clock::now())?;
        self.note_activity(clock::now())
    }

    pub fn last_prompt(&self, worktree: &WorktreeId) -> Result<Option<Timestamp>> {
        self.fact(Fact::LastPrompt(worktree))
    }
}
