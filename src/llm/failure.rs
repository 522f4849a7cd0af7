//! Why a call gave no answer, in the kinds that callers treat differently.

use std::fmt;
use std::time::Duration;

use super::Usage;
use crate::clock::Span;
use crate::config::model::{Backend, Model};
use crate::outcome::problem;
use crate::{secrets, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The prompt does not fit the context window; a shorter one may.
    Overflow,
    /// The reply reached its token limit.
    CutShort,
    /// The daily cap is reached. It lifts after this long.
    Capped(Span),
    /// The server is busy or unreachable, and may have said for how long.
    Busy(Option<Duration>),
    /// The reply is not in the shape that was asked for.
    Malformed,
    /// Trying again at once would not help.
    Other,
}

#[derive(Debug)]
pub(super) struct Failure {
    pub fault: Fault,
    /// `None` if no model worked on the prompt.
    pub usage: Option<Usage>,
    cause: anyhow::Error,
}

impl Failure {
    pub fn new(fault: Fault, cause: impl AsRef<str>, remedy: impl Into<String>) -> Self {
        let cause =
            secrets::redact(cause.as_ref()).split_whitespace().collect::<Vec<_>>().join(" ");
        Self { fault, usage: None, cause: problem(text::shorten(&cause, 400), remedy) }
    }

    pub fn after_spending(self, usage: Usage) -> Self {
        Self { usage: Some(usage), ..self }
    }

    pub fn overflow(detail: &str) -> Self {
        let cause = format!("the prompt does not fit the model's context window: {detail}");
        Self::new(Fault::Overflow, cause, "set model.context to the window that the server has")
    }

    pub fn cut_short() -> Self {
        Self::new(Fault::CutShort, "the model's reply was cut short", "raise model.reply_tokens")
    }

    pub fn malformed(detail: &str) -> Self {
        let remedy = "choose a stronger model";
        Self::new(Fault::Malformed, format!("the model's reply is malformed: {detail}"), remedy)
    }

    /// Points a malformed reply's remedy at the keys that this backend has.
    pub fn under(self, settings: &Model) -> Self {
        let remedy = match settings.backend {
            _ if self.fault != Fault::Malformed => return self,
            Backend::Command => "check that model.run prints the reply that its prompt asks for",
            backend if backend.program().is_some() => "choose a stronger model with model.name",
            _ => "check model.backend and model.url, or choose a stronger model",
        };
        Self { cause: problem(self.cause.to_string(), remedy), ..self }
    }

    pub fn refused(detail: &str) -> Self {
        let remedy = "leave the file out with review.exclude, or choose another model";
        Self::new(Fault::Other, format!("the model gave no answer: {detail}"), remedy)
    }
}

impl From<anyhow::Error> for Failure {
    fn from(cause: anyhow::Error) -> Self {
        Self { fault: Fault::Other, usage: None, cause }
    }
}

impl From<Failure> for anyhow::Error {
    fn from(failure: Failure) -> Self {
        failure.cause.context(FaultTag(failure.fault))
    }
}

#[derive(Debug)]
struct FaultTag(Fault);

impl fmt::Display for FaultTag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("model")
    }
}

/// The kind of an error from [`super::Model`].
pub fn fault(error: &anyhow::Error) -> Fault {
    error.downcast_ref::<FaultTag>().map_or(Fault::Other, |kind| kind.0)
}

/// Whether a backend's words say that the prompt was too long.
pub(super) fn says_overflow(message: &str) -> bool {
    mentions(
        message,
        &[
            "context length",
            "context_length",
            "context size",
            "context window",
            "prompt is too long",
        ],
    )
}

pub(super) fn mentions(message: &str, phrases: &[&str]) -> bool {
    let message = message.to_lowercase();
    phrases.iter().any(|phrase| message.contains(phrase))
}
