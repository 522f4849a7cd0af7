//! The timer that runs `jarvis tick` every minute: one for each repository.

mod cron;
mod environment;
pub mod errors;
mod launchd;
pub mod protected;
mod systemd;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::{Changes, hooks, one_at_a_time, program};
use crate::context::Context;
use crate::git::Repo;
use crate::journal::installation::{InstalledTimer, Scheduler};
use crate::outcome::problem;
use crate::process::Run;
use crate::{digest, ui};

/// What to do where no scheduler runs.
pub const ALTERNATIVES: &str = "keep `jarvis watch` running, run `jarvis tick --once` in CI, \
    or start systemd --user or cron and run `jarvis install-timer`";

const SCHEDULERS: [Scheduler; 3] = [Scheduler::Launchd, Scheduler::Systemd, Scheduler::Cron];

/// What one scheduler needs to be told, and how.
trait Backend {
    /// Whether it would run a timer for this user now.
    fn is_running(&self) -> bool;
    /// Where the files of the timer with this name go.
    fn files(&self, name: &str) -> Result<Vec<PathBuf>>;
    fn documents(&self, job: &Job) -> Result<Vec<Document>>;
    /// Schedules the job, or leaves things alone if it is scheduled just so.
    fn install(&self, job: &Job, changes: &mut Changes) -> Result<()>;
    fn is_active(&self, name: &str) -> bool;
    /// Ends the schedule if there is one. The caller removes the files that are left.
    fn stop(&self, name: &str, changes: &mut Changes) -> Result<()>;
}

fn backend(scheduler: Scheduler) -> &'static dyn Backend {
    match scheduler {
        Scheduler::Systemd => &systemd::Systemd,
        Scheduler::Launchd => &launchd::Launchd,
        Scheduler::Cron => &cron::Cron,
    }
}

/// The command to schedule: `BINARY -C FOLDER tick`.
struct Job {
    name: String,
    binary: String,
    folder: String,
    variables: Vec<(&'static str, String)>,
}

#[derive(Debug, Serialize)]
pub struct Document {
    /// `None` for a line of the crontab.
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Job {
    fn new(repo: &Repo) -> Result<Self> {
        // A linked work tree may be removed any day, and one tick covers them all.
        let main = hooks::work_trees(repo)?.swap_remove(0);
        Ok(Self {
            name: name_for(repo.common_dir()),
            binary: program::writable(&program::binary()?)?.to_owned(),
            folder: program::writable(main.root())?.to_owned(),
            variables: environment::carried(),
        })
    }
}

/// Such as `jarvis-shop-1a2b3c4d`.
fn name_for(common_dir: &Path) -> String {
    let project = if common_dir.ends_with(".git") { common_dir.parent() } else { Some(common_dir) };
    let project = project.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    let words = project.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let slug: String = words.flat_map(|word| word.chars().chain(['-'])).take(40).collect();
    format!("jarvis-{slug}{}", digest::short(8, [common_dir.as_os_str().as_encoded_bytes()]))
}

/// The scheduler in use for this repository, else the first that is running.
pub fn choose(cx: &Context) -> Option<Scheduler> {
    let current = cx.existing_journal().and_then(|it| it.installed_timer().ok().flatten());
    let mut candidates = current.map(|it| it.scheduler).into_iter().chain(SCHEDULERS);
    candidates.find(|it| is_running(*it))
}

pub fn is_running(scheduler: Scheduler) -> bool {
    backend(scheduler).is_running()
}

/// Whether the scheduler itself has the timer.
pub fn is_active(timer: &InstalledTimer) -> bool {
    backend(timer.scheduler).is_active(&timer.name)
}

/// What [`install`] would write.
pub fn documents(repo: &Repo, scheduler: Scheduler) -> Result<Vec<Document>> {
    backend(scheduler).documents(&Job::new(repo)?)
}

pub fn install(
    cx: &Context,
    scheduler: Scheduler,
    changes: &mut Changes,
) -> Result<InstalledTimer> {
    if scheduler != Scheduler::Cron && !is_running(scheduler) {
        return Err(problem(format!("{scheduler} is not running for this user"), ALTERNATIVES));
    }
    let _lock = one_at_a_time(cx)?;
    let job = Job::new(&cx.repo)?;
    let documents = backend(scheduler).documents(&job)?;
    let timer = InstalledTimer {
        scheduler,
        name: job.name.clone(),
        files: documents.into_iter().filter_map(|it| it.path).collect(),
        binary: PathBuf::from(&job.binary),
        folder: PathBuf::from(&job.folder),
        repository: cx.repo.common_dir().to_owned(),
    };
    crate::triggers::reconcile::baseline(cx)?;
    backend(scheduler).install(&job, changes)?;
    // The old schedule goes only once the new one stands.
    remove_all_but(cx, Some(scheduler), changes)?;
    cx.journal()?.set_installed_timer(Some(&timer))?;
    program::warn_if_temporary(&timer.binary);
    if let Some((cause, _)) = protected::obstacle(&timer) {
        ui::note(&format!("{cause}; in five minutes, `jarvis doctor` says whether ticks arrive"));
    }
    Ok(timer)
}

pub fn uninstall(cx: &Context, changes: &mut Changes) -> Result<()> {
    let _lock = one_at_a_time(cx)?;
    remove_all_but(cx, None, changes)?;
    cx.journal()?.set_installed_timer(None)
}

/// Goes by name as well as by the record, which a lost journal takes with it.
fn remove_all_but(cx: &Context, kept: Option<Scheduler>, changes: &mut Changes) -> Result<()> {
    let name = name_for(cx.repo.common_dir());
    // In a copy of a repository, the record is of the original's timer.
    let is_ours = |it: &InstalledTimer| it.name == name || !it.repository.join("HEAD").exists();
    let recorded = cx.journal()?.installed_timer()?.filter(is_ours);
    if let Some(old) = recorded.filter(|it| it.name != name || Some(it.scheduler) != kept) {
        backend(old.scheduler).stop(&old.name, changes)?;
        old.files.iter().try_for_each(|file| changes.remove(file))?;
    }
    for other in SCHEDULERS.into_iter().filter(|it| Some(*it) != kept).map(backend) {
        let files = other.files(&name)?;
        if files.iter().any(|file| file.exists()) || other.is_active(&name) {
            other.stop(&name, changes)?;
            files.iter().try_for_each(|file| changes.remove(file))?;
        }
    }
    Ok(())
}

/// Writes the documents that are files, and says whether any was new or different.
fn write_files(documents: &[Document], changes: &mut Changes) -> Result<bool> {
    let before = changes.written.len();
    for Document { path, text } in documents {
        path.iter().try_for_each(|path| changes.write(path, text))?;
    }
    Ok(changes.written.len() > before)
}

/// Runs a scheduler's control program. An error holds what it said.
fn control(program: &str, arguments: &[&str]) -> Result<()> {
    let done = Run::program(program, arguments, Path::new("/")).finish()?;
    let failure = || anyhow!("`{program} {}` {}: {}", arguments.join(" "), done.end, done.tail(3));
    done.succeeded().then_some(()).ok_or_else(failure)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_plain_and_tells_two_clones_of_one_project_apart() {
        let name = |path: &str| name_for(Path::new(path));
        assert!(name("/a/my shop%é/.git").starts_with("jarvis-my-shop-"));
        assert_eq!(name("/a/가게/.git").len(), "jarvis-".len() + 8);
        assert_ne!(name("/a/shop/.git"), name("/b/shop/.git"));
    }
}
