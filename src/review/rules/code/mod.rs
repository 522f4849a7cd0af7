//! Rules that read syntax trees.

mod calls;
mod debugger;
mod edit;
mod survey;

use super::Rule;

pub const RULES: &[&Rule] = &[&debugger::RULE];

/// The rules that judge one file at a time, while its tree is in memory.
const INSPECTIONS: &[(&Rule, survey::Inspection)] = &[(&debugger::RULE, debugger::inspect)];
