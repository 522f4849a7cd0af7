//! Reviewing a change: the built-in rules, the user's linters, and the model.

pub mod change;
pub mod clearance;
pub mod combination;
pub mod engine;
pub mod extent;
pub mod languages;
pub mod ledger;
pub mod linters;
pub mod mirror;
pub mod navigator;
pub mod plan;
pub mod range;
mod recheck;
pub mod remarks;
pub mod rules;
