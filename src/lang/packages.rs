//! Packages from outside the project, and the manifests that declare them.

use anyhow::Result;

use super::Words;
use super::project::Project;
use crate::indexed::Indexed;
use crate::words::listed;

pub struct PackageSpec {
    /// The part of an imported module that names a package, unless it comes with the language.
    pub package_of: fn(&str) -> Option<&str>,
    /// The files that declare packages.
    pub is_manifest: fn(&str) -> bool,
    /// Other files that can give a module its name: a lockfile, a bundler's settings.
    pub is_other_source: fn(&str) -> bool,
    /// Whether the text of one of those provides a package.
    pub lists: fn(&Indexed, &str) -> bool,
    /// Whether a package's name can also be that of one of the project's files or folders.
    pub may_be_a_file: bool,
    /// Whether the file at a path has a package in some other way.
    pub is_provided: fn(&dyn Project, &str, &str) -> Result<bool>,
    /// The words of a line that imports a package.
    pub import_words: Words,
}

impl PackageSpec {
    pub(super) const BASE: Self = Self {
        package_of: |_| None,
        is_manifest: |_| false,
        is_other_source: |_| false,
        lists: lists_loosely,
        may_be_a_file: true,
        is_provided: |_, _, _| Ok(false),
        import_words: "import from require use mod",
    };
}

/// What comes before the first separator of a module's path.
pub fn first_part(module: &str) -> &str {
    module.split(['/', '.', ':']).next().unwrap_or_default()
}

/// `package`, if it is written as one and is not among the `standard` modules.
pub fn unless_standard(package: &str, standard: Words) -> Option<&str> {
    let is_name = package.starts_with(|c: char| c == '@' || c.is_ascii_lowercase());
    (is_name && !listed(standard, package)).then_some(package)
}

/// Whether a manifest holds a name, whatever the case, the `-` and the `_`.
pub fn lists_loosely(manifest: &Indexed, package: &str) -> bool {
    let squeezed = |text: &str| text.to_lowercase().replace(['-', '_'], "");
    manifest.once(|| Indexed::new(squeezed(manifest))).contains(&squeezed(package))
}
