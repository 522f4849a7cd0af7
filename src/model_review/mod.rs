//! The one way from repository content to a model.
//!
//! A prompt is made of [`crate::llm::Sendable`] text, and only a [`Privacy`] turns a diff, a file,
//! a search hit, a finding or a command's output into that.

pub mod batch;
mod content;
mod exclusions;
pub mod pieces;
mod privacy;
pub mod quote;
mod whole_diff;

pub use privacy::Privacy;
pub use whole_diff::WholeDiff;
