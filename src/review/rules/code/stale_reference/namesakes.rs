//! What still needs a removed definition, though other definitions of its name are left.

use anyhow::Result;

use super::super::references::Home;
use crate::lang::project::exports;
use crate::lang::{Definition, DefinitionKind, Namespace, Node, Project};
use crate::words::has_word;

type Places<'a> = Vec<(&'a str, usize)>;

pub fn uses<'a>(project: &'a dyn Project, home: &Home) -> Result<Places<'a>> {
    if home.definition.owner.is_none() {
        return importers(project, home);
    }
    let uses = of_declared(project, home)?;
    if uses.is_empty() { through_type(project, home) } else { Ok(uses) }
}

/// What imports the name from the module that lost it, though other modules have a namesake.
fn importers<'a>(project: &'a dyn Project, home: &Home) -> Result<Places<'a>> {
    let (name, mut found) = (home.definition.name.as_str(), Vec::new());
    if !matches!(home.language.names.namespace, Namespace::Module) {
        return Ok(found);
    }
    let files = project.mentions_by_file(name)?.unwrap_or_default();
    for path in files.into_keys().filter(|it| home.language.covers(it)) {
        let text = project.text(path)?;
        let Some(parsed) = text.around_name(name) else { continue };
        let lines = exports::broken_imports(project, parsed.model(), name, home.path)?;
        found.extend(lines.into_iter().map(|line| (path, line)));
    }
    Ok(found)
}

/// A declaration that is left without its definition, after the code that relies on it.
fn of_declared<'a>(project: &'a dyn Project, home: &Home) -> Result<Places<'a>> {
    let Definition { name, kind, owner, namespace, .. } = home.definition;
    let files = project.mentions_by_file(name)?.unwrap_or_default();
    let module = |path| home.language.module_word(path);
    let has_header = files.keys().any(|it| *it != home.path && module(it) == module(home.path));
    if !has_header || *kind != DefinitionKind::Function || !home.language.syntax.has_preprocessor()
    {
        return Ok(Vec::new());
    }
    let (mut uses, mut declarations) = (Vec::new(), Vec::new());
    for path in files.into_keys().filter(|it| home.language.covers(it)) {
        let text = project.text(path)?;
        let Some(parsed) = text.around_name(name) else { return Ok(Vec::new()) };
        let model = parsed.model();
        if model.exports_of(name).any(|it| it.owner == *owner)
            || model.spellings_of(name).any(Node::is_unplaced)
        {
            return Ok(Vec::new());
        }
        for spelt in model.spellings_of(name) {
            if spelt.prototype().is_some() {
                let is_own = spelt.owner() == owner.as_deref()
                    && module(path) == module(home.path)
                    && spelt.namespace().starts_with(namespace);
                declarations.extend(is_own.then(|| (path, spelt.line())));
            } else if spelt.passed(*kind).is_some() && home.is_meant_by(project, spelt)? {
                uses.push((path, spelt.line()));
            }
        }
    }
    Ok(if uses.is_empty() || declarations.is_empty() {
        Vec::new()
    } else {
        [uses, declarations].concat()
    })
}

/// A call through the type itself, and an interface that the type implements.
fn through_type<'a>(project: &'a dyn Project, home: &Home) -> Result<Places<'a>> {
    let Definition { name, kind, owner, promises, .. } = home.definition;
    // A supertype at any distance, or a mixin, may be among the namesakes.
    let Some(promises) = promises else { return Ok(Vec::new()) };
    let Some(owner) = owner.as_ref().filter(|_| *kind == DefinitionKind::Function) else {
        return Ok(Vec::new());
    };
    let spelt = format!("{owner}{}{name}", home.language.calls.member_separator);
    let (home_text, mut uses) = (project.text(home.path)?, Vec::new());
    let files = project.mentions_by_file(name)?.unwrap_or_default();
    let is_spelt = files.values().flatten().any(|it| has_word(&it.text, &spelt));
    if !home_text.has_word(owner) || !is_spelt && promises.is_empty() {
        return Ok(Vec::new());
    }
    for path in files.into_keys().filter(|it| home.language.covers(it)) {
        let text = project.text(path)?;
        let Some(parsed) = text.around_name(name) else { return Ok(Vec::new()) };
        let model = parsed.model();
        for other in model.exports_of(name) {
            if model.demands(other, home.definition)
                && promises.iter().all(|it| home_text.has_word(it))
            {
                uses.push((path, other.line));
            } else if other.owner.as_ref().is_none_or(|it| it == owner || promises.contains(it)) {
                return Ok(Vec::new());
            }
        }
        let is_sure = |it: &Node| it.qualifier() == Some(owner) && it.passed(*kind).is_some();
        uses.extend(model.spellings_of(name).filter(is_sure).map(|it| (path, it.line())));
    }
    Ok(uses)
}
