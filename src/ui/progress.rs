//! A live line for each running command. It shows only in a terminal, and leaves nothing behind.

use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::text::printable;

pub struct Progress(MultiProgress);

/// Disappears when dropped.
pub struct Line {
    _spinner: ProgressBar,
}

impl Progress {
    pub fn begin() -> Self {
        Self(MultiProgress::new())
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
        Line { _spinner: spinner }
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
