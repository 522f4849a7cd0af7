//! A policy that is broken, changed or unapproved never falls back in silence.

mod approvals;
mod broken;
mod frozen;
mod init;
mod pull_requests;

use crate::support::Sandbox;

/// A rule of the team's own, which blocks.
const NO_DRAFTS: &str =
    "[[rules]]\nid = 'draft'\npattern = 'DRAFT'\nmessage = 'A draft.'\nblock = true\n";

/// A repository with this policy committed and approved, and no hooks.
fn with_policy(policy: &str) -> Sandbox {
    let repo = Sandbox::new();
    repo.configure(policy);
    repo.commit("Add the policy").ok();
    repo
}
