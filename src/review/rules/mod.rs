//! The built-in rules, one to a file: `code/` reads syntax trees, and `text/` needs none.
//!
//! A rule is a module with a `RULE`, and its `pub mod` line in either folder registers it.

mod code;
mod example;
mod run;
mod search;
mod selection;
mod shared_pass;
mod task;
mod text;

use anyhow::Result;

pub use code::{ChangedProject, Home, is_distinctive};
pub use run::{Overran, run};
pub use search::mentions;

use super::change::Change;
pub use super::hit::Hit;
use crate::finding::Severity;
use crate::fix::{Action, Fix};

/// Each rule with the text of its `tests/rules/ID/example.sketch`. `build.rs` writes the list from
/// the `pub mod` lines of `text/mod.rs` and `code/mod.rs`.
const RULES: &[(&Rule, &str)] = include!(concat!(env!("OUT_DIR"), "/rules.rs"));

pub struct Rule {
    pub id: &'static str,
    /// One line for `jarvis rules`.
    pub summary: &'static str,
    /// What it finds, what it leaves alone and what to do, for `jarvis rules ID`.
    pub explanation: &'static str,
    pub severity: Severity,
    /// Whether it blocks by default.
    pub blocks: bool,
    /// Whether half-written code often trips it, so that a tick never notifies for it.
    pub trips_on_drafts: bool,
    /// All of its work. Rules run side by side, on several threads.
    pub steps: &'static [Step],
}

pub enum Step {
    /// Judges the whole change.
    Check(fn(&Change) -> Result<Vec<Hit>>),
    /// Judges one changed file of code, while its syntax tree is in memory.
    Inspect(fn(&code::Edit) -> Vec<Hit>),
    /// Keeps facts about each changed file of code, for a `Check` to read.
    Gather(code::Facts),
    /// Gives the words whose [`mentions`] a `Check` asks for. Most changes should have none.
    Search(fn(&Change) -> Vec<String>),
}

impl Hit {
    /// A line that needs `target`, which the tree lacks. A forgotten `git add` blocks, and is named.
    pub fn absent(
        change: &Change,
        path: &str,
        line: usize,
        target: &str,
        message: impl Into<String>,
    ) -> Self {
        let hit = Self::at(path, line, message).about(target);
        if !change.unstaged(target) {
            return hit;
        }
        let add = crate::text::shell_quote(target);
        let message = format!("{} It is on disk but not staged: git add {add}", hit.message);
        let fix = Fix::certain(format!("stage {target}"), Action::Add { path: target.to_owned() });
        let hit = hit.fixed_by(fix.on_request());
        Self { message, severity: Some(Severity::High), blocks: Some(true), ..hit }
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    RULES.iter().map(|(rule, _)| *rule)
}

/// A change that a built-in rule reports and one that it does not, as text to show.
pub fn example(id: &str) -> Option<String> {
    RULES.iter().find(|(rule, _)| rule.id == id).map(|(_, sketches)| example::render(sketches))
}

/// Where recent history is kept between commits, for the `companion` rule.
pub fn saved_history(repo: &crate::git::Repo) -> std::path::PathBuf {
    crate::context::store_in(repo.common_dir()).join("recent-history")
}

pub fn named(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}
