//! A name taken from one of the project's modules that does not have it.

use std::collections::HashSet;

use anyhow::Result;

use super::analysis;
use super::edit::Edit;
use super::project::ChangedProject;
use crate::finding::Severity;
use crate::lang::{Dependency, Missing, Node};
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::{has_word, listed};

pub const RULE: Rule = Rule {
    id: "unknown-member",
    summary: "A name imported from a project module that does not have it",
    explanation: "Finds a new named import in JavaScript, TypeScript, Python or Rust, and a new \
        `package.Name` in Go or `Class.member` in Java, where the project's own module never spells that \
        name. The usual cause is a file whose edit was not staged. Modules that pass on all of another's \
        names, or make names as they run, are left alone. Stage or write the definition, or correct the name.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(analysis::DEPENDENCIES), Step::Gather(QUALIFIED), Step::Check(check)],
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
        let spelt = format!("{owner}.{}", member.text());
        seen.insert(spelt.clone()).then_some(())?;
        let module = (edit.language.modules.module_of_owner)(node, owner)?;
        let members = vec![(member.text().to_owned(), member.line())];
        let dependency = Dependency { module, line: node.line(), nearby: false, members };
        (!has_word(edit.file.old_text(), &spelt)).then_some(dependency)
    };
    edit.introduced().filter_map(describe).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, project) = (Vec::new(), ChangedProject::of(change));
    for (file, parsed) in analysis::files(change) {
        let Some(spec) = analysis::language(file).map(|it| &it.modules) else { continue };
        for import in
            if spec.qualifies_members() { &parsed.qualified } else { &parsed.dependencies }
        {
            for (name, line) in import.members.iter().filter(|it| file.adds(it.1)) {
                let missing = (spec.find_missing)(&project, &file.path, import, name)?;
                let missing = missing.filter(|it| !listed(IMPLICIT, &it.name));
                hits.extend(missing.map(|it| report(change, &file.path, *line, it)));
            }
        }
    }
    Ok(hits)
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
