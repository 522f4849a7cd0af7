//! The headers that `#include "…"` leads to in C++.

use super::super::c::SPEC as C;
use crate::lang::prelude::*;

pub const MODULES: ModuleSpec = ModuleSpec {
    candidates,
    is_elsewhere,
    member_accesses: &["qualified_identifier"],
    // Only where a method is defined, since no base class can declare it then.
    module_of_owner: |access, owner| {
        let declarator = access.outermost(&["qualified_identifier"]);
        let defines = declarator.parent().kind() == "function_declarator"
            && declarator.function().is_some_and(|it| it.function().is_none());
        (defines && !access.model().binds_globally(owner)).then(|| owner.to_owned())
    },
    find_missing,
    ..C.modules
};

/// Looks in the header that has the stem of the file at `from`.
fn find_missing(
    project: &dyn Project,
    from: &str,
    owner: &Dependency,
    name: &str,
) -> Result<Option<Missing>> {
    let (user, stem) = (project.text(from)?, super::SPEC.module_word(from));
    let mut headers = user
        .lines_with("#include \"")
        .filter_map(|(_, it)| it.strip_prefix("#include \"")?.split('"').next());
    let Some(module) = headers.find(|it| super::SPEC.module_word(it) == stem) else {
        return Ok(None);
    };
    let import = Dependency {
        module: module.to_owned(),
        line: owner.line,
        nearby: true,
        members: Vec::new(),
    };
    let Some(header) = project.existing(candidates(project, from, &import)?)? else {
        return Ok(None);
    };
    let text = project.text(&header)?;
    let Some(missing) = Missing::in_text(name, header, &text, &[]) else { return Ok(None) };
    let Some(model) = text.outline() else { return Ok(None) };
    let class = model.exports_of(&owner.module).find(|it| it.kind == DefinitionKind::Type);
    // A macro in the class may declare any method.
    let is_macro = |line: &str| {
        let first =
            words(line).next().filter(|it| line.trim_start().starts_with(it)).unwrap_or("a");
        !first.contains(char::is_lowercase)
            && !listed("Q_OBJECT Q_PROPERTY Q_INVOKABLE Q_ENUM", first)
            || line.contains("#include")
    };
    let is_closed = class
        .map(|it| model.node_of(it))
        .is_some_and(|it| it.body().is_some() && !*it.once(|| it.text().lines().any(is_macro)));
    Ok(is_closed.then_some(missing))
}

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
