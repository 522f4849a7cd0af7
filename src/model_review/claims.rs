//! What the model is asked for, and how a claim that it makes becomes a finding.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::pieces::function_at;
use super::quote::Quoted;
use super::similarity::are_alike;
use crate::finding::{self, Finding, Severity, Source};
use crate::lang;
use crate::{secrets, text};

pub const INSTRUCTIONS: &str = "\
You review a colleague's change. In each diff, \"12 +|\" is a line to review, \"-|\" a removed line \
and \"12 |\" context. Report only what this change causes and the code shown proves, by kind:
bug: wrong on an empty, null, boundary or error path, or plainly wrong logic
leak: a file, lock, connection or task that is not released
ripple: a caller or other code that the change breaks
plan: it contradicts the plan
reinvention: it rebuilds what the project already has
convention: it breaks a rule in the project's documents (name the rule)
missing-state: a state is not handled, such as loading, empty or failed
next-step: a step that must follow is absent, such as a test or a migration
Copy into `quote` one line of the code as it is now, exactly, without its margin. In `message`, say \
in one or two sentences which input or case goes wrong and what to do. No praise, no remarks on \
style, no guesses about code that you cannot see, and nothing that is already reported. Masked \
secrets are not bugs. An empty list is the right answer for a sound change. Of your earlier findings, \
report again those that still hold, and list in `mended` the ids of those that the code now handles.";

/// A finding this near to an earlier one, in like words, repeats it.
const NEAR: usize = 3;
const MESSAGE_LIMIT: usize = 500;

#[derive(Deserialize, JsonSchema)]
pub struct Reply {
    #[schemars(length(max = 8))]
    pub findings: Vec<Claim>,
    #[serde(default)]
    #[schemars(length(max = 8), inner(length(max = 8)))]
    #[serde(rename = "mended")]
    pub fixed: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Claim {
    pub path: String,
    #[serde(default)]
    pub line: usize,
    #[schemars(length(max = 200))]
    pub quote: String,
    #[schemars(length(max = 400))]
    pub message: String,
    pub kind: ClaimKind,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimKind {
    Bug,
    Leak,
    Ripple,
    Plan,
    Reinvention,
    Convention,
    MissingState,
    NextStep,
}

impl ClaimKind {
    fn rule(self) -> (&'static str, Severity) {
        match self {
            Self::Bug => ("model/bug", Severity::High),
            Self::Leak => ("model/leak", Severity::High),
            Self::Ripple => ("model/ripple", Severity::High),
            Self::Plan => ("model/plan", Severity::High),
            Self::Reinvention => ("model/reinvention", Severity::Medium),
            Self::Convention => ("model/convention", Severity::Medium),
            Self::MissingState => ("model/missing-state", Severity::Medium),
            Self::NextStep => ("model/next-step", Severity::Low),
        }
    }
}

/// A model's words as one line that is fit to store and show.
pub fn tidy(words: &str) -> String {
    let line = secrets::redact(words).split_whitespace().collect::<Vec<_>>().join(" ");
    text::shorten(&line, MESSAGE_LIMIT).into_owned()
}

impl Claim {
    /// The id comes from the code and not from the model's words or kind, which vary from call to
    /// call. A claim that repeats one of the `earlier` findings takes that one's id.
    pub fn to_finding(&self, quoted: &Quoted, earlier: &[&Finding]) -> Finding {
        let definitions = lang::defined_names(&quoted.path, &quoted.text);
        let lines: Vec<&str> = quoted.text.lines().collect();
        let text_of = |number: usize| lines.get(number - 1).copied().unwrap_or_default();
        let id_at = |number: usize| {
            let function = function_at(&definitions, number).map_or("", |it| &it.name);
            Finding::id_for("model", &quoted.path, &format!("{function}:{}", text_of(number)))
        };
        let (first, last) = (*quoted.lines.start(), *quoted.lines.end());
        let said_at = |number: usize| {
            let id = id_at(number);
            earlier.iter().find(|it| it.id == id)
        };
        let mut nearby = first.saturating_sub(NEAR).max(1)..=last + NEAR;
        let line = (quoted.lines.clone().find(|number| said_at(*number).is_some()))
            .or_else(|| {
                nearby.find(|it| {
                    said_at(*it).is_some_and(|said| are_alike(&said.message, &self.message))
                })
            })
            .unwrap_or(first);
        let (rule, severity) = self.kind.rule();
        Finding {
            id: id_at(line),
            rule: rule.to_owned(),
            severity,
            blocking: false,
            path: quoted.path.clone(),
            line: Some(line),
            message: self.message.clone(),
            related: Vec::new(),
            excerpt: Some(finding::excerpt(text_of(line))),
            source: Source::Model,
            ..Finding::default()
        }
    }
}

/// Whether a built-in finding has said the same of the same line.
pub fn repeats(finding: &Finding, known: &Finding) -> bool {
    finding.place() == known.place()
        && are_alike(&finding.message, &format!("{} {}", known.rule, known.message))
}

#[cfg(test)]
mod tests {
    use super::*;

    const CODE: &str = "def mean(xs):\n    total = sum(xs)\n    return total / len(xs)\n";

    fn finding(
        lines: std::ops::RangeInclusive<usize>,
        message: &str,
        earlier: &[&Finding],
    ) -> Finding {
        let claim = Claim {
            path: String::new(),
            line: 0,
            quote: String::new(),
            message: message.into(),
            kind: ClaimKind::Bug,
        };
        claim.to_finding(&Quoted { path: "a.py".into(), lines, text: CODE.into() }, earlier)
    }

    #[test]
    fn a_reworded_or_requoted_repeat_keeps_its_id_and_a_neighbour_gets_its_own() {
        let first = finding(3..=3, "An empty list divides by zero.", &[]);
        assert_eq!(finding(3..=3, "Crashes on [].", &[]).id, first.id);
        assert_eq!(finding(1..=3, "Crashes on [].", &[&first]).id, first.id);
        assert_eq!(finding(1..=1, "Divides by zero if xs is empty.", &[&first]).id, first.id);
        assert_ne!(finding(2..=2, "A generator is used up by sum.", &[&first]).id, first.id);
    }
}
