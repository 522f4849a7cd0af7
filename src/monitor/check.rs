//! The result of one check, as `health` and `doctor` both show it.

use serde::Serialize;

use super::collector_result::explain;
use crate::clock::{self, Span, Timestamp};
use crate::ui::{BAD, DIM, GOOD, PLAIN, Page, STRONG, WARN};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    /// Not configured.
    Off,
    Ok,
    Warn,
    Fail,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckKind {
    Service,
    System,
}

#[derive(Clone, Debug, Serialize)]
pub struct Check {
    pub name: String,
    pub kind: CheckKind,
    pub status: Condition,
    pub detail: String,
    pub fix: Option<String>,
    /// Since when it has been unhealthy.
    pub since: Option<Timestamp>,
    /// The notes and questions that are about it.
    pub filed: Vec<String>,
}

impl Check {
    pub fn new(name: &str, status: Condition, detail: impl Into<String>) -> Self {
        let (name, detail) = (name.to_owned(), detail.into());
        Self {
            name,
            kind: CheckKind::System,
            status,
            detail,
            fix: None,
            since: None,
            filed: Vec::new(),
        }
    }

    pub fn with_fix(self, fix: impl Into<String>) -> Self {
        Self { fix: Some(fix.into()), ..self }
    }

    /// A check that could not be made is not a pass.
    pub fn of_error(name: &str, status: Condition, error: &anyhow::Error) -> Self {
        Self::new(name, status, explain(error))
    }

    pub fn is_unhealthy(&self) -> bool {
        self.status >= Condition::Warn
    }
}

/// The check of something that `jarvis.toml` sets and this clone has not approved.
pub fn unapproved(name: &str, entry: &str) -> Check {
    let fix = format!("jarvis trust {}", crate::text::shell_quote(entry));
    Check::new(
        name,
        Condition::Warn,
        format!("{entry} is not approved in this clone, and does not run"),
    )
    .with_fix(fix)
}

/// A table of checks. `word` spells a condition for the command.
pub fn render(page: &mut Page, checks: &[Check], word: fn(Condition) -> &'static str) {
    page.table(checks.iter().flat_map(|check| {
        let style = match check.status {
            Condition::Off => DIM,
            Condition::Ok => GOOD,
            Condition::Warn => WARN,
            Condition::Fail => BAD,
        };
        let status = (style, word(check.status).to_owned());
        let first = [status, (STRONG, check.name.clone()), (PLAIN, check.detail.clone())];
        let further = |text| [(PLAIN, String::new()), (PLAIN, String::new()), (DIM, text)];
        std::iter::once(first).chain(background(check).map(further))
    }));
}

fn background(check: &Check) -> impl Iterator<Item = String> {
    let lasting = check.since.filter(|since| clock::now() - *since >= Span::minutes(1));
    let since = lasting.map(|since| {
        let lasted = (clock::now() - since).roughly();
        format!("since {} ({lasted})", since.local().format("%Y-%m-%d %H:%M"))
    });
    let fix = check.fix.as_ref().map(|fix| format!("fix: {fix}"));
    since.into_iter().chain(check.filed.clone()).chain(fix)
}
