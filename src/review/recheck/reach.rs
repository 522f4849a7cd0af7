//! How much of the tree a finding rests on, and which gaps in a review could hide it.

use crate::finding::{Finding, Source, WHOLE_CHANGE};
use crate::review::change::{Gap, Hides};
use crate::review::rules;

/// The rules that read files of any size, as the user's own do.
const STREAMING: &[&str] = &["secret", "conflict-marker"];
/// The rules that judge names, modes, sizes and history.
const TEXTLESS: &[&str] =
    &["large-file", "stray-file", "executable-bit", "case-collision", "companion"];
/// The other rules that read one file alone. Leaving a rule out only costs time.
const ONE_FILE: &[&str] = &[
    "debug-log",
    "debug-print",
    "debugger",
    "do-not-commit",
    "duplicate-definition",
    "duplicate-key",
    "focused-test",
    "large-file",
    "malformed-url",
    "skipped-test",
    "suspect-code",
    "swallowed-error",
    "syntax",
    "trial-code",
    "typo",
    "unused-variable",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    OwnFile,
    /// Whatever its rule read when it last ran.
    Lookups,
    /// Any file, since what produced it does not say what it read.
    Anything,
}

pub fn of(finding: &Finding) -> Reach {
    match finding.source {
        Source::Rule if streams(finding) || ONE_FILE.contains(&&*finding.rule) => Reach::OwnFile,
        Source::Rule => Reach::Lookups,
        Source::Model if finding.work.is_some() => Reach::Anything,
        Source::Model => Reach::OwnFile,
        // It has a memory of its own, and runs again only when a file that it rests on changed.
        Source::Linter => Reach::Anything,
    }
}

fn streams(finding: &Finding) -> bool {
    STREAMING.contains(&&*finding.rule) || rules::named(&finding.rule).is_none()
}

pub fn needs_text(finding: &Finding) -> bool {
    !TEXTLESS.contains(&&*finding.rule)
}

/// Whether a review with this gap could miss the finding although it is still there.
pub fn hides(gap: &Gap, finding: &Finding) -> bool {
    let looks_around = of(finding) != Reach::OwnFile;
    let is_near = gap.path == finding.path || finding.related.iter().any(|it| it.path == gap.path);
    let is_whole = gap.path == WHOLE_CHANGE;
    match gap.hides {
        Hides::Everything => is_near || is_whole,
        Hides::WholeText if is_whole => looks_around,
        Hides::WholeText => is_near && !streams(finding) && needs_text(finding),
        Hides::Lookups => looks_around,
        Hides::Rules(rules) => (is_near || is_whole) && rules.contains(&&*finding.rule),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_listed_rule_exists() {
        for id in [STREAMING, TEXTLESS, ONE_FILE].concat() {
            assert!(rules::named(id).is_some(), "{id}");
        }
    }
}
