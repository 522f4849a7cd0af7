//! Rules that read syntax trees. `survey` parses each changed file once; the rules that look
//! beyond one file work from the facts that it keeps.

// Each `pub mod` line registers a rule. Rules start in this order.
pub mod missing_module;
pub mod undeclared_dependency;
pub mod stale_reference;
pub mod changed_signature;
pub mod debugger;
pub mod debug_print;
pub mod debug_log;
pub mod focused_test;
pub mod skipped_test;
pub mod trial_code;
pub mod undefined_name;
pub mod unknown_member;
pub mod unused_import;
pub mod unused_variable;
pub mod duplicate_definition;
pub mod swallowed_error;
pub mod suspect_code;
pub mod duplicate_block;

mod calls;
mod edit;
mod interface;
mod markup;
mod modules;
mod packages;
mod prints;
mod references;
mod survey;
pub(super) mod syntax;

pub use edit::Edit;
pub use survey::{Facts, inspected};

use super::Hit;

/// One finding for a file's several places of one kind, so that they are one thing to read.
fn gathered(hits: impl IntoIterator<Item = Hit>) -> Vec<Hit> {
    let hits: Vec<Hit> = hits.into_iter().collect();
    let gather = |group: &[Hit]| {
        group[1..].iter().fold(group[0].clone(), |first, other| first.see(&other.path, other.line))
    };
    hits.chunks(6).map(gather).collect()
}
