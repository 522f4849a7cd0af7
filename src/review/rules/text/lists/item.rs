//! One file or folder that a build needs.

use super::super::references::tail;
use crate::paths;
use crate::words::listed;

/// What C, C++ and their neighbours compile. `ts` is a translation of Qt's.
pub const COMPILED: &str = "c cc cpp cxx m mm cu vala ts";
const BESIDE_COMPILED: &str = "h hh hpp hxx inl ipp ui qrc qml rc";

pub struct Item {
    pub line: usize,
    /// From the root if it is exact, and else from a folder that only the build knows.
    pub path: String,
    pub is_exact: bool,
}

impl Item {
    /// `None` for a pattern, a variable, or a path that leaves the repository.
    pub fn exact(folder: &str, written: &str, line: usize) -> Option<Self> {
        let path = paths::join(folder, written).filter(|it| is_plain(written) && !it.is_empty())?;
        Some(Self { line, path, is_exact: true })
    }

    pub fn loose(written: &str, line: usize) -> Option<Self> {
        let is_plain =
            is_plain(written) && !written.contains([' ', '=']) && !written.starts_with('-');
        let path = paths::join("", tail(written)).filter(|_| is_plain)?;
        Some(Self { line, path, is_exact: false })
    }
}

fn is_plain(written: &str) -> bool {
    let has_variable = written.matches('@').count() > 1 || written.contains("@(");
    !written.starts_with('/')
        && !has_variable
        && !written.contains(|c| "$*?{}%<>\\:;\n".contains(c))
}

/// Whether a word names a source of a C or C++ build that people write.
pub fn is_source(word: &str) -> bool {
    let (name, extension) = (paths::name(word), paths::extension(word));
    let is_made =
        ["moc_", "ui_", "qrc_"].iter().any(|it| name.starts_with(it)) || name.contains(".pb.");
    (listed(COMPILED, extension) || listed(BESIDE_COMPILED, extension)) && !is_made
}
