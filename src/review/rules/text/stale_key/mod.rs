//! Keys, scripts and environment variables that a change removed while they are still in use.

mod named;
mod removed;
mod uses;

use anyhow::Result;

use self::removed::Removed;
use crate::finding::Severity;
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step, mentions};

pub const RULE: Rule = Rule {
    id: "stale-key",
    summary: "A removed key, script or environment variable that is still used",
    explanation: "Finds uses of a package script, Make target, translation, configuration key, CSS \
        variable or environment variable whose last definition this change removed or renamed. It also \
        finds documents and deployment files that still name an environment variable or a command-line \
        option that no code reads any more. For Android and XAML resources, .resx entries, Apple's \
        strings, Gradle's catalog and modules, and Laravel's views and translations, it also finds a \
        new use of a name that nothing defines.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Search(needles),
        Step::Check(check),
        Step::Search(named::needles),
        Step::Check(named::check),
    ],
};

fn needles(change: &Change) -> Vec<String> {
    removed::by(change).iter().flat_map(Removed::needles).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for removed in removed::by(change) {
        let mut found = Vec::new();
        for needle in removed.needles() {
            found.extend(mentions(change, &needle)?);
        }
        if found.iter().any(|it| removed.is_defined_by(it)) {
            continue;
        }
        found.retain(|it| removed.is_used_by(it));
        let Some((first, others)) = found.split_first() else { continue };
        let hit = Hit::at(&first.path, first.line, removed.message()).about(&removed.name);
        let hit = others.iter().fold(hit, |hit, it| hit.see(&it.path, Some(it.line)));
        hits.push(hit.see(removed.path, None));
    }
    Ok(hits)
}
