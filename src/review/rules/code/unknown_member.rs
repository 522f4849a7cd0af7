//! A name taken from one of the project's modules that does not have it.

use std::collections::HashSet;

use anyhow::Result;

use super::analysis;
use super::edit::Edit;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::lang::{Dependency, Missing, Node, Project};
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{listed, places, words};

pub const RULE: Rule = Rule {
    id: "unknown-member",
    summary: "A name imported from a project module that does not have it",
    explanation: "Finds a new named import, `package.Name` or `Type.member` (docs/languages.md), \
        where the project's own module never spells that \
        name. The usual cause is a file whose edit was not staged. Modules that pass on all of another's \
        names, or make names as they run, are left alone. Stage or write the definition, or correct the name.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[
        Step::Gather(analysis::DEPENDENCIES),
        Step::Gather(QUALIFIED),
        Step::Search(needles),
        Step::Check(check),
    ],
};

const QUALIFIED: analysis::Facts = analysis::Facts {
    name: "qualified",
    gather: |edit, parsed| {
        if edit.model.has_reliable_structure() {
            parsed.qualified = qualified(edit);
        }
    },
};

/// Members that a module has without spelling them.
const IMPLICIT: &str = "default class values valueOf this length";

/// The members of packages and classes that the file starts to use as `owner.member`.
fn qualified(edit: &Edit) -> Vec<Dependency> {
    let mut seen = HashSet::new();
    let describe = |node: Node| {
        let (owner, member) = node.member_access()?;
        let spelt = node.text().get(..member.bytes().end - node.bytes().start)?.to_owned();
        seen.insert(spelt.clone()).then_some(())?;
        let module = (edit.language.modules.module_of_owner)(node, owner)?;
        let members = vec![(member.text().to_owned(), member.line())];
        let dependency = Dependency { module, line: node.line(), nearby: false, members };
        (!edit.old_text.has_word(&spelt)).then_some(dependency)
    };
    edit.introduced().filter_map(describe).collect()
}

/// A name that a file takes on a line, from a module that does not spell it.
struct Suspect<'a> {
    file: &'a ChangedFile,
    line: usize,
    missing: Missing,
    /// Whether another file may add it.
    is_searched: bool,
}

fn suspects(change: &Change) -> Result<Vec<Suspect<'_>>> {
    let (mut suspects, project) = (Vec::new(), ChangedProject::of(change));
    for (file, parsed) in analysis::files(change) {
        let Some(spec) = analysis::language(file).map(|it| &it.modules) else { continue };
        for import in
            if spec.qualifies_members() { &parsed.qualified } else { &parsed.dependencies }
        {
            for &(ref name, line) in import.members.iter().filter(|it| file.adds(it.1)) {
                let missing = (spec.find_missing)(&project, &file.path, import, name)?;
                let missing = missing.filter(|it| !listed(IMPLICIT, &it.name));
                suspects.extend(missing.map(|missing| Suspect {
                    file,
                    line,
                    missing,
                    is_searched: spec.has_extensions,
                }));
            }
        }
    }
    Ok(suspects)
}

fn needles(change: &Change) -> Vec<String> {
    let has_extensions =
        |(file, _)| analysis::language(file).is_some_and(|it| it.modules.has_extensions);
    if !analysis::files(change).any(has_extensions) {
        return Vec::new();
    }
    // An error comes again in `check`, which reports it.
    let suspects = suspects(change).unwrap_or_default().into_iter();
    suspects.filter(|it| it.is_searched).map(|it| it.missing.name).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, project) = (Vec::new(), ChangedProject::of(change));
    for Suspect { file, line, missing, is_searched } in suspects(change)? {
        if !(is_searched && may_be_added(&project, &missing.name)?) {
            hits.push(report(change, &file.path, line, missing));
        }
    }
    Ok(hits)
}

/// Whether the tree spells a name other than as a use on a new line.
fn may_be_added(project: &dyn Project, name: &str) -> Result<bool> {
    let is_use = |(before, _): (&str, &str)| {
        before.ends_with('.')
            && !words(before).any(|it| listed("fun import", it))
            && (before.contains('=') || !words(before).any(|it| listed("val var", it)))
    };
    let found = project.mentions(name)?;
    // The use itself is a mention, so none at all means that the search gave up.
    Ok(found.is_empty()
        || found
            .iter()
            .any(|it| !project.adds(&it.path, it.line) || !places(&it.text, name).all(is_use)))
}

fn report(
    change: &Change,
    from: &str,
    line: usize,
    Missing { name, path, is_file }: Missing,
) -> Hit {
    if is_file {
        let message = format!("This imports {path}, which is not in the tree.");
        return Hit::absent(change, from, line, &path, message);
    }
    let message = format!("`{name}` is taken from {path}, which has no such name.");
    Hit::at(from, line, message).about(name).see(&path, None)
}
