//! The four commands of a deploy. Each gives `None` if it is not configured.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::clock::Span;
use crate::config::gates::{Command, DEFAULT_TIMEOUT};
use crate::config::redeploy::Redeploy;
use crate::context::Context;
use crate::gate::environment;
use crate::gate::runner::{Outcome, Ran, new_log};
use crate::git::Oid;
use crate::process::{self, Interruptible, Run};
use crate::ui::progress::Progress;

const HEALTH_TIMEOUT: Span = Span::seconds(30);
const HEALTH_PAUSE: Duration = Duration::from_millis(250);

pub(super) struct Steps<'a> {
    pub cx: &'a Context,
    pub settings: &'a Redeploy,
    /// Where they run.
    pub place: PathBuf,
    /// The work tree, if they run elsewhere and must not be led back to it.
    pub away_from: Option<PathBuf>,
    pub branch: String,
    pub commit: Oid,
    pub last_good: Option<Oid>,
}

impl Steps<'_> {
    pub fn build(&self) -> Result<Option<Ran>> {
        self.once("build", self.settings.build.as_ref(), |run| run)
    }

    pub fn restart(&self) -> Result<Option<Ran>> {
        self.once("restart", self.settings.restart.as_ref(), Run::starts_service)
    }

    /// There is nothing to go back to until one commit is known to have run.
    pub fn rollback(&self) -> Result<Option<Ran>> {
        let command = self.last_good.as_ref().and(self.settings.rollback.as_ref());
        self.once("rollback", command, Run::starts_service)
    }

    /// A service takes a while to come up, so a failure counts only once the time is over.
    pub fn health(&self) -> Result<Option<Ran>> {
        let Some(command) = &self.settings.health else { return Ok(None) };
        let (_signals, _line) = (Interruptible::begin(), Progress::begin().line("health"));
        let (log, limit) =
            (self.log("health")?, self.settings.health_timeout.unwrap_or(HEALTH_TIMEOUT));
        let started = Instant::now();
        loop {
            let left = Duration::from(limit).saturating_sub(started.elapsed());
            let mut done =
                self.command(command, &log).timeout(left.max(Duration::from_secs(5))).finish()?;
            done.elapsed = started.elapsed();
            let ran = Ran::from_finished("health", &done, limit, &log);
            if ran.outcome != Outcome::Failed
                || done.elapsed >= Duration::from(limit)
                || process::interrupted()
            {
                return Ok(Some(ran));
            }
            std::thread::sleep(HEALTH_PAUSE);
        }
    }

    fn once(
        &self,
        name: &str,
        command: Option<&Command>,
        adapt: fn(Run<'static>) -> Run<'static>,
    ) -> Result<Option<Ran>> {
        let Some(command) = command else { return Ok(None) };
        let _line = Progress::begin().line(name);
        let (log, limit) = (self.log(name)?, self.settings.timeout.unwrap_or(DEFAULT_TIMEOUT));
        let done = adapt(self.command(command, &log)).timeout(limit).finish()?;
        Ok(Some(Ran::from_finished(name, &done, limit, &log)))
    }

    fn log(&self, name: &str) -> Result<PathBuf> {
        new_log(&self.cx.logs().join("deploys"), name)
    }

    fn command(&self, command: &Command, log: &Path) -> Run<'static> {
        let own = self.away_from.iter().flat_map(|it| environment::for_setup(it, &self.place));
        let run =
            own.fold(Run::shell(command.as_str(), &self.place), |run, (name, value)| match value {
                Some(value) => run.env(name, value),
                None => run.env_remove(name),
            });
        run.env("JARVIS_BRANCH", &self.branch)
            .env("JARVIS_COMMIT", &self.commit)
            .env("JARVIS_LAST_GOOD", self.last_good.as_ref().map_or("", Oid::as_str))
            .log(log)
    }
}
