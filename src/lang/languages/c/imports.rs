//! `#include "…"`, and the headers that it leads to.

use crate::lang::prelude::*;

pub const IMPORTS: ImportSpec = ImportSpec {
    read: |node, all| {
        if node.kind() == "preproc_include" {
            let path = node.child("string_literal");
            all.extend(path.map(|it| Import { nearby: true, ..Import::new(node, it) }));
        }
    },
    is_guard: |node| {
        let is_header_guard = node.parent().is_root() && node.text().starts_with("#ifndef");
        node.is(&["preproc_ifdef", "preproc_if", "preproc_else"]) && !is_header_guard
    },
    ..ImportSpec::BASE
};

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates: |_, from, Dependency { module, .. }| {
        let below =
            |root| ["", "include", "src"].map(|it| paths::join(root, &format!("{it}/{module}")));
        Ok(paths::ancestors(from).flat_map(below).flatten().collect())
    },
    // The build may put any folder on the include path.
    is_elsewhere: |project, from, Dependency { module, .. }, _| {
        let stem = paths::name(module).trim_end_matches(".h");
        // A submodule may hold it, unless its source is here.
        let may_be_borrowed = (project.has(".gitmodules")? || project.has("subprojects")?)
            && !project.has_namesake(&format!("{stem}.c"))?;
        Ok(!is_own_header(&*project.text(from)?, module)
            || may_be_borrowed
            || project.has_namesake(paths::name(module))?
            || project.has_namesake(&format!("{stem}.y"))?)
    },
    search_forms: |word| ["h", "hpp", "hh", "hxx"].map(|it| format!("{word}.{it}")).into(),
    replacement: |gone, _| Some(paths::name(gone).to_owned()),
    ..ModuleSpec::BASE
};

/// Quotes are also used for the headers of the system and of libraries, which no tree holds. A file
/// that puts those in angle brackets means its own by the quotes.
fn is_own_header(text: &Indexed, header: &str) -> bool {
    const STANDARD: &str =
        "stdio stdlib string stdint stdbool stddef math time errno assert ctype unistd limits";
    text.contains("#include <")
        && (!header.contains('/') || header.starts_with('.'))
        && !listed(STANDARD, header.trim_end_matches(".h"))
        && !header.starts_with(char::is_uppercase)
}
