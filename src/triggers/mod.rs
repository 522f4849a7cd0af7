//! What starts jarvis: hooks, the tick and workers.

mod baseline;
mod cadence;
mod ci;
mod commits;
mod due;
pub mod hooks;
pub mod notices;
pub mod once;
mod power;
mod pre_commit;
pub mod reconcile;
pub mod tick;
pub mod watch;
pub mod worker;
