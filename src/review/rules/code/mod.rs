//! Rules that read syntax trees. `survey` parses each changed file once; the rules that look
//! beyond one file work from the facts that it keeps.

mod calls;
mod changed_signature;
mod debug_log;
mod debug_print;
mod debugger;
mod duplicate_block;
mod duplicate_definition;
mod edit;
mod focused_test;
mod interface;
mod markup;
mod missing_module;
mod modules;
mod packages;
mod prints;
mod references;
mod skipped_test;
mod stale_reference;
mod survey;
mod suspect_code;
mod swallowed_error;
mod syntax;
mod trial_code;
mod undeclared_dependency;
mod undefined_name;
mod unknown_member;
mod unused_import;
mod unused_variable;

use super::{Hit, Rule};
use crate::review::change::Change;

pub const RULES: &[&Rule] = &[
    &missing_module::RULE,
    &undeclared_dependency::RULE,
    &stale_reference::RULE,
    &changed_signature::RULE,
    &debugger::RULE,
    &debug_print::RULE,
    &debug_log::RULE,
    &focused_test::RULE,
    &skipped_test::RULE,
    &trial_code::RULE,
    &undefined_name::RULE,
    &unknown_member::RULE,
    &unused_import::RULE,
    &unused_variable::RULE,
    &duplicate_definition::RULE,
    &swallowed_error::RULE,
    &suspect_code::RULE,
    &duplicate_block::RULE,
];

/// The rules that judge one file at a time, while its tree is in memory.
const INSPECTIONS: &[(&str, survey::Inspection)] = &[
    (syntax::ID, syntax::inspect),
    (debugger::RULE.id, debugger::inspect),
    (debug_print::RULE.id, debug_print::inspect),
    (debug_log::RULE.id, debug_log::inspect),
    (focused_test::RULE.id, focused_test::inspect),
    (skipped_test::RULE.id, skipped_test::inspect),
    (trial_code::RULE.id, trial_code::inspect),
    (stale_reference::RULE.id, markup::inspect),
    (unused_import::RULE.id, unused_import::inspect),
    (unused_variable::RULE.id, unused_variable::inspect),
    (duplicate_definition::RULE.id, duplicate_definition::inspect),
    (swallowed_error::RULE.id, swallowed_error::inspect),
    (suspect_code::RULE.id, suspect_code::inspect),
];

/// The words that these rules want found in the tree. Most changes have none.
pub fn needles(change: &Change) -> Vec<String> {
    let sources = [
        undefined_name::needles,
        undeclared_dependency::needles,
        missing_module::needles,
        changed_signature::needles,
        stale_reference::needles,
    ];
    sources.iter().flat_map(|needles| needles(change)).collect()
}

/// The half of the `syntax` rule that is about code.
pub fn syntax_errors(change: &Change) -> Vec<Hit> {
    survey::hits(change, syntax::ID)
}

/// One finding for a file's several places of one kind, so that they are one thing to read.
fn gathered(hits: impl IntoIterator<Item = Hit>) -> Vec<Hit> {
    let hits: Vec<Hit> = hits.into_iter().collect();
    let gather = |group: &[Hit]| {
        group[1..].iter().fold(group[0].clone(), |first, other| first.see(&other.path, other.line))
    };
    hits.chunks(6).map(gather).collect()
}
