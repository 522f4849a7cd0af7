//! Running one git command and reading what it prints.

use std::ffi::OsStr;
use std::fmt::Write as _;
use std::io::{self, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Output, Stdio};

use anyhow::{Context, Result, anyhow};

use super::Oid;
use crate::outcome::problem;
use crate::process::{Reach, Record};

/// Settings that describe the user, not the repository, and so hold for our own calls too.
const KEPT: [&str; 3] = ["GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS", "GIT_EXEC_PATH"];
const PATHSPEC_MODES: [&str; 4] =
    ["GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS"];

#[must_use]
pub(super) struct Git {
    command: Command,
    input: Option<Vec<u8>>,
    writes: bool,
}

impl Git {
    /// Git in `folder`, finding its repository as the user's own command would.
    pub fn inheriting(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut command = Command::new("git");
        command.current_dir(folder).args(arguments);
        command.envs([
            ("GIT_OPTIONAL_LOCKS", "0"),
            ("GIT_TERMINAL_PROMPT", "0"),
            ("LANGUAGE", "en"),
        ]);
        for name in PATHSPEC_MODES {
            command.env_remove(name);
        }
        Self { command, input: None, writes: false }
    }

    /// Git in `folder`, free of the variables that a hook inherits.
    pub fn at(folder: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let mut git = Self::inheriting(folder, arguments);
        for name in crate::process::repository_variables() {
            if !KEPT.iter().any(|kept| name == *kept) {
                git.command.env_remove(name);
            }
        }
        git
    }

    pub fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.command.arg(argument);
        self
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        self.command.args(arguments);
        self
    }

    pub fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    /// Long lists go here, since a command line has a size limit.
    pub fn stdin(mut self, input: impl Into<Vec<u8>>) -> Self {
        self.input = Some(input.into());
        self
    }

    /// For a command that writes to one of our folders, where it must not outlive us.
    ///
    /// Others go unrecorded, which keeps the hooks quick: one that reads ends with its pipe.
    pub fn writing(mut self) -> Self {
        self.writes = true;
        self
    }

    /// Starts the command with piped input and output, for a conversation or a partial read.
    pub fn spawn(mut self) -> Result<Child> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        self.command.spawn().map_err(|error| self.cannot_start(&error))
    }

    /// Starts a command that answers requests on its input.
    pub fn converse(self) -> Result<Conversation> {
        let mut child = self.spawn()?;
        let replies = child.stdout.take().context("git has no output")?;
        Ok(Conversation { child, replies: BufReader::with_capacity(64 << 10, replies) })
    }

    /// Everything the command did, whatever its exit code.
    pub fn output(&mut self) -> Result<Output> {
        let stdin = if self.input.is_some() { Stdio::piped() } else { Stdio::null() };
        self.command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped());
        let record = self.writes.then(|| Record::open(Reach::Descendants));
        self.command.envs(record.as_ref().map(Record::variable));
        let mut child = self.command.spawn().map_err(|error| self.cannot_start(&error))?;
        if let Some(record) = &record {
            record.note_child(child.id());
        }
        Ok(std::thread::scope(|scope| {
            if let (Some(mut pipe), Some(input)) = (child.stdin.take(), &self.input) {
                scope.spawn(move || pipe.write_all(input));
            }
            child.wait_with_output()
        })?)
    }

    /// What the command printed. Any exit code but 0 is an error.
    pub fn bytes(mut self) -> Result<Vec<u8>> {
        let output = self.output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(self.failure(&output)) }
    }

    /// Like [`Git::bytes`], for a command whose exit code 1 means "no" or "none".
    pub fn answer(mut self) -> Result<Option<Vec<u8>>> {
        let output = self.output()?;
        match output.status.code() {
            Some(0) => Ok(Some(output.stdout)),
            Some(1) => Ok(None),
            _ => Err(self.failure(&output)),
        }
    }

    /// What the command printed, without the final newline.
    pub fn text(self) -> Result<String> {
        Ok(line_text(&self.bytes()?))
    }

    /// The one object id that the command prints.
    pub fn oid(self) -> Result<Oid> {
        self.text()?.parse()
    }

    /// The object ids that the command prints, one a line.
    pub fn oids(self) -> Result<Vec<Oid>> {
        self.text()?.lines().map(str::parse).collect()
    }

    pub fn failure(&self, output: &Output) -> anyhow::Error {
        let mut words = self.command.get_args().filter_map(OsStr::to_str);
        let name = words.find(|word| !word.starts_with('-') && !word.contains('='));
        let said = String::from_utf8_lossy(&output.stderr);
        let said = if said.trim().is_empty() { output.status.to_string() } else { said.into() };
        anyhow!("git {} failed: {}", name.unwrap_or_default(), said.trim())
    }

    fn cannot_start(&self, error: &io::Error) -> anyhow::Error {
        match self.command.get_current_dir().filter(|folder| !folder.is_dir()) {
            Some(folder) => anyhow!("the folder {} no longer exists", folder.display()),
            None => problem(format!("cannot run git: {error}"), "put git 2.39 or later on PATH"),
        }
    }
}

/// A running git, which ends when this is dropped.
#[derive(Debug)]
pub(super) struct Conversation {
    pub child: Child,
    pub replies: BufReader<ChildStdout>,
}

impl Drop for Conversation {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub(super) fn line_text(bytes: &[u8]) -> String {
    path_text(bytes.strip_suffix(b"\n").unwrap_or(bytes))
}

/// The fields of `-z` output.
pub(super) fn fields(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    bytes.split_inclusive(|byte| *byte == 0).map(|field| field.strip_suffix(b"\0").unwrap_or(field))
}

/// A path as text. Bytes that are not UTF-8 become `\xNN`, so that two names stay two.
pub(super) fn path_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}
