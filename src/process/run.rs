//! One command, in a process group of its own, with a time limit and a bound on its output.

use std::ffi::OsString;
use std::fmt;
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::Pid;

use super::log_copy::LogCopy;
use super::{Interruptible, Reach, Record, groups, interrupted};
use crate::outcome::problem;

/// A command that writes more than this is ended, before it fills the disk.
const OUTPUT_LIMIT: u64 = 256 << 20;
/// The most of each stream that is read back into memory.
const CAPTURE_LIMIT: u64 = 16 << 20;
/// The most of a log that is read back.
const LOG_TAIL: u64 = 64 << 10;
const POLL: Duration = Duration::from_millis(50);

static LOGGED: AtomicBool = AtomicBool::new(false);

/// Whether a command has written to a log since this was last asked.
pub fn take_logged() -> bool {
    LOGGED.swap(false, Ordering::Relaxed)
}

/// A command to run. It never inherits git's repository variables, nor this process's input.
#[must_use]
pub struct Run<'a> {
    program: OsString,
    arguments: Vec<OsString>,
    folder: PathBuf,
    variables: Vec<(OsString, Option<OsString>)>,
    input: Vec<u8>,
    timeout: Duration,
    log: Option<PathBuf>,
    copy: Option<PathBuf>,
    cancelled: Option<&'a (dyn Fn() -> bool + Sync)>,
    starts_service: bool,
}

/// Why a command stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Exited(i32),
    Signalled(i32),
    TimedOut,
    /// Jarvis itself was told to stop, by Ctrl-C for one.
    Interrupted,
    Cancelled,
    TooMuchOutput,
}

#[derive(Debug)]
pub struct Finished {
    pub end: End,
    /// With [`Run::log`], the end of both streams together.
    pub stdout: String,
    pub stderr: String,
    /// Whether the start of the output is missing from `stdout`.
    pub truncated: bool,
    pub elapsed: Duration,
}

impl<'a> Run<'a> {
    /// A line for `sh -c`. Pass names and paths by [`Run::env`]; never splice them into the line.
    pub fn shell(line: &str, folder: &Path) -> Self {
        Self::program("/bin/sh", ["-c", line], folder)
    }

    pub fn program(
        program: impl Into<OsString>,
        arguments: impl IntoIterator<Item: Into<OsString>>,
        folder: &Path,
    ) -> Self {
        // A shell corrects an inherited PWD, but other programs believe it and work there.
        let here = ("PWD".into(), std::path::absolute(folder).ok().map(OsString::from));
        let untied = super::repository_variables().into_iter().map(|name| (name, None));
        Self {
            program: program.into(),
            arguments: arguments.into_iter().map(Into::into).collect(),
            folder: folder.to_owned(),
            variables: untied.chain([here]).collect(),
            input: Vec::new(),
            timeout: Duration::from_mins(1),
            log: None,
            copy: None,
            cancelled: None,
            starts_service: false,
        }
    }

