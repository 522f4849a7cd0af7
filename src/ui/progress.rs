//! A live line for each running command. It shows only in a terminal, and leaves nothing behind.

use std::convert::Infallible;
use std::io::IsTerminal;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::printable;

/// One for the process, so that lines from different places do not write over each other.
static LINES: OnceLock<MultiProgress> = OnceLock::new();

/// Lets `print` write to the terminal above the live lines.
pub(super) fn above(print: impl FnOnce()) {
    match LINES.get() {
        Some(lines) => lines.suspend(print),
        None => print(),
    }
}

pub struct Progress(&'static MultiProgress);

/// Disappears when dropped.
pub struct Line {
    spinner: ProgressBar,
}

impl Progress {
    pub fn begin() -> Self {
        Self(LINES.get_or_init(MultiProgress::new))
    }

    pub fn line(&self, label: &str) -> Line {
        let style = ProgressStyle::with_template("  {spinner} {msg}  {elapsed}");
        let spinner = ProgressBar::new_spinner()
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_spinner()))
            .with_message(printable(label).replace('\n', " "))
            .with_finish(ProgressFinish::AndClear);
        let spinner = self.0.add(spinner);
        if !self.0.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(120));
        }
        Line { spinner }
    }
}

/// A bar for work of a known size. It disappears when dropped.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn begin(total: usize, label: &'static str) -> Self {
        let style = ProgressStyle::with_template("  {bar:30} {pos}/{len} {msg}  {elapsed}");
        let bar = ProgressBar::new(total as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_message(label)
            .with_finish(ProgressFinish::AndClear);
        let bar = Progress::begin().0.add(bar);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(120));
        }
        Self(bar)
    }

    pub fn advance(&self, steps: usize) {
        self.0.inc(steps as u64);
    }

    pub fn say(&self, label: &'static str) {
        self.0.set_message(label);
    }
}

const NOTICED_AFTER: Duration = Duration::from_secs(1);
static IS_REVIEWING: AtomicBool = AtomicBool::new(false);

/// A line for a review, once it has taken a second. Of several within each other, the first counts.
pub struct Slow(Option<(Sender<Infallible>, JoinHandle<()>)>);

impl Slow {
    pub fn begin() -> Self {
        if !std::io::stderr().is_terminal() || IS_REVIEWING.swap(true, Ordering::Relaxed) {
            return Self(None);
        }
        let (going, ended) = channel();
        let thread = std::thread::Builder::new().spawn(move || {
            if ended.recv_timeout(NOTICED_AFTER) == Err(RecvTimeoutError::Timeout) {
                let line = Progress::begin().line("jarvis is reviewing");
                line.spinner.set_elapsed(NOTICED_AFTER);
                let _ = ended.recv();
            }
        });
        Self(thread.ok().map(|thread| (going, thread)))
    }
}

impl Drop for Slow {
    fn drop(&mut self) {
        if let Some((going, thread)) = self.0.take() {
            drop(going);
            let _ = thread.join();
            IS_REVIEWING.store(false, Ordering::Relaxed);
        }
    }
}
