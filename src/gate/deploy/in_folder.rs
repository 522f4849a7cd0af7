//! A deploy to `redeploy.dir`, and the way back to the last good tree.

use anyhow::Result;

use super::attempt::Attempt;
use super::folder::{Changed, Folder};
use super::record::first_of;
use super::restarts;
use super::steps::Steps;
use crate::config::redeploy::Redeploy;
use crate::gate::runner::{Outcome, Ran};
use crate::gate::{policy, scheduler};
use crate::git::{Oid, Release};
use crate::journal::gates::{BranchGate, DeployState};
use crate::outcome::{self, problem};
use crate::process;

impl Attempt<'_> {
    pub(super) fn deploy_in_folder(
        &mut self,
        settings: &Redeploy,
        folder: &mut Folder,
    ) -> Result<()> {
        let release = match prepare(folder, &self.record.commit) {
            Ok(release) => release,
            Err(error) => return self.hold_for(&error),
        };
        let was_disturbed = self.record.disturbed;
        self.begin()?;
        // A tip that arrives from here on finds the deploy begun, and is deployed after it.
        if self.cx.repo.branch_tip(&self.record.branch)?.as_ref() != Some(&self.record.commit) {
            self.record.disturbed = was_disturbed;
            return self.set(DeployState::Held, "the branch has moved");
        }
        folder.begin(Changed::Files)?;
        let steps = self.steps_in(settings, Some(folder));
        let built = self.write_and_build(&steps, folder, &release)?;
        let touches_service = built || folder.unfinished() == Some(Changed::Service);
        let _restarting = touches_service.then(|| restarts::announce(self.cx)).transpose()?;
        if built {
            folder.begin(Changed::Service)?;
            if self.took(steps.restart()?) && self.took(steps.health()?) {
                folder.finish(Some(&self.record.commit))?;
                self.keep_from_pruning();
                return self.succeed();
            }
        }
        if process::interrupted() {
            return self.note_interruption();
        }
        let mut notes = Vec::new();
        let restored = self.restore(settings, folder, &mut notes)?;
        if process::interrupted() {
            return self.note_interruption();
        } else if touches_service {
            return self.fail_after_restart(restored, notes);
        }
        notes.insert(0, "nothing was restarted".into());
        notes.extend(self.note_restored(restored, "restored"));
        self.finish(DeployState::BuildFailed, &notes)
    }

    /// The branch may be rewritten, and a rollback still needs this commit. Without the ref it is
    /// safe for as long as the reflog has it, so a failure here does not fail the deploy.
    fn keep_from_pruning(&self) {
        let (repo, name) = (&self.cx.repo, format!("refs/jarvis/deployed/{}", self.record.branch));
        let _ = repo
            .resolve(&name)
            .and_then(|old| repo.move_ref(&name, old.as_ref(), Some(&self.record.commit)));
    }

    /// For a deploy that was killed, when the tip that followed it may not be deployed.
    pub(super) fn undo_unfinished(
        &mut self,
        settings: &Redeploy,
        folder: &mut Folder,
    ) -> Result<()> {
        let Some(changed) = folder.unfinished() else { return Ok(()) };
        let _restarting =
            (changed == Changed::Service).then(|| restarts::announce(self.cx)).transpose()?;
        let mut notes = Vec::new();
        let restored = self.restore(settings, folder, &mut notes)?;
        if process::interrupted() {
            return Ok(());
        }
        notes.extend(self.note_restored(restored, "rolled back to"));
        self.report_cut_short(&notes)
    }

    fn write_and_build(
        &mut self,
        steps: &Steps<'_>,
        folder: &Folder,
        release: &Release,
    ) -> Result<bool> {
        if let Err(error) = folder.files.write(release) {
            return Ok(self.took(Some(could_not("checkout", &error))));
        } else if !self.took(steps.build()?) {
            return Ok(false);
        }
        let changed = match release.edited() {
            Ok(edited) => first_of(&edited).map(|named| {
                let detail = format!("changed tracked files: {named}");
                Ran::without_running("build", Outcome::Failed, detail)
            }),
            Err(error) => Some(could_not("checkout", &error)),
        };
        Ok(self.took(changed))
    }

    /// Puts the last good tree back, and says whether that worked. `None` if there is no way back.
    fn restore(
        &mut self,
        settings: &Redeploy,
        folder: &mut Folder,
        notes: &mut Vec<String>,
    ) -> Result<Option<bool>> {
        let (good, first_step) = (self.last_good_for(folder)?, self.steps.len());
        let restarts = folder.unfinished() == Some(Changed::Service);
        let has_rollback = restarts && settings.rollback.is_some();
        let mut restored = None;
        notes.extend(
            (good.is_none() && !has_rollback)
                .then(|| "there is no earlier good deploy to restore".to_owned()),
        );
        if let Some(good) = &good {
            self.record.last_good = Some(good.clone());
            // The failure may lie in the new commands, and the old tree was made for the old ones.
            let own = policy::config_at(self.cx, good).ok().and_then(|it| it.redeploy);
            let steps = self.steps_in(own.as_ref().unwrap_or(settings), Some(folder));
            let steps = Steps { commit: good.clone(), ..steps };
            let mut done = match clear_way_back(folder, good, notes) {
                Ok(release) => self.write_and_build(&steps, folder, &release)?,
                Err(error) => self.took(Some(could_not("checkout", &error))),
            };
            if done && restarts && !has_rollback {
                done = self.took(steps.restart()?) && self.took(steps.health()?);
            }
            for step in &mut self.steps[first_step..] {
                step.name = format!("{} of {}", step.name, good.short());
            }
            restored = Some(done);
        }
        if has_rollback && let Some(ran) = self.steps_in(settings, Some(folder)).rollback()? {
            restored = Some(self.took(Some(ran)) && restored != Some(false));
        }
        if !process::interrupted() {
            folder.finish(good.as_ref().filter(|_| restored == Some(true)))?;
        }
        Ok(restored)
    }

    /// The tip from the time of installation counts as good, but may never have met its gates.
    fn last_good_for(&self, folder: &Folder) -> Result<Option<Oid>> {
        let gate = self.cx.journal()?.branch_gate(&self.record.branch)?;
        let has_passed = |commit: &Oid| {
            let then = gate.clone().map(|it| BranchGate { tip: commit.clone(), base: None, ..it });
            let report = then.and_then(|it| scheduler::recall(self.cx, &it).ok()?);
            report.is_some_and(|it| it.is_satisfied())
        };
        Ok(folder
            .good()
            .or_else(|| self.record.last_good.as_ref().filter(|it| has_passed(it)))
            .cloned())
    }
}

fn prepare(folder: &mut Folder, commit: &Oid) -> Result<Release> {
    folder.adopt()?;
    let release = folder.files.release(commit)?;
    let obstacles = folder.files.obstacles(&release)?;
    let obstacles: Vec<String> = obstacles.iter().map(|it| it.display().to_string()).collect();
    let Some(named) = first_of(&obstacles) else { return Ok(release) };
    Err(problem(
        format!("it would overwrite untracked files in redeploy.dir: {named}"),
        format!(
            "move them out of the way in {}, and the deploy goes ahead",
            folder.files.root().display()
        ),
    ))
}

/// A rollback cannot wait for a person, so what is in its way gets another name.
fn clear_way_back(folder: &Folder, good: &Oid, notes: &mut Vec<String>) -> Result<Release> {
    let release = folder.files.release(good)?;
    for obstacle in folder.files.obstacles(&release)? {
        let kept = folder.files.move_aside(&obstacle)?;
        notes.push(format!("the untracked {} was renamed {}", obstacle.display(), kept.display()));
    }
    Ok(release)
}

fn could_not(name: &str, error: &anyhow::Error) -> Ran {
    Ran::without_running(name, Outcome::Error, format!("failed: {}", outcome::in_one_line(error)))
}
