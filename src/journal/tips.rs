//! Where the branches and detached work trees were when the journal last looked.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Fact;
use super::Journal;
use crate::git::{Branch, Oid, Worktree};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tips {
    pub branches: BTreeMap<String, Oid>,
    /// By the id of the work tree.
    detached: BTreeMap<String, Oid>,
}

impl Tips {
    pub fn of(branches: &[Branch], worktrees: &[Worktree]) -> Self {
        let detached = worktrees.iter().filter(|it| it.branch.is_none() && !it.replaying);
        Self {
            branches: branches.iter().map(|it| (it.name.clone(), it.tip.clone())).collect(),
            detached: detached.filter_map(|it| Some((it.id.0.clone(), it.head.clone()?))).collect(),
        }
    }

    /// Without the branches of loops, whose work has a review of its own and is not the person's.
    pub fn own_commits(&self) -> Vec<Oid> {
        let own = self.branches.iter().filter(|(name, _)| !name.starts_with("jarvis/"));
        own.map(|(_, tip)| tip).chain(self.detached.values()).cloned().collect()
    }

    pub fn moved_since<'a>(
        &'a self,
        known: &'a Self,
    ) -> impl Iterator<Item = (&'a String, &'a Oid)> {
        self.branches.iter().filter(|(name, tip)| known.branches.get(*name) != Some(tip))
    }
}

impl Journal {
    pub fn known_tips(&self) -> Result<Option<Tips>> {
        self.fact(Fact::Tips)
    }

    pub fn set_known_tips(&self, tips: &Tips) -> Result<()> {
        self.set_fact(Fact::Tips, tips)
    }
}
