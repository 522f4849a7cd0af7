//! A function that takes other arguments now, with callers that still pass the old ones.

use anyhow::Result;

use super::project::ChangedProject;
use super::references::{Home, is_distinctive};
use super::{analysis, interface};
use crate::finding::Severity;
use crate::lang::{self, Definition, DefinitionKind, Language, Model, Node, Project, Signature};
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::words::listed;

pub const RULE: Rule = Rule {
    id: "changed-signature",
    summary: "A call that fits a function's old parameters and not its new ones",
    explanation: "When a function or constructor gains a required parameter, or loses or renames one, \
        this finds the calls that fitted before and no longer do. It counts arguments and reads keywords, \
        but knows no types. Overloaded and decorated functions, names that another file defines too, and \
        calls that spread their arguments are left alone. In plain JavaScript only surplus arguments \
        count. Update the calls, or give the new parameter a default.",
    severity: Severity::High,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Gather(interface::FACTS), Step::Search(needles), Step::Check(check)],
};

struct ChangedSignature<'a> {
    language: Language,
    path: &'a str,
    /// For a constructor, that of its type, by which it is called.
    definition: Definition,
    /// What to search for. A method of a common name is traced in its own file only.
    needle: Option<String>,
    old: &'a Signature,
    new: &'a Signature,
}

fn changed_signatures(change: &Change) -> Vec<ChangedSignature<'_>> {
    let mut all = Vec::new();
    for (file, parsed) in analysis::files(change) {
        let Some(language) = analysis::language(file) else { continue };
        for (definition, old, new) in &parsed.changed_signatures {
            let mut definition = definition.clone();
            let builds = listed(language.definitions.constructors, &definition.name)
                || definition.owner.as_ref() == Some(&definition.name);
            if let Some(owner) = definition.owner.take_if(|_| builds) {
                (definition.name, definition.kind) = (owner, DefinitionKind::Type);
            }
            let name = &definition.name;
            let needle = match &definition.owner {
                _ if is_distinctive(name) => Some(name.clone()),
                None => (name.len() > 3).then(|| name.clone()),
                Some(owner) if new.takes_self || owner.is_empty() => None,
                Some(owner) => Some(format!("{owner}{}{name}", language.calls.member_separator)),
            };
            all.push(ChangedSignature { language, path: &file.path, definition, needle, old, new });
        }
    }
    all
}

fn needles(change: &Change) -> Vec<String> {
    changed_signatures(change).into_iter().filter_map(|it| it.needle).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let (mut hits, project) = (Vec::new(), ChangedProject::of(change));
    for function in changed_signatures(change) {
        let left = function.callers_left_behind(&project)?;
        let Some(((path, line, how), others)) = left.split_first() else { continue };
        let Definition { name, line: defined, .. } = &function.definition;
        let message = format!(
            "This call {how}, which no longer fits `{name}` at {}:{defined}.",
            function.path
        );
        let hit = others
            .iter()
            .take(4)
            .fold(Hit::at(path, *line, message), |hit, it| hit.see(&it.0, Some(it.1)));
        hits.push(hit.see(function.path, Some(*defined)).about(name));
    }
    Ok(hits)
}

impl ChangedSignature<'_> {
    fn callers_left_behind(&self, project: &dyn Project) -> Result<Vec<(String, usize, String)>> {
        let name = self.definition.name.as_str();
        let found = self.needle.as_ref().map(|it| project.mentions_by_file(it)).transpose()?;
        let mut files = found.flatten().unwrap_or_default();
        files.insert(self.path, Vec::new());
        let home = Home { language: self.language, path: self.path, definition: &self.definition };
        let mut left = Vec::new();
        let is_related =
            |path: &&str| lang::named(path).is_none_or(|it| it.is_related_to(self.language));
        for path in files.into_keys().filter(is_related) {
            let text = project.text(path)?;
            let Some(model) = Model::around_name(path, &text, name) else { continue };
            let definitions = model.definitions().iter();
            let namesakes =
                definitions.filter(|it| it.name == name && it.kind == self.definition.kind);
            let own = usize::from(path == self.path);
            if namesakes.count() > own && self.needle.as_deref().is_none_or(|it| it == name) {
                return Ok(Vec::new());
            }
            for spelt in model.spellings_of(name).filter(|it| home.is_meant_by(*it)) {
                left.extend(self.mismatch(spelt).map(|how| (path.to_owned(), spelt.line(), how)));
            }
        }
        Ok(left)
    }

    /// How the call of this name fails to fit the new signature, if it fitted the old.
    fn mismatch(&self, name: Node) -> Option<String> {
        let passed = name.passed(self.definition.kind)?;
        let gives_self = self.new.takes_self
            && name.qualifier().is_some_and(|it| it.starts_with(char::is_uppercase));
        let count = passed.unnamed.checked_sub(usize::from(gives_self))?;
        let rejection = self.new.rejects(count, &passed.named)?;
        self.old.rejects(count, &passed.named).is_none().then_some(rejection)
    }
}
