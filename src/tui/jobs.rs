//! The commands that keys have started, and what each said.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Message;
use super::actions::Command;
use super::row::Row;
use crate::outcome::in_one_line;
use crate::repositories::asking;
use crate::review::ledger;
use crate::secrets::redact;
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG};

/// Gates have limits of their own, and quitting ends a command.
const LONGEST: Duration = Duration::from_hours(24);

pub struct Job {
    number: u64,
    pub row: Rc<Row>,
    pub command: Command,
    /// Whether it only shows what `command` would change.
    pub is_preview: bool,
    pub started: Instant,
    thread: JoinHandle<()>,
}

pub struct Done {
    number: u64,
    pub succeeded: bool,
    pub stdout: String,
    stderr: String,
}

pub struct Jobs {
    pub running: Vec<Job>,
    started: u64,
    is_over: Arc<AtomicBool>,
    flags: &'static [&'static str],
    sender: Sender<Message>,
}

impl Jobs {
    pub fn new(flags: &'static [&'static str], sender: Sender<Message>) -> Self {
        Self { running: Vec::new(), started: 0, is_over: Arc::default(), flags, sender }
    }

    pub fn start(&mut self, row: Rc<Row>, command: Command, is_preview: bool) {
        self.started += 1;
        let (number, flags, own) = (self.started, self.flags, command.clone());
        let (is_over, sender) = (Arc::clone(&self.is_over), self.sender.clone());
        let thread = thread::spawn(move || {
            let run = |more: &[&str]| {
                let words = own.words.iter().map(String::as_str);
                let words: Vec<&str> =
                    flags.iter().copied().chain(words).chain(more.iter().copied()).collect();
                let is_over = || is_over.load(Ordering::SeqCst);
                Done::of(
                    number,
                    asking::command(&own.folder, &words).timeout(LONGEST).cancel_when(&is_over),
                )
            };
            let done = match &own.agreed {
                None if is_preview => run(&["--dry-run"]),
                None => run(&[]),
                // The one use of --yes, and only for the very change that the person has seen.
                Some(seen) if run(&["--dry-run"]).stdout == *seen => run(&["--yes"]),
                Some(_) => Done::failed(
                    number,
                    "the fix has changed since it was shown, so it was not applied",
                ),
            };
            if done.succeeded && own.words == ["fix", "--undo"] {
                // Only a review opens a finding in uncommitted work again. If this fails, the watch does.
                let review =
                    asking::command(&own.folder, &[flags, &["review", "--no-model"]].concat());
                let is_over = || is_over.load(Ordering::SeqCst);
                let _ = review.env(ledger::FOR_AN_AGENT, "1").cancel_when(&is_over).finish();
            }
            let _ = sender.send(Message::Done(done));
        });
        self.running.push(Job {
            number,
            row,
            command,
            is_preview,
            started: Instant::now(),
            thread,
        });
    }

    pub fn finish(&mut self, done: &Done) -> Option<Job> {
        let at = self.running.iter().position(|it| it.number == done.number)?;
        Some(self.running.remove(at))
    }
}

impl Drop for Jobs {
    // As Ctrl-C would, had the person typed the command.
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        self.running.drain(..).for_each(|job| drop(job.thread.join()));
    }
}

impl Done {
    fn of(number: u64, run: crate::process::Run<'_>) -> Self {
        let plain =
            |text: &str| redact(&anstream::adapter::strip_str(text).to_string()).into_owned();
        match run.finish() {
            Ok(done) if done.stdout.is_empty() && done.stderr.is_empty() && !done.succeeded() => {
                Self::failed(number, &format!("it {}", done.end))
            }
            Ok(done) => {
                let (stdout, stderr) = (plain(&done.stdout), plain(&done.stderr));
                Self { number, succeeded: done.succeeded(), stdout, stderr }
            }
            Err(error) => Self::failed(number, &in_one_line(&error)),
        }
    }

    fn failed(number: u64, why: &str) -> Self {
        Self { number, succeeded: false, stdout: String::new(), stderr: format!("error: {why}") }
    }

    /// The one line that says how it ended.
    pub fn headline(&self, command: &Command) -> &str {
        let all = || self.stderr.lines().chain(self.stdout.lines());
        let is_verdict = |line: &&str| {
            ["error: ", "not merged", "left alone"].iter().any(|it| line.starts_with(it))
        };
        let mut said = self.stdout.lines().filter(|line| !line.trim().is_empty());
        // These two report on each gate first.
        let usual = if ["merge", "gate"].contains(&&*command.words[0]) {
            said.next_back()
        } else {
            said.next()
        };
        all()
            .find(is_verdict)
            .filter(|_| !self.succeeded)
            .or(usual)
            .or_else(|| all().next())
            .unwrap_or("done")
    }

    /// The command, and all that it printed.
    pub fn render(&self, page: &mut Page, command: &Command) {
        let (style, mark) = if self.succeeded { (GOOD, "✓ ") } else { (BAD, "✗ ") };
        page.parts(&[(style, mark), (STRONG, &command.line())]);
        self.stdout.lines().for_each(|line| page.line(line));
        self.stderr
            .lines()
            .for_each(|line| page.styled(if self.succeeded { DIM } else { PLAIN }, line));
    }
}
