//! A function that takes other arguments now, with callers that still pass the old ones.

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;

use super::project::ChangedProject;
use super::references::{Home, is_distinctive};
use super::{analysis, interface};
use crate::finding::Severity;
use crate::lang::project::exports;
use crate::lang::{
    self, Definition, DefinitionKind, Language, Model, Node, OwnedModel, Project, Signature,
};
use crate::review::change::Change;
use crate::review::rules::{Hit, Rule, Step};
use crate::text;
use crate::words::listed;

pub const RULE: Rule = Rule {
    id: "changed-signature",
    summary: "A call that fits a function's old parameters and not its new ones",
    explanation: "When a function or constructor gains a required parameter, or loses or renames one, \
        this finds the calls that fitted before and no longer do. It counts arguments and reads keywords, \
        but knows no types. Decorated functions, calls that an overload or a namesake would accept, and \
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
    let mut by_module: HashMap<&str, Vec<&str>> = HashMap::new();
    for file in change.files.iter().filter(|it| it.new.is_some()) {
        if let Some(language) = lang::named(&file.path).or_else(|| analysis::language(file)) {
            by_module.entry(language.module_word(&file.path)).or_default().push(&file.path);
        }
    }
    for function in changed_signatures(change) {
        // Its header changed with it, and may give the defaults.
        let headers = by_module.get(function.language.module_word(function.path));
        let headers = headers.filter(|_| function.language.syntax.has_preprocessor());
        let left = function.callers_left_behind(headers.map_or(&[], Vec::as_slice), &project)?;
        let Some(((path, line, how), others)) = left.split_first() else { continue };
        let Definition { name, line: defined, .. } = &function.definition;
        let message =
            format!("This {how}, which no longer fits `{name}` at {}:{defined}.", function.path);
        let hit = others
            .iter()
            .take(4)
            .fold(Hit::at(path, *line, message), |hit, it| hit.see(&it.0, Some(it.1)));
        hits.push(hit.see(function.path, Some(*defined)).about(name));
    }
    Ok(hits)
}

/// A path, a line, and what is wrong there.
type Misfit = (String, usize, String);

