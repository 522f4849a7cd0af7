//! The language server: the journal's open findings as an editor's diagnostics.
//!
//! The `server` holds only what the editor has told it and the last list of findings. Whatever
//! reads a repository is a `job` in a child process, so that nothing is cached from one review to
//! the next, and a crash costs one review.

mod actions;
mod allow;
mod client;
mod diagnostics;
mod job;
mod listing;
mod reviews;
mod server;
mod text;
mod uri;
mod watcher;
mod work_tree;
mod workspace;

pub use job::do_job;
pub use server::serve;
