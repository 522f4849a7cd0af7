//! Gates on exact trees, on every route onto a branch, and the redeploy of what passed.
//!
//! A `policy` names a branch's gates, and an `evaluation` judges one tree by them, with the `runner` in
//! a `workspace`. `hooks`, `push`, `merge`, `manual`, `work` and `scheduler` are the routes that start one,
//! the first three once `blockers` has found nothing, and
//! `verdicts` turns its report into events, alerts and the go-ahead for a `deploy`.

mod approval;
pub mod bisect;
pub mod blockers;
pub mod deploy;
mod deploy_state;
pub mod detect;
pub mod environment;
pub mod hooks;
pub mod linter_tools;
pub mod manual;
pub mod merge;
mod merge_queue;
pub mod messages;
mod notes;
pub mod scheduler;
pub mod policy;
pub mod prior_history;
pub mod push;
mod report;
pub mod runner;
mod evaluation;
pub mod checkout_lock;
mod target;
mod verdicts;
pub mod work;
pub mod workspace;

pub use approval::note_entries;
pub use evaluation::{Requester, Subject};
pub use manual::check;
pub use policy::{has_gates, is_watched, review_config, validate};
pub use report::{GateReport, Verdict};
pub use target::Target;
