//! Reviewing a change: the built-in rules and the user's linters.

pub mod audit;
pub mod bulk;
pub mod change;
pub mod clearance;
pub mod combination;
pub mod engine;
pub mod diff_range;
pub mod dismissal;
pub mod fixes;
mod hit;
pub mod ledger;
pub mod linters;
pub mod mirror;
pub mod range;
pub mod recheck;
pub mod remarks;
pub mod rules;
pub mod source_lines;
