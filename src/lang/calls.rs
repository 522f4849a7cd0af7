//! A call, in the same terms for every language.

use std::ops::Range;

use super::definitions::DefinitionKind;
use super::signatures::{Keywords, Passed};
use super::{Kinds, Model, Node, NodeId};

pub struct CallSpec {
    /// The kinds of call, each with the field or the token with which its callee ends.
    /// With neither, the callee is the first child.
    pub(super) kinds: &'static [(&'static str, &'static str)],
    /// Whether something other than a receiver may stand before the callee.
    pub(super) has_prefixes: bool,
    pub(super) macros: Kinds,
    /// What builds an object from `arguments`, and is no call.
    pub(super) constructions: Kinds,
    /// The method of a type that builds an object of it.
    pub(super) constructor_method: Option<&'static str>,
    pub(super) arguments: fn(Node) -> Vec<Node>,
    pub(super) keywords: Keywords,
    /// Arguments whose first child is their name.
    pub(super) named_arguments: Kinds,
    /// What wraps each argument: its name if it has one, and then its value.
    pub(super) argument_wrappers: Kinds,
    /// How many closures follow the parentheses of a call.
    pub(super) trailing_closures: fn(Node) -> usize,
    /// What stands among the arguments and fills no parameter.
    pub(super) not_arguments: Kinds,
    /// Whether these arguments may stand for any number of them, other than by a `...`.
    pub(super) spreads: fn(&[Node]) -> bool,
    /// What stands between a type and its member.
    pub member_separator: &'static str,
    pub needs_parentheses: bool,
    /// Whether a field and a method may share a name, and a call tells them apart.
    pub fields_are_apart: bool,
}

impl CallSpec {
    pub(super) const BASE: Self = Self {
        kinds: &[],
        has_prefixes: false,
        macros: &[],
        constructions: &[],
        constructor_method: None,
        arguments: Self::listed_arguments,
        keywords: Keywords::Never,
        named_arguments: &[],
        argument_wrappers: &[],
        trailing_closures: |_| 0,
        not_arguments: &[],
        spreads: |_| false,
        member_separator: ".",
        needs_parentheses: true,
        fields_are_apart: false,
    };

    /// The children of the `arguments` field, or else each `argument` field.
    pub(super) fn listed_arguments(call: Node) -> Vec<Node> {
        match call.field("arguments") {
            Some(list) => list.children().collect(),
            None => call.children().filter(|it| it.role() == "argument").collect(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub node: Node<'a>,
    /// As written, with its receiver: `console.log`, `binding.pry`, `dbg!`.
    pub callee: &'a str,
}

pub(super) struct CallSite {
    node: NodeId,
    callee: Range<usize>,
}

impl Model<'_> {
    /// In the order of the text.
    pub fn calls(&self) -> impl Iterator<Item = Call<'_>> {
        let site = |node: Node| Some(CallSite { node: node.id(), callee: callee(node)? });
        let sites = self.built.calls.get_or_init(|| self.nodes().filter_map(site).collect());
        sites.iter().filter_map(|it| {
            Some(Call { node: self.node(it.node), callee: self.text.get(it.callee.clone())? })
        })
    }
}

fn callee(node: Node) -> Option<Range<usize>> {
    let spec = &node.language().calls;
    let (_, end) = spec.kinds.iter().find(|(kind, _)| *kind == node.kind())?;
    let last =
        if end.is_empty() { node.first() } else { node.field(end).or_else(|| node.child(end)) }?;
    Some(if spec.has_prefixes { last } else { node }.bytes().start..last.bytes().end)
}

impl<'a> Node<'a> {
    pub fn as_call(self) -> Option<Call<'a>> {
        Some(Call { node: self, callee: self.model().text.get(callee(self)?)? })
    }

    /// What is passed where this name, of a definition of that kind, is called. `None` if it is
    /// not called here, or if the arguments cannot be counted.
    pub fn passed(self, kind: DefinitionKind) -> Option<Passed<'a>> {
        let spec = &self.language().calls;
        let is_call = |it: &Node| it.is(spec.constructions) || it.as_call().is_some();
        let call = self.ancestors().take(5).find(is_call)?;
        let arguments = self.arguments_in(call, kind)?;
        let has_dots = |it: &Node| it.text().starts_with("...") || it.text().ends_with("...");
        if (spec.spreads)(&arguments) || arguments.iter().any(has_dots) {
            return None;
        }
        let counted = arguments.into_iter().filter(|it| !it.is(spec.not_arguments));
        let (named, unnamed): (Vec<_>, Vec<_>) = counted.partition(|it| {
            it.is(spec.named_arguments)
                || it.is(spec.argument_wrappers) && it.children().count() > 1
        });
        let keys =
            named.into_iter().filter_map(Node::first).map(|it| it.text().trim_matches([':', '`']));
        let trailing = (spec.trailing_closures)(call);
        Some(Passed { unnamed: unnamed.len(), named: keys.collect(), trailing })
    }

    fn arguments_in(self, around: Self, kind: DefinitionKind) -> Option<Vec<Self>> {
        let spec = &self.language().calls;
        // Only type arguments may follow the name.
        let ends_at = |end: usize| {
            let rest = self.model().text.get(self.bytes().end..end);
            rest.map(|it| it.trim().trim_start_matches("::"))
                .is_some_and(|it| it.is_empty() || it.starts_with('<') && it.ends_with('>'))
        };
        if around.is(spec.constructions) {
            let list = around
                .field("arguments")
                .or_else(|| around.children().last().filter(|it| it.text().starts_with('(')))?;
            return ends_at(list.bytes().start).then(|| list.children().collect());
        }
        let call = around.as_call()?;
        let called = match spec.constructor_method.filter(|_| kind == DefinitionKind::Type) {
            Some(method) => call.name() == method && call.receiver().ends_with(self.text()),
            None => ends_at(callee(around)?.end),
        };
        called.then(|| (spec.arguments)(around))
    }

    /// How the call starts whose only argument this is.
    pub fn sole_argument_of(self) -> Option<&'a str> {
        let list = self.parent();
        let is_sole = list.role() == "arguments" && list.has_one_child();
        list.parent().first().filter(|_| is_sole).map(Node::text)
    }
}

impl<'a> Call<'a> {
    /// The last word of the callee.
    pub fn name(self) -> &'a str {
        let last = self.callee.rsplit(['.', ':']).next().unwrap_or_default();
        last.rsplit("->").next().unwrap_or_default()
    }

    /// What stands before the name, or nothing.
    pub fn receiver(self) -> &'a str {
        let before = &self.callee[..self.callee.len() - self.name().len()];
        before.trim_end_matches("->").trim_end_matches(['.', ':', '&', '?'])
    }

    /// Their values, where the grammar wraps them.
    pub fn arguments(self) -> Vec<Node<'a>> {
        let spec = &self.node.language().calls;
        let value = |it: Node<'a>| it.children().last().filter(|_| it.is(spec.argument_wrappers));
        (spec.arguments)(self.node).into_iter().map(|it| value(it).unwrap_or(it)).collect()
    }

    pub fn is_macro(self) -> bool {
        self.node.is(self.node.language().calls.macros)
    }

    /// Whether its first argument is a string, as a test's title is.
    pub(super) fn has_title(self) -> bool {
        self.arguments().first().is_some_and(|it| it.is_string())
    }
}
