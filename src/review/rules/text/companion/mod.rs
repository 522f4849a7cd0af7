//! A second file that a change calls for, and leaves as it was.

mod history;
mod indexes;
mod messages;
mod migrations;

use crate::finding::Severity;
use crate::review::rules::{Rule, Step};

pub const RULE: Rule = Rule {
    id: "companion",
    summary: "A file that should have changed along with this one",
    explanation: "Finds a new file that the index of all its siblings lacks, a new message key \
        that the English translation lacks, a Django or Prisma field with no migration, and a \
        Rails migration that the schema lacks. It also gives advice from recent history: two files \
        changed together in nine of the last ten commits to each, and this change has only one of \
        them. That is low unless it held in each of eight commits or more, and for prose and for \
        two files of code, but not for variants of one file, such as app.dev.conf and \
        app.prod.conf. Changelogs, manifests, lockfiles and sweeping commits do not count.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Check(history::check),
        Step::Check(indexes::check),
        Step::Check(messages::check),
        Step::Check(migrations::check),
    ],
};
