//! What a review says. Rules, linters and the model all use these types.

use std::collections::{BTreeMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::digest;
use crate::fix::Fix;
use crate::outcome::Exit;

/// The most findings of one rule or linter that a review shows.
const CAP: usize = 25;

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

/// How sure a model is of a finding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    #[default]
    High,
    Medium,
    Low,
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
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    /// What `jarvis fix` would do about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    /// The branch that it is on, where it is listed while another one is checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Set in a model's finding about uncommitted work, which closes when that work is discarded.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub work: Option<Work>,
}

/// The uncommitted work that gave rise to a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    /// The finding's own file if the work changed it, and otherwise all that it changed.
    pub files: Vec<String>,
    /// Whether the work added the line that the finding quotes.
    pub added_the_line: bool,
}

/// How the finding for a linter that could not run starts, by which a stored one is known.
pub const CANNOT_RUN: &str = "The linter could not check this change";

impl Finding {
    pub fn says_linter_could_not_run(&self) -> bool {
        self.source == Source::Linter && self.message.starts_with(CANNOT_RUN)
    }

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
    /// There are findings that do not block, or the review is incomplete.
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

/// The path of a skip that belongs to no one file.
pub const WHOLE_CHANGE: &str = ".";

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

    /// The file, unless the skip concerns the change as a whole.
    pub fn file(&self) -> Option<&str> {
        Some(self.path.as_str()).filter(|path| *path != WHOLE_CHANGE)
    }
}

impl std::fmt::Display for Skipped {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.file().map_or(Ok(()), |path| write!(f, "{path}: "))?;
        f.write_str(&self.reason)
    }
}

/// A file that one rule could not judge, though the review read it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GaveUp {
    pub rule: String,
    pub path: String,
    pub reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// How many files were read.
    pub reviewed: usize,
    pub skipped: Vec<Skipped>,
    /// Rules that `SKIP` turned off.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_rules: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gave_up: Vec<GaveUp>,
    /// Rules that the time budget cut short. `skipped` says so too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub overran: Vec<String>,
}

/// The result of one review.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Empty until [`Report::cap`] moves findings here.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub past_cap: Vec<Finding>,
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
        } else if !self.findings.is_empty() || self.incomplete().next().is_some() {
            Verdict::Warn
        } else if self.coverage.reviewed == 0 || !self.coverage.skipped_rules.is_empty() {
            Verdict::Skipped
        } else {
            Verdict::Pass
        }
    }

    /// What should have been read and was not.
    pub fn incomplete(&self) -> impl Iterator<Item = &Skipped> {
        self.coverage.skipped.iter().filter(|it| it.kind == SkipKind::Incomplete)
    }

    /// One line that says what an incomplete review missed.
    pub fn incomplete_line(&self) -> Option<String> {
        let first = self.incomplete().next()?.to_string().replace('\n', "\\n");
        Some(match self.incomplete().count() - 1 {
            0 => format!("not fully checked: {first}"),
            more => {
                format!("not fully checked: {first}; and {more} more, which `jarvis review` lists")
            }
        })
    }

    /// Whether every rule ran, and read all that it should.
    pub fn is_complete(&self) -> bool {
        self.errors.is_empty()
            && self.coverage.skipped_rules.is_empty()
            && self.incomplete().next().is_none()
    }

    /// Shortens the list for a reader. Call it last: whatever stores or judges needs all findings.
    pub fn cap(&mut self) {
        // What blocks comes first, so that the cap never hides it.
        self.sort();
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        let is_past = |it: &mut Finding| {
            let count = counts.entry(it.rule.clone()).or_default();
            *count += usize::from(it.source != Source::Model);
            *count > CAP
        };
        self.past_cap.extend(self.findings.extract_if(.., is_past));
        for (rule, count) in counts.into_iter().filter(|(_, count)| *count > CAP) {
            let more = count - CAP;
            self.remarks.push(format!(
                "{rule}: {more} more past the first {CAP}; `jarvis findings` and --json list them."
            ));
        }
    }

    /// Whether there was nothing to review, as opposed to something that went unread.
    pub fn is_empty(&self) -> bool {
        let Coverage { skipped, skipped_rules, .. } = &self.coverage;
        self.verdict() == Verdict::Skipped && skipped.is_empty() && skipped_rules.is_empty()
    }

    /// Adds another reviewer's result for the same change.
    pub fn absorb(&mut self, other: Self) {
        let mut known: HashSet<String> = self.findings.iter().map(|it| it.id.clone()).collect();
        self.findings.extend(other.findings.into_iter().filter(|it| known.insert(it.id.clone())));
        self.coverage.reviewed = self.coverage.reviewed.max(other.coverage.reviewed);
        self.coverage.skipped.extend(other.coverage.skipped);
        self.coverage.gave_up.extend(other.coverage.gave_up);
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
