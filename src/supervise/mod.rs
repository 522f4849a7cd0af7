//! Agents at work: the supervised loop, and the pass that feeds it.

pub mod loops;
pub mod proactive;
