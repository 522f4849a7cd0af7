//! A name that is used, but never defined or imported.

mod misspellings;
mod unbound;

use anyhow::Result;

use super::analysis;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::git::Match;
use crate::lang::project::Provided;
use crate::lang::{Clue, Language, Project, Unbound};
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "undefined-name",
    summary: "A name that is used but never defined or imported",
    explanation: "Finds a name on a new line that nothing binds, and a name whose definition or import \
        this change removed while the file still uses it. Globals and automatic imports that the \
        project's configuration declares are left alone (docs/project-config.md). Where any file may \
        define a name, as in Ruby and C, for shell commands and for members of `self`, a name counts \
        only if it is one typo away from a known one and no other file has it (docs/languages.md). \
        Import or define the name, or correct its spelling.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(UNBOUND), Step::Search(needles), Step::Check(check)],
};

const UNBOUND: analysis::Facts = analysis::Facts {
    name: "unbound",
    gather: |edit, parsed| parsed.unbound = unbound::unbound(edit),
};

/// A file with more unbound names than this gets its names in some way that the rule cannot see.
const MOST_IN_A_FILE: usize = 6;

fn suspects(change: &Change) -> impl Iterator<Item = (&ChangedFile, Language, &[Unbound])> {
    let files = analysis::files(change).filter(|(_, parsed)| !parsed.unbound.is_empty());
    files.filter_map(|(file, parsed)| Some((file, analysis::language(file)?, &parsed.unbound[..])))
}

/// Whether only a search of the tree can clear a name.
fn is_searched(
    project: &dyn Project,
    path: &str,
    language: Language,
    unbound: &Unbound,
) -> Result<bool> {
    Ok(matches!(unbound.clue, Some(Clue::Misspelt(_)))
        || (language.names.needs_search)(&*project.text(path)?, unbound))
}

fn needles(change: &Change) -> Vec<String> {
    let (mut needles, project) = (Vec::new(), ChangedProject::of(change));
    for (file, language, all) in suspects(change) {
        // An error comes again in `check`, which reports it.
        let is_open = |it: &&Unbound| {
            matches!(is_searched(&project, &file.path, language, it), Ok(true))
                && !matches!(declared(&project, file, language, it), Ok(Provided::Yes))
                && (matches!(it.clue, Some(Clue::Misspelt(_)))
                    || !matches!((language.names.is_provided)(&project, &file.path, it), Ok(true)))
        };
        needles.extend(all.iter().filter(is_open).map(|it| it.name.clone()));
    }
    needles
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, project) = (Vec::new(), ChangedProject::of(change));
    for (file, language, all) in suspects(change) {
        let mut own = Vec::new();
        for unbound in all {
            match declared(&project, file, language, unbound)? {
                Provided::Yes => {}
                _ if is_provided(&project, file, language, unbound)? => {}
                Provided::Perhaps(reason) => change.gave_up(RULE.id, &file.path, reason),
                Provided::No => own.push(report(change, file, language, unbound)),
            }
            if own.len() > MOST_IN_A_FILE {
                let reason = format!(
                    "over {MOST_IN_A_FILE} unbound names, so they have a source that is not known"
                );
                change.gave_up(RULE.id, &file.path, reason);
                own.clear();
                break;
            }
        }
        hits.append(&mut own);
    }
    Ok(hits)
}

/// What the project's configuration and the file's wildcard imports say about a name.
fn declared(
    project: &dyn Project,
    file: &ChangedFile,
    language: Language,
    unbound: &Unbound,
) -> Result<Provided> {
    if matches!(unbound.clue, Some(Clue::Misspelt(_))) {
        return Ok(Provided::No);
    }
    match project.provides(&file.path, unbound)? {
        Provided::No => (language.names.through_wildcards)(project, &file.path, &unbound.name),
        answer => Ok(answer),
    }
}

fn report(
    change: &Change,
    file: &ChangedFile,
    language: Language,
    Unbound { name, lines, clue, .. }: &Unbound,
) -> Hit {
    let message = match clue {
        Some(Clue::Lost) => {
            format!("`{name}` is still used, but this change removes its definition or import.")
        }
        Some(Clue::Near(near)) => format!("`{name}` is not defined, but `{near}` is."),
        Some(Clue::Misspelt(word)) => format!(
            "`{name}` appears nowhere else in the tree, and is one slip away from `{word}`."
        ),
        None => format!("`{name}` is used, but never defined or imported."),
    };
    let hit = match (language.names.defining_file)(&file.path, name) {
        Some(target) => Hit::absent(change, &file.path, lines[0], &target, message),
        None => Hit::at(&file.path, lines[0], message),
    };
    lines[1..].iter().fold(hit.about(name), |hit, line| hit.see(&file.path, Some(*line)))
}

/// Whether the name may come from outside the file.
fn is_provided(
    project: &dyn Project,
    file: &ChangedFile,
    language: Language,
    unbound: &Unbound,
) -> Result<bool> {
    let (spec, path) = (&language.names, file.path.as_str());
    if matches!(unbound.clue, Some(Clue::Misspelt(_))) {
        return Ok(project.mentions(&unbound.name)?.len() != 1);
    }
    if (spec.is_provided)(project, path, unbound)? {
        return Ok(true);
    }
    if !is_searched(project, path, language, unbound)? {
        return Ok(false);
    }
    let found = project.mentions(&unbound.name)?;
    let others: Vec<&Match> = found.iter().copied().filter(|it| it.path != path).collect();
    // The use itself is a mention, so none at all means that the search gave up.
    Ok(found.is_empty() || (spec.is_defined_in)(project, path, unbound, &others)?)
}
