//! What a review says. Rules, linters and the model all speak in these terms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest;
use crate::outcome::Exit;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }

    pub fn raised(self) -> Self {
        if self == Self::Low { Self::Medium } else { Self::High }
    }
}

/// What produced a finding, which decides how to tell later that it is gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    #[default]
    Rule,
    Linter,
    Model,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    /// `None` for a whole file.
    pub line: Option<usize>,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.path)?;
        self.line.map_or(Ok(()), |line| write!(f, ":{line}"))
    }
}

/// Nothing in a finding holds a whole secret: `message` and `excerpt` are redacted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub id: String,
    pub rule: String,
    pub severity: Severity,
    pub blocking: bool,
    pub path: String,
    /// `None` for a whole file.
    pub line: Option<usize>,
    pub message: String,
    /// At most five other places.
    pub related: Vec<Place>,
    /// The line in question, as [`excerpt`] gives it.
    pub excerpt: Option<String>,
    pub source: Source,
}

impl Finding {
    /// An id from what a finding is about and not from where, so that it survives moved lines.
    pub fn id_for(rule: &str, path: &str, anchor: &str) -> String {
        let anchor: String = anchor.split_whitespace().collect();
        digest::short(8, [rule, path, &anchor])
    }

    pub fn place(&self) -> Place {
        Place { path: self.path.clone(), line: self.line }
    }
}

/// A line of code as a finding may show and store it.
pub fn excerpt(line: &str) -> String {
    crate::text::shorten(&crate::secrets::redact(line.trim()), 160).into_owned()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Warn,
    Block,
    /// Nothing was read.
    Skipped,
    /// Part of the review could not run.
    Error,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Block => "block",
            Self::Skipped => "skipped",
            Self::Error => "error",
        }
    }

    pub fn exit(self) -> Exit {
        match self {
            Self::Pass | Self::Warn | Self::Skipped => Exit::Passed,
            Self::Block => Exit::Failed,
            Self::Error => Exit::Undecided,
        }
    }
}

/// Why a review did not read something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SkipKind {
    /// On purpose: it is binary, excluded or generated.
    #[default]
    LeftOut,
    /// It should have been read: a limit, a parse failure or a missing blob prevented that.
    Incomplete,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub reason: String,
    #[serde(default)]
    pub kind: SkipKind,
}

impl Skipped {
    pub fn left_out(path: &str, reason: impl Into<String>) -> Self {
        Self { path: path.to_owned(), reason: reason.into(), kind: SkipKind::LeftOut }
    }

    pub fn incomplete(path: &str, reason: impl Into<String>) -> Self {
        Self { kind: SkipKind::Incomplete, ..Self::left_out(path, reason) }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// How many files were read.
    pub reviewed: usize,
    pub skipped: Vec<Skipped>,
    /// Rules that `SKIP` turned off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_rules: Vec<String>,
}

/// The result of one review.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub coverage: Coverage,
    /// The parts that could not run, each with its cause.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub errors: Vec<String>,
    /// Lines for the reader that are not findings, such as progress on the plan.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub remarks: Vec<String>,
}

impl Report {
    pub fn verdict(&self) -> Verdict {
        if self.findings.iter().any(|finding| finding.blocking) {
            Verdict::Block
        } else if !self.errors.is_empty() {
            Verdict::Error
        } else if !self.findings.is_empty() {
            Verdict::Warn
        } else if self.coverage.reviewed == 0 || !self.coverage.skipped_rules.is_empty() {
            Verdict::Skipped
        } else {
            Verdict::Pass
        }
    }

    /// Whether there was nothing to review, as opposed to something that went unread.
    pub fn is_empty(&self) -> bool {
        let Coverage { skipped, skipped_rules, .. } = &self.coverage;
        self.verdict() == Verdict::Skipped && skipped.is_empty() && skipped_rules.is_empty()
    }

    /// Adds another reviewer's result for the same change.
    pub fn absorb(&mut self, other: Self) {
        for finding in other.findings {
            if self.findings.iter().all(|known| known.id != finding.id) {
                self.findings.push(finding);
            }
        }
        self.coverage.reviewed = self.coverage.reviewed.max(other.coverage.reviewed);
        self.coverage.skipped.extend(other.coverage.skipped);
        self.errors.extend(other.errors);
        self.remarks.extend(other.remarks);
        self.sort();
    }

    /// Puts the findings that matter most first.
    pub fn sort(&mut self) {
        let key =
            |it: &Finding| (!it.blocking, std::cmp::Reverse(it.severity), it.path.clone(), it.line);
        self.findings.sort_by_cached_key(key);
    }
}
