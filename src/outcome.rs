//! How a command ends: its exit code, or an error that names a cause and a remedy.

use std::fmt;
use std::io::{self, ErrorKind};

/// The exit codes, ordered so that `max` picks the one to report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// 0: passed, or nothing to do.
    Passed,
    /// 3: a loop waits for a person.
    Waiting,
    /// 2: could not judge, or bad usage.
    Undecided,
    /// 1: a blocking finding or a failed gate.
    Failed,
}

impl From<Exit> for std::process::ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Passed => 0,
            Exit::Failed => 1,
            Exit::Undecided => 2,
            Exit::Waiting => 3,
        })
    }
}

#[derive(Debug)]
struct Problem {
    cause: String,
    remedy: String,
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.cause)
    }
}

impl std::error::Error for Problem {}

/// An error that is printed as `error: CAUSE`, then `hint: REMEDY`.
pub fn problem(cause: impl Into<String>, remedy: impl Into<String>) -> anyhow::Error {
    Problem { cause: cause.into(), remedy: remedy.into() }.into()
}

/// The remedy that came with an error, however much context was added since.
pub fn remedy(error: &anyhow::Error) -> Option<&str> {
    let given = error.chain().find_map(|link| link.downcast_ref::<Problem>());
    given.map(|it| it.remedy.as_str()).or_else(|| {
        match error.chain().find_map(|link| link.downcast_ref::<io::Error>())?.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Some("free some disk space"),
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                Some("check its owner and permissions")
            }
            _ => None,
        }
    })
}

/// An error and its remedy, for a place where it is one line among others.
pub fn in_one_line(error: &anyhow::Error) -> String {
    let remedy = remedy(error).map(|it| format!(" ({it})")).unwrap_or_default();
    crate::secrets::redact(&format!("{error:#}{remedy}")).into_owned()
}

/// The candidate that `typed` most resembles, if any is close enough to suggest.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(typed, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.7)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