    pub fn env(mut self, name: impl Into<OsString>, value: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), Some(value.into())));
        self
    }

    pub fn env_remove(mut self, name: impl Into<OsString>) -> Self {
        self.variables.push((name.into(), None));
        self
    }

    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = input.into();
        self
    }

    /// One minute unless set.
    pub fn timeout(mut self, limit: impl Into<Duration>) -> Self {
        self.timeout = limit.into();
        self
    }

    /// Appends both output streams to a file.
    pub fn log(mut self, path: &Path) -> Self {
        self.log = Some(path.to_owned());
        self
    }

    /// Like [`Run::log`], but the streams are still captured whole and apart.
    pub fn copy_to(mut self, path: &Path) -> Self {
        self.copy = Some(path.to_owned());
        self
    }

    /// Ends the command once `cancelled`, which is asked many times a second, says so.
    pub fn cancel_when(mut self, cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        self.cancelled = Some(cancelled);
        self
    }

    /// Leaves alone whatever the command has left running when it exits by itself.
    pub fn starts_service(mut self) -> Self {
        self.starts_service = true;
        self
    }

    /// Runs to the end. An error means that the command could not be started.
    pub fn finish(self) -> Result<Finished> {
        let _signals = Interruptible::begin();
        // Files, not pipes: a grandchild that keeps a pipe open would keep us waiting.
        let (stdout, stderr) = self.output_files().context("cannot store a command's output")?;
        let already_logged = stdout.metadata()?.len();
        let streams = [&stdout].into_iter().chain(&stderr);
        let mut copy = self.copy.as_deref().map(|path| LogCopy::open(path, streams)).transpose()?;
        let record =
            Record::open(if self.starts_service { Reach::GroupUntilExit } else { Reach::Group });
        let started = Instant::now();
        let handle = self.start(&record, &stdout, stderr.as_ref().unwrap_or(&stdout))?;
        let leader = handle.pids().first().and_then(|pid| Pid::from_raw(pid.cast_signed()));
        let leader = leader.context("the command has no process id")?;
        record.note_child(leader.as_raw_nonzero().get().cast_unsigned());

        let size = |file: &File| file.metadata().map_or(0, |it| it.len());
        let end = loop {
            if let Some(output) = handle.wait_timeout(POLL)? {
                let signalled = End::Signalled(output.status.signal().unwrap_or(0));
                break output.status.code().map_or(signalled, End::Exited);
            }
            copy.iter_mut().for_each(LogCopy::catch_up);
            let written =
                size(&stdout).saturating_sub(already_logged) + stderr.as_ref().map_or(0, size);
            if interrupted() {
                break End::Interrupted;
            } else if started.elapsed() >= self.timeout {
                break End::TimedOut;
            } else if self.cancelled.is_some_and(|cancelled| cancelled()) {
                break End::Cancelled;
            } else if written > OUTPUT_LIMIT {
                break End::TooMuchOutput;
            }
        };
        let elapsed = started.elapsed();
        if !(self.starts_service && matches!(end, End::Exited(_))) {
            groups::end(leader, || drop(handle.try_wait()));
            let _ = handle.wait_timeout(Duration::from_secs(1));
        }
        copy.iter_mut().for_each(LogCopy::catch_up);
        LOGGED.fetch_or(self.log.is_some() || copy.is_some(), Ordering::Relaxed);

        let most = if self.log.is_some() { LOG_TAIL } else { CAPTURE_LIMIT };
        let (stdout, truncated) = read_end(&stdout, already_logged, most)?;
        let stderr = stderr.map(|file| read_end(&file, 0, most)).transpose()?.unwrap_or_default().0;
        Ok(Finished { end, stdout, stderr, truncated, elapsed })
    }

    fn output_files(&self) -> io::Result<(File, Option<File>)> {
        let Some(path) = &self.log else {
            return Ok((tempfile::tempfile()?, Some(tempfile::tempfile()?)));
        };
        crate::files::create_folders(path.parent().unwrap_or(Path::new(".")))?;
        Ok((File::options().create(true).read(true).append(true).open(path)?, None))
    }

    fn start(&self, record: &Record, stdout: &File, stderr: &File) -> Result<duct::Handle> {
        let (variable, token) = record.variable();
        let mut command = duct::cmd(&self.program, &self.arguments)
            .dir(&self.folder)
            .stdout_file(stdout.try_clone()?)
            .stderr_file(stderr.try_clone()?)
            .env(variable, token)
            .unchecked()
            .before_spawn(|command| {
                command.process_group(0);
                Ok(())
            });
        // In duct the innermost setting wins, so the last one given goes on first.
        for (name, value) in self.variables.iter().rev() {
            command = match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command = if self.input.is_empty() {
            command.stdin_null()
        } else {
            let mut input = tempfile::tempfile()?;
            input.write_all(&self.input)?;
            input.rewind()?;
            command.stdin_file(input)
        };
        if self.starts_service {
            super::detach::withhold_inherited_descriptors();
        }
        command.start().map_err(|error| {
            let program = self.program.display();
            if error.kind() == io::ErrorKind::NotFound && self.folder.is_dir() {
                problem(format!("{program} is not on PATH"), format!("install {program}"))
            } else {
                anyhow::anyhow!("cannot start {program} in {}: {error}", self.folder.display())
            }
        })
    }
}

/// The last `most` bytes after `from`, and whether there were more.
fn read_end(file: &File, from: u64, most: u64) -> Result<(String, bool)> {
    let length = file.metadata()?.len();
    let start = from.max(length.saturating_sub(most)).min(length);
    let mut bytes = vec![0; usize::try_from(length - start)?];
    file.read_exact_at(&mut bytes, start)?;
    Ok((String::from_utf8_lossy(&bytes).into_owned(), start > from))
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.end == End::Exited(0)
    }

    /// The last `count` lines of output, without colour codes, standard error last.
    pub fn tail(&self, count: usize) -> String {
        let lines = self.stdout.lines().chain(self.stderr.lines());
        let mut tail: Vec<String> = lines
            .rev()
            .skip_while(|line| line.trim().is_empty())
            .take(count)
            .map(|line| anstream::adapter::strip_str(line).to_string())
            .collect();
        tail.reverse();
        tail.join("\n")
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exited(code) => write!(f, "exited with {code}"),
            Self::Signalled(signal) => write!(f, "was ended by signal {signal}"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Interrupted => f.write_str("was interrupted"),
            Self::Cancelled => f.write_str("was cancelled"),
            Self::TooMuchOutput => write!(f, "wrote over {} MiB of output", OUTPUT_LIMIT >> 20),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn input_output_and_the_last_setting_of_a_variable_arrive() {
        let run = Run::shell("cat; echo $WORD >&2; exit 3", Path::new("/"));
        let done = run.stdin("in").env("WORD", "first").env("WORD", "last").finish().unwrap();
        assert_eq!((done.end, &*done.stdout, &*done.stderr), (End::Exited(3), "in", "last\n"));
    }

    #[test]
    fn a_program_is_told_the_folder_that_it_runs_in() {
        let done = Run::program("printenv", ["PWD"], Path::new("/usr")).finish().unwrap();
        assert_eq!(done.stdout, "/usr\n");
    }

    #[test]
    fn a_timeout_ends_grandchildren_too() {
        let run = Run::shell("sleep 60 & echo $!; wait", Path::new("/"));
        let done = run.timeout(Duration::from_secs(1)).finish().unwrap();
        assert_eq!(done.end, End::TimedOut);
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", done.stdout.trim()));
        assert!(stat.ok().is_none_or(|stat| stat.contains(") Z ")));
    }
}
