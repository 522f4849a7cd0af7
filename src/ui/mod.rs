//! Everything that reaches the terminal: results on stdout, housekeeping and prompts on stderr.

pub mod dashboard;
pub mod formats;
pub mod frame;
pub mod job_summary;
mod page;
pub mod progress;
pub mod reviewed;

use std::io::{IsTerminal, Write};

use anyhow::Result;
use serde::Serialize;

pub use page::{BAD, DIM, GOOD, PLAIN, Page, STRONG, StyledLine, WARN};

use crate::files::Lock;
use crate::outcome;

/// A command's result. Its fields are the JSON object, and `render` is the same for people.
pub trait View: Serialize {
    fn render(&self, page: &mut Page);
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ui {
    /// `--json`
    pub json: bool,
    /// `--yes`
    pub yes: bool,
}

impl Ui {
    /// Prints the result. A command calls this once, so that `--json` gives one object.
    pub fn show(self, view: &impl View) -> Result<()> {
        if self.json {
            return print_json(view);
        }
        let mut page = Page::default();
        view.render(&mut page);
        let _ = anstream::stdout().write_all(page.as_str().as_bytes());
        Ok(())
    }

    /// Whether a person is there to answer.
    pub fn is_interactive(self) -> bool {
        !self.json && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Yes under `--yes`, no without a terminal, and otherwise what the person says.
    pub fn confirm(self, question: &str) -> bool {
        let agrees = |answer: String| matches!(answer.to_lowercase().as_str(), "y" | "yes");
        self.yes || self.ask(&format!("{question} [y/N]")).is_some_and(agrees)
    }

    /// One line from the person. `None` without a terminal, under `--yes` or at the end of input.
    pub fn ask(self, question: &str) -> Option<String> {
        if self.yes || !self.is_interactive() {
            return None;
        }
        let _ = write!(anstream::stderr(), "{} ", crate::text::printable(question));
        let mut answer = String::new();
        (std::io::stdin().read_line(&mut answer).ok()? > 0).then(|| answer.trim().to_owned())
    }

    /// Reports the error that ended a command.
    pub fn fail(self, error: &anyhow::Error) {
        let cause = crate::secrets::redact(&format!("{error:#}")).into_owned();
        let mut page = Page::default();
        page.parts(&[(BAD, "error: "), (PLAIN, &cause)]);
        if let Some(remedy) = outcome::remedy(error) {
            page.parts(&[(STRONG, "hint: "), (PLAIN, remedy)]);
        }
        aside(&page);
        if self.json {
            let error = serde_json::json!({ "message": cause, "hint": outcome::remedy(error) });
            let _ = print_json(&serde_json::json!({ "verdict": "error", "error": error }));
        }
    }
}

/// Prints one object on stdout, with `"schema": 1` before its fields.
pub fn print_json(fields: &impl Serialize) -> Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        schema: u32,
        #[serde(flatten)]
        fields: &'a T,
    }
    let json = serde_json::to_string(&Versioned { schema: 1, fields })? + "\n";
    print_verbatim(&formats::without_ci_commands(&json));
    Ok(())
}

/// Prints a document for another program on stdout, such as a unit file or SARIF.
pub fn print_verbatim(text: &str) {
    // A reader that has left, as `head` does, is no error.
    let _ = std::io::stdout().write_all(text.as_bytes());
}

/// Prints a page on stderr, where hooks and progress print.
pub fn aside(page: &Page) {
    progress::above(|| drop(anstream::stderr().write_all(page.as_str().as_bytes())));
}

/// One line of housekeeping on stderr.
pub fn note(text: &str) {
    let mut page = Page::default();
    page.parts(&[(DIM, "jarvis: "), (PLAIN, text)]);
    aside(&page);
}

pub fn warn(text: &str) {
    let mut page = Page::default();
    page.parts(&[(DIM, "jarvis: "), (WARN, "warning: "), (PLAIN, text)]);
    aside(&page);
}

/// Warns of an error that does not end the command, with its remedy if it has one.
pub fn warn_of(consequence: &str, error: &anyhow::Error) {
    warn(&format!("{consequence}: {}", outcome::in_one_line(error)));
}

/// Waits for a lock, and says so once that takes a moment. `None` if Ctrl-C ended the wait.
pub fn wait_for_lock(path: &std::path::Path, holder: &str) -> Result<Option<Lock>> {
    let mut notice = Some(format!("waiting for {holder}"));
    Lock::take_while(path, |waited| {
        if let Some(notice) = notice.take_if(|_| waited.as_millis() >= 500) {
            note(&notice);
        }
        !crate::process::interrupted()
    })
}
