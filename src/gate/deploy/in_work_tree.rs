//! A deploy from the work tree, which the person may change at any moment.

use std::collections::BTreeSet;

use anyhow::Result;

use super::attempt::Attempt;
use super::record::first_of;
use super::restarts;
use crate::config::redeploy::Redeploy;
use crate::gate::deploy_state::{hold_cause, not_checked_out};
use crate::git::Watermark;
use crate::journal::Fact;
use crate::journal::gates::DeployState;
use crate::{digest, process};

/// How often a deploy starts over at once because the work tree changed under it.
const MOST_TRIES: usize = 4;

/// Tells a step that rewrites a tracked file unchanged, as a code generator does, from an edit that
/// was undone before the step ended. Only the first happens twice in a row.
struct Rewrites {
    /// The fact that lists the files which the steps are known to rewrite.
    key: String,
    /// What was written in the try before, and in this one.
    earlier: BTreeSet<String>,
    latest: BTreeSet<String>,
}

impl Attempt<'_> {
    pub(super) fn deploy_in_work_tree(&mut self, settings: &Redeploy) -> Result<()> {
        let commands = serde_json::to_string(&(&settings.build, &settings.restart))?;
        let key = digest::short(16, [commands]);
        let mut rewrites = Rewrites { key, earlier: BTreeSet::new(), latest: BTreeSet::new() };
        for _ in 0..MOST_TRIES {
            rewrites.earlier = std::mem::take(&mut rewrites.latest);
            self.steps.clear();
            if self.try_in_work_tree(settings, &mut rewrites)?.is_some() {
                return Ok(());
            }
        }
        self.hold(
            "the work tree kept changing while the steps ran",
            "set redeploy.dir, so that they run in a folder of their own",
        )
    }

    /// `None` if a step may have read something other than the gated tree.
    fn try_in_work_tree(
        &mut self,
        settings: &Redeploy,
        rewrites: &mut Rewrites,
    ) -> Result<Option<()>> {
        let (repo, branch) = (&self.cx.repo, self.record.branch.clone());
        if repo.is_bare() || repo.current_branch()?.as_ref() != Some(&branch) {
            self.cx.journal()?.resolve(&hold_cause(&branch))?;
            return self.set(DeployState::Held, &not_checked_out(&branch)).map(Some);
        }
        // Before the tree is looked at, so that no change falls between the two.
        let mark = repo.watermark()?;
        if !self.holds_gated_tree("HEAD has moved")? {
            return Ok(Some(()));
        }
        self.begin()?;
        let steps = self.steps_in(settings, None);
        let built = self.took(steps.build()?);
        if process::interrupted() {
            return self.note_interruption().map(Some);
        } else if !self.holds_gated_tree("HEAD moved during the build")? {
            return Ok(Some(()));
        } else if !self.has_stayed(&mark, rewrites)? {
            return Ok(None);
        } else if !built {
            return self
                .finish(DeployState::BuildFailed, &["nothing was restarted".into()])
                .map(Some);
        }
        let _restarting = restarts::announce(self.cx)?;
        let restarted = self.took(steps.restart()?);
        let has_stayed = self.has_stayed(&mark, rewrites)?;
        if restarted && self.took(steps.health()?) {
            return has_stayed.then(|| self.succeed()).transpose();
        } else if process::interrupted() {
            return self.note_interruption().map(Some);
        }
        let rollback = steps.rollback()?;
        let rolled_back = rollback.map(|ran| self.took(Some(ran)));
        self.fail_after_restart(rolled_back, Vec::new()).map(Some)
    }

    /// Holds the deploy if not.
    fn holds_gated_tree(&mut self, moved: &str) -> Result<bool> {
        let repo = &self.cx.repo;
        if repo.is_replaying() {
            self.set(DeployState::Held, "a rebase or `git am` is under way")?;
            return Ok(false);
        } else if repo.head()?.as_ref() != Some(&self.record.commit) {
            self.set(DeployState::Held, moved)?;
            return Ok(false);
        }
        let edited: Vec<String> = repo.edited_files()?.into_iter().map(|(path, _)| path).collect();
        let (why, fix) = if let Some(named) = first_of(&edited) {
            (named, "commit, stash or restore them, and the deploy goes ahead")
        } else if let Some(named) = first_of(&repo.hidden_edits()?) {
            (
                format!("{named}, hidden by --skip-worktree or --assume-unchanged"),
                "restore them, or set redeploy.dir to deploy from a folder of its own",
            )
        } else {
            return Ok(true);
        };
        self.hold(&format!("tracked files differ from the gated tree: {why}"), fix)?;
        Ok(false)
    }

    /// Whether HEAD and the tracked files have been left alone since `mark`.
    fn has_stayed(&self, mark: &Watermark, rewrites: &mut Rewrites) -> Result<bool> {
        if mark.has_left(&self.record.commit)? {
            rewrites.latest.clear();
            return Ok(false);
        }
        let journal = self.cx.journal()?;
        let mut known: BTreeSet<String> =
            journal.fact(Fact::DeployRewrites(&rewrites.key))?.unwrap_or_default();
        rewrites.latest = &mark.touched() - &known;
        let repeated = &rewrites.latest & &rewrites.earlier;
        if !repeated.is_empty() {
            known.extend(repeated);
            journal.set_fact(Fact::DeployRewrites(&rewrites.key), &known)?;
        }
        Ok(rewrites.latest.is_subset(&known))
    }
}
