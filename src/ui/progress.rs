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