impl ChangedSignature<'_> {
    fn callers_left_behind(&self, headers: &[&str], project: &dyn Project) -> Result<Vec<Misfit>> {
        let name = self.definition.name.as_str();
        let found = self.needle.as_ref().map(|it| project.mentions_by_file(it)).transpose()?;
        let mut files = found.flatten().unwrap_or_default();
        files.extend(headers.iter().chain([&self.path]).map(|it| (*it, Vec::new())));
        let is_related =
            |path: &&str| lang::named(path).is_none_or(|it| it.is_related_to(self.language));
        let texts = files.into_keys().filter(is_related).map(|it| project.code(it));
        let texts = texts.collect::<Result<Vec<_>>>()?;
        let parsed: Vec<Rc<OwnedModel>> =
            texts.iter().filter_map(|it| it.around_name(name)).collect();
        let models: Vec<&Model> = parsed.iter().map(|it| it.model()).collect();
        let has_promises = self.definition.promises.as_ref().is_some_and(|it| !it.is_empty());
        if !has_promises && !models.iter().any(|it| self.may_break(it)) {
            return Ok(Vec::new());
        }
        let is_alone = self.is_alone_in(&models);
        let Some(rivals) = self.rivals(&models) else { return Ok(Vec::new()) };
        let home = Home { language: self.language, path: self.path, definition: &self.definition };
        let (mut calls, mut declarations) = (Vec::new(), Vec::new());
        for spelt in models.iter().flat_map(|it| it.spellings_of(name)) {
            if !home.is_meant_by(project, spelt)? {
                continue;
            }
            // A name that is imported from here cannot mean a namesake in another module.
            let is_imported = !rivals.is_empty()
                && !self.language.names.has_implicit_receiver
                && self.definition.owner.is_none()
                && spelt.binding().is_some()
                && exports::leads_to(project, spelt, self.path)?
                && is_alone;
            let rivals = if is_imported { &[] } else { &rivals[..] };
            let place = |how| (spelt.model().path.to_owned(), spelt.line(), how);
            if spelt.prototype().is_none() {
                calls.extend(self.mismatch(spelt, rivals).map(|how| place(format!("call {how}"))));
            } else if rivals.is_empty() && self.is_outdated(spelt) {
                let count = text::count(self.old.positional.len(), "parameter");
                declarations.push(place(format!("declaration has {count}")));
            }
        }
        declarations.extend(self.broken_promise(&models));
        Ok([calls, declarations].concat())
    }

    /// Whether a file declares the name or has a call that no longer fits, whichever namesake it means.
    /// The methods of many types may change alike, and they share the answer.
    fn may_break(&self, model: &Model) -> bool {
        let Definition { name, kind, owner, is_extension, .. } = &self.definition;
        let edit = (name, kind, is_extension.then_some(owner), self.old, self.new);
        let is_suspect = |it: Node| it.prototype().is_some() || self.mismatch(it, &[]).is_some();
        *model.indexed.once_for(&format!("{edit:?}"), || model.spellings_of(name).any(is_suspect))
    }

    /// Whether its own file has no overload, and no other version for another platform.
    fn is_alone_in(&self, models: &[&Model]) -> bool {
        let own = models.iter().filter(|it| it.path == self.path);
        own.flat_map(|it| it.exports_of(&self.definition.name)).count() == 1
    }

    /// The method of an interface that this one implemented, and no longer does.
    fn broken_promise(&self, models: &[&Model]) -> Option<Misfit> {
        let name = &self.definition.name;
        let all =
            || models.iter().flat_map(|model| model.exports_of(name).map(move |it| (*model, it)));
        let is_own =
            |it: &Definition| it.name == self.definition.name && it.owner == self.definition.owner;
        let (old, new) = (self.old.positional.len(), self.new.positional.len());
        let lacks_more = self.new.positional.iter().skip(old).all(|it| it.required);
        (old != new && lacks_more && all().filter(|it| is_own(it.1)).count() == 1).then_some(())?;
        let has_old_count = |model: &Model, it| {
            model.node_of(it).signature(model.path).is_some_and(|it| it.positional.len() == old)
        };
        let (model, demand) = all()
            .find(|(model, it)| model.demands(it, &self.definition) && has_old_count(model, it))?;
        Some((
            model.path.to_owned(),
            demand.line,
            format!("declaration has {}", text::count(old, "parameter")),
        ))
    }

    /// Whether this name is declared with as many parameters as the function had, and has no more.
    fn is_outdated(&self, name: Node) -> bool {
        let declared = name.prototype().and_then(|it| it.signature(name.model().path));
        let count = declared.map(|it| it.positional.len());
        let is_own = name
            .owner()
            .is_none_or(|it| it == self.definition.owner.as_ref().unwrap_or(&self.definition.name));
        is_own
            && count == Some(self.old.positional.len())
            && count != Some(self.new.positional.len())
    }

    /// What the other functions of this name accept. `None` if that cannot be told.
    fn rivals(&self, models: &[&Model]) -> Option<Vec<Signature>> {
        let Definition { name, kind, line, .. } = &self.definition;
        let is_traced_by_name = self.needle.as_deref().is_none_or(|it| it == name);
        let (mut rivals, mut types) = (Vec::new(), 0);
        for model in models {
            let members = model.members_of(name).filter(|it| it.name != *name);
            for other in model.definitions_of(name).chain(members).filter(|it| {
                model.path != self.path || it.line != *line || it.kind == DefinitionKind::Type
            }) {
                let builds = other.owner.as_ref() == Some(name)
                    && listed(self.language.definitions.constructors, &other.name);
                let is_namesake = other.name == *name
                    && (is_traced_by_name || other.owner == self.definition.owner);
                types += usize::from(is_namesake && other.kind == DefinitionKind::Type);
                if (builds || is_namesake) && other.kind == DefinitionKind::Function {
                    let node = Some(model.node_of(other)).filter(|it| !it.is_wrapped())?;
                    rivals.push(node.signature(model.path)?);
                }
            }
            // A declaration may give the defaults.
            for declared in model
                .spellings_of(name)
                .filter(|it| !self.is_outdated(*it))
                .filter_map(Node::prototype)
            {
                rivals.push(declared.signature(model.path)?);
            }
        }
        (*kind != DefinitionKind::Type || types < 2).then_some(rivals)
    }

    /// How the call of this name fails to fit the new signature, if it fitted the old.
    fn mismatch(&self, name: Node, rivals: &[Signature]) -> Option<String> {
        let passed = name.passed(self.definition.kind)?;
        let gives_self = self.new.takes_self && self.gives_receiver(name);
        let given = usize::from(gives_self);
        let accepts = |it: &Signature| {
            it.refuses(&passed, 0).is_none() || it.takes_self && it.refuses(&passed, 1).is_none()
        };
        let fitted = passed.unnamed >= given && self.old.refuses(&passed, given).is_none();
        self.new.refuses(&passed, given).filter(|_| fitted && !rivals.iter().any(accepts))
    }

    /// Whether a call goes through the type, and so has the receiver as its first argument.
    fn gives_receiver(&self, name: Node) -> bool {
        if self.definition.is_extension {
            name.qualifier().is_none_or(|it| Some(it) == self.definition.owner.as_deref())
        } else {
            name.qualifier().is_some_and(|it| it.starts_with(char::is_uppercase))
        }
    }
}
