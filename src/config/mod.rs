//! `jarvis.toml` and the layers around it, as typed values. Each section has a file of its own.

pub mod commit;
pub mod dismissed;
pub mod explain;
pub mod gates;
mod globs;
mod layers;
mod list;
pub mod model;
pub mod monitor;
pub mod notes;
pub mod proactive;
mod project;
pub mod push;
pub mod redeploy;
pub mod review;
mod salvage;
mod subfolder;
pub mod trust;
mod version;
pub mod watch;

use std::collections::BTreeMap;

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use globs::Globs;
pub use layers::{Layer, Scope, parse_typed};
pub use list::Patterns;
pub use project::committed_text;
pub use salvage::Fault;
pub use subfolder::Subfolder;

/// The name of the committed policy file.
pub const PROJECT_FILE: &str = "jarvis.toml";

/// Settings for jarvis. Every key is optional.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The oldest jarvis that may read this config, such as "0.2". An older one says so.
    pub min_version: Option<version::MinVersion>,
    /// The built-in reviewer.
    pub review: review::Review,
    /// The project's own rules.
    pub rules: Vec<review::UserRule>,
    /// Linters whose new diagnostics become findings, by name.
    pub linters: BTreeMap<String, review::Linter>,
    /// What happens at a commit, besides the review.
    pub commit: commit::Commit,
    /// What pre-push does.
    pub push: push::Push,
    /// The findings that `jarvis dismiss --shared` has set aside for everyone, by id.
    pub dismissed: dismissed::Dismissals,
    /// The cadence and scope of the timer's review.
    pub watch: watch::Watch,
    /// Commands that judge a tree, by name.
    pub gates: BTreeMap<String, gates::Gate>,
    /// Which gates guard which target branch. The first match wins.
    pub merge: Vec<gates::MergeRule>,
    /// How the checkout that gates run in is prepared.
    pub checkout: gates::Checkout,
    /// What to run when a protected branch has a new tip that passed.
    pub redeploy: Option<redeploy::Redeploy>,
    /// The language model for reviews and questions. It only reads.
    pub model: Option<model::Model>,
    /// The coding agent that the loop supervises.
    pub agent: Option<model::Agent>,
    /// Where `jarvis plan` reads plans from.
    pub plan: model::Plan,
    /// Services to probe, by name.
    pub services: BTreeMap<String, monitor::Service>,
    /// What is collected, and for how long it is kept.
    pub monitor: monitor::Monitor,
    /// Where P0 and P1 alerts go.
    pub notify: monitor::Notify,
    /// Review routing and the index for Markdown documents.
    pub notes: Option<notes::Notes>,
    /// Limits on commands by `JARVIS_ROLE`.
    pub roles: notes::Roles,
    /// Scheduled commands, by name.
    pub jobs: BTreeMap<String, proactive::Job>,
    /// The pass that keeps work moving while the owner is away.
    pub proactive: Option<proactive::Proactive>,
    /// The project's entries that were left out because this clone has not approved them.
    #[serde(skip)]
    pub withheld: Vec<trust::Entry>,
    /// The error in a config file, if these settings are only what could be read around it.
    #[serde(skip)]
    pub fault: Option<Fault>,
}

impl Config {
    /// Fails if a config file has an error.
    pub fn check(&self) -> Result<()> {
        self.fault.as_ref().map_or(Ok(()), |fault| Err(fault.error()))
    }

    /// The hooks that are installed only when a setting needs them, each with that setting.
    pub fn hooks_asked_for(&self) -> Vec<(&'static str, &'static str)> {
        let key = if self.commit.convention.is_some() {
            "[commit] convention"
        } else {
            "[commit] pattern"
        };
        let messages = self.commit.checks_messages().then_some(("commit-msg", key));
        messages
            .into_iter()
            .chain(self.push.check.then_some(("pre-push", "[push] check")))
            .collect()
    }

    /// Whether an entry such as `gates.tests` or `redeploy` exists but lacks approval.
    pub fn is_withheld(&self, name: &str) -> bool {
        self.withheld.iter().any(|entry| entry.name == name)
    }
}
