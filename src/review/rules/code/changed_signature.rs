//! A function that takes other arguments now, with callers that still pass the old ones.

use anyhow::Result;

use super::calls::Call;
use super::references::{self, Home, is_distinctive};
use super::{interface, survey};
use crate::finding::Severity;
use crate::review::change::Change;
use crate::review::languages::definitions::{self, Definition, Kind};
use crate::review::languages::signatures::Signature;
use crate::review::languages::{Language, Node, Source};
use crate::review::rules::{Hit, Rule, Step};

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

struct Reshaped<'a> {
    language: Language,
    path: &'a str,
    /// For a constructor, that of its type, by which it is called.
    definition: Definition,
    /// What to search for. A method of a common name is traced in its own file only.
    needle: Option<String>,
    old: &'a Signature,
    new: &'a Signature,
}

fn reshaped(change: &Change) -> Vec<Reshaped<'_>> {
    let mut all = Vec::new();
    for (file, parsed) in survey::files(change) {
        let Some(language) = survey::language(file) else { continue };
        for (definition, old, new) in &parsed.reshaped {
            let mut definition = definition.clone();
            let builds =
                matches!(definition.name.as_str(), "__init__" | "constructor" | "initialize")
                    || definition.owner.as_ref() == Some(&definition.name);
            if let Some(owner) = definition.owner.take_if(|_| builds) {
                (definition.name, definition.kind) = (owner, Kind::Type);
            }
            let name = &definition.name;
            let needle = match &definition.owner {
                _ if is_distinctive(name) => Some(name.clone()),
                None => (name.len() > 3).then(|| name.clone()),
                Some(owner) if new.takes_self || owner.is_empty() => None,
                Some(owner) if language == Language::Rust => Some(format!("{owner}::{name}")),
                Some(owner) => Some(format!("{owner}.{name}")),
            };
            all.push(Reshaped { language, path: &file.path, definition, needle, old, new });
        }
    }
    all
}

fn needles(change: &Change) -> Vec<String> {
    reshaped(change).into_iter().filter_map(|it| it.needle).collect()
}

fn check(change: &Change) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for function in reshaped(change) {
        let left = function.callers_left_behind(change)?;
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

impl Reshaped<'_> {
    fn callers_left_behind(&self, change: &Change) -> Result<Vec<(String, usize, String)>> {
        let name = self.definition.name.as_str();
        let found = self.needle.as_ref().map(|it| references::by_file(change, it)).transpose()?;
        let mut files = found.flatten().unwrap_or_default();
        files.insert(self.path, Vec::new());
        let home = Home { language: self.language, path: self.path, definition: &self.definition };
        let mut left = Vec::new();
        for path in
            files.into_keys().filter(|it| Language::named(it).is_none_or(|it| it == self.language))
        {
            let text = change.text(path)?.unwrap_or_default();
            let Some(source) = references::parse(path, &text, name) else { continue };
            let namesakes = definitions::of(&source)
                .into_iter()
                .filter(|it| it.name == name && it.kind == self.definition.kind);
            let own = usize::from(path == self.path);
            if namesakes.count() > own && self.needle.as_deref().is_none_or(|it| it == name) {
                return Ok(Vec::new());
            }
            for spelt in
                references::spelling(&source, name).filter(|it| home.is_meant_by(&source, *it))
            {
                left.extend(
                    self.misfit(&source, spelt).map(|how| (path.to_owned(), spelt.line(), how)),
                );
            }
        }
        Ok(left)
    }

    fn misfit(&self, source: &Source, name: Node) -> Option<String> {
        let arguments = arguments(source.language, name, self.definition.kind)?;
        let spreads = |it: &Node| {
            it.text().starts_with("...")
                || it.text().ends_with("...")
                || it.kind().contains("splat")
        };
        // One Go call can supply several arguments.
        let forwards = self.language == Language::Go
            && matches!(arguments[..], [only] if only.kind() == "call_expression");
        if forwards || arguments.iter().any(spreads) {
            return None;
        }
        let is_named = |it: &&Node| it.is(&["keyword_argument", "pair"]);
        let named = arguments.iter().filter(is_named).filter_map(|it| it.first());
        let named: Vec<&str> = named.map(|it| it.text().trim_matches(':')).collect();
        let unnamed = arguments
            .iter()
            .filter(|it| !is_named(it) && !it.is(&["block_argument", "attribute_item"]))
            .count();
        let qualifier = references::qualifier(source, name);
        let gives_self =
            self.new.takes_self && qualifier.is_some_and(|it| it.starts_with(char::is_uppercase));
        let count = unnamed.checked_sub(usize::from(gives_self))?;
        self.new
            .rejects(self.language, count, &named)
            .filter(|_| self.old.rejects(self.language, count, &named).is_none())
    }
}

/// The arguments of the call that a name is the callee of.
fn arguments(language: Language, name: Node, kind: Kind) -> Option<Vec<Node>> {
    name.ancestors().take(2).find_map(|node| {
        if node.is(&["new_expression", "object_creation_expression"]) {
            let list = node.field("arguments").filter(|it| !it.holds(name))?;
            return Some(list.children().collect());
        }
        let call = Call::at(language, node)?;
        let called = if language == Language::Ruby && kind == Kind::Type {
            call.name() == "new" && call.receiver().ends_with(name.text())
        } else {
            node.bytes().start + call.callee.len() == name.bytes().end
        };
        called.then(|| call.arguments())
    })
}
