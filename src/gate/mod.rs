//! Gates on exact trees, on every route onto a branch, and the redeploy of what passed.
//!
//! A `policy` names a branch's gates, and a `trial` judges one tree by them, with the `runner` in
//! a `workspace`. `hooks`, `push`, `merge`, `manual` and `owed` are the routes that start a trial,
//! the first three once `blockers` has found nothing, and
//! `verdicts` turns its report into events, alerts and the go-ahead for a `deploy`.

mod approval;
pub mod bisect;
pub mod blockers;
pub mod deploy;
pub mod detect;
pub mod environment;
pub mod hooks;
pub mod linter_tools;
pub mod manual;
pub mod merge;
mod notes;
pub mod owed;
mod policy;
pub mod prior_history;
pub mod push;
mod report;
pub mod runner;
mod trial;
mod turn;
mod verdicts;
pub mod workspace;

pub use approval::note_entries;
pub use manual::check;
pub use policy::{has_gates, review_config, validate};
pub use report::{Report, Verdict};
pub use trial::Asker;
