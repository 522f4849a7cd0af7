//! Named commands, run side by side in the order that their needs allow.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;

use super::environment::Variables;
use crate::clock::{self, Span};
use crate::config::Subfolder;
pub use crate::journal::gates::Outcome;
use crate::process::{self, End, Finished, Interruptible, Run};
use crate::ui::progress::Progress;
use crate::{secrets, text};

const TAIL_LINES: usize = 20;
const LOGS_KEPT: usize = 200;
const POLL: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Task {
    pub name: String,
    /// A line for `sh -c`.
    pub run: String,
    pub folder: PathBuf,
    /// Where below `folder` it runs. It is looked for last, since an earlier task may make it.
    pub dir: Option<Subfolder>,
    pub timeout: Span,
    /// Tasks that must pass first. A name that is not among those given counts as passed.
    pub needs: Vec<String>,
    /// Whether the tasks that need this one start even if it fails.
    pub optional: bool,
    pub variables: Variables,
    /// Whether [`Ran::finished`] is wanted, with both streams whole and apart.
    pub captures: bool,
}

impl Task {
    pub fn new(name: &str, run: &str, folder: &Path, timeout: Span) -> Self {
        let (name, run, folder) = (name.to_owned(), run.to_owned(), folder.to_owned());
        Self {
            name,
            run,
            folder,
            dir: None,
            timeout,
            needs: Vec::new(),
            optional: false,
            variables: Vec::new(),
            captures: false,
        }
    }
}

/// What became of one task.
#[derive(Clone, Debug, Serialize)]
pub struct Ran {
    pub name: String,
    pub outcome: Outcome,
    /// Why it did not pass, such as `exited with 1`.
    pub detail: String,
    pub millis: u32,
    /// The last lines that it printed, with secrets masked.
    pub tail: String,
    pub log: Option<PathBuf>,
    /// The tracked files that a gate changed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rewrote: Vec<String>,
    /// Whether it was interrupted or cancelled, which says nothing about the tree.
    #[serde(skip)]
    pub stopped: bool,
    /// How it ended and what it printed, for a task that `captures`.
    #[serde(skip)]
    pub finished: Option<Arc<Finished>>,
}

impl Ran {
    pub fn without_running(name: &str, outcome: Outcome, detail: impl Into<String>) -> Self {
        let (name, detail) = (name.to_owned(), detail.into());
        let (tail, rewrote) = (String::new(), Vec::new());
        Self {
            name,
            outcome,
            detail,
            millis: 0,
            tail,
            log: None,
            rewrote,
            stopped: false,
            finished: None,
        }
    }

    pub fn from_finished(name: &str, done: &Finished, timeout: Span, log: &Path) -> Self {
        let (outcome, detail) = match done.end {
            End::Exited(0) => (Outcome::Passed, String::new()),
            End::Exited(126) => {
                (Outcome::Error, "could not start: a program is not executable".into())
            }
            End::Exited(127) => (Outcome::Error, "could not start: a program was not found".into()),
            End::TimedOut => (Outcome::Failed, format!("timed out after {timeout}")),
            End::Interrupted | End::Cancelled => (Outcome::Error, done.end.to_string()),
            end => (Outcome::Failed, end.to_string()),
        };
        let tail = done.tail(TAIL_LINES);
        let tail = secrets::redact(&tail);
        Self {
            millis: u32::try_from(done.elapsed.as_millis()).unwrap_or(u32::MAX),
            tail: tail.lines().map(|line| text::shorten(line, 400)).collect::<Vec<_>>().join("\n"),
            log: Some(log.to_owned()),
            stopped: matches!(done.end, End::Interrupted | End::Cancelled),
            ..Self::without_running(name, outcome, detail)
        }
    }
}

pub struct Runner<'a> {
    /// The folder that gets a log for each command. Only the newest are kept.
    pub logs: PathBuf,
    /// Asked several times a second. Once it says so, every command is ended.
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Runner<'_> {
    /// Runs as many at once as there are cores. The results are in the order of `tasks`.
    pub fn run(&self, tasks: &[Task]) -> Vec<Ran> {
        self.run_at_most(crate::process::cores(), tasks)
    }

    fn run_at_most(&self, at_once: usize, tasks: &[Task]) -> Vec<Ran> {
        let _signals = Interruptible::begin();
        let (progress, stop) = (Progress::begin(), AtomicBool::new(false));
        let mut results: Vec<Option<Ran>> = vec![None; tasks.len()];
        let mut waiting: Vec<usize> = (0..tasks.len()).collect();
        let (sender, receiver) = mpsc::channel();
        std::thread::scope(|scope| {
            let mut running = 0;
            loop {
                if process::interrupted() || (self.cancelled)() {
                    stop.store(true, Ordering::Relaxed);
                }
                while running < at_once && !stop.load(Ordering::Relaxed) {
                    let ready = |at: &usize| unmet(&tasks[*at], tasks, &results).is_none();
                    let Some(at) = waiting.iter().position(ready).map(|it| waiting.remove(it))
                    else {
                        break;
                    };
                    let (task, sender, stop, logs) =
                        (&tasks[at], sender.clone(), &stop, &self.logs);
                    let line = progress.line(&task.name);
                    scope.spawn(move || {
                        let ran = run_one(task, logs, stop).unwrap_or_else(|error| {
                            Ran::without_running(&task.name, Outcome::Error, format!("{error:#}"))
                        });
                        drop(line);
                        let _ = sender.send((at, ran));
                    });
                    running += 1;
                }
                if running == 0 {
                    break;
                }
                if let Ok((at, ran)) = receiver.recv_timeout(POLL) {
                    results[at] = Some(ran);
                    running -= 1;
                }
            }
        });
        let never_started = |task: &Task| match unmet(task, tasks, &results) {
            Some(need) if !stop.load(Ordering::Relaxed) => {
                Ran::without_running(&task.name, Outcome::Skipped, format!("needs {need}"))
            }
            _ => Ran {
                stopped: true,
                ..Ran::without_running(&task.name, Outcome::Error, "was not started")
            },
        };
        tasks
            .iter()
            .zip(&results)
            .map(|(task, ran)| ran.clone().unwrap_or_else(|| never_started(task)))
            .collect()
    }
}

