//! The headers that `#include "…"` leads to in C++.

use super::super::c::SPEC as C;
use crate::lang::prelude::*;

pub const MODULES: ModuleSpec = ModuleSpec { candidates, is_elsewhere, ..C.modules };

/// Those in a folder that exists come first.
fn candidates(project: &dyn Project, from: &str, import: &Dependency) -> Result<Vec<String>> {
    let (mut likely, mut others) = (Vec::new(), Vec::new());
    for path in (C.modules.candidates)(project, from, import)? {
        if project.has(paths::folder(&path))? { likely.push(path) } else { others.push(path) }
    }
    Ok([likely, others].concat())
}

/// Quotes are also used for the headers of libraries. One is the project's own if it is named by a
/// folder of the project's headers, or if its source file is there.
fn is_elsewhere(
    project: &dyn Project,
    from: &str,
    import: &Dependency,
    likeliest: &str,
) -> Result<bool> {
    let name = paths::name(&import.module);
    let (stem, extension) = (name.split('.').next().unwrap_or_default(), paths::extension(name));
    let is_generated = name.matches('.').count() > 1
        || !listed("h hpp hh hxx", extension)
        || split_identifier(stem)
            .iter()
            .any(|it| listed("ui moc protocol export generated autogen", it))
        || ["adaptor", "interface", "debug", "settings", "logging"]
            .iter()
            .any(|it| stem.to_lowercase().ends_with(it));
    let is_ours = if import.module.contains('/') {
        project.folder(paths::folder(likeliest))?.keys().any(|it| paths::extension(it) == extension)
    } else {
        let beside = project.folder(paths::folder(from))?;
        ["cpp", "cc", "cxx"].iter().any(|it| beside.contains_key(&format!("{stem}.{it}")))
    };
    Ok(is_generated
        || !is_ours
        || project.has_namesake(name)?
        || project.has_namesake(&format!("{stem}.kcfgc"))?)
}
