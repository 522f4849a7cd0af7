//! How a file was changed, for the checks of a language that look only at what is new.

use super::{Model, Node};
use crate::git::Hunk;
use crate::indexed::Indexed;

/// Lines count from 1, in the new version.
pub trait Edited {
    /// The new version, which may lack the bodies of untouched functions.
    fn model(&self) -> &Model<'_>;

    /// The new version with nothing left out. Ask only to confirm a suspicion.
    fn whole(&self) -> &Model<'_>;

    /// `None` for a new file.
    fn old_text(&self) -> Option<&Indexed<'_>>;

    fn hunks(&self) -> &[Hunk];

    /// Trimmed, and empty past the end.
    fn line(&self, number: usize) -> &str;

    fn adds(&self, line: usize) -> bool;

    /// Whether the change wrote a line, and did not just move or indent it.
    fn introduces(&self, line: usize) -> bool;

    /// Whether a hunk lies within a node or at its end.
    fn touches(&self, node: Node) -> bool {
        let hunks = self.hunks();
        let first = hunks.get(hunks.partition_point(|hunk| hunk.added.end < node.line()));
        first.is_some_and(|hunk| hunk.added.start <= node.last_line() + 1)
    }
}
