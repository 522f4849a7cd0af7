//! What keeps jarvis from doing as it was set up to. It is read again, and never stored.

use serde::Serialize;

use super::check::{Check, Condition};
use super::collector_result::explain;
use super::system_checks;
use super::topics::listed;
use crate::context::Context;
use crate::ui::{BAD, StyledLine, WARN};

#[derive(Debug, Default, Serialize)]
pub struct Setup {
    /// Why the config cannot be read, with the file and the line.
    pub config_error: Option<String>,
    /// The entries of `jarvis.toml` that await approval.
    pub withheld: Vec<String>,
    /// `None` while they are in place, or if that cannot be told.
    pub hooks: Option<Check>,
}

impl Setup {
    pub fn read(cx: &Context) -> Self {
        let config = cx.config();
        let withheld = config.iter().flat_map(|config| &config.withheld);
        Self {
            withheld: withheld.map(|entry| entry.name.clone()).collect(),
            config_error: config.as_ref().err().map(explain),
            hooks: system_checks::hooks(cx).ok().filter(Check::is_unhealthy),
        }
    }

    /// A labelled line for each thing that is wrong.
    pub fn rows(&self) -> Vec<(String, StyledLine)> {
        let hooks = self.hooks.as_ref().map(|check| {
            let style = if check.status == Condition::Fail { BAD } else { WARN };
            let fix = check.fix.as_deref().unwrap_or("jarvis doctor");
            (style, format!("{} · run `{fix}`", check.detail))
        });
        let rows = [
            ("config", self.config_error.as_ref().map(|error| (BAD, format!("broken · {error}")))),
            ("trust", self.awaiting("").map(|line| (WARN, line))),
            ("hooks", hooks),
        ];
        rows.into_iter().filter_map(|(label, line)| Some((label.to_owned(), line?))).collect()
    }

    /// The entries that await approval and whose names start with `prefix`, in words.
    pub fn awaiting(&self, prefix: &str) -> Option<String> {
        let names = listed(self.withheld.iter().filter(|it| it.starts_with(prefix)).cloned());
        (!names.is_empty()).then(|| format!("awaiting approval: {names} · run `jarvis trust`"))
    }
}
