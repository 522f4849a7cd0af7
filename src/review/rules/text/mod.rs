//! Rules that read text, data files, the tree and its history.

// Each `pub mod` line registers a rule. Rules start in this order, so the one that always waits for
// git comes first.
pub mod companion;
pub mod syntax;
pub mod secret;
pub mod conflict_marker;
pub mod lockfile;
pub mod missing_path;
pub mod broken_link;
pub mod stale_path;
pub mod stale_key;
pub mod unlisted_file;
pub mod twin;
pub mod duplicate_key;
pub mod placeholder;
pub mod workflow;
pub mod malformed_url;
pub mod do_not_commit;
pub mod typo;
pub mod whitespace;
pub mod stray_file;
pub mod large_file;
pub mod executable_bit;
pub mod case_collision;

mod lists;
mod references;
mod resources;

use crate::data;
