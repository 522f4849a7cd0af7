//! The one door to git. Everything is read through git's own plumbing, so every kind of
//! repository that the user's git can open works here too.

mod checkout;
mod command;
mod deploy_folder;
mod diff;
mod entering;
mod export;
mod folders;
mod hidden;
mod history;
mod iterations;
mod layout;
mod lines;
mod merging;
mod messages;
mod objects;
mod overview;
mod provenance;
mod refs;
mod remotes;
mod repo;
mod settings;
mod snapshot;
mod staging;
mod tracked;
mod tree;

pub use checkout::*;
pub use deploy_folder::{DeployFolder, Release};
pub use diff::{Delta, Entry, Mode};
pub use entering::enter;
pub use export::Overlay;
pub use hidden::Hidden;
pub use iterations::*;
pub use layout::Layout;
pub use lines::{Hunk, hunks, merge_texts, unified_diff};
pub use merging::*;
pub use objects::{Blob, Commit, Oid, UNSHALLOW};
pub use overview::*;
pub use provenance::{Maker, Provenance, Rebase};
pub use refs::{Branch, Worktree, WorktreeId};
pub use repo::Repo;
pub use settings::*;
pub use snapshot::{Snapshot, Uncaptured, WorkStatus};
pub use staging::{IndexEntry, Staged};
pub use tracked::Watermark;
pub use tree::{Match, Side, Tree};