/// The first need that keeps a task from starting.
pub(super) fn unmet<'a>(
    task: &Task,
    tasks: &'a [Task],
    results: &[Option<Ran>],
) -> Option<&'a str> {
    let is_met = |need: &Task, ran: &Ran| need.optional || ran.outcome == Outcome::Passed;
    let mut needed = tasks.iter().zip(results).filter(|(it, _)| task.needs.contains(&it.name));
    needed
        .find(|(need, ran)| !ran.as_ref().is_some_and(|ran| is_met(need, ran)))
        .map(|(it, _)| &*it.name)
}

fn run_one(task: &Task, logs: &Path, stop: &AtomicBool) -> Result<Ran> {
    let folder = task.dir.as_ref().map_or(Ok(task.folder.clone()), |dir| dir.inside(&task.folder));
    let folder = folder.context("could not run")?;
    let log = new_log(logs, &task.name)?;
    let stopped = || stop.load(Ordering::Relaxed) && !process::interrupted();
    let run = Run::shell(&task.run, &folder).timeout(task.timeout).cancel_when(&stopped);
    let run = if task.captures { run.copy_to(&log) } else { run.log(&log) };
    let run = task.variables.iter().fold(run, |run, (name, value)| match value {
        Some(value) => run.env(name, value),
        None => run.env_remove(name),
    });
    let done = run.finish()?;
    let ran = Ran::from_finished(&task.name, &done, task.timeout, &log);
    Ok(Ran { finished: task.captures.then(|| Arc::new(done)), ..ran })
}

/// Makes an empty log that only its owner can read, and removes the oldest ones.
pub fn new_log(folder: &Path, name: &str) -> Result<PathBuf> {
    crate::files::create_folders(folder)?;
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut logs: Vec<_> = fs::read_dir(folder)?.flatten().filter_map(dated).collect();
    logs.retain(|(_, path)| path.extension().is_some_and(|it| it == "log"));
    logs.sort();
    for (_, path) in logs.iter().rev().skip(LOGS_KEPT) {
        let _ = fs::remove_file(path);
    }
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '-' };
    let name: String = name.chars().take(60).map(plain).collect();
    let prefix = format!("{}-{name}-", clock::now().local().format("%Y%m%d-%H%M%S"));
    let file = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(".log")
        .rand_bytes(4)
        .tempfile_in(folder)?;
    Ok(file.keep()?.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcomes(lines: &[(&str, &str, &[&str])]) -> Vec<Outcome> {
        let folder = tempfile::tempdir().unwrap();
        let task = |(name, run, needs): &(&str, &str, &[&str])| Task {
            needs: needs.iter().map(ToString::to_string).collect(),
            ..Task::new(name, run, folder.path(), Span::minutes(1))
        };
        let runner = Runner { logs: folder.path().join("logs"), cancelled: &|| false };
        let tasks: Vec<Task> = lines.iter().map(task).collect();
        runner.run_at_most(2, &tasks).iter().map(|ran| ran.outcome).collect()
    }

    #[test]
    fn tasks_that_need_nothing_run_side_by_side() {
        let a = "touch a; until test -e b; do sleep 0.05; done";
        let b = "touch b; until test -e a; do sleep 0.05; done";
        assert_eq!(outcomes(&[("a", a, &[]), ("b", b, &[])]), [Outcome::Passed; 2]);
    }

    #[test]
    fn a_task_that_captures_has_its_streams_apart_and_a_log_of_both() {
        let folder = tempfile::tempdir().unwrap();
        let task =
            Task::new("a", "echo out; echo err >&2; exit 1", folder.path(), Span::minutes(1));
        let runner = Runner { logs: folder.path().join("logs"), cancelled: &|| false };
        let ran = runner.run(&[Task { captures: true, ..task }]).remove(0);
        let done = ran.finished.unwrap();
        assert_eq!((done.end, &*done.stdout, &*done.stderr), (End::Exited(1), "out\n", "err\n"));
        let log = fs::read_to_string(ran.log.unwrap()).unwrap();
        assert!(log.contains("out\n") && log.contains("err\n"), "{log}");
    }

    #[test]
    fn a_task_starts_after_what_it_needs() {
        let lines = [("test", "test -f built", &["build"][..]), ("build", "touch built", &[])];
        assert_eq!(outcomes(&lines), [Outcome::Passed; 2]);
    }

    #[test]
    fn what_needs_a_failure_or_itself_never_starts() {
        let lines = [
            ("a", "false", &[][..]),
            ("b", "true", &["a"]),
            ("c", "true", &["b"]),
            ("d", "true", &["d"]),
        ];
        assert_eq!(
            outcomes(&lines),
            [Outcome::Failed, Outcome::Skipped, Outcome::Skipped, Outcome::Skipped]
        );
    }
}
