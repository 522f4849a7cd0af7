//! Credentials, from a named environment variable or from a command that prints one.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::outcome::problem;
use crate::process::Run;

/// Where one config section says that its key is.
#[derive(Clone, Copy, Debug)]
pub struct KeySource<'a> {
    /// The section, such as `model`, for messages.
    pub section: &'a str,
    pub variable: Option<&'a str>,
    pub command: Option<&'a str>,
}

impl KeySource<'_> {
    /// `None` means that neither a variable nor a command is named.
    pub fn read(self, folder: &Path) -> Result<Option<String>> {
        let section = self.section;
        let set = self.variable.and_then(|name| std::env::var(name).ok());
        let key = match (set.filter(|key| !key.trim().is_empty()), self.command, self.variable) {
            (Some(key), ..) => key,
            (None, Some(command), _) => self.run(command, folder)?,
            (None, None, Some(name)) => {
                return Err(problem(
                    format!("{name} is not set"),
                    format!(
                        "export it, or set {section}.key_command, which also works under the timer"
                    ),
                ));
            }
            (None, None, None) => return Ok(None),
        };
        let key = key.trim();
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_graphic()) {
            let cause = format!("the key of [{section}] is empty or is not one word");
            return Err(problem(
                cause,
                format!("check {section}.key_env and {section}.key_command"),
            ));
        }
        Ok(Some(key.to_owned()))
    }

    // Its output is never quoted in an error: it may be the key.
    fn run(self, command: &str, folder: &Path) -> Result<String> {
        let done = Run::shell(command, folder).timeout(Duration::from_secs(30)).finish()?;
        if !done.succeeded() {
            let cause = format!("{}.key_command {}", self.section, done.end);
            return Err(problem(cause, "run it yourself to see why"));
        }
        // Password managers print the secret first, and notes after it.
        Ok(done.stdout.trim_start().lines().next().unwrap_or_default().to_owned())
    }
}
