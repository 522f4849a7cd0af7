//! Follows a name through the modules that pass it on: `export *`, `from .cart import total`.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;

use super::Project;
use crate::lang::{Dependency, Import, Model, Node, named};
use crate::paths;

/// How many modules are read for one name.
const MOST_MODULES: usize = 150;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Found {
    Yes,
    No,
    /// The way leads out of the tree, or to a module that makes names as it runs.
    Unknown,
}

/// Tests a module, and then those from which it may take `name`. Each is given as the paths at
/// which it may be.
pub fn follow(
    project: &dyn Project,
    start: Vec<String>,
    name: &str,
    is_goal: &dyn Fn(&[String]) -> Result<bool>,
) -> Result<Found> {
    let (mut waiting, mut seen, mut found) = (VecDeque::new(), HashSet::new(), Found::No);
    if is_goal(&start)? {
        return Ok(Found::Yes);
    }
    waiting.push_back(start);
    while let Some(candidates) = waiting.pop_front() {
        let Some(path) = project.existing(candidates)?.filter(|it| named(it).is_some()) else {
            found = Found::Unknown;
            continue;
        };
        if !seen.insert(path.clone()) {
            continue;
        }
        if seen.len() > MOST_MODULES {
            return Ok(Found::Unknown);
        }
        let text = project.text(&path)?;
        let Some(model) = text.outline() else {
            found = Found::Unknown;
            continue;
        };
        let is_open = *model.once(|| (model.language.names.has_unlisted_exports)(model));
        if is_open || !model.has_reliable_structure() {
            found = Found::Unknown;
        }
        for import in model.imports_bringing(name).filter(|it| may_bring(it, name)) {
            let next = (model.language.modules.candidates)(project, &path, &import.into())?;
            if is_goal(&next)? {
                return Ok(Found::Yes);
            }
            waiting.push_back(next);
        }
    }
    Ok(found)
}

/// Whether a module, or one whose names it passes on, spells a name at all.
pub fn offers(project: &dyn Project, module: Vec<String>, name: &str) -> Result<Found> {
    follow(project, module, name, &|candidates| match project.existing(candidates.to_vec())? {
        Some(path) => Ok(project.text(&path)?.has_word(name)),
        None => Ok(false),
    })
}

fn may_bring(import: &Import, name: &str) -> bool {
    import.wildcard || import.names.iter().any(|it| it.member.as_deref() == Some(name))
}

/// Whether a name in one file stands for the top-level definition of it in the file `home`, which
/// may be gone.
pub fn leads_to(project: &dyn Project, name: Node, home: &str) -> Result<bool> {
    let (model, word) = (name.model(), name.text());
    if name.is_label() {
        return Ok(false);
    }
    let owner = name.qualifier();
    if owner.is_none() && name.binding().is_none() && project.auto_imports(model.path, home)? {
        return Ok(name.is_unbound());
    }
    let brings = |import: &&Import| {
        if let Some(owner) = owner {
            import.names.iter().any(|it| it.local == owner && it.member.is_none())
        } else {
            let node = import.node(model);
            import.names.iter().any(|it| it.member.as_deref() == Some(word))
                && (node.holds(name) || name.binding() == Some(node))
        }
    };
    for import in model.imports_of(owner.unwrap_or(word)).filter(brings) {
        let start =
            (model.language.modules.candidates)(project, model.path, &Dependency::from(import))?;
        let is_home = |candidates: &[String]| {
            Ok(candidates.iter().any(|it| it == home)
                && project.existing(candidates.to_vec())?.is_none_or(|it| it == home))
        };
        if follow(project, start, word, &is_home)? == Found::Yes {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The lines on which a file imports a name straight from `home`, which no longer offers it.
pub fn broken_imports(
    project: &dyn Project,
    model: &Model,
    name: &str,
    home: &str,
) -> Result<Vec<usize>> {
    let mut lines = Vec::new();
    for import in model.imports_of(name).filter(|it| !it.optional) {
        let Some(taken) = import.names.iter().find(|it| it.member.as_deref() == Some(name)) else {
            continue;
        };
        let module = (model.language.modules.candidates)(project, model.path, &import.into())?;
        if project.existing(module.clone())?.as_deref() == Some(home)
            && offers(project, module, name)? == Found::No
            && project
                .folder(paths::folder(home))?
                .keys()
                .all(|it| it.split('.').next() != Some(name))
        {
            lines.push(taken.line);
        }
    }
    Ok(lines)
}
